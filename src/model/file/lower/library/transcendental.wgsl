// Exponentials, logarithms and angles. The polynomials are Chebyshev fits, worked out in fixed point: that has 8 bits
// to spare over a float, and on a GPU it costs a fifth of what exact floats do.

const PI = 3.141592653589793;
const LN_2 = Wide(0xB17217F8u, -32);
const LOG2_E = Wide(0xB8AA3B29u, -31);
const UNIT = Wide(SIGN, -31);

// The number significand × 2^exponent.
struct Wide { significand: u32, exponent: i32 }

fn normalised(x: Wide) -> Wide {
    let shift = countLeadingZeros(x.significand);
    return Wide(x.significand << shift, x.exponent - i32(shift));
}

// A float's magnitude, with the 24 bits that it has. An infinity counts as 2^128.
fn unpacked(x: f32) -> Wide {
    let magnitude = bits(x) & ~SIGN;
    let field = max(magnitude >> 23u, 1u);
    return Wide(magnitude - ((field - 1u) << 23u), i32(field) - 150);
}

fn widened(x: f32) -> Wide { return normalised(unpacked(x)); }

// Rounds to nearest, with ties to even. `by` is 1 or more.
fn shifted_to_nearest(word: u32, by: u32) -> u32 {
    let halves = select(word >> (by - 1u), 0u, by > 32u);
    let is_inexact = (halves << (by - 1u)) != word;
    return (halves >> 1u) + (halves & (u32(is_inexact) | (halves >> 1u)) & 1u);
}

fn narrowed(x: Wide) -> f32 {
    let n = normalised(x);
    let field = n.exponent + 158;
    let word = (u32(clamp(field, 1, 255) - 1) << 23u) + shifted_to_nearest(n.significand, u32(max(9 - field, 8)));
    return float(select(min(word, INFINITE), 0u, x.significand == 0u));
}

fn product(a: Wide, b: Wide) -> Wide {
    return Wide(high_product(a.significand, b.significand), a.exponent + b.exponent + 32);
}

// A magnitude up to 1, as a share of 2^32.
fn as_share(x: Wide) -> u32 {
    return select(x.significand >> u32(min(-32 - x.exponent, 31)), 0xFFFFFFFFu, x.exponent > -32);
}

// Steps of Horner's rule, where `x` is a share of 2^32.
fn plus(coefficient: u32, x: u32, rest: u32) -> u32 { return coefficient + high_product(x, rest); }
fn minus(coefficient: u32, x: u32, rest: u32) -> u32 { return coefficient - high_product(x, rest); }

fn ldexp_f32(x: f32, exponent: i32) -> f32 {
    let wide = unpacked(x);
    let scaled = narrowed(Wide(wide.significand, wide.exponent + clamp(exponent, -400, 400)));
    return select(x, with_sign_of(x, scaled), is_finite(x));
}

struct Factors { fraction: f32, exponent: i32 }

fn frexp_f32(x: f32) -> Factors {
    let exponent = select(0, widened(x).exponent + 32, is_finite(x) & (x != 0.0));
    return Factors(ldexp(x, -exponent), exponent);
}

// Exponentials

// 2^(±a × b), for normalised factors.
fn power_of_two(is_negative: bool, a: Wide, b: Wide) -> Wide {
    let high = high_product(a.significand, b.significand);
    let low = a.significand * b.significand;
    // A shift of 22 leaves 256 or more, which is beyond all floats.
    let shift = u32(clamp(-32 - a.exponent - b.exponent, 22, 63));
    let whole = select(high >> shift, 0u, shift >= 32u);
    let part = select((high << (32u - shift)) | (low >> shift), high >> shift, shift >= 32u);
    let f = select(part, 0u - part, is_negative);
    let rest = plus(0x02763464u, f, plus(0x0057BF1Au, f, plus(0x00099317u, f, 0x00015BD3u)));
    let above_one = high_product(f, plus(0xB17217F9u, f, plus(0x3D7F7BA6u, f, plus(0x0E3589F8u, f, rest))));
    return Wide(SIGN | (above_one >> 1u), select(i32(whole), -i32(whole) - i32(part != 0u), is_negative) - 31);
}

fn exp2_f32(x: f32) -> f32 { return nan_if(is_nan(x), narrowed(power_of_two(bits(x) >= SIGN, widened(x), UNIT))); }
fn exp_f32(x: f32) -> f32 { return nan_if(is_nan(x), narrowed(power_of_two(bits(x) >= SIGN, widened(x), LOG2_E))); }

// Logarithms

struct Logarithm { is_negative: bool, magnitude: Wide }

// As `minus`, for an `x` whose sign is given as all ones or all zeros.
fn against(coefficient: u32, x: u32, sign: u32, rest: u32) -> u32 {
    return coefficient - ((high_product(x, rest) ^ sign) - sign);
}

