//! A square of 32×32 cells, and its place on the plane.

use std::ops::Range;

use crate::world::{Rect, Site, Size};

pub const SIDE: u32 = 32;

/// A word for each row, with the westmost cell in bit 0. It fills two cache lines.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub struct Tile(pub [u32; SIDE as usize]);

impl Tile {
    pub const EMPTY: Self = Self([0; SIDE as usize]);

    /// `site` is one of the plane's that lies in this tile.
    pub fn is_alive(&self, site: Site) -> bool {
        self.0[(site.y % SIDE) as usize] >> (site.x % SIDE) & 1 != 0
    }

    pub fn set_alive(&mut self, site: Site) {
        self.0[(site.y % SIDE) as usize] |= 1 << (site.x % SIDE);
    }

    /// A bit for each column that has a cell.
    #[inline(always)]
    pub fn columns(&self) -> u32 {
        self.0.iter().fold(0, |any, row| any | row)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.columns() == 0
    }

    #[inline(always)]
    pub fn population(&self) -> u32 {
        self.0.iter().map(|row| row.count_ones()).sum()
    }

    #[inline(always)]
    pub fn combined(mut self, other: &Self, with: impl Fn(u32, u32) -> u32) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(row, other)| *row = with(*row, other));
        self
    }

    /// The tiles whose next generation its cells bear on.
    #[inline(always)]
    pub fn reach(&self) -> Reach {
        Reach::of_rows(self.0[0], self.columns(), self.0[SIDE as usize - 1])
    }
}

/// The bits of a row that stand for one or more of a tile's columns.
pub fn mask_of(columns: Range<u32>) -> u32 {
    u32::MAX >> (SIDE - columns.len() as u32) << columns.start
}

/// The columns and rows of the tiles that hold a rectangle of words.
pub fn tiles_under(words: Rect) -> Rect {
    let y = words.y / SIDE;
    Rect { y, height: words.rows().end.div_ceil(SIDE) - y, ..words }
}

/// One of the nine tiles around and including a tile, in reading order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Side(pub usize);

impl Side {
    pub const COUNT: usize = 9;

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT).map(Self)
    }

    pub fn opposite(self) -> Self {
        Self(Self::COUNT - 1 - self.0)
    }
}

/// A set of [`Side`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reach(u16);

impl Reach {
    pub const ITSELF: Self = Self(1 << 4);

    /// From the cells of the first row, of all rows together, and of the last row.
    #[inline(always)]
    pub fn of_rows(first: u32, all: u32, last: u32) -> Self {
        #[inline(always)]
        fn across(row: u32) -> u32 {
            row & 1 | u32::from(row != 0) << 1 | row >> 31 << 2
        }
        Self((across(first) | across(all) << 3 | across(last) << 6) as u16)
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn contains(self, side: Side) -> bool {
        self.0 >> side.0 & 1 != 0
    }

    #[inline(always)]
    pub fn sides(self) -> impl Iterator<Item = Side> {
        set_bits(self.0.into()).map(Side)
    }
}

/// The positions of a word's ones, lowest first.
#[inline(always)]
pub fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(bit as usize)
    })
}

/// A tile's row and column among tiles. Positions sort in row order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    pub y: u32,
    pub x: u32,
}

impl Position {
    pub fn of(site: Site) -> Self {
        Self { y: site.y / SIDE, x: site.x / SIDE }
    }

    pub fn sites(self) -> Rect {
        Rect::new(SIDE * self.x, SIDE * self.y, SIDE, SIDE)
    }

    /// `None` beyond the end of the plane.
    pub fn beside(self, Side(side): Side) -> Option<Self> {
        let moved =
            |from: u32, by: usize| (from + by as u32).checked_sub(1).filter(|to| *to < Size::PLANE.width() / SIDE);
        Some(Self { y: moved(self.y, side / 3)?, x: moved(self.x, side % 3)? })
    }
}
