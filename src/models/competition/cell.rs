//! A cell: its energy, its labels and its 256 rules.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};

use super::NAME;
use crate::Result;
use crate::error::refuse;
use crate::model::individuals::labels::hue_of_number;
use crate::model::individuals::{Labels, RecordLayout};
use crate::model::{Cells, Field};
use crate::world::{Direction, Site};

/// What a cell does in one neighbourhood: at what energy it divides, and where its two children go.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct Rule(pub(crate) u16);

impl Rule {
    /// The highest threshold.
    pub const MAX_THRESHOLD: u16 = 1023;
    pub(crate) const THRESHOLD_SHIFT: u32 = 6;

    /// A rule with a threshold from 1 to 1,023. The two directions may be equal.
    pub fn new(threshold: u16, first: Direction, second: Direction) -> Result<Self> {
        if !(1..=Self::MAX_THRESHOLD).contains(&threshold) {
            refuse!("a threshold must be from 1 to {}, not {threshold}", Self::MAX_THRESHOLD);
        }
        Ok(Self::pack(threshold, first, second))
    }

    #[inline]
    pub(crate) const fn pack(threshold: u16, first: Direction, second: Direction) -> Self {
        Self(threshold << Self::THRESHOLD_SHIFT | (second as u16) << 3 | first as u16)
    }

    /// The least energy at which the cell divides.
    #[inline]
    pub const fn threshold(self) -> u16 {
        self.0 >> Self::THRESHOLD_SHIFT
    }

    /// Where the first child goes.
    #[inline]
    pub const fn first(self) -> Direction {
        Direction::numbered(self.0 as u32)
    }

    /// Where the second child goes.
    #[inline]
    pub const fn second(self) -> Direction {
        Direction::numbered(self.0 as u32 >> 3)
    }

    /// Undoes [`Self::bits`].
    pub(crate) fn from_bits(bits: u16) -> Result<Self> {
        Self::new(Self(bits).threshold(), Self(bits).first(), Self(bits).second())
    }

    /// As `rules.npy` has it: `threshold << 6 | second << 3 | first`.
    pub const fn bits(self) -> u16 {
        self.0
    }
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} to {} and {}", self.threshold(), self.first(), self.second())
    }
}

/// A rule for each neighbourhood: the byte whose bit `d` is set when the site in direction `d` is occupied.
pub type Ruleset = [Rule; RULES];
pub(crate) const RULES: usize = 256;

/// A living cell of the competition game.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Cell {
    energy: u32,
    founder: u32,
    generation: u32,
    hue: u32,
    rules: Ruleset,
}

pub(crate) const LAYOUT: RecordLayout = RecordLayout { cell_words: 1, genes: RULES, genome_has_cell: false };
pub(crate) const FOUNDER_FIELD: Field = Field::single("founder", offset_of!(Cell, founder), 4);
pub(crate) const FIELDS: &[Field] = &[
    Field::single("energy", offset_of!(Cell, energy), 2),
    FOUNDER_FIELD,
    Field::single("generation", offset_of!(Cell, generation), 4),
    Field::single("hue", offset_of!(Cell, hue), 2),
    Field { count: RULES, is_list: true, ..Field::single("rules", offset_of!(Cell, rules), 2) },
];

impl Cell {
    /// A cell of generation 0, with an energy from 1 and a founder's number from 1 to below 2³⁰.
    pub fn new(energy: u16, rules: &Ruleset, founder: u32) -> Result<Self> {
        if !(1..Labels::USUAL_FOUNDER_LIMIT).contains(&founder) {
            refuse!("the cell has a founder outside 1 to 1,073,741,823");
        }
        let cell = Self::from_parts(energy, Labels::of_founder(founder, hue_of_number(founder)), rules);
        match cell.check() {
            Ok(()) => Ok(cell),
            Err(fault) => refuse!("the cell {fault}"),
        }
    }

    pub(crate) fn from_parts(energy: u16, labels: Labels, rules: &Ruleset) -> Self {
        let Labels { founder, generation, hue, mark: _ } = labels;
        Self { energy: energy.into(), founder, generation, hue, rules: *rules }
    }

    pub(crate) const fn labels(&self) -> Labels {
        Labels { generation: self.generation, ..Labels::of_founder(self.founder, self.hue) }
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        if !(1..=u16::MAX.into()).contains(&self.energy) {
            Err("has an energy outside 1 to 65,535")
        } else if self.rules().iter().fold(false, |found, rule| found | (rule.threshold() == 0)) {
            Err("has a rule with a threshold of 0")
        } else {
            self.labels().check()
        }
    }

    /// The cell on `site`, or `None` where that is empty.
    pub fn get(cells: &Cells, site: Site) -> Result<Option<Self>> {
        Ok(Some(cells.get::<Self>(NAME, site)?).filter(|cell| cell.energy != 0))
    }

    /// Puts a cell on `site`, or empties it.
    pub fn put(cells: &mut Cells, site: Site, cell: Option<&Self>) -> Result<()> {
        cells.put(NAME, site, cell.unwrap_or(&Self::zeroed()))
    }

    /// From 1 to 65,535.
    pub const fn energy(&self) -> u16 {
        self.energy as u16
    }

    /// Its rule for each neighbourhood.
    pub fn rules(&self) -> &Ruleset {
        &self.rules
    }

    /// The number of its first ancestor: 1 + that one's position in row order, or higher if it came later.
    pub const fn founder(&self) -> u32 {
        self.founder
    }

    /// The number of divisions since its founder.
    pub const fn generation(&self) -> u32 {
        self.generation
    }

    /// The colour of its family, with 65,536 to a turn of the wheel.
    pub const fn hue(&self) -> u16 {
        self.hue as u16
    }
}

/// A cell where it lies.
pub struct CellRef<'a> {
    pub energy: u16,
    pub labels: &'a Labels,
    pub rules: &'a Ruleset,
}

impl CellRef<'_> {
    pub fn to_cell(&self) -> Cell {
        Cell::from_parts(self.energy, *self.labels, self.rules)
    }
}
