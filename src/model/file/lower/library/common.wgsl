// WGSL's built-in functions, as far as they are no single operation. Histories rest on every line of these files.
//
// A function is found by the built-in's name and the type of its first argument. One for a scalar is also applied to
// each component of a vector. Here `bitcast` keeps a NaN's bits, and nothing can fault.

const SIGN = 0x80000000u;
const INFINITE = 0x7F800000u;
const NOT_A_NUMBER = 0x7FC00000u;

// The high word of a 64-bit product. Lowering supplies it.
fn high_product(a: u32, b: u32) -> u32 { return 0u; }

fn bits(x: f32) -> u32 { return bitcast<u32>(x); }
fn float(word: u32) -> f32 { return bitcast<f32>(word); }
fn is_nan(x: f32) -> bool { return (bits(x) & ~SIGN) > INFINITE; }
fn is_finite(x: f32) -> bool { return (bits(x) & ~SIGN) < INFINITE; }
fn nan_if(condition: bool, x: f32) -> f32 { return float(select(bits(x), NOT_A_NUMBER, condition)); }
fn canonical(x: f32) -> f32 { return nan_if(is_nan(x), x); }
fn negated_if(condition: bool, x: f32) -> f32 { return canonical(float(bits(x) ^ (u32(condition) << 31u))); }
fn with_sign_of(signed_one: f32, x: f32) -> f32 { return negated_if(bits(signed_one) >= SIGN, x); }

// Operators

fn negate_f32(x: f32) -> f32 { return negated_if(true, x); }
fn remainder_f32(a: f32, b: f32) -> f32 { return a - b * trunc(a / b); }

fn divide_i32(a: i32, b: i32) -> i32 {
    let quotient = i32(u32(abs(a)) / u32(abs(b)));
    return select(quotient, -quotient, (a ^ b) < 0);
}

fn remainder_i32(a: i32, b: i32) -> i32 {
    let rest = i32(u32(abs(a)) % u32(abs(b)));
    return select(rest, -rest, a < 0);
}

// Integers

fn abs_u32(x: u32) -> u32 { return x; }
fn abs_i32(x: i32) -> i32 { return max(x, -x); }
fn sign_i32(x: i32) -> i32 { return clamp(x, -1, 1); }
fn clamp_u32(x: u32, low: u32, high: u32) -> u32 { return min(max(x, low), high); }
fn clamp_i32(x: i32, low: i32, high: i32) -> i32 { return min(max(x, low), high); }
fn countTrailingZeros_u32(x: u32) -> u32 { return countOneBits(~x & (x - 1u)); }
fn countTrailingZeros_i32(x: i32) -> i32 { return countOneBits(~x & (x - 1)); }
fn firstLeadingBit_u32(x: u32) -> u32 { return 31u - countLeadingZeros(x); }
fn firstLeadingBit_i32(x: i32) -> i32 { return 31 - countLeadingZeros(x ^ (x >> 31u)); }
fn firstTrailingBit_u32(x: u32) -> u32 { return firstLeadingBit(x & (0u - x)); }
fn firstTrailingBit_i32(x: i32) -> i32 { return i32(firstTrailingBit(u32(x))); }

fn bits_within(offset: u32, count: u32) -> u32 { return min(count, 32u - min(offset, 32u)); }
fn low_ones(count: u32) -> u32 { return select((1u << count) - 1u, 0xFFFFFFFFu, count == 32u); }

fn extractBits_u32(x: u32, offset: u32, count: u32) -> u32 {
    return (x >> offset) & low_ones(bits_within(offset, count));
}

fn extractBits_i32(x: i32, offset: u32, count: u32) -> i32 {
    let unused = 32u - bits_within(offset, count);
    return (i32(extractBits(u32(x), offset, count)) << unused) >> unused;
}

fn insertBits_u32(x: u32, part: u32, offset: u32, count: u32) -> u32 {
    let mask = low_ones(bits_within(offset, count)) << offset;
    return (x & ~mask) | ((part << offset) & mask);
}

fn insertBits_i32(x: i32, part: i32, offset: u32, count: u32) -> i32 {
    return i32(insertBits(u32(x), u32(part), offset, count));
}

// Floats

