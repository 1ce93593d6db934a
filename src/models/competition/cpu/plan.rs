//! What a band means to do in a tick, as it and its neighbours see it in the second phase.

use bytemuck::{Pod, Zeroable};

use super::band::{MARGIN, Padded};
use crate::model::individuals::Labels;
use crate::models::competition::cell::Ruleset;
use crate::world::{Bands, Direction};

/// A cell's aims have a bit for the direction of its first child in the low byte, and one for its second's in the high
/// byte. A cell that does not divide has none.
pub const fn aims_towards(direction: Direction) -> u16 {
    0x101 << direction as u16
}

/// The directions that leave a band by its northern side (0), and by its southern.
pub const OUTWARDS: [[Direction; 3]; 2] = [
    [Direction::NorthWest, Direction::North, Direction::NorthEast],
    [Direction::SouthWest, Direction::South, Direction::SouthEast],
];

/// An inheritance on its way from one band to the next.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Parcel {
    /// The column of the parent, or once a child has won, of that.
    pub x: u32,
    pub labels: Labels,
    pub rules: Ruleset,
}

/// Its rows are as far apart as a band's, and the first begins at 0.
#[derive(Default)]
pub struct Plan {
    /// The energy of a cell that stays, or that of each of its children. 0 where there is no cell, or one that dies.
    pub bids: Vec<u16>,
    pub aims: Vec<u16>,
    /// For each side, the cells that aim a child over it.
    pub parcels: [Vec<Parcel>; 2],
    /// This is filled only when events are counted.
    pub attacks: u64,
}

impl Plan {
    /// Its bids and its aims.
    pub fn row(&self, padded: Padded, row: u32) -> [&[u16]; 2] {
        [&self.bids, &self.aims].map(|buffer| &buffer[row as usize * padded.stride..][..padded.width()])
    }

    pub fn bytes(&self) -> usize {
        let parcels = self.parcels[0].capacity() + self.parcels[1].capacity();
        (self.bids.capacity() + self.aims.capacity()) * size_of::<u16>() + parcels * size_of::<Parcel>()
    }
}

/// What all bands of a partition mean to do, and the rows beyond its ends.
#[derive(Clone, Copy)]
pub struct Plans<'a> {
    pub layout: Bands,
    pub own: &'a [Plan],
    pub foreign: &'a [Plan; 2],
}

impl<'a> Plans<'a> {
    /// The plan that covers a row counted from a band's first, and the row's number within it. None beyond a wall.
    pub fn covering(self, padded: Padded, row: i32) -> Option<(&'a Plan, u32)> {
        let (partition, unwrapped) = (self.layout.partition, padded.band.first_row as i32 + row);
        let y = padded.grid.row(unwrapped)?;
        Some(match self.layout.owner(y) {
            Some(owner) => (&self.own[owner.index], y - owner.first_row),
            None if row < 0 => (&self.foreign[0], (unwrapped + MARGIN - partition.first_row as i32) as u32),
            None => (&self.foreign[1], unwrapped as u32 - partition.end()),
        })
    }
}
