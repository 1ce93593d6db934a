//! Moran's process
//! Each island starts with one mutant. Neighbours meet in pairs, and one of the two takes both sites.
//! Watch most mutants die out, though they are 10% fitter. One in eleven takes its island.
//! After Moran.
//! @size(128) @multiple(8) @speed(40)

/// The mutant's fitness, r, where the others have 1. It wins a meeting with the chance r / (1 + r). @range(0.5, 2)
override fitness: f32 = 1.1;

// The side of an island. It must be even, and `@multiple` keeps the world to whole ones.
const SIDE = 8;

struct Cell { mutant: bool }
// The pairs of neighbours on an island that differ. Once there are none, every island is decided.
struct Figures { contested: u32 }

/// Mutants
const MUTANTS = Cell(true);

fn start() -> Cell {
    return Cell(all(here() % SIDE == vec2(SIDE / 2)));
}

fn is_on_my_island(way: vec2i) -> bool {
    let there = here() % SIDE + way;
    return all(there >= vec2(0)) && all(there < vec2(SIDE));
}

fn tick(me: Cell) -> Cell {
    // The pairs lie like dominoes, in one of four ways by turns.
    let axis = select(vec2(1, 0), vec2(0, 1), now() % 2 == 1);
    let is_first = ((dot(here(), axis) + i32(now() / 2)) & 1) == 0;
    let way = select(-axis, axis, is_first);
    if !is_on_my_island(way) || at(way.x, way.y).mutant == me.mutant { return me; }

    // Both take the first one's draw, and so agree on who wins.
    let lot = draw_at(min(way.x, 0), min(way.y, 0), 32, 0).x >> 8;
    return Cell(lot < u32(fitness / (1 + fitness) * 0x1p24));
}

fn measure(me: Cell) -> Figures {
    let east = is_on_my_island(vec2(1, 0)) && at(1, 0).mutant != me.mutant;
    let south = is_on_my_island(vec2(0, 1)) && at(0, 1).mutant != me.mutant;
    return Figures(u32(east) + u32(south));
}

/// Mutants in orange, on a checkerboard of islands
fn color(me: Cell) -> vec3f {
    let island = here() / SIDE;
    if me.mutant { return vec3(1, 0.62, 0.2); }
    return select(vec3(0.1, 0.16, 0.24), vec3(0.15, 0.23, 0.33), ((island.x + island.y) & 1) == 0);
}
