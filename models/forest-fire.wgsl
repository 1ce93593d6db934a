//! Forest fire
//! Trees grow, lightning strikes, and fire spreads to the trees beside it.
//! Watch fires of every size clear the forest, and the scars grow back.
//! After Drossel and Schwabl.
//! @size(256) @edges(torus) @speed(60)

// Each `override` is a parameter, with a slider in the window. Its `///` comment is its help.

/// The chance that a tree grows on bare ground in a tick. @range(0, 0.1)
override growth: f32 = 0.004;
/// The chance that lightning strikes a tree in a tick. @range(0, 0.001)
override lightning: f32 = 0.00001;
/// The share of sites that start with a tree. @range(0, 1)
override density: f32 = 0.4;

// What a site holds. It counts in the population while its first field is not 0.
struct Cell { tree: bool, burning: bool }

// A constant cell with a `///` comment is a brush.

/// Plant trees
const TREE = Cell(true, false);
/// Start a fire
const FIRE = Cell(true, true);

// Each site at tick 0.
fn start() -> Cell {
    return Cell(chance(density), false);
}

// The rule. All sites do it at once, and see the world as it was when the tick began.
fn tick(me: Cell) -> Cell {
    if me.burning { return Cell(); }
    if !me.tree { return Cell(chance(growth), false); }

    // `at` takes an offset: x grows eastwards, and y southwards.
    let is_beside_fire = at(0, -1).burning || at(1, 0).burning || at(0, 1).burning || at(-1, 0).burning;
    return Cell(true, is_beside_fire || chance(lightning));
}

/// Trees in green, and fire in orange
fn color(me: Cell) -> vec3f {
    if me.burning { return vec3(1, 0.6, 0.15); }
    return select(vec3(0.07, 0.06, 0.05), vec3(0.15, 0.5, 0.2), me.tree);
}
