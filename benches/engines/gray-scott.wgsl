// Gray-Scott in the device's own floats, which promise no particular bits. A cell is v and u.

alias Cell = vec2f;

fn next_cell(site: vec2u) -> Cell {
    let me = cell_at(site, 0, 0);
    let spread = cell_at(site, 0, -1) + cell_at(site, 1, 0) + cell_at(site, 0, 1) + cell_at(site, -1, 0) - 4 * me;
    let reaction = me.y * me.x * me.x;
    return me + vec2(0.08, 0.16) * spread + vec2(reaction - 0.099 * me.x, 0.035 * (1 - me.y) - reaction);
}
