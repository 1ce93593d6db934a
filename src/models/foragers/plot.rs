//! What a site holds.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};

use super::NAME;
use crate::Result;
use crate::model::{Cells, Field};
use crate::world::Site;

/// A site of the foragers' field: food, and perhaps an agent. Start from [`Plot::with_food`].
#[repr(C, align(4))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[non_exhaustive]
pub struct Plot {
    /// [`Plot::ALIVE`], [`Plot::DEAD`], or 0 where there is no agent.
    pub agent: u8,
    /// The ticks for which a dead agent will still block the site. Otherwise 0.
    pub lingers: u8,
    /// Units of food.
    pub food: u16,
    /// A living agent's physical health. Otherwise 0.
    pub physical: u16,
    /// A living agent's mental health. Otherwise 0.
    pub mental: u16,
}

pub(crate) const FIELDS: &[Field] = &[
    Field::single("agent", offset_of!(Plot, agent), 1),
    Field::single("food", offset_of!(Plot, food), 2),
    Field::single("physical", offset_of!(Plot, physical), 2),
    Field::single("mental", offset_of!(Plot, mental), 2),
    Field::single("lingers", offset_of!(Plot, lingers), 1),
];

impl Plot {
    /// The value of `agent` for a living one.
    pub const ALIVE: u8 = 1;
    /// The value of `agent` for a dead one.
    pub const DEAD: u8 = 2;

    /// A site with no agent.
    pub const fn with_food(food: u16) -> Self {
        Self { agent: 0, lingers: 0, food, physical: 0, mental: 0 }
    }

    /// The same food, under a living agent.
    #[must_use]
    pub const fn with_agent(self, physical: u16, mental: u16) -> Self {
        Self { agent: Self::ALIVE, lingers: 0, food: self.food, physical, mental }
    }

    /// The same food, under a dead agent unless it has no ticks left to lie.
    pub(crate) const fn with_corpse(self, lingers: u8) -> Self {
        Self { agent: if lingers == 0 { 0 } else { Self::DEAD }, lingers, ..Self::with_food(self.food) }
    }

    /// What is on `site`.
    pub fn get(cells: &Cells, site: Site) -> Result<Self> {
        cells.get(NAME, site)
    }

    /// Puts it on `site`. Values that do not go together are refused when the edit is kept.
    pub fn put(self, cells: &mut Cells, site: Site) -> Result<()> {
        cells.put(NAME, site, &self)
    }

    pub(crate) fn check(self) -> Result<(), &'static str> {
        let is_valid = self == self.with_agent(self.physical, self.mental) || self == self.with_corpse(self.lingers);
        if is_valid { Ok(()) } else { Err("is neither a living agent, a dead one nor bare ground") }
    }
}
