//! What a world has been through, besides what its cells show.

use std::sync::Arc;

use super::Timeline;
use super::command::{Command, Numbering};
use super::timeline::{Entry, Id};
use crate::Result;
use crate::error::refuse;
use crate::model::individuals::labels::added_founder;
use crate::model::{Cells, LAST_TICK, Scenario, Species, Totals};
use crate::world::Fingerprint;

#[derive(Clone, Debug)]
pub struct History {
    /// The scenario as it was given, and as forks have changed it. Events change only the world's own copy.
    pub start: Scenario,
    pub branch: Branch,
    /// The seed that made the first cells.
    pub first_seed: u64,
    pub tick: u64,
    /// The model's counts for the last tick.
    pub events: Totals,
    /// How many numbers have been given to cells since the start.
    pub added: u64,
    pub species: Species,
    /// Whether an earlier release began it in a bounded world, from which it has moved to the endless plane.
    pub has_moved_to_plane: bool,
    /// `None` once it has grown too large, or if the world came from a snapshot that had none.
    pub timeline: Option<Arc<Timeline>>,
}

impl History {
    /// The history of a world at its first tick. `scenario` has a seed.
    pub fn new(scenario: &Scenario) -> Self {
        Self {
            start: scenario.clone(),
            branch: Branch::TRUNK,
            first_seed: scenario.seed.unwrap_or_default(),
            tick: scenario.first_tick(),
            events: vec![0; scenario.about().events],
            added: 0,
            species: Species::default(),
            has_moved_to_plane: false,
            timeline: Some(Arc::new(Timeline::new(scenario.clone()))),
        }
    }

    /// The scenario for starting again: `start`, with any ground that was painted into the cells.
    pub fn restart(&self) -> Result<Scenario> {
        let Some(timeline) = &self.timeline else { return Ok(self.start.clone()) };
        let strokes = timeline.entries().iter().filter_map(|entry| match &entry.command {
            Command::Stroke(stroke) => Some(stroke),
            _ => None,
        });
        let mut start = self.start.clone();
        if let Some((name, ground)) = start.about().tools.painted_ground(&timeline.origin, &Vec::from_iter(strokes))? {
            start.parameters.put(name, ground);
        }
        Ok(start)
    }

    pub(super) fn record(&mut self, entry: Arc<Entry>) {
        if let Some(timeline) = &mut self.timeline {
            Arc::make_mut(timeline).push(entry);
        }
        self.timeline.take_if(|timeline| timeline.is_too_large());
    }

    pub(super) fn record_now(&mut self, command: Command) {
        self.record(Entry::new(self.tick, command, Id::fresh()));
    }

    pub(super) fn number(&mut self, numbering: &Numbering) -> Result<()> {
        if numbering.added > LAST_TICK {
            refuse!("a count of cells is out of range");
        }
        self.added = numbering.added;
        self.species.ignores_start = numbering.ignores_start;
        if let Some((first, kin)) = &numbering.named {
            let last = added_founder(self.start.size(), numbering.added.saturating_sub(1));
            self.species.enrol(*first..=last.max(*first), kin);
        }
        Ok(())
    }

    /// Notes that the world's model file has been given this text. The branch takes in what `start` loses.
    pub(super) fn rewrite(&mut self, text: &str) -> Result<()> {
        let rewritten = self.start.rewritten(text)?.scenario;
        let old = std::mem::replace(&mut self.start, rewritten);
        let lost = format!("{} {}", old.about().text().unwrap_or_default(), old.parameters.to_json());
        self.branch = self.branch.turned(self.tick, lost.as_bytes());
        Ok(())
    }

    /// Notes that a world whose scenario was `from` has taken on `to`, as [`Scenario::forked`] allows. The branch takes
    /// in whatever `start` loses, so that the two together still stand for one history.
    pub fn fork(&mut self, from: &Scenario, to: &Scenario) {
        let has_run = self.tick != from.first_tick();

        let start = &mut self.start;
        let mut lost = Vec::new();
        for slot in from.parameters.differences(&to.parameters) {
            if has_run || slot.parameter.shapes_start {
                lost.push(format!("{slot} {}", start.parameters.held(slot).fingerprint()));
            }
            start.parameters.put_in(slot, to.parameters.held(slot));
        }
        if has_run && to.events.len() != from.events.len() {
            lost.push(format!("{} events", from.events.len()));
        }
        start.events = to.events.clone();
        if let Some(seed) = to.seed.filter(|_| to.seed != from.seed) {
            lost.extend(start.seed.replace(seed).map(|old| format!("seed {old}")));
        }
        self.branch = lost.iter().fold(self.branch, |branch, it| branch.turned(self.tick, it.as_bytes()));
    }
}

/// Stands for every edit and fork that a world has had. Two worlds with one start and one branch have one history.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Branch(pub Option<Fingerprint>);

impl Branch {
    /// The branch of a world that has only run its scenario.
    pub const TRUNK: Self = Self(None);

    /// The branch of a world whose first cells came from arrays.
    pub fn imported(tick: u64, arrays: Fingerprint) -> Self {
        Self::TRUNK.turned(tick, &arrays.bytes())
    }

    /// The branch after a change at `tick`, which `what` describes.
    #[must_use]
    pub fn turned(self, tick: u64, what: &[u8]) -> Self {
        let before = self.0.map(Fingerprint::bytes).unwrap_or_default();
        Self(Some(Fingerprint::of(&[&before, &tick.to_le_bytes(), what])))
    }

    #[must_use]
    pub fn edited(self, tick: u64, after: &Cells) -> Self {
        self.turned(tick, format!("{} {}", after.rect(), crc32fast::hash(&after.bytes)).as_bytes())
    }
}
