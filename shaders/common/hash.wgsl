// Randomness without state, to the bit as in src/world/hash.rs.

fn rotate_left(word: u32, by: u32) -> u32 {
    return (word << by) | (word >> (32u - by));
}

fn threefry_round(state: vec2u, rotation: u32) -> vec2u {
    let sum = state.x + state.y;
    return vec2u(sum, rotate_left(state.y, rotation) ^ sum);
}

fn threefry_four_rounds(state: vec2u, by: vec4u) -> vec2u {
    return threefry_round(threefry_round(threefry_round(threefry_round(state, by.x), by.y), by.z), by.w);
}

fn threefry(key: vec2u, counter: vec2u) -> vec2u {
    const ODD = vec4u(13u, 15u, 26u, 6u);
    const EVEN = vec4u(17u, 29u, 16u, 24u);
    let parity = key.x ^ key.y ^ 0x1BD11BDAu;
    var state = counter + key;
    state = threefry_four_rounds(state, ODD) + vec2u(key.y, parity + 1u);
    state = threefry_four_rounds(state, EVEN) + vec2u(parity, key.x + 2u);
    state = threefry_four_rounds(state, ODD) + vec2u(key.x, key.y + 3u);
    state = threefry_four_rounds(state, EVEN) + vec2u(key.y, parity + 4u);
    return threefry_four_rounds(state, ODD) + vec2u(parity, key.x + 5u);
}

@group(0) @binding(100) var<uniform> tick: Tick;

// A site's nth pair of random words in this tick.
fn draw(stream: u32, site: vec2u, n: u32) -> vec2u {
    let keys = tick.keys[stream / 2u];
    return threefry(select(keys.xy, keys.zw, stream % 2u == 1u), vec2u(site.x | (n << 20u), site.y));
}

// `chance` is a share of 2^32, as its low and high words.
fn happens(chance: vec2u, word: u32) -> bool {
    return (word < chance.x) | (chance.y != 0u);
}
