//! Langton's ant
//! An ant turns right on a blank site and left on a marked one. It flips the site, and steps on.
//! Watch 10,000 steps of chaos end in a straight highway.
//! After Langton.
//! @size(128) @speed(1500)

/// The chance for each site to start with a further ant. Ants that meet become one. @range(0, 0.01)
override density: f32 = 0;

// `heading` is a quarter turn, from 0 for north to 3 for west.
struct Cell { marked: bool, ant: bool, heading: u32 }
struct Figures { ants: bool }

/// Ants that face north
const ANTS = Cell(false, true, 0);
/// Marked sites
const MARKS = Cell(true, false, 0);

fn start() -> Cell {
    return Cell(false, all(here() == size() / 2) || chance(density), 0);
}

fn tick(me: Cell) -> Cell {
    let marked = me.marked != me.ant;
    for (var heading = 0u; heading < 4; heading++) {
        // An ant that arrives with this heading comes from the opposite side.
        let behind = around((2 * heading + 4) % 8);
        if behind.ant && (behind.heading + select(1u, 3u, behind.marked)) % 4 == heading {
            return Cell(marked, true, heading);
        }
    }
    return Cell(marked, false, 0);
}

fn measure(me: Cell) -> Figures {
    return Figures(me.ant);
}

/// The ant in red, and its marks in white
fn color(me: Cell) -> vec3f {
    if me.ant { return vec3(1, 0.25, 0.2); }
    return select(vec3(0.08, 0.09, 0.12), vec3(0.88, 0.9, 0.85), me.marked);
}
