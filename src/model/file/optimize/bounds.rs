//! What is known of a word's value. It settles comparisons, and so proves that most indices and offsets are in range.

use crate::model::file::op::Op;

/// The least and the greatest that a word can be, as an `i32`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: i64,
    pub high: i64,
}

impl Bounds {
    pub const ANY: Self = Self { low: i32::MIN as i64, high: i32::MAX as i64 };
    pub const TRUTH: Self = Self { low: 0, high: 1 };

    /// A value that may have wrapped can be any.
    pub fn new(low: i64, high: i64) -> Self {
        if low < Self::ANY.low || high > Self::ANY.high { Self::ANY } else { Self { low, high } }
    }

    pub fn exactly(word: u32) -> Self {
        Self { low: (word as i32).into(), high: (word as i32).into() }
    }

    pub fn only(self) -> Option<u32> {
        (self.low == self.high).then_some(self.low as u32)
    }

    pub fn or(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn is_truth(self) -> bool {
        self.or(Self::TRUTH) == Self::TRUTH
    }

    /// The same as a `u32`. These may pass the range of an `i32`, until they go through [`Self::new`].
    pub fn unsigned(self) -> Self {
        match self {
            Self { low: 0.., .. } => self,
            Self { low, high: high @ ..0 } => Self { low: low + (1 << 32), high: high + (1 << 32) },
            _ => Self { low: 0, high: u32::MAX.into() },
        }
    }

    fn of_truth(is_certain: bool, is_impossible: bool) -> Self {
        Self { low: is_certain.into(), high: (!is_impossible).into() }
    }

    /// The bounds of an operation's result.
    pub fn of(op: Op, a: Self, b: Self) -> Self {
        let (x, y) = (a.unsigned(), b.unsigned());
        let shift = b.only().map(|shift| shift & 31);
        let (are_equal, are_apart) = (a.only().is_some() && a == b, a.high < b.low || b.high < a.low);
        match op {
            Op::Add => Self::new(a.low + b.low, a.high + b.high),
            Op::Subtract => Self::new(a.low - b.high, a.high - b.low),
            Op::Multiply => {
                let corners = [a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high];
                Self::new(corners.into_iter().fold(i64::MAX, i64::min), corners.into_iter().fold(i64::MIN, i64::max))
            }
            Op::HighProduct => Self::new(0, ((x.high as u64 * y.high as u64) >> 32) as i64),
            Op::Divide => Self::new(0, x.high / y.low.max(1)),
            Op::Remainder => Self::new(0, x.high.min(y.high.max(1) - 1)),
            Op::And => Self::new(0, x.high.min(y.high)),
            Op::Or | Op::Xor => Self::new(0, (x.high.max(y.high) as u64 + 1).next_power_of_two() as i64 - 1),
            Op::ShiftLeft => shift.map_or(Self::ANY, |shift| Self::new(a.low << shift, a.high << shift)),
            Op::ShiftRight => shift.map_or(Self::new(0, x.high), |shift| Self::new(x.low >> shift, x.high >> shift)),
            Op::SignedShiftRight => shift.map_or(Self::ANY, |shift| Self::new(a.low >> shift, a.high >> shift)),
            Op::Equal => Self::of_truth(are_equal, are_apart),
            Op::NotEqual => Self::of_truth(are_apart, are_equal),
            Op::Less => Self::of_truth(x.high < y.low, x.low >= y.high),
            Op::AtMost => Self::of_truth(x.high <= y.low, x.low > y.high),
            Op::SignedLess => Self::of_truth(a.high < b.low, a.low >= b.high),
            Op::SignedAtMost => Self::of_truth(a.high <= b.low, a.low > b.high),
            Op::Min => Self::new(x.low.min(y.low), x.high.min(y.high)),
            Op::Max => Self::new(x.low.max(y.low), x.high.max(y.high)),
            Op::SignedMin => Self::new(a.low.min(b.low), a.high.min(b.high)),
            Op::SignedMax => Self::new(a.low.max(b.low), a.high.max(b.high)),
            Op::LeadingZeros | Op::CountOnes => Self::new(0, 32),
            Op::FloatEqual | Op::FloatLess | Op::FloatAtMost => Self::TRUTH,
            _ => Self::ANY,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::threefry;

    #[test]
    fn every_result_lies_within_its_bounds() {
        let near = [0, 0, 0, 5, 31, 1 << 20, i32::MAX as u32, u32::MAX - 9];
        for case in 0..20_000 {
            let [(a, of_a), (b, of_b)] = [0, 1].map(|side| {
                let [choice, spread] = threefry([case, side], [0; 2]);
                let word = near[choice as usize % 8].wrapping_add((choice >> 8) % 9).wrapping_sub(4);
                let [below, above] = [spread, spread >> 16].map(|it| i64::from(it as u8 % 4) << (it >> 8 & 3).pow(3));
                (word, Bounds::new(i64::from(word as i32) - below, i64::from(word as i32) + above))
            });
            for op in Op::ALL {
                let bounds = Bounds::of(*op, of_a, of_b);
                assert_eq!(
                    bounds.or(Bounds::exactly(op.apply(a, b))),
                    bounds,
                    "{op:?} of {a} {of_a:?} and {b} {of_b:?}"
                );
            }
        }
    }
}
