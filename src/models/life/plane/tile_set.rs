//! Sets of tiles that take time for their members, and next to none for all other tiles.

use super::tile::set_bits;

/// A tile's place in the arrays that hold all tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Slot(pub u32);

impl Slot {
    /// It is always empty, and stands for every tile that is not kept.
    pub const ABSENT: Self = Self(0);

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
pub struct TileSet {
    /// A bit for each slot.
    words: Vec<u64>,
    /// A bit for each of those words that is not zero.
    summary: Vec<u64>,
}

impl TileSet {
    pub fn make_room(&mut self, slots: usize) {
        self.words.resize(slots.div_ceil(64), 0);
        self.summary.resize(self.words.len().div_ceil(64), 0);
    }

    #[inline(always)]
    pub fn insert(&mut self, slot: Slot) {
        self.insert_word(slot.index() / 64, 1 << (slot.0 % 64));
    }

    #[inline(always)]
    fn insert_word(&mut self, at: usize, word: u64) {
        self.words[at] |= word;
        self.summary[at / 64] |= 1 << (at % 64);
    }

    pub fn contains(&self, slot: Slot) -> bool {
        self.words[slot.index() / 64] >> (slot.0 % 64) & 1 != 0
    }

    pub fn insert_all(&mut self, other: &Self) {
        for (high, summary) in other.summary.iter().enumerate() {
            set_bits(*summary).map(|low| 64 * high + low).for_each(|at| self.insert_word(at, other.words[at]));
        }
    }

    /// Empties the set, and shows `visit` each member in rising order.
    #[inline(always)]
    pub fn drain(&mut self, mut visit: impl FnMut(Slot)) {
        for (high, summary) in self.summary.iter_mut().enumerate() {
            for low in set_bits(std::mem::take(summary)) {
                let at = 64 * high + low;
                for bit in set_bits(std::mem::take(&mut self.words[at])) {
                    visit(Slot((64 * at + bit) as u32));
                }
            }
        }
    }
}
