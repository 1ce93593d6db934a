//! Prisoner's dilemma
//! Each site plays its eight neighbours and itself, and then copies whoever of those did best.
//! Watch blue cooperators hold a third of the world in clusters that never rest.
//! After Nowak and May.
//! @size(200) @speed(15)

/// What a defector gets from a cooperator. Two cooperators get 1 each, and all else gets nothing. @range(1, 2)
override temptation: f32 = 1.85;
/// The share of sites that cooperate at the start. @range(0, 1)
override cooperators: f32 = 0.9;

struct Cell { cooperates: bool, payoff: f32 }

/// Sites that cooperate
const GIVERS = Cell(true, 0);
/// Sites that defect
const DEFECTORS = Cell(false, 0);

fn start() -> Cell {
    return Cell(chance(cooperators), 0);
}

fn tick(me: Cell) -> Cell {
    var partners = u32(me.cooperates);
    for (var d = 0u; d < 8; d++) {
        partners += u32(around(d).cooperates);
    }
    return Cell(me.cooperates, f32(partners) * select(temptation, 1, me.cooperates));
}

// This sees the payoffs that `tick` has given to all sites.
fn settle(me: Cell) -> Cell {
    var best = me;
    for (var d = 0u; d < 8; d++) {
        if around(d).payoff > best.payoff { best = around(d); }
    }
    return Cell(best.cooperates, me.payoff);
}

/// Cooperators in blue, and defectors in red
fn color(me: Cell) -> vec3f {
    return select(vec3(0.85, 0.25, 0.2), vec3(0.2, 0.45, 0.9), me.cooperates);
}
