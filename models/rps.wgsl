//! Rock, paper, scissors
//! Two sites that pick each other meet. They change places, or else one kills its prey or breeds into the empty site.
//! Watch spirals form. They widen with the mobility, until a small world keeps only one kind.
//! After Reichenbach, Mobilia and Frey.
//! @size(256) @speed(600)

/// The chance that a meeting is a change of places. @range(0, 1)
override mobility: f32 = 0.6;
/// The chance that a cell kills the prey that it meets. @range(0, 1)
override selection: f32 = 1;
/// The chance that a cell fills the empty site that it meets. @range(0, 1)
override breeding: f32 = 1;
/// The share of sites with a cell at the start. @range(0, 1)
override density: f32 = 0.75;

// The kind is 0 for an empty site, and each of the others preys on the one before.
struct Cell { kind: u32 }
struct Figures { rock: bool, paper: bool, scissors: bool }

/// Rock, which blunts scissors
const ROCK = Cell(1);
/// Paper, which wraps rock
const PAPER = Cell(2);
/// Scissors, which cut paper
const SCISSORS = Cell(3);

fn start() -> Cell {
    return Cell(select(0, 1 + random_below(3), chance(density)));
}

// The direction in which the site at this offset looks for a meeting: north, east, south or west.
fn pick(way: vec2i) -> u32 {
    return 2 * (draw_at(way.x, way.y, 32, 0).x % 4);
}

fn tick(me: Cell) -> Cell {
    let direction = pick(vec2(0));
    let way = offset(direction);
    if !inside(way.x, way.y) || pick(way) != (direction + 4) % 8 { return me; }

    // Both take the draw of the western or northern one, and so agree on what happens.
    let other = around(direction);
    let lots = draw_at(min(way.x, 0), min(way.y, 0), 33, 0) >> vec2(8);
    if lots.x < u32(mobility * 0x1p24) { return other; }
    if me.kind != 0 && other.kind == me.kind % 3 + 1 && lots.y < u32(selection * 0x1p24) { return Cell(); }
    if me.kind == 0 && lots.y < u32(breeding * 0x1p24) { return other; }
    return me;
}

fn measure(me: Cell) -> Figures {
    return Figures(me.kind == ROCK.kind, me.kind == PAPER.kind, me.kind == SCISSORS.kind);
}

/// Rock in red, paper in yellow, and scissors in blue
fn color(me: Cell) -> vec3f {
    let shades = array(vec3(0.07, 0.07, 0.09), vec3(0.9, 0.38, 0.31), vec3(0.94, 0.86, 0.47), vec3(0.27, 0.55, 0.86));
    return shades[min(me.kind, 3)];
}
