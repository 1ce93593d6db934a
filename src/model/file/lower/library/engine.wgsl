// The arithmetic behind what a model file can call, and behind its statistics and its colours.

// Each table has two bits, the step plus one, for each direction. The `min` tells the optimiser how far a step goes.
fn step_towards(direction: u32) -> vec2i {
    return vec2i(min((vec2u(0x01A9u, 0x1A90u) >> vec2u(2u * direction)) & vec2u(3u), vec2u(2u))) - 1;
}

fn is_inside(site: vec2u, offset: vec2i, size: vec2u, is_torus: bool) -> bool {
    return is_torus | all(site + vec2u(offset) < size);
}

fn wrapped(site: vec2u, offset: vec2i, size: vec2u) -> vec2u {
    let rest = vec2u(abs(offset)) % size;
    let further = site + select(rest, size - rest, offset < vec2(0));
    return min(further, further - size);
}

fn random(word: u32) -> f32 { return f32(word >> 8u) * 0x1p-24; }
fn random_below(word: u32, n: u32) -> u32 { return high_product(word, n); }

// The word comes in last, so that the host can do all the rest for a chance that is a parameter.
fn chance(word: u32, p: f32) -> bool {
    let scaled = (bits(p) << 8u) | SIGN;
    let shift = 126u - min(bits(p) >> 23u, 126u);
    let half = select((scaled >> (shift - 1u)) & 1u, 0u, shift - 1u > 31u);
    let rounded = select(scaled >> shift, 0u, shift > 31u) + half;
    return (p >= 1.0) | (word < select(0u, rounded, p > 0.0));
}

// What a float adds to the eight sums of its column, as `Column::total` in src/model/file/columns.rs reads them.
fn amounts(x: f32) -> array<u32, 8> {
    let wide = unpacked(select(0.0, x, is_finite(x)));
    let position = u32(max(wide.exponent + 32, 0));
    let is_whole = wide.exponent >= -32;
    let units = select(shifted_to_nearest(wide.significand, u32(-32 - wide.exponent)), wide.significand, is_whole);
    let low = units << position;
    let high = (units >> 1u) >> ~position;
    let limb = position >> 5u;
    let is_negative = (bits(x) >= SIGN) & is_finite(x);
    let ones = 0u - u32(is_negative);
    return array(
        select(0u, low, limb == 0u) ^ ones,
        select(select(0u, high, limb == 0u), low, limb == 1u) ^ ones,
        select(select(0u, high, limb == 1u), low, limb == 2u) ^ ones,
        select(select(0u, high, limb == 2u), low, limb == 3u) ^ ones,
        select(select(0u, high, limb == 3u), low, limb == 4u) ^ ones,
        u32(is_negative),
        u32((bits(x) == INFINITE) | is_nan(x)),
        u32((bits(x) == (INFINITE | SIGN)) | is_nan(x)),
    );
}

// A shade that is a colour itself, as `Shading::DIRECT` in src/world/shading.rs has it.
fn direct_shade(color: vec3f) -> u32 { return pack4x8unorm(vec4(color, 0.0)) | (1u << 24u); }

// Words that are in the order of the numbers that they stand for.
fn rank_u32(x: u32) -> u32 { return x; }
fn rank_i32(x: i32) -> u32 { return u32(x) ^ SIGN; }
fn rank_f32(x: f32) -> u32 { return bits(x) ^ (u32(i32(bits(x)) >> 31u) | SIGN); }

// The greatest of each of these over all sites gives a field's range.
fn extremes_u32(x: u32) -> vec2u { return vec2(~x, x); }
fn extremes_i32(x: i32) -> vec2u { return extremes_u32(rank_i32(x)); }
fn extremes_f32(x: f32) -> vec2u { return select(vec2(0u), extremes_u32(rank_f32(x)), is_finite(x)); }

// As `Shading::ramp_step`, after the shade of an empty site. For integers, the ends are ranks.
fn shade_u32(x: u32, low: u32, high: u32) -> u32 {
    let span = max(high - low, 1u);
    let shift = select(8u, 0u, span >> 24u == 0u);
    return 1u + ((clamp(x, low, high) - low) >> shift) * 255u / (span >> shift);
}

fn shade_i32(x: i32, low: u32, high: u32) -> u32 { return shade_u32(rank_i32(x), low, high); }

fn shade_f32(x: f32, low: f32, high: f32) -> u32 {
    return select(1u + min(u32((0.5 * x - 0.5 * low) / (0.5 * high - 0.5 * low) * 256.0), 255u), 0u, is_nan(x));
}