// The binary logarithm of |x|, which is 2^whole × (1 ± u) with u below √2 − 1.
fn logarithm(x: f32) -> Logarithm {
    let wide = widened(x);
    let is_below_one = wide.significand >= 0xB504F334u;
    let whole = wide.exponent + 31 + i32(is_below_one);
    let u = select(wide.significand << 1u, 0u - wide.significand, is_below_one);
    let s = 0u - u32(is_below_one);
    let last = against(0x14645E5Au, u, s, against(0x141FFFBAu, u, s, against(0x13A457F8u, u, s, 0x0ACB7F05u)));
    let later = against(0x1EC8CBB3u, u, s, against(0x1A608E4Du, u, s, against(0x16EB2699u, u, s, last)));
    let early = against(0x3D8E136Bu, u, s, against(0x2E2A871Eu, u, s, against(0x24EEED2Au, u, s, later)));
    let slope = against(0xB8AA3B2Au, u, s, against(0x5C551D9Eu, u, s, early));
    if whole == 0 {
        return Logarithm(is_below_one, normalised(product(normalised(Wide(u, -32)), Wide(slope, -31))));
    }
    let part = high_product(u, slope) << 1u;
    let subtracts = ((whole < 0) != is_below_one) & (part != 0u);
    let high = u32(abs(whole)) - u32(subtracts);
    let shift = countLeadingZeros(high);
    let significand = (high << shift) | (select(part, 0u - part, subtracts) >> (32u - shift));
    return Logarithm(whole < 0, normalised(Wide(significand, -i32(shift))));
}

fn logarithm_times(x: f32, factor: Wide) -> f32 {
    let binary = logarithm(x);
    let magnitude = select(narrowed(product(binary.magnitude, factor)), float(INFINITE), (x == 0.0) | !is_finite(x));
    return nan_if(!(x >= 0.0), negated_if(binary.is_negative, magnitude));
}

fn log2_f32(x: f32) -> f32 { return logarithm_times(x, UNIT); }
fn log_f32(x: f32) -> f32 { return logarithm_times(x, LN_2); }

// The special cases are those of C's `powf`, so a negative base may have a whole exponent.
fn pow_f32(x: f32, y: f32) -> f32 {
    var binary = logarithm(x);
    binary.magnitude.exponent += select(0, 200, (x == 0.0) | !is_finite(x));
    let magnitude = narrowed(power_of_two(binary.is_negative != (y < 0.0), widened(y), binary.magnitude));
    let is_whole = floor(y) == y;
    let is_odd = is_whole & (abs(y) < 0x1p24) & ((u32(abs(y)) & 1u) == 1u);
    let has_no_value = is_nan(x) | is_nan(y) | ((x < 0.0) & is_finite(x) & !is_whole);
    let power = negated_if(is_odd & (bits(x) >= SIGN), magnitude);
    return select(nan_if(has_no_value, power), 1.0, (y == 0.0) | (x == 1.0));
}

// Angles

// The bits of 2/π, after 64 zeros.
const TWO_OVER_PI = array(
    0u, 0u, 0xA2F9836Eu, 0x4E441529u, 0xFC2757D1u, 0xF534DDC0u, 0xDB629599u, 0x3C439041u, 0xFE5163ABu,
);

fn word_of_two_over_pi(first_bit: u32) -> u32 {
    let word = first_bit >> 5u;
    return (TWO_OVER_PI[word] << first_bit) | ((TWO_OVER_PI[word + 1u] >> 1u) >> ~first_bit);
}

// The sine of |x| plus so many quarter turns. Whole turns are taken off exactly, by Payne and Hanek's method.
fn sine(x: f32, quarters: u32) -> f32 {
    let wide = unpacked(x);
    let first_bit = u32(clamp(wide.exponent + 62, 0, 166));
    let middle = word_of_two_over_pi(first_bit + 32u);
    let carried = high_product(wide.significand, word_of_two_over_pi(first_bit + 64u));
    let low = wide.significand * middle + carried;
    let above = high_product(wide.significand, middle) + u32(low < carried);
    let high = wide.significand * word_of_two_over_pi(first_bit) + above;

    // What is left is the nearest quarter, and up to half a quarter on either side.
    let quarter = ((high + (1u << 29u)) >> 30u) + quarters;
    let side = u32(i32(high << 2u) >> 31u);
    let rest = ((high << 2u) | (low >> 30u)) ^ side;
    let z = high_product(rest, rest);
    let shift = min(countLeadingZeros(rest), 31u);
    let small = Wide((rest << shift) | ((((low << 2u) ^ side) >> 1u) >> ~shift), -32 - i32(shift));
    let later = minus(0x0A335DD6u, z, minus(0x0099654Fu, z, 0x00052F21u));
    let odd = product(small, Wide(minus(0xC90FDAA2u, z, minus(0x52AEF396u, z, later)), -31));
    let even = minus(SIGN, z, minus(0x9DE9E64Cu, z, minus(0x20783D3Fu, z, minus(0x02AB972Fu, z, 0x001DB649u))));
    let is_even = (quarter & 1u) == 1u;
    let magnitude = narrowed(Wide(select(odd.significand, even, is_even), select(odd.exponent, -31, is_even)));
    return nan_if(!is_finite(x), negated_if(((quarter & 2u) != 0u) != (!is_even & (side != 0u)), magnitude));
}

