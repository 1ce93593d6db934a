//! Ising magnet
//! Each spin tends to line up with its four neighbours, and heat works against that.
//! Watch domains grow. Above a temperature of 2.27 they melt.
//! After Ising and Glauber.
//! @size(256) @multiple(2)

/// In units of the coupling. The critical point is at 2.269. @range(0.1, 5)
override temperature: f32 = 2;
/// The share of spins that start at +1. @range(0, 1)
override order: f32 = 0.5;

struct Cell { spin: i32 }
// These are sums. Divide them by the population for the figures of one site.
struct Figures { magnetisation: i32, energy: i32 }

/// Spins of +1
const UP = Cell(1);
/// Spins of -1
const DOWN = Cell(-1);

fn start() -> Cell {
    return Cell(select(-1, 1, chance(order)));
}

/// Glauber's chance of +1, for a sum of the neighbours from -4 to 4. @table(9)
fn chance_of_up(i: u32) -> f32 {
    return 1 / (1 + exp(-2 * (f32(i) - 4) / temperature));
}

// Neighbours must not flip at once, so the two colours of a checkerboard take turns.
fn flip(me: Cell, turn: i32) -> Cell {
    if ((here().x + here().y) & 1) != turn { return me; }
    let sum = at(0, -1).spin + at(1, 0).spin + at(0, 1).spin + at(-1, 0).spin;
    return Cell(select(-1, 1, chance(chance_of_up(min(u32(sum + 4), 8)))));
}

fn tick(me: Cell) -> Cell {
    return flip(me, 0);
}

fn settle(me: Cell) -> Cell {
    return flip(me, 1);
}

fn measure(me: Cell) -> Figures {
    return Figures(me.spin, -me.spin * (at(1, 0).spin + at(0, 1).spin));
}

/// Spins of +1 in gold, and of -1 in blue
fn color(me: Cell) -> vec3f {
    return select(vec3(0.1, 0.2, 0.42), vec3(0.98, 0.8, 0.38), me.spin > 0);
}
