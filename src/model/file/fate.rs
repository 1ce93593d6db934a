//! Who is on a site after a tick, in a file with individuals. `start` and `settle` give this after their cell.

use crate::model::Stream;

/// A sender's lot, and the genes that come from a mate.
pub const LOTS: Stream = Stream(131);
pub const MATING: Stream = Stream(132);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Empty,
    /// The individual that began the tick there, or else a new founder.
    Stays,
    /// A child of the first arrival's sender.
    Child,
    /// That sender itself.
    Moved,
    /// A child with some genes from a mate.
    Mated,
}

impl Fate {
    /// Above these, its word has the message of the mate, or else of any one sender that was taken in.
    pub const BITS: u32 = 3;

    #[inline]
    pub fn of(word: u32) -> Self {
        match word % (1 << Self::BITS) {
            0 => Self::Empty,
            1 => Self::Stays,
            2 => Self::Child,
            3 => Self::Moved,
            _ => Self::Mated,
        }
    }
}

/// Whether a child takes this gene from the mate. `draw` gives its site's nth draw in [`MATING`].
pub fn is_from_mate(gene: usize, draw: impl FnOnce(u32) -> [u32; 2]) -> bool {
    draw(gene as u32 / 64)[gene / 32 % 2] >> (gene % 32) & 1 != 0
}
