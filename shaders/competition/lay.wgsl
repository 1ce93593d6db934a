// Part of `cull`: gives a rectangle its terrain, which comes as a byte for each site.

@group(0) @binding(5) var<storage, read> question: array<u32>;

fn alter(place: vec2i) {
    let within = site_at(place) - transfer.corner;
    if all(within < transfer.size) {
        let index = within.y * transfer.size.x + within.x;
        let ground = (question[index / 4u] >> (index % 4u * 8u)) & ROCK;
        sites[stored_in_band(place)] = (ground << GROUND_SHIFT) | select(cell_word_at(place, 0u), 0u, ground == ROCK);
    }
}
