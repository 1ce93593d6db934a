//! Larger than Life
//! Life with a wide box for a neighbourhood, and ranges of counts for birth and survival. This is Bosco's rule.
//! Watch hollow bugs crawl out of the soup, and collide.
//! After Evans.
//! @size(256) @speed(30)

/// How far the box reaches from its middle. @range(1, 7)
override radius: i32 = 5;
/// The fewest living cells in the box that give birth. @range(0, 224)
override birth_min: u32 = 34;
/// The most that do. @range(0, 224)
override birth_max: u32 = 45;
/// The fewest others in the box with which a cell survives. @range(0, 224)
override survival_min: u32 = 33;
/// The most with which it does. @range(0, 224)
override survival_max: u32 = 57;
/// The share of cells that start alive. With 0, the oscillator in the middle is left in peace. @range(0, 1)
override density: f32 = 0.5;

const REACH = 7;

// `row` counts the living in this site's row of the box. Adding up those takes far fewer reads than the whole box.
struct Cell { alive: bool, row: u32 }
// The living cells that have an empty site to their east.
struct Figures { outline: bool }

/// Living cells. Try a dab of about ten across
const LIVING = Cell(true, 0);

fn start() -> Cell {
    // In a clearing, a notched disc becomes the oscillator Bosco, whose period is 166.
    let way = clamp(here() - size() / 2, vec2(-99), vec2(99));
    let notch = way - vec2(2, 3);
    if dot(way, way) < 1600 { return Cell(dot(way, way) <= 30 && dot(notch, notch) > 7, 0); }
    return Cell(chance(density), 0);
}

fn tick(me: Cell) -> Cell {
    var row = 0u;
    for (var dx = -REACH; dx <= REACH; dx++) {
        row += u32(at(dx, 0).alive & (abs(dx) <= radius));
    }
    return Cell(me.alive, row);
}

fn settle(me: Cell) -> Cell {
    var others = 0u;
    for (var dy = -REACH; dy <= REACH; dy++) {
        others += select(0, at(0, dy).row, abs(dy) <= radius);
    }
    others -= u32(me.alive);
    if me.alive { return Cell(others >= survival_min && others <= survival_max, me.row); }
    return Cell(others >= birth_min && others <= birth_max, me.row);
}

fn measure(me: Cell) -> Figures {
    return Figures(me.alive && !at(1, 0).alive);
}

/// Living cells in green
fn color(me: Cell) -> vec3f {
    return select(vec3(0.03, 0.07, 0.09), vec3(0.55, 0.95, 0.6), me.alive);
}
