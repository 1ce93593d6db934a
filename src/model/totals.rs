//! Figures that the bands and partitions of a world each add to.

use super::cells::Field;

/// A value for each of a list of tallies.
pub type Totals = Vec<u64>;

/// Sums that are missing start from zero.
pub fn add_to(sums: &mut Totals, more: &[u64]) {
    sums.resize(sums.len().max(more.len()), 0);
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

/// How the bands and partitions of a world each add to one figure.
#[derive(Clone, Copy, Debug)]
pub enum Tally {
    Sum,
    Greatest,
    /// How many different values a field has. At the start, no value is above the number of sites. All bands share a
    /// set of seen values, and each counts those that it is the first to mark. Shaders bind the set as `seen`, and from
    /// [`Self::SEEN_IN_A_BINDING`] on as `seen_high`.
    Distinct(Field),
}

impl Tally {
    /// A bit for each fills the least that any device binds.
    pub const SEEN_IN_A_BINDING: u32 = 1 << 30;

    /// The figure for two parts together.
    #[inline]
    pub fn combine(self, a: u64, b: u64) -> u64 {
        match self {
            Self::Sum | Self::Distinct(_) => a + b,
            Self::Greatest => a.max(b),
        }
    }
}
