//! Anything that a world can start from.

mod open;
mod replay;
mod start;

pub use self::replay::Replay;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::Result;
use crate::files::input::File;
use crate::files::paths;
use crate::io::import::Import;
use crate::io::legacy::{self, FormatVersion};
use crate::io::{Recorded, snapshot};
use crate::model::Scenario;
use crate::sim::{Branch, History};
use crate::world::Fingerprint;

#[derive(Clone, Debug)]
enum Start {
    Fresh,
    /// A fresh world, once it has run up to this tick.
    At(u64),
    /// Kept open, since a run that is still going may put another in its place.
    Snapshot(Arc<Mutex<snapshot::Reader<File>>>),
    /// A picture or a shared link, whose world is rebuilt by running its scenario again, with its edits.
    Replay,
    Arrays(Arc<Mutex<Import>>),
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Clone, Debug)]
pub struct Source {
    /// What to run. A caller may change anything for a fresh world. One that has begun takes live parameters and
    /// further events.
    pub scenario: Scenario,
    /// The file, unless the source is built in.
    pub path: Option<PathBuf>,
    start: Start,
    /// What a snapshot or a picture says of itself.
    recorded: Option<Recorded>,
    is_reseeded: bool,
    /// Nobody has seen what such a world costs.
    pub is_link: bool,
}

impl From<Scenario> for Source {
    fn from(scenario: Scenario) -> Self {
        Self { scenario, path: None, start: Start::Fresh, recorded: None, is_reseeded: false, is_link: false }
    }
}

impl Source {
    /// The same with every draw to come taken from `seed`.
    #[must_use]
    pub fn reseeded(self, seed: u64) -> Self {
        Self { scenario: self.scenario.with_seed(seed), is_reseeded: true, ..self }
    }

    /// Words that tell a world which has begun from any other. `None` for a new world.
    pub fn identity(&self) -> Option<String> {
        if let Start::At(tick) = self.start {
            return Some(format!("tick {tick}"));
        }
        let Recorded { history, digest, .. } = self.recorded.as_ref()?;
        let branch = history.branch.0.map(|branch| format!(", branch {branch}")).unwrap_or_default();
        Some(format!("tick {}, digest {}{branch}", history.tick, digest.hex))
    }

    /// Tells the link that it came from from any other. `None` for any other source.
    pub fn link(&self) -> Option<Fingerprint> {
        let parts = || [self.scenario.to_toml(), self.identity().unwrap_or_default()];
        self.is_link.then(|| Fingerprint::of(&parts().each_ref().map(String::as_bytes)))
    }

    /// The format version in which it was saved.
    pub fn version(&self) -> FormatVersion {
        self.recorded.as_ref().map_or(FormatVersion::Current, |recorded| recorded.version)
    }

    /// Whether it has begun, and has been given another seed, other parameters or more events since it was read.
    pub fn is_forked(&self) -> bool {
        self.recorded.as_ref().is_some_and(|recorded| recorded.scenario.difference(&self.scenario).is_some())
    }

    pub fn annex(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let (Start::Snapshot(reader), Some(path)) = (&self.start, &self.path) else { return Ok(None) };
        locked(reader).annex(name).map_err(|error| error.of_file(path))
    }

    /// The model file on the disk that a new world's rules were read from, by itself or through a scenario.
    #[cfg(desktop)]
    pub fn model_file(&self) -> Option<&Path> {
        let mut read = self.path.iter().chain(&self.scenario.inputs).map(PathBuf::as_path);
        read.find(|path| crate::model::file::is_named_so(&path.to_string_lossy())).filter(|_| !self.has_begun())
    }

    pub fn is_snapshot(&self) -> bool {
        matches!(self.start, Start::Snapshot(_))
    }

    pub fn is_snapshot_at(&self, path: &Path) -> bool {
        self.is_snapshot() && self.path.as_ref().is_some_and(|own| paths::is_same(own, path))
    }

    /// Whether it is a world part of the way through its history.
    pub fn has_begun(&self) -> bool {
        self.recorded.is_some()
    }

    /// The files that no output may replace, each after what to call it. A snapshot may be saved over itself, at
    /// `save`.
    pub fn inputs_but(&self, save: Option<&Path>) -> impl Iterator<Item = (&str, &Path)> {
        let own = self.path.as_deref().filter(|_| !save.is_some_and(|save| self.is_snapshot_at(save)));
        let named = self.scenario.inputs.iter().map(|path| ("an input", path.as_path()));
        own.map(|path| ("the source", path)).into_iter().chain(named)
    }

    /// The history that the world will have once started, except that its seed may still be open.
    pub fn history(&self) -> History {
        let Some(Recorded { scenario, history, .. }) = &self.recorded else {
            let mut history = History::new(&self.scenario);
            if let Start::Arrays(import) = &self.start {
                history.branch = Branch::imported(history.tick, locked(import).fingerprint);
            }
            return history;
        };
        let mut history = history.clone();
        history.fork(scenario, &self.scenario);
        history
    }

    /// As [`Simulation::scenario_file`](crate::Simulation::scenario_file), for its world before any new seed.
    pub fn scenario_file(&self) -> Result<String> {
        let Some(Recorded { scenario: from, history, .. }) = &self.recorded else { return Ok(self.scenario.to_toml()) };
        history.clone().scenario_file_of_fork(from, &Scenario { seed: from.seed, ..self.scenario.clone() })
    }

    /// Whether its world is on `branch`. A world from a file that does not record its branch is put on that one if it
    /// can be.
    pub fn join_branch(&mut self, branch: Branch) -> bool {
        if let Some(recorded) = self.recorded.as_mut().filter(|it| !it.knows_branch) {
            recorded.history.branch = legacy::resumed_branch(recorded.history.branch, branch);
        }
        self.history().branch == branch
    }

    /// The tick at which the world will be once started.
    pub fn tick(&self) -> u64 {
        match (&self.start, &self.recorded) {
            (Start::At(tick), _) => self.scenario.first_tick().max(*tick),
            (_, Some(recorded)) => recorded.history.tick,
            (_, None) => self.scenario.first_tick(),
        }
    }

    /// The tick at which its scenario takes effect. A link to a new world then runs from there up to the link's own
    /// tick.
    pub fn tick_of_scenario(&self) -> u64 {
        if self.has_begun() { self.tick() } else { self.scenario.first_tick() }
    }

    pub fn is_replayed(&self) -> bool {
        matches!(self.start, Start::At(_) | Start::Replay)
    }
}
