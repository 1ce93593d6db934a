//! Where a world came from, as snapshots and pictures record it.

use serde::{Deserialize, Serialize};

use crate::model::{Registry, Scenario};
use crate::sim::{Branch, History, Simulation};
use crate::world::Fingerprint;
use crate::{Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Provenance {
    /// The version of this record's own format.
    pub format: u32,
    /// The version of the program that wrote it, for people.
    pub program: String,
    /// A scenario file, with the seed and every parameter spelt out.
    pub scenario: String,
    pub tick: u64,
    pub digest: String,
    pub replayable: bool,
    pub events: Vec<u64>,
    pub added: u64,
    /// Since version 2, for a world that is not replayable.
    #[serde(default)]
    branch: Option<Fingerprint>,
}

impl Provenance {
    const FORMAT: u32 = 2;
    /// The longest that one may be, as JSON.
    pub const LONGEST: usize = 64 << 20;

    pub fn of(world: &mut Simulation) -> Result<Self> {
        let History { tick, events, added, branch } = world.history().clone();
        Ok(Self {
            format: Self::FORMAT,
            program: env!("CARGO_PKG_VERSION").to_owned(),
            scenario: world.scenario().to_toml(),
            tick,
            digest: world.digest()?.to_string(),
            replayable: branch == Branch::TRUNK,
            events,
            added,
            branch: branch.0,
        })
    }

    pub fn to_json(&self) -> Result<String> {
        serde_json::to_string(self).map_err(|cause| Error::Input(cause.to_string()))
    }

    /// The error is the cause alone, for the caller to put after the file's name.
    pub fn from_json(json: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let damaged = |cause: serde_json::Error| format!("its description of the world is damaged: {cause}");
        let Versioned { format } = serde_json::from_slice(json).map_err(damaged)?;
        if !(1..=Self::FORMAT).contains(&format) {
            return Err(newer_than_this(format, Self::FORMAT));
        }
        let this: Self = serde_json::from_slice(json).map_err(damaged)?;
        // Real counts stay far below this, and sums of them must not overflow.
        if [this.tick, this.added].iter().chain(&this.events).any(|count| *count > Simulation::LAST_TICK) {
            return Err("its description of the world is damaged: a count is out of range".to_owned());
        }
        Ok(this)
    }

    pub fn recorded(&self, registry: &Registry) -> Result<Scenario> {
        let scenario = super::scenario_file::parse_record(registry, &self.scenario)?;
        if scenario.seed.is_none() {
            return Err(Error::Input("its description of the world is damaged: it has no seed".to_owned()));
        }
        Ok(scenario)
    }

    /// The history of a model with this many kinds of event.
    pub fn history(&self, event_count: usize) -> History {
        let mut events = self.events.clone();
        events.resize(event_count, 0);
        History { tick: self.tick, events, added: self.added, branch: self.branch() }
    }

    /// Whether it says which edits and forks the world has had, and not only that it had some.
    pub fn knows_branch(&self) -> bool {
        self.replayable || self.branch.is_some()
    }

    pub fn branch(&self) -> Branch {
        if self.knows_branch() { Branch(self.branch) } else { Branch::TRUNK.turned(self.tick, self.digest.as_bytes()) }
    }

    pub fn set_branch(&mut self, branch: Branch) {
        self.branch = branch.0;
    }
}

pub fn newer_than_this(found: u32, known: u32) -> String {
    format!("it has format version {found}, and this program reads up to {known}. Use a newer cellarium")
}
