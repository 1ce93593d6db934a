//! What a site holds.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};

use super::NAME;
use crate::Result;
use crate::model::{Cells, Field};
use crate::world::{Direction, Site};

/// A site of the factions world: land or water, and perhaps a cell. Start from [`Plot::LAND`], [`Plot::WATER`] or
/// [`Plot::founder`]. A plot with no cell is zero in all but `water`.
#[repr(C, align(4))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[non_exhaustive]
pub struct Plot {
    /// 1 to 8, or 0 where there is no cell.
    pub faction: u8,
    /// 1 or 0.
    pub sick: u8,
    /// 1 or 0. A cell on water is afloat.
    pub water: u8,
    /// For a cell afloat, the number of its [`Direction`]. Otherwise 0.
    pub heading: u8,
    /// Ticks lived.
    pub age: u16,
    /// From 1.
    pub strength: u16,
    /// The fewest ticks between children, from 1.
    pub period: u16,
    /// Ticks until it can next have a child.
    pub ticker: u16,
}

pub(crate) const FIELDS: &[Field] = &[
    Field::single("faction", offset_of!(Plot, faction), 1),
    Field::single("strength", offset_of!(Plot, strength), 2),
    Field::single("period", offset_of!(Plot, period), 2),
    Field::single("age", offset_of!(Plot, age), 2),
    Field::single("sick", offset_of!(Plot, sick), 1),
    Field::single("water", offset_of!(Plot, water), 1),
    Field::single("ticker", offset_of!(Plot, ticker), 2),
    Field::single("heading", offset_of!(Plot, heading), 1),
];

impl Plot {
    /// Empty land.
    pub const LAND: Self =
        Self { faction: 0, sick: 0, water: 0, heading: 0, age: 0, strength: 0, period: 0, ticker: 0 };
    /// Empty water.
    pub const WATER: Self = Self { water: 1, ..Self::LAND };

    /// A healthy cell of age 0 on land, with its ticker at its period.
    pub const fn founder(faction: u8, strength: u16, period: u16) -> Self {
        Self { faction, strength, period, ticker: period, ..Self::LAND }
    }

    /// What is on `site`.
    pub fn get(cells: &Cells, site: Site) -> Result<Self> {
        cells.get(NAME, site)
    }

    /// Puts it on `site`. Values out of range are refused when the edit is kept.
    pub fn put(self, cells: &mut Cells, site: Site) -> Result<()> {
        cells.put(NAME, site, &self)
    }

    /// The same ground with no cell.
    pub(crate) const fn vacated(self) -> Self {
        Self { water: self.water, ..Self::LAND }
    }

    pub(crate) const fn direction(self) -> Direction {
        Direction::numbered(self.heading as u32)
    }

    pub(crate) fn check(self) -> Result<(), &'static str> {
        match self {
            _ if self.sick > 1 || self.water > 1 => Err("has a flag that is neither 0 nor 1"),
            Self { faction: 0, .. } if self != self.vacated() => Err("has values but no faction"),
            Self { faction: 0, .. } => Ok(()),
            _ if usize::from(self.faction) > MOST_FACTIONS => Err("has a faction above 8"),
            _ if self.strength == 0 || self.period == 0 => Err("has a strength or a period of 0"),
            _ if self.heading > 7 * self.water => Err("has a heading above 7, or one on land"),
            _ => Ok(()),
        }
    }
}

pub const MOST_FACTIONS: usize = 8;
