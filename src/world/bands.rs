//! How a world is cut into bands of rows.

use std::ops::Range;

use super::Size;

/// One run of whole rows, with buffers or a thread of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Band {
    pub index: usize,
    pub first_row: u32,
    pub rows: u32,
}

impl Band {
    pub const fn row_range(self) -> Range<u32> {
        self.first_row..self.first_row + self.rows
    }

    pub const fn overlaps(self, rows: &Range<u32>) -> bool {
        rows.start < self.first_row + self.rows && self.first_row < rows.end
    }
}

/// All the bands of a world. Only the last may be shorter than the others.
#[derive(Clone, Copy, Debug)]
pub struct Bands {
    height: u32,
    rows: u32,
}

impl Bands {
    pub fn with_rows(height: u32, rows: u32) -> Self {
        Self { height, rows: rows.clamp(1, height) }
    }

    /// Even bands of at most `most_rows`, in a number that keeps the current pool's threads equally busy.
    pub fn for_threads(size: Size, most_rows: u32) -> Self {
        // Handing a thread less than this costs more than it saves.
        const FEWEST_SITES: u64 = 1 << 12;
        let worthwhile = (size.area() / FEWEST_SITES).clamp(1, rayon::current_num_threads() as u64) as u32;
        let count = size.height().div_ceil(most_rows.max(1)).next_multiple_of(worthwhile);
        Self::with_rows(size.height(), size.height().div_ceil(count))
    }

    pub const fn count(self) -> usize {
        self.height.div_ceil(self.rows) as usize
    }

    #[inline]
    pub fn get(self, index: usize) -> Band {
        let first_row = index as u32 * self.rows;
        Band { index, first_row, rows: self.rows.min(self.height - first_row) }
    }

    #[inline]
    pub fn holding(self, row: u32) -> Band {
        self.get((row / self.rows) as usize)
    }

    pub fn iter(self) -> impl Iterator<Item = Band> {
        (0..self.count()).map(move |index| self.get(index))
    }
}
