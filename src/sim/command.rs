//! The ways in which a world can be changed between ticks.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::model::scenario::partial_toml;
use crate::model::{Assignment, Cells, Event, LoadContext, Scenario, Slot, SpeciesKey, Stroke, Value};
use crate::world::{Fingerprint, Rect, Site};
use crate::{Error, Result};

/// A change to a world. It is plain data that holds all it needs, so it does the same to the same world anywhere.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Stroke(Stroke),
    /// Puts a named or pasted pattern on the world, with its middle at `site`.
    Stamp {
        pattern: String,
        site: Site,
    },
    Clear,
    /// Changes the seed or live parameters, or schedules further events.
    Configure {
        /// For people, such as `speed = 2`.
        summary: String,
        /// A scenario file that has only the changes.
        toml: String,
    },
    /// Gives a model file's world another text, and keeps its cells.
    Rewrite {
        text: String,
    },
    /// Replaces the records of some sites, as a program's edit did.
    Write(Records),
    /// Replaces a whole chunk of a new world by cells from arrays, which `fingerprint` stands for.
    Import {
        records: Records,
        fingerprint: Fingerprint,
    },
    Number(Numbering),
}

/// Some of the records in one chunk of a world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Records {
    pub rect: Rect,
    /// What [`Cells::sparse`] gives, in base64 of LZ4.
    packed: String,
}

/// Accounts for the numbers that cells from a program or from arrays have taken.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Numbering {
    /// How many have been given out since the start.
    pub added: u64,
    /// As [`Species::ignores_start`](crate::model::Species).
    pub ignores_start: bool,
    /// The first of the new numbers, with the species that they all belong to.
    pub named: Option<(u32, SpeciesKey)>,
}

impl Records {
    pub fn new(rect: Rect, sparse: &[u8]) -> Self {
        Self { rect, packed: BASE64_STANDARD.encode(lz4_flex::compress(sparse)) }
    }

    /// `cells` must be those of its rectangle. Its other sites stay as they are.
    pub fn put_into(&self, cells: &mut Cells) -> Result<()> {
        let longest = cells.bytes.len() + self.rect.area().div_ceil(8) as usize;
        let packed = BASE64_STANDARD.decode(&self.packed).ok();
        let sparse = packed.and_then(|packed| lz4_flex::decompress(&packed, longest).ok());
        sparse.and_then(|sparse| cells.spread(&sparse)).ok_or_else(|| Error::input("the cells of an edit are damaged"))
    }
}

impl Command {
    /// Reads `given` as `--set` does, and with it any file that it names.
    pub fn setting(scenario: &Scenario, name: &str, given: &str) -> Result<Self> {
        let Assignment { slot, value, grid, .. } = scenario.parameters.read(name, given, &LoadContext::default())?;
        if let Some(grid) = grid {
            scenario.check_is(&scenario.clone().with_edges(grid.edges).with_size(grid.size))?;
        }
        Ok(Self::configure(None, &[(slot, value)], &[]))
    }

    /// Gives a world the text of this scenario's model file.
    pub fn rewrite_as(scenario: &Scenario) -> Self {
        Self::Rewrite { text: scenario.about().text().unwrap_or_default().to_owned() }
    }

    pub fn reseed(seed: u64) -> Self {
        Self::configure(Some(seed), &[], &[])
    }

    /// What turns `from` into `to`, which is [a fork](Scenario::forked) of it. `None` if they are the same.
    pub(super) fn between(from: &Scenario, to: &Scenario) -> Option<Self> {
        from.difference(to)?;
        let slots = from.parameters.differences(&to.parameters);
        let values = Vec::from_iter(slots.map(|slot| (slot, to.parameters.held(slot))));
        Some(Self::configure(to.seed.filter(|_| to.seed != from.seed), &values, &to.events[from.events.len()..]))
    }

    fn configure(seed: Option<u64>, values: &[(Slot, Value)], events: &[Event]) -> Self {
        let mut parts =
            Vec::from_iter(values.iter().map(|(slot, value)| format!("{slot} = {:.24}", value.to_string())));
        parts.extend(seed.map(|_| "another seed".to_owned()));
        parts.extend(events.first().map(|_| "more events".to_owned()));
        Self::Configure { summary: parts.join(", "), toml: partial_toml(seed, values, events) }
    }

    /// The bytes of cells that it holds.
    pub(super) fn bytes_of_cells(&self) -> usize {
        if let Self::Write(records) | Self::Import { records, .. } = self { records.packed.len() } else { 0 }
    }

    /// About how long it is as JSON.
    pub(super) fn bytes(&self) -> usize {
        const KEYS_AND_NUMBERS: usize = 100;
        let content = match self {
            Self::Stroke(stroke) => stroke.sample.as_ref().map_or(0, |sample| 3 * sample.record.len()),
            Self::Stamp { pattern: text, .. } | Self::Configure { toml: text, .. } | Self::Rewrite { text } => {
                text.len()
            }
            _ => self.bytes_of_cells(),
        };
        KEYS_AND_NUMBERS + content
    }
}
