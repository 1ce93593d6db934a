// Part of `cull`: gives a rectangle its terrain, which comes as a byte for each site.

@group(0) @binding(5) var<storage, read> question: array<u32>;

fn altered(site: vec2u, word: u32) -> u32 {
    let within = site - transfer.corner;
    if any(within >= transfer.size) {
        return word;
    }
    let index = within.y * transfer.size.x + within.x;
    let ground = (question[index / 4u] >> (index % 4u * 8u)) & ROCK;
    return (ground << GROUND_SHIFT) | select(energy_in(word), 0u, ground == ROCK);
}
