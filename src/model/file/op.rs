//! The operations that every model file comes down to. Each takes one or two words, and is defined for all of them.

use crate::model::NumberKind;

#[inline(always)]
fn float(word: u32) -> f32 {
    f32::from_bits(word)
}

/// Processors agree on every result of these operations, except on the bits of a NaN.
#[inline(always)]
pub fn bits_of(number: f32) -> u32 {
    if number.is_nan() { NumberKind::NAN } else { number.to_bits() }
}

/// A loop that is compiled once for each operation.
pub trait Specialised {
    fn run(self, apply: impl Fn(u32, u32) -> u32);
}

/// Each row has a name, about how many instructions a GPU takes for it, its WGSL, and its meaning.
macro_rules! operations {
    ($($name:ident, $cost:literal, $wgsl:literal, |$a:ident, $b:pat_param| $meaning:expr;)*) => {
        /// A comparison gives 0 or 1.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op { $($name),* }

        impl Op {
            #[cfg(test)]
            pub const ALL: &[Self] = &[$(Self::$name),*];

            #[inline(always)]
            pub fn apply(self, a: u32, b: u32) -> u32 {
                match self { $(Self::$name => { let ($a, $b) = (a, b); $meaning })* }
            }

            #[inline(always)]
            pub fn specialise(self, user: impl Specialised) {
                match self { $(Self::$name => user.run(#[inline(always)] |a, b| Self::$name.apply(a, b))),* }
            }

            pub fn cost(self) -> u64 {
                match self { $(Self::$name => $cost),* }
            }

            /// An expression of type `u32` in `$a` and `$b`. It may call what `shaders/file/arithmetic.wgsl` defines.
            pub fn wgsl(self) -> &'static str {
                match self { $(Self::$name => $wgsl),* }
            }
        }
    };
}

operations! {
    Add, 1, "$a + $b", |a, b| a.wrapping_add(b);
    Subtract, 1, "$a - $b", |a, b| a.wrapping_sub(b);
    Multiply, 1, "$a * $b", |a, b| a.wrapping_mul(b);
    HighProduct, 12, "high_product($a, $b)", |a, b| ((u64::from(a) * u64::from(b)) >> 32) as u32;
    Divide, 20, "$a / max($b, 1u)", |a, b| a / b.max(1);
    Remainder, 20, "$a % max($b, 1u)", |a, b| a % b.max(1);
    And, 1, "$a & $b", |a, b| a & b;
    Or, 1, "$a | $b", |a, b| a | b;
    Xor, 1, "$a ^ $b", |a, b| a ^ b;
    ShiftLeft, 1, "shift_left($a, $b)", |a, b| a.wrapping_shl(b);
    ShiftRight, 1, "$a >> ($b & 31u)", |a, b| a.wrapping_shr(b);
    SignedShiftRight, 1, "bitcast<u32>(bitcast<i32>($a) >> ($b & 31u))", |a, b| (a as i32).wrapping_shr(b) as u32;
    Equal, 1, "u32($a == $b)", |a, b| (a == b).into();
    NotEqual, 1, "u32($a != $b)", |a, b| (a != b).into();
    Less, 1, "u32($a < $b)", |a, b| (a < b).into();
    AtMost, 1, "u32($a <= $b)", |a, b| (a <= b).into();
    Min, 1, "min($a, $b)", |a, b| a.min(b);
    Max, 1, "max($a, $b)", |a, b| a.max(b);
    SignedLess, 1, "u32(bitcast<i32>($a) < bitcast<i32>($b))", |a, b| ((a as i32) < b as i32).into();
    SignedAtMost, 1, "u32(bitcast<i32>($a) <= bitcast<i32>($b))", |a, b| (a as i32 <= b as i32).into();
    SignedMin, 1, "bitcast<u32>(min(bitcast<i32>($a), bitcast<i32>($b)))", |a, b| (a as i32).min(b as i32) as u32;
    SignedMax, 1, "bitcast<u32>(max(bitcast<i32>($a), bitcast<i32>($b)))", |a, b| (a as i32).max(b as i32) as u32;
    LeadingZeros, 2, "countLeadingZeros($a)", |a, _| a.leading_zeros();
    CountOnes, 1, "countOneBits($a)", |a, _| a.count_ones();
    ReverseBits, 1, "reverseBits($a)", |a, _| a.reverse_bits();
    FloatAdd, 45, "float_add($a, $b)", |a, b| bits_of(float(a) + float(b));
    FloatSubtract, 45, "float_add($a, $b ^ SIGN)", |a, b| bits_of(float(a) - float(b));
    FloatMultiply, 55, "float_multiply($a, $b)", |a, b| bits_of(float(a) * float(b));
    FloatDivide, 120, "float_divide($a, $b)", |a, b| bits_of(float(a) / float(b));
    SquareRoot, 120, "square_root($a)", |a, _| bits_of(float(a).sqrt());
    Floor, 15, "float_floor($a)", |a, _| bits_of(float(a).floor());
    FloatEqual, 8, "u32(float_equal($a, $b))", |a, b| (float(a) == float(b)).into();
    FloatLess, 10, "u32(float_less($a, $b))", |a, b| (float(a) < float(b)).into();
    FloatAtMost, 10, "u32(float_at_most($a, $b))", |a, b| (float(a) <= float(b)).into();
    FloatMin, 12, "float_min($a, $b)", |a, b| if float(b) < float(a) || float(a).is_nan() { b } else { a };
    FloatMax, 12, "float_max($a, $b)", |a, b| if float(a) < float(b) || float(a).is_nan() { b } else { a };
    FloatToUnsigned, 10, "float_to_unsigned($a)", |a, _| float(a) as u32;
    FloatToSigned, 15, "float_to_signed($a)", |a, _| float(a) as i32 as u32;
    UnsignedToFloat, 12, "unsigned_to_float($a)", |a, _| (a as f32).to_bits();
    SignedToFloat, 15, "signed_to_float($a)", |a, _| (a as i32 as f32).to_bits();
}
