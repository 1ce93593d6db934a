//! Elementary automata
//! One row of cells, each of which sees itself and its two neighbours. The bottom row is the present, and the rows
//! above it are its past.
//! Watch rule 30 make chaos from one cell. Then try rules 90 and 110.
//! After Wolfram.
//! @size(256) @speed(40)

/// Bit k says whether a cell lives when its west, its own and its east state spell k in binary. @range(0, 255)
override rule: u32 = 30;
/// The share of cells that start alive, besides the one in the middle. @range(0, 1)
override density: f32 = 0;

struct Cell { alive: bool }

/// Living cells. Only those in the bottom row have children
const LIVING = Cell(true);

fn is_present() -> bool {
    return here().y == size().y - 1;
}

fn start() -> Cell {
    return Cell(is_present() && (here().x == size().x / 2 || chance(density)));
}

fn tick(me: Cell) -> Cell {
    if !is_present() { return at(0, 1); }
    let seen = 4 * u32(at(-1, 0).alive) + 2 * u32(me.alive) + u32(at(1, 0).alive);
    return Cell(((rule >> seen) & 1) == 1);
}

/// Living cells in cream
fn color(me: Cell) -> vec3f {
    return select(vec3(0.07, 0.07, 0.12), vec3(0.97, 0.9, 0.72), me.alive);
}
