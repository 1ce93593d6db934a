//! Schelling's segregation
//! A person with too few neighbours of their own group moves to an empty site nearby.
//! Watch a mild wish, for 30% alike, sort a city into quarters that are over 70% alike.
//! After Schelling.
//! @size(128) @speed(8)

/// The share of one's neighbours that must be alike. @range(0, 1)
override wanted: f32 = 0.3;
/// The share of sites with a person. @range(0, 1)
override density: f32 = 0.9;

// The longest move.
const REACH = 8;

// The group is 0 for an empty site.
struct Cell { group: u32 }
// `alike` over `neighbours` is the segregation.
struct Figures { unhappy: bool, alike: u32, neighbours: u32 }

/// People of the first group
const ORANGE = Cell(1);
/// People of the second group
const TEAL = Cell(2);

fn start() -> Cell {
    return Cell(select(0, 1 + random_below(2), chance(density)));
}

fn measure(me: Cell) -> Figures {
    if me.group == 0 { return Figures(); }
    var alike = 0u;
    var neighbours = 0u;
    for (var d = 0u; d < 8; d++) {
        alike += u32(around(d).group == me.group);
        neighbours += u32(around(d).group != 0);
    }
    return Figures(f32(alike) < wanted * f32(neighbours), alike, neighbours);
}

fn tick(me: Cell) -> Cell {
    let way = vec2i(vec2(random_below(2 * REACH + 1), random_below(2 * REACH + 1))) - REACH;
    if measure(me).unhappy && inside(way.x, way.y) && at(way.x, way.y).group == 0 {
        send(way.x, way.y, 0, me);
    }
    return me;
}

// Where several want one site, a lot decides, and the others stay.
fn settle(me: Cell) -> Cell {
    if arrivals() > 0 { return arrival(0); }
    if won(0) { return Cell(); }
    return me;
}

/// The two groups. Those who want to move are paler
fn color(me: Cell) -> vec3f {
    if me.group == 0 { return vec3(0.07, 0.07, 0.09); }
    let own = select(vec3(0.1, 0.6, 0.62), vec3(0.95, 0.52, 0.18), me.group == ORANGE.group);
    return select(own, mix(own, vec3(1), 0.5), measure(me).unhappy);
}