fn abs_f32(x: f32) -> f32 { return float(bits(x) & ~SIGN); }
fn sign_f32(x: f32) -> f32 { return f32(i32(x > 0.0) - i32(x < 0.0)); }
fn clamp_f32(x: f32, low: f32, high: f32) -> f32 { return min(max(x, low), high); }
fn saturate_f32(x: f32) -> f32 { return clamp(x, 0.0, 1.0); }
fn ceil_f32(x: f32) -> f32 { return -floor(-x); }
fn trunc_f32(x: f32) -> f32 { return with_sign_of(x, floor(abs(x))); }
fn fract_f32(x: f32) -> f32 { return x - floor(x); }
fn step_f32(edge: f32, x: f32) -> f32 { return select(0.0, 1.0, edge <= x); }
fn fma_f32(a: f32, b: f32, c: f32) -> f32 { return a * b + c; }
fn mix_f32(a: f32, b: f32, share: f32) -> f32 { return a * (1.0 - share) + b * share; }
fn inverseSqrt_f32(x: f32) -> f32 { return 1.0 / sqrt(x); }
fn radians_f32(x: f32) -> f32 { return x * 0.017453292519943295; }
fn degrees_f32(x: f32) -> f32 { return x * 57.29577951308232; }
fn length_f32(x: f32) -> f32 { return abs(x); }
fn distance_f32(a: f32, b: f32) -> f32 { return abs(a - b); }

// From 2^23 on there are only whole numbers, so adding that rounds to one, with ties to even.
fn round_f32(x: f32) -> f32 {
    return select(x, with_sign_of(x, abs(x) + 0x1p23 - 0x1p23), abs(x) < 0x1p23);
}

fn smoothstep_f32(low: f32, high: f32, x: f32) -> f32 {
    let t = saturate((x - low) / (high - low));
    return t * t * (3.0 - 2.0 * t);
}

struct Parts { fraction: f32, whole: f32 }

fn modf_f32(x: f32) -> Parts { return Parts(x - trunc(x), trunc(x)); }

fn cross_vec3f(a: vec3f, b: vec3f) -> vec3f { return a.yzx * b.zxy - a.zxy * b.yzx; }

// Packing

fn pack4xU8_vec4u(v: vec4u) -> u32 { return dot(v & vec4(255u), vec4(1u, 1u << 8u, 1u << 16u, 1u << 24u)); }
fn pack4xI8_vec4i(v: vec4i) -> u32 { return pack4xU8(vec4u(v)); }
fn pack4xU8Clamp_vec4u(v: vec4u) -> u32 { return pack4xU8(min(v, vec4(255u))); }
fn pack4xI8Clamp_vec4i(v: vec4i) -> u32 { return pack4xI8(clamp(v, vec4(-128), vec4(127))); }
fn unpack4xU8_u32(x: u32) -> vec4u { return (vec4(x) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u); }
fn unpack4xI8_u32(x: u32) -> vec4i { return vec4i(vec4(x) << vec4(24u, 16u, 8u, 0u)) >> vec4(24u); }
fn dot4U8Packed_u32(a: u32, b: u32) -> u32 { return dot(unpack4xU8(a), unpack4xU8(b)); }
fn dot4I8Packed_u32(a: u32, b: u32) -> i32 { return dot(unpack4xI8(a), unpack4xI8(b)); }

fn pack4x8unorm_vec4f(v: vec4f) -> u32 { return pack4xU8(vec4u(0.5 + 255.0 * saturate(v))); }
fn unpack4x8unorm_u32(x: u32) -> vec4f { return vec4f(unpack4xU8(x)) / 255.0; }
fn unpack4x8snorm_u32(x: u32) -> vec4f { return max(vec4f(unpack4xI8(x)) / 127.0, vec4(-1.0)); }

fn pack4x8snorm_vec4f(v: vec4f) -> u32 {
    return pack4xI8(vec4i(floor(0.5 + 127.0 * clamp(v, vec4(-1.0), vec4(1.0)))));
}

fn halves_joined(v: vec2u) -> u32 { return (v.x & 0xFFFFu) | (v.y << 16u); }
fn pack2x16unorm_vec2f(v: vec2f) -> u32 { return halves_joined(vec2u(0.5 + 65535.0 * saturate(v))); }
fn unpack2x16unorm_u32(x: u32) -> vec2f { return vec2f(vec2(x & 0xFFFFu, x >> 16u)) / 65535.0; }

fn pack2x16snorm_vec2f(v: vec2f) -> u32 {
    return halves_joined(vec2u(vec2i(floor(0.5 + 32767.0 * clamp(v, vec2(-1.0), vec2(1.0))))));
}

fn unpack2x16snorm_u32(x: u32) -> vec2f {
    return max(vec2f(vec2i(vec2(x << 16u, x)) >> vec2(16u)) / 32767.0, vec2(-1.0));
}
