//! Where a world came from, as snapshots and pictures record it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::legacy::{self, FormatVersion};
use super::record::parse_record_within;
use super::timeline::{self, UnpackLimits};
use crate::error::refuse;
use crate::model::{LAST_TICK, Registry, Scenario, Species};
use crate::sim::{Branch, History, Simulation, Timeline};
use crate::world::{Fingerprint, Size};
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
    /// Whether running the scenario gives the world, with no commands.
    pub replayable: bool,
    pub events: Vec<u64>,
    pub added: u64,

    /// Set for a world that is not replayable.
    #[serde(default)]
    branch: Option<Fingerprint>,
    /// The scenario without what events have set, where that differs.
    #[serde(default)]
    start: Option<String>,
    #[serde(default)]
    first_seed: Option<u64>,
    #[serde(default)]
    species: Species,
    /// The timeline of a world that is not replayable, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    log: Option<String>,
    /// The names and lengths of a snapshot's annexes.
    #[serde(default)]
    pub annexes: Vec<(String, u64)>,
    /// As [`Scenario::has_outgrown_plane`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    outgrown: bool,
    /// As [`History::has_moved_to_plane`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    moved: bool,
}

/// The digest that a file records.
#[derive(Clone, Debug)]
pub struct SavedDigest {
    pub hex: String,
    /// For a world that has moved to the plane, the size that it had when it was saved.
    pub former_size: Option<Size>,
}

impl SavedDigest {
    pub fn is_of(&self, world: &mut Simulation) -> Result<bool> {
        let found = match self.former_size {
            Some(former) => legacy::former_digest(world, former),
            None => world.digest(),
        };
        Ok(found?.to_string() == self.hex)
    }
}

/// A world, as its provenance describes it.
#[derive(Clone, Debug)]
pub struct Recorded {
    pub scenario: Scenario,
    pub history: History,
    pub digest: SavedDigest,
    /// Whether it says which edits and forks the world has had, and not only that it had some.
    pub knows_branch: bool,
    pub version: FormatVersion,
}

impl Provenance {
    const FORMAT: u32 = FormatVersion::Current as u32;
    /// The longest that one may be, as JSON.
    pub const LONGEST: usize = 192 << 20;
    /// Why one [is not whole](Self::is_whole).
    pub const NO_TIMELINE: &str = "its edits are too large to carry, or an earlier version kept no log of them. Only a \
    snapshot holds such a world";

    pub fn of(world: &mut Simulation) -> Result<Self> {
        Ok(Self { digest: world.digest()?.to_string(), ..Self::undigested(world.scenario(), world.history()) })
    }

    /// Leaves the digest out, and so does not need the cells.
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
            log: history.timeline.as_deref().filter(|_| branch != Branch::TRUNK).and_then(timeline::pack),
            annexes: Vec::new(),
            outgrown: scenario.has_outgrown_plane,
            moved: history.has_moved_to_plane,
        }
    }

    /// Whether its world can be made again from it alone.
    pub fn is_whole(&self) -> bool {
        self.replayable || self.log.is_some()
    }

    pub fn to_json(&self) -> Result<String> {
        let json = serde_json::to_string(self).map_err(Error::input)?;
        if json.len() > Self::LONGEST {
            refuse!("the description of this world takes more than {}", text::bytes(Self::LONGEST as u64));
        }
        Ok(json)
    }

    pub fn from_json(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let damaged =
            |cause: serde_json::Error| Error::input(format!("its description of the world is damaged: {cause}"));
        let Versioned { format } = serde_json::from_slice(json).map_err(damaged)?;
        FormatVersion::of_number(format.into())?;
        let this: Self = serde_json::from_slice(json).map_err(damaged)?;
        // Real counts stay far below this, and sums of them must not overflow.
        if [this.tick, this.added].iter().chain(&this.events).any(|count| *count > LAST_TICK) {
            refuse!("its description of the world is damaged: a count is out of range");
        }
        Ok(this)
    }

    pub fn recorded(self, registry: &Registry) -> Result<Recorded> {
        self.recorded_within(registry, UnpackLimits::OF_FILES)
    }

    pub fn recorded_within(self, registry: &Registry, limits: UnpackLimits) -> Result<Recorded> {
        let parse = |text: &str| parse_record_within(registry, text, limits.points);
        let Self { tick, digest, mut events, added, species, .. } = self;
        let version = FormatVersion::of_number(self.format.into())?;
        let mut scenario = parse(&self.scenario)?;
        let mut start = self.start.map_or_else(|| Ok(scenario.clone()), |start| parse(&start))?;
        let Some(seed) = scenario.seed else { refuse!("its description of the world is damaged: it has no seed") };
        let knows_branch = self.replayable || self.branch.is_some();
        let branch = if knows_branch { Branch(self.branch) } else { legacy::stand_in_branch(tick, &digest) };
        let log = self.log.filter(|_| branch != Branch::TRUNK);
        let mut timeline = log.map(|packed| timeline::unpack(&packed, registry, tick, limits)).transpose()?;
        (scenario.has_outgrown_plane, start.has_outgrown_plane) = (self.outgrown, self.outgrown);
        let mut digest = SavedDigest { hex: digest, former_size: None };
        if let Some(stand_in) = legacy::StandIn::of(&self.scenario, &scenario)? {
            let can_move =
                timeline.as_ref().map_or_else(|| stand_in.equals_plane(&start, tick), |it| it.origin.is_endless());
            match can_move {
                true => digest.former_size = Some(stand_in.size()),
                false => [&mut scenario, &mut start].into_iter().for_each(|it| stand_in.keep(it)),
            }
        }
        if branch == Branch::TRUNK {
            timeline = Some(Timeline::new(start.clone()));
        }
        let is_foreign =
            |other: &Scenario| !other.about().is_same_as(scenario.about()) || other.grid() != scenario.grid();
        let leads_elsewhere = |timeline: &Timeline| match scenario.about().text() {
            Some(text) => timeline.texts().next_back() != Some(text) || timeline.origin.grid() != scenario.grid(),
            None => is_foreign(&timeline.origin),
        };
        if is_foreign(&start) || start.seed != scenario.seed || timeline.as_ref().is_some_and(leads_elsewhere) {
            refuse!("its description of the world is damaged: it starts as another world");
        }
        events.resize(scenario.about().events, 0);
        let history = History {
            start,
            branch,
            first_seed: self.first_seed.unwrap_or(seed),
            tick,
            events,
            added,
            species,
            has_moved_to_plane: self.moved || digest.former_size.is_some(),
            timeline: timeline.map(Arc::new),
        };
        Ok(Recorded { scenario, history, digest, knows_branch, version })
    }
}
