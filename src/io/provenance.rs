//! Where a world came from, as snapshots and pictures record it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::log::{self, Allowance};
use super::scenario_file::parse_record_within;
use crate::error::refuse;
use crate::model::{Edition, Registry, Scenario, Species};
use crate::sim::{Branch, History, Simulation};
use crate::world::Fingerprint;
use crate::{Error, Result, text};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Provenance {
    /// The version of this record's own format.
    pub format: u32,
    /// The version of the program that wrote it, for people.
    pub program: String,
    /// A scenario file, with the seed and every parameter spelt out as they are now.
    pub scenario: String,
    pub tick: u64,
    pub digest: String,
    pub replayable: bool,
    pub events: Vec<u64>,
    pub added: u64,
    // The rest came with version 2.
    /// For a world that is not replayable.
    #[serde(default)]
    branch: Option<Fingerprint>,
    /// The scenario without what events have set, where that differs.
    #[serde(default)]
    start: Option<String>,
    #[serde(default)]
    first_seed: Option<u64>,
    #[serde(default)]
    species: Species,
    /// For a world that is not replayable, but whose every edit is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    log: Option<String>,
    /// The names and lengths of a snapshot's annexes.
    #[serde(default)]
    pub annexes: Vec<(String, u64)>,
}

/// A world, as its provenance describes it.
#[derive(Clone, Debug)]
pub struct Recorded {
    pub scenario: Scenario,
    pub history: History,
    pub digest: String,
    /// Whether it says which edits and forks the world has had, and not only that it had some.
    pub knows_branch: bool,
    pub edition: Edition,
}

impl Provenance {
    const FORMAT: u32 = Edition::Present as u32;
    /// The longest that one may be, as JSON.
    pub const LONGEST: usize = 192 << 20;

    pub fn of(world: &mut Simulation) -> Result<Self> {
        Ok(Self { digest: world.digest()?.to_string(), ..Self::undigested(world.scenario(), world.history()) })
    }

    /// With no digest, and so with no need of the cells.
    pub fn undigested(scenario: &Scenario, history: &History) -> Self {
        let History { start, branch, first_seed, tick, events, added, species, .. } = history.clone();
        Self {
            format: Self::FORMAT,
            program: env!("CARGO_PKG_VERSION").to_owned(),
            scenario: scenario.to_toml(),
            tick,
            digest: String::new(),
            replayable: branch == Branch::TRUNK,
            events,
            added,
            branch: branch.0,
            start: (start.parameters != scenario.parameters).then(|| start.to_toml()),
            first_seed: Some(first_seed),
            species,
            log: history.whole_log().filter(|_| branch != Branch::TRUNK).as_ref().and_then(log::pack),
            annexes: Vec::new(),
        }
    }

    /// Whether its world can be made again from it alone.
    pub fn is_whole(&self) -> bool {
        self.replayable || self.log.is_some()
    }

    pub fn to_json(&self) -> Result<String> {
        let json = serde_json::to_string(self).map_err(|cause| Error::Input(cause.to_string()))?;
        if json.len() > Self::LONGEST {
            refuse!("the description of this world takes more than {}", text::bytes(Self::LONGEST as u64));
        }
        Ok(json)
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

    pub fn recorded(self, registry: &Registry) -> Result<Recorded> {
        self.recorded_within(registry, Allowance::OF_FILES)
    }

    pub fn recorded_within(self, registry: &Registry, allowance: Allowance) -> Result<Recorded> {
        let parse = |text: &str| parse_record_within(registry, text, allowance.points);
        let Self { tick, digest, mut events, added, species, .. } = self;
        let edition = Edition::of_version(self.format.into()).unwrap_or(Edition::Present);
        let scenario = parse(&self.scenario)?;
        let start = self.start.map_or_else(|| Ok(scenario.clone()), |start| parse(&start))?;
        let Some(seed) = scenario.seed else { refuse!("its description of the world is damaged: it has no seed") };
        let knows_branch = self.replayable || self.branch.is_some();
        let branch = if knows_branch { Branch(self.branch) } else { Branch::TRUNK.turned(tick, digest.as_bytes()) };
        let log =
            self.log.map(|packed| log::unpack(&packed, registry, branch, tick, allowance).map(Arc::new)).transpose()?;
        let is_foreign = |other: &Scenario| (other.model(), other.grid) != (scenario.model(), scenario.grid);
        if is_foreign(&start) || start.seed != scenario.seed || log.as_ref().is_some_and(|log| is_foreign(&log.origin))
        {
            refuse!("its description of the world is damaged: it starts as another world");
        }
        events.resize(scenario.about().events, 0);
        let history =
            History { start, branch, first_seed: self.first_seed.unwrap_or(seed), tick, events, added, species, log };
        Ok(Recorded { scenario, history, digest, knows_branch, edition })
    }
}

pub fn newer_than_this(found: u32, known: u32) -> String {
    format!("it has format version {found}, and this program reads up to {known}. Use a newer cellarium")
}
