// IEEE 754 singles in integers, rounded to nearest even and with subnormals, since a GPU's own floats promise neither.
// Each function gives the bits that its row of src/model/file/op.rs does. None has a branch or a loop.

const SIGN: u32 = 0x80000000u;
const INFINITE: u32 = 0x7F800000u;
const NOT_A_NUMBER: u32 = 0x7FC00000u;

// As a function, this keeps WGSL from refusing a literal that may lose bits.
fn shift_left(a: u32, b: u32) -> u32 {
    return a << (b & 31u);
}

fn high_product(a: u32, b: u32) -> u32 {
    let low = (a & 0xFFFFu) * (b & 0xFFFFu);
    let middle = (a >> 16u) * (b & 0xFFFFu) + (low >> 16u);
    let other = (a & 0xFFFFu) * (b >> 16u) + (middle & 0xFFFFu);
    return (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u);
}

// The number significand × 2^(exponent − 150). A normal float has its leading one at bit 23.
struct Unpacked { significand: u32, exponent: i32 }

fn unpacked(magnitude: u32) -> Unpacked {
    let field = max(magnitude >> 23u, 1u);
    return Unpacked(magnitude - ((field - 1u) << 23u), i32(field));
}

// The same with the leading one at bit 23 even for a subnormal.
fn normalised(magnitude: u32) -> Unpacked {
    let plain = unpacked(magnitude);
    let shift = countLeadingZeros(plain.significand) - 8u;
    return Unpacked(plain.significand << shift, plain.exponent - i32(shift));
}

// Shifts right, and sets the lowest bit if any other is lost, which is all that rounding needs to know of those.
fn shifted_with_sticky_bit(word: u32, by: u32) -> u32 {
    let kept = word >> min(by, 31u);
    return kept | u32((kept << min(by, 31u)) != word);
}

// `wide` has seven bits below the significand's. A carry out of the significand raises the exponent by itself.
fn rounded(wide: u32, exponent: u32) -> u32 {
    return min(((exponent - 1u) << 23u) + ((wide + 0x3Fu + ((wide >> 7u) & 1u)) >> 7u), INFINITE);
}

// The same for any exponent, where `wide` has its leading one at bit 30.
fn packed(wide: u32, exponent: i32) -> u32 {
    return rounded(shifted_with_sticky_bit(wide, u32(max(1 - exponent, 0))), u32(clamp(exponent, 1, 255)));
}

fn float_add(a: u32, b: u32) -> u32 {
    let larger = max(a & ~SIGN, b & ~SIGN);
    let smaller = min(a & ~SIGN, b & ~SIGN);
    let leading = select(b, a, larger == (a & ~SIGN));
    let subtracts = (a ^ b) >= SIGN;
    let large = unpacked(larger);
    let small = unpacked(smaller);
    let aligned = shifted_with_sticky_bit(small.significand << 6u, u32(large.exponent - small.exponent));
    let sum = (large.significand << 6u) + select(aligned, 0u - aligned, subtracts);
    let shift = min(countLeadingZeros(sum) - 1u, u32(large.exponent));
    let finite = rounded(sum << shift, u32(large.exponent) + 1u - shift) | (leading & SIGN);
    let special = select(leading, NOT_A_NUMBER, (larger > INFINITE) | (sum == 0u));
    return select(select(finite, a & b & SIGN, sum == 0u), special, larger >= INFINITE);
}

fn float_multiply(a: u32, b: u32) -> u32 {
    let larger = max(a & ~SIGN, b & ~SIGN);
    let smaller = min(a & ~SIGN, b & ~SIGN);
    // If the larger is subnormal too, the product is far too small for its significand to matter.
    let x = Unpacked((larger & 0x7FFFFFu) | 0x800000u, i32(larger >> 23u));
    let y = normalised(smaller);
    let low = (x.significand & 0xFFu) * y.significand;
    let middle = (x.significand >> 8u) * (y.significand & 0xFFu) + (low >> 8u);
    // These are the product's bits from 16 up.
    let high = (x.significand >> 8u) * (y.significand >> 8u) + (middle >> 8u);
    let carry = high >> 31u;
    let wide = (high >> carry) | u32((((low | middle) & 0xFFu) | (high & carry)) != 0u);
    let finite = select(packed(wide, x.exponent + y.exponent - 127 + i32(carry)), 0u, smaller == 0u);
    let has_no_value = (larger > INFINITE) | ((larger == INFINITE) & (smaller == 0u));
    return select(select(finite, INFINITE, larger == INFINITE) | ((a ^ b) & SIGN), NOT_A_NUMBER, has_no_value);
}

// Eight more bits of a long division. `state` is the quotient so far and the remainder.
fn next_digits(state: vec2u, divisor: u32) -> vec2u {
    let digits = (state.y << 8u) / divisor;
    return vec2u((state.x << 8u) + digits, (state.y << 8u) - digits * divisor);
}

