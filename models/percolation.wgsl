//! Directed percolation
//! Water seeps down from two sites above, through pores that are each open by chance. The bottom row is the present.
//! Watch streams branch and dry up. Below p = 0.6447 all do, and above it they last.
//! After Domany and Kinzel.
//! @size(256) @speed(40)

/// The chance that a pore is open. @range(0, 1)
override p: f32 = 0.6447;
/// The share of the first row that is wet. @range(0, 1)
override density: f32 = 1;

struct Cell { wet: bool }
// The wet sites of the bottom row.
struct Figures { front: bool }

/// Water. Only that in the bottom row seeps on
const WATER = Cell(true);

fn is_present() -> bool {
    return here().y == size().y - 1;
}

fn start() -> Cell {
    return Cell(is_present() && chance(density));
}

fn tick(me: Cell) -> Cell {
    if !is_present() { return at(0, 1); }
    // Each row lies half a site from the last, so the other parent changes sides.
    let other = select(at(-1, 0).wet, at(1, 0).wet, now() % 2 == 0);
    return Cell((me.wet && chance(p)) || (other && chance(p)));
}

fn measure(me: Cell) -> Figures {
    return Figures(me.wet && is_present());
}

/// Water in blue, on dry rock
fn color(me: Cell) -> vec3f {
    return select(vec3(0.13, 0.1, 0.08), vec3(0.3, 0.72, 1), me.wet);
}
