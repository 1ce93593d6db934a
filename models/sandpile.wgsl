//! Abelian sandpile
//! A site with four grains topples, and gives one to each neighbour. Grains that cross a wall are lost.
//! Watch a fractal grow from the grains that are poured on the middle.
//! After Bak, Tang and Wiesenfeld.
//! @size(129) @edges(walls) @speed(1000)

/// The grains that fall on the middle in each tick. @range(0, 16)
override pour: u32 = 2;
/// The chance that a grain falls on any site in a tick. @range(0, 0.001)
override rain: f32 = 0;
/// The grains on each site at the start. @range(0, 8)
override depth: u32 = 0;

struct Cell { grains: u32 }
struct Figures { grains: u32, toppling: bool }

/// Three grains, which one more will topple
const BRINK = Cell(3);
/// Eight grains, which start an avalanche
const HEAP = Cell(8);

fn start() -> Cell {
    return Cell(depth);
}

// The order of topplings does not change where they end, so a tall site does all of its own at once.
fn tick(me: Cell) -> Cell {
    let given = at(0, -1).grains / 4 + at(1, 0).grains / 4 + at(0, 1).grains / 4 + at(-1, 0).grains / 4;
    let poured = select(0, pour, all(here() == size() / 2));
    return Cell(me.grains % 4 + given + poured + u32(chance(rain)));
}

fn measure(me: Cell) -> Figures {
    return Figures(me.grains, me.grains >= 4);
}

/// From dark for no grains, through blue and gold, to red for three. Toppling sites are white
fn color(me: Cell) -> vec3f {
    let shades = array(vec3(0.06, 0.05, 0.1), vec3(0.2, 0.5, 0.85), vec3(0.98, 0.78, 0.3), vec3(0.7, 0.17, 0.25));
    return select(shades[me.grains % 4], vec3(1), me.grains >= 4);
}
