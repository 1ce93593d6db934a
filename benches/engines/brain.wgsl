// Brian's Brain, as one would write it for a GPU alone.

alias Cell = u32;

fn next_cell(site: vec2u) -> Cell {
    let me = cell_at(site, 0, 0);
    let firing = (cell_at(site, -1, -1) & 1u) + (cell_at(site, 0, -1) & 1u) + (cell_at(site, 1, -1) & 1u)
        + (cell_at(site, -1, 0) & 1u) + (cell_at(site, 1, 0) & 1u)
        + (cell_at(site, -1, 1) & 1u) + (cell_at(site, 0, 1) & 1u) + (cell_at(site, 1, 1) & 1u);
    return select(u32((me == 0u) & (firing == 2u)), 2u, me == 1u);
}