fn is_tiny(x: f32) -> bool { return bits(abs(x)) < bits(0x1p-12); }
fn sin_f32(x: f32) -> f32 { return select(with_sign_of(x, sine(x, 0u)), x, is_tiny(x)); }
fn cos_f32(x: f32) -> f32 { return select(sine(x, 1u), 1.0, is_tiny(x)); }
fn tan_f32(x: f32) -> f32 { return sin(x) / cos(x); }

fn square_as_share(x: Wide) -> u32 { return high_product(as_share(x), as_share(x)); }

// For x from 0 to 1.
fn small_arctangent(x: f32) -> f32 {
    let z = square_as_share(widened(x));
    let last = minus(0x0644568Fu, z, minus(0x035DF658u, z, minus(0x012BA6B7u, z, 0x0030C80Eu)));
    let later = minus(0x0E3166CDu, z, minus(0x0B6EC7F0u, z, minus(0x090037B9u, z, last)));
    let factor = minus(SIGN, z, minus(0x2AAAAAA5u, z, minus(0x19999559u, z, minus(0x12489516u, z, later))));
    return narrowed(product(widened(x), Wide(factor, -31)));
}

// The special cases are those of C's `atan2f`.
fn atan2_f32(y: f32, x: f32) -> f32 {
    let shorter = min(bits(abs(x)), bits(abs(y)));
    let longer = max(bits(abs(x)), bits(abs(y)));
    let slope = select(float(shorter) / float(longer), select(1.0, 0.0, longer == 0u), shorter == longer);
    let is_steep = longer != bits(abs(x));
    let is_west = bits(x) >= SIGN;
    let axis = select(select(0.0, PI, is_west), PI / 2.0, is_steep);
    return nan_if(longer > INFINITE, with_sign_of(y, axis + negated_if(is_steep != is_west, small_arctangent(slope))));
}

fn atan_f32(x: f32) -> f32 { return atan2(x, 1.0); }
fn asin_f32(x: f32) -> f32 { return atan2(x, sqrt((1.0 - x) * (1.0 + x))); }
fn acos_f32(x: f32) -> f32 { return atan2(sqrt((1.0 - x) * (1.0 + x)), x); }

// Hyperbolic functions

// Half of e^|x|, which overflows later than the whole does.
fn half_exponential(x: f32) -> f32 {
    let whole = power_of_two(false, widened(x), LOG2_E);
    return nan_if(is_nan(x), narrowed(Wide(whole.significand, whole.exponent - 1)));
}

fn cosh_f32(x: f32) -> f32 { return half_exponential(x) + 0.25 / half_exponential(x); }

fn sinh_f32(x: f32) -> f32 {
    let z = square_as_share(widened(x));
    let factor = plus(SIGN, z, plus(0x15555555u, z, plus(0x0111111Fu, z, plus(0x00068024u, z, 0x0000178Au))));
    let small = narrowed(product(widened(x), Wide(factor, -31)));
    return with_sign_of(x, select(half_exponential(x) - 0.25 / half_exponential(x), small, abs(x) < 1.0));
}

fn tanh_f32(x: f32) -> f32 {
    let z = square_as_share(widened(x));
    let later = minus(0x02C5C238u, z, minus(0x010D5150u, z, minus(0x00524342u, z, 0x000DC90Du)));
    let factor = minus(SIGN, z, minus(0x2AAAAA7Eu, z, minus(0x1110FFE3u, z, minus(0x06E755CDu, z, later))));
    let small = narrowed(product(widened(x), Wide(factor, -31)));
    return with_sign_of(x, select(1.0 - 2.0 / (exp(2.0 * abs(x)) + 1.0), small, abs(x) < 1.0));
}

// log(1 + x), with a correction for what rounding the sum has lost.
fn log_of_one_plus(x: f32) -> f32 {
    let sum = 1.0 + x;
    return log(sum) + select(0.0, (x - (sum - 1.0)) / sum, is_finite(x));
}

// For a large x, both inverses are log(2x).
fn log_of_double(x: f32) -> f32 { return log(x) + 0.6931471805599453; }

fn asinh_f32(x: f32) -> f32 {
    let a = abs(x);
    let of_small = log_of_one_plus(a + a * a / (1.0 + sqrt(1.0 + a * a)));
    return with_sign_of(x, select(log_of_double(a), of_small, a < 0x1p14));
}

fn acosh_f32(x: f32) -> f32 {
    let t = x - 1.0;
    return nan_if(x < 1.0, select(log_of_double(x), log_of_one_plus(t + sqrt(t * (t + 2.0))), x < 0x1p14));
}

fn atanh_f32(x: f32) -> f32 {
    return select(with_sign_of(x, 0.5 * log_of_one_plus(2.0 * abs(x) / (1.0 - abs(x)))), x, is_tiny(x));
}
