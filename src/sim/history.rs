//! What a world has been through, besides what its cells show.

use crate::model::{Cells, Scenario, Totals};
use crate::world::Fingerprint;

#[derive(Clone, Debug, PartialEq)]
pub struct History {
    pub tick: u64,
    /// The model's counts for the last tick.
    pub events: Totals,
    /// Cells that brushes have added.
    pub added: u64,
    pub branch: Branch,
}

/// Stands for every edit and fork that a world has had. Two worlds with one scenario and one branch have one history.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Branch(pub Option<Fingerprint>);

impl Branch {
    /// Of a world that running its scenario gives.
    pub const TRUNK: Self = Self(None);

    /// After something that `what` describes.
    #[must_use]
    pub fn turned(self, tick: u64, what: &[u8]) -> Self {
        let before = self.0.map(Fingerprint::bytes).unwrap_or_default();
        Self(Some(Fingerprint::of(&[&before, &tick.to_le_bytes(), what])))
    }

    #[must_use]
    pub fn edited(self, tick: u64, after: &Cells) -> Self {
        self.turned(tick, format!("{} {}", after.rect(), crc32fast::hash(&after.bytes)).as_bytes())
    }

    /// After a world of one scenario has taken on another. At the first tick that is no fork.
    #[must_use]
    pub fn forked(self, tick: u64, from: &Scenario, to: &Scenario) -> Self {
        let changed = from.parameters.iter().zip(to.parameters.iter()).filter(|((_, old), (_, new))| old != new);
        let turns = changed.map(|((parameter, old), _)| format!("{} {}", parameter.name, old.fingerprint()));
        turns.filter(|_| tick != from.first_tick()).fold(self, |branch, turn| branch.turned(tick, turn.as_bytes()))
    }
}
