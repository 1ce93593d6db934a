//! How a world is cut into bands of rows.

use std::ops::Range;

use super::{Partition, Size};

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

/// All the bands of a partition. Only the last may be shorter than the others.
#[derive(Clone, Copy, Debug)]
pub struct Bands {
    pub partition: Partition,
    rows: u32,
}

impl Bands {
    pub fn with_rows(partition: Partition, rows: u32) -> Self {
        Self { partition, rows: rows.clamp(1, partition.rows) }
    }

    /// Even bands of at most `most_rows`, in a number that keeps the current pool's threads equally busy.
    pub fn for_threads(world: Size, partition: Partition, most_rows: u32) -> Self {
        // Handing a thread less than this costs more than it saves.
        const FEWEST_SITES: u64 = 1 << 12;
        let worthwhile =
            (partition.size(world).area() / FEWEST_SITES).clamp(1, rayon::current_num_threads() as u64) as u32;
        let count = partition.rows.div_ceil(most_rows.max(1)).next_multiple_of(worthwhile);
        Self::with_rows(partition, partition.rows.div_ceil(count))
    }

    pub const fn count(self) -> usize {
        self.partition.rows.div_ceil(self.rows) as usize
    }

    #[inline]
    pub fn get(self, index: usize) -> Band {
        let first_row = self.partition.first_row + index as u32 * self.rows;
        Band { index, first_row, rows: self.rows.min(self.partition.end() - first_row) }
    }

    /// `row` must be in the partition.
    #[inline]
    pub fn holding(self, row: u32) -> Band {
        self.get(((row - self.partition.first_row) / self.rows) as usize)
    }

    /// `None` for a row of another partition.
    #[inline]
    pub fn owner(self, row: u32) -> Option<Band> {
        self.partition.row_range().contains(&row).then(|| self.holding(row))
    }

    pub fn iter(self) -> impl Iterator<Item = Band> {
        (0..self.count()).map(move |index| self.get(index))
    }

    /// The bands with no row within `depth` of the partition's ends. They can be worked on while halo messages travel.
    pub fn interior(self, depth: u32) -> Range<usize> {
        self.holding(self.partition.first_row + depth - 1).index + 1..self.holding(self.partition.end() - depth).index
    }

    /// As [`Self::interior`], but leaving enough bands at the ends for all of the current pool's threads.
    pub fn interior_for_threads(self, depth: u32) -> Range<usize> {
        let (interior, at_each_end) = (self.interior(depth), rayon::current_num_threads().div_ceil(2));
        interior.start.max(at_each_end)..interior.end.min(self.count().saturating_sub(at_each_end))
    }
}
