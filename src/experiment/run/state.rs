//! What a snapshot remembers of its run's tables, so that they can be carried on as if the run had never stopped.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::experiment::Source;
use crate::io::legacy::FormatVersion;
use crate::io::snapshot::Annex;
use crate::model::Totals;
use crate::sim::{Counts, Simulation};
use crate::{Error, Result};

/// How far one table has been written.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TableState {
    /// The tick at which it began, which tells it from an older table of the same world.
    pub first_row: u64,
    /// The tick of its last row, but for one that is there only because a run ended.
    pub last_row: u64,
    /// The interval that it was last written with, and the longest that it has had.
    pub every: NonZeroU64,
    pub longest: NonZeroU64,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Counted {
    /// No statistics are kept.
    #[default]
    Nothing,
    /// Any table of statistics was begun by an earlier version, whose rows counted one tick each.
    LastTicks,
    /// The sums since the last row, as in [`Counts::totals`].
    SinceLastRow(Totals),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct TableStates {
    /// By the name of the flag that writes the table.
    pub tables: BTreeMap<String, TableState>,
    counted: Counted,
}

impl TableStates {
    pub const ANNEX: &str = "the state of its tables";
    pub const STATISTICS: &str = "--stats";

    pub fn of(saved: &Source) -> Result<Self> {
        let Some(json) = saved.annex(Self::ANNEX)? else {
            let counted = if saved.version() == FormatVersion::Current { Counted::Nothing } else { Counted::LastTicks };
            return Ok(Self { counted, ..Self::default() });
        };
        let is_sound = |found: &Self| {
            let totals = if let Counted::SinceLastRow(totals) = &found.counted { &totals[..] } else { &[] };
            totals.iter().all(|total| *total < 1 << 62) && found.tables.values().all(|it| it.last_row <= saved.tick())
        };
        let path = saved.path.as_deref().unwrap_or(Path::new(""));
        let damaged = || Error::in_file(path, format!("the snapshot is damaged: {} is not whole", Self::ANNEX));
        serde_json::from_slice(&json).ok().filter(is_sound).ok_or_else(damaged)
    }

    /// Whether it is known what the rows of a table of statistics have counted.
    pub fn knows_statistics(&self) -> bool {
        self.counted != Counted::Nothing
    }

    /// Makes the snapshot's world count as it did when it was saved.
    pub fn restore_counts(&self, world: &mut Simulation) {
        if let Counted::SinceLastRow(totals) = &self.counted {
            let are_taken = self.tables.get(Self::STATISTICS).is_some_and(|it| it.last_row == world.tick());
            world.counts = Some(Counts { totals: totals.clone(), are_taken });
        }
    }

    /// `None` if there is nothing to remember.
    pub fn annex(&mut self, world: &Simulation) -> Option<Annex> {
        if let Some(counts) = world.counts.as_ref() {
            self.counted = Counted::SinceLastRow(counts.totals.clone());
        }
        let bytes = serde_json::to_vec(self).ok().filter(|_| self.knows_statistics() || !self.tables.is_empty())?;
        Some(Annex { name: Self::ANNEX, bytes })
    }
}
