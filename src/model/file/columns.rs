//! The columns of a model file's statistics, from the sums of its census.

use crate::model::{NumberKind, Statistic};

/// A float's multiple of 2⁻³² has up to 160 bits, which are summed 32 at a time.
const LIMBS: usize = 5;

#[derive(Clone, Copy)]
pub struct Column {
    pub name: &'static str,
    pub kind: NumberKind,
}

impl Column {
    /// How many of the census's sums it has. `Lowering::census` says what a site adds to each.
    pub fn sums(self) -> usize {
        match self.kind {
            NumberKind::Unsigned | NumberKind::Bool => 1,
            NumberKind::Signed => 2,
            NumberKind::Float => LIMBS + 3,
        }
    }

    pub fn total(self, sums: &[u64]) -> Statistic {
        match *sums {
            [bits, negative] => Statistic::Signed(bits.wrapping_sub(negative << 32) as i64),
            [ref limbs @ .., negative, rising, falling] => Statistic::Real(match (rising, falling) {
                (0, 0) => exact_sum(limbs, negative),
                (_, 0) => f64::INFINITY,
                (0, _) => f64::NEG_INFINITY,
                _ => f64::NAN,
            }),
            _ => Statistic::Count(sums[0]),
        }
    }
}

/// Each negative number has added the complement of each of its limbs.
fn exact_sum(limbs: &[u64], negative: u64) -> f64 {
    let (mut sum, mut scale) = (0i128, 1.0 / 4_294_967_296.0);
    for limb in limbs.iter().rev() {
        // Once the sum is this large, the rest lies far below a double's last bit.
        if sum.abs() >> 94 != 0 {
            scale *= 4_294_967_296.0;
        } else {
            sum = (sum << 32) + i128::from(*limb) - i128::from(negative) * i128::from(u32::MAX);
        }
    }
    sum as f64 * scale
}