fn float_divide(a: u32, b: u32) -> u32 {
    let above = a & ~SIGN;
    let below = b & ~SIGN;
    let x = normalised(above);
    let y = normalised(below);
    let divisor = y.significand | 0x800000u;
    let is_less = u32(x.significand < divisor);
    let first = vec2u(1u, (x.significand << is_less) - divisor);
    let last = next_digits(next_digits(next_digits(first, divisor), divisor), divisor);
    let finite = packed((last.x << 6u) | u32(last.y != 0u), x.exponent - y.exponent + 127 - i32(is_less));
    let or_zero = select(finite, 0u, (above == 0u) | (below == INFINITE));
    let magnitude = select(or_zero, INFINITE, (above == INFINITE) | (below == 0u));
    let has_no_value = (max(above, below) > INFINITE) | ((above == below) & ((above == 0u) | (above == INFINITE)));
    return select(magnitude | ((a ^ b) & SIGN), NOT_A_NUMBER, has_no_value);
}

// One more bit of a square root. `state` is the root so far and the remainder, and `bit` is the one on trial.
fn next_root_bit(state: vec2u, bit: u32) -> vec2u {
    let trial = 2u * state.x + bit;
    return select(vec2u(state.x, 2u * state.y), vec2u(state.x + bit, 2u * (state.y - trial)), state.y >= trial);
}

fn next_root_bits(state: vec2u, bit: u32) -> vec2u {
    let three = next_root_bit(next_root_bit(next_root_bit(state, bit), bit >> 1u), bit >> 2u);
    return next_root_bit(next_root_bit(three, bit >> 3u), bit >> 4u);
}

fn square_root(a: u32) -> u32 {
    let x = normalised(a & ~SIGN);
    let field = u32(x.exponent + 127);
    let first = next_root_bits(vec2u(0u, x.significand << (1u + (field & 1u))), 1u << 24u);
    let middle = next_root_bits(next_root_bits(first, 1u << 19u), 1u << 14u);
    let last = next_root_bits(next_root_bits(middle, 1u << 9u), 1u << 4u);
    let finite = rounded((last.x << 6u) | u32(last.y != 0u), field >> 1u);
    return select(select(finite, NOT_A_NUMBER, a > INFINITE), a, ((a & ~SIGN) == 0u) | (a == INFINITE));
}

fn is_nan(a: u32) -> bool {
    return (a & ~SIGN) > INFINITE;
}

fn float_floor(a: u32) -> u32 {
    let field = (a & ~SIGN) >> 23u;
    let fraction = 0x7FFFFFu >> min(field - 127u, 23u);
    let whole = (a + select(0u, fraction, a >= SIGN)) & ~fraction;
    let of_small = select(a & SIGN, hidden(0xBF800000u), a > SIGN);
    return select(select(whole, of_small, field < 127u), NOT_A_NUMBER, is_nan(a));
}

// In the order of the numbers, with one place for both zeros.
fn rank(a: u32) -> i32 {
    return bitcast<i32>(select(a, SIGN - a, a >= SIGN));
}

fn are_numbers(a: u32, b: u32) -> bool {
    return max(a & ~SIGN, b & ~SIGN) <= INFINITE;
}

fn float_equal(a: u32, b: u32) -> bool {
    return are_numbers(a, b) & (rank(a) == rank(b));
}

fn float_less(a: u32, b: u32) -> bool {
    return are_numbers(a, b) & (rank(a) < rank(b));
}

fn float_at_most(a: u32, b: u32) -> bool {
    return are_numbers(a, b) & (rank(a) <= rank(b));
}

fn float_min(a: u32, b: u32) -> u32 {
    return select(a, b, float_less(b, a) | is_nan(a));
}

fn float_max(a: u32, b: u32) -> u32 {
    return select(a, b, float_less(a, b) | is_nan(a));
}

fn float_to_unsigned(a: u32) -> u32 {
    let whole = ((a << 8u) | SIGN) >> ((158u - (a >> 23u)) & 31u);
    return select(select(whole, 0xFFFFFFFFu, a >= 0x4F800000u), 0u, (a < 0x3F800000u) | (a > INFINITE));
}

fn float_to_signed(a: u32) -> u32 {
    let magnitude = float_to_unsigned(a & ~SIGN);
    return select(min(magnitude, ~SIGN), 0u - min(magnitude, SIGN), a >= SIGN);
}

fn unsigned_to_float(a: u32) -> u32 {
    let shift = countLeadingZeros(a | 1u);
    let leading = a << shift;
    return select(rounded((leading >> 1u) | (leading & 1u), 158u - shift), 0u, a == 0u);
}

fn signed_to_float(a: u32) -> u32 {
    return unsigned_to_float(select(a, 0u - a, a >= SIGN)) | (a & SIGN);
}
