//! Checking a source, and building its world.

use std::path::Path;
use std::sync::Arc;
use std::sync::Mutex;

use super::{Replay, Source, Start, locked};
use crate::exec::{Options, Processor};
use crate::experiment::Watcher;
use crate::files::input::File;
use crate::io::import::Import;
use crate::io::{Provenance, Recorded, snapshot};
use crate::model::Scenario;
use crate::sim::{History, Simulation, Timeline};
use crate::{Error, Result};

impl Source {
    /// `None` unless the world is made by playing a timeline.
    fn replay(&self) -> Option<Replay> {
        match (&self.start, &self.recorded) {
            (Start::At(_), _) => Some(Replay {
                timeline: Arc::new(Timeline::new(self.scenario.clone())),
                end: self.tick(),
                digest: None,
            }),
            (Start::Replay, Some(Recorded { history, digest, .. })) => {
                let timeline = history.timeline.clone()?;
                Some(Replay {
                    end: history.tick.max(timeline.origin.first_tick()),
                    timeline,
                    digest: Some(digest.clone()).filter(|it| !it.hex.is_empty()),
                })
            }
            _ => None,
        }
    }

    /// As [`Self::replay`], but `None` if flags have to be laid over the result.
    pub fn plain_replay(&self) -> Option<Replay> {
        self.replay().filter(|_| !self.is_forked())
    }

    /// Refuses, at no cost, what [`Self::start`] would refuse for the scenario's sake.
    pub fn check(&self) -> Result<()> {
        if let Start::Arrays(import) = &self.start {
            locked(import).check(&self.scenario)?;
        }
        let Some(Recorded { scenario: recorded, .. }) = &self.recorded else { return self.scenario.check() };
        let fork = recorded.forked(&self.scenario, self.tick())?;
        if self.is_reseeded { Ok(()) } else { Scenario { seed: recorded.seed, ..fork.clone() }.check_is(&fork) }
    }

    /// Reads all of a snapshot, for a caller that is about to give up a world to make room for it.
    pub fn verify(&self) -> Result<()> {
        match (&self.start, &self.recorded, &self.path) {
            (Start::Snapshot(reader), Some(recorded), Some(path)) => {
                locked(reader).verify(recorded).map_err(|error| error.of_file(path))
            }
            _ => self.check(),
        }
    }

    pub fn start(&self, options: &Options, watcher: &mut dyn Watcher) -> Result<Simulation> {
        self.check()?;
        self.start_in(options.processor_for(&self.scenario)?, options, watcher)
    }

    /// A replay that `watcher` stops gives the world as far as it got.
    pub fn start_in(&self, processor: Processor, options: &Options, watcher: &mut dyn Watcher) -> Result<Simulation> {
        let mut builder = Builder { processor, options, watcher };
        if let Start::Arrays(import) = &self.start {
            return self.start_from_arrays(import, &mut builder);
        }
        let Some(recorded) = &self.recorded else {
            let mut world = builder.build(&self.scenario, None)?;
            self.replay().map(|replay| replay.rebuild(&mut world, builder.watcher)).transpose()?;
            return Ok(world);
        };
        self.check()?;
        let path = self.path.as_deref().unwrap_or(Path::new("the link"));
        let of_file = |error: Error| error.of_file(path);
        recorded.scenario.check_fits(&builder.processor, options.band_rows).map_err(of_file)?;
        let mut world;
        if let Start::Snapshot(reader) = &self.start {
            world = load(reader, recorded, path, &mut builder)?;
        } else {
            let replay = self.replay().ok_or_else(|| Error::in_file(path, Provenance::NO_TIMELINE))?;
            world = builder.build(&replay.timeline.origin, None)?;
            if !replay.rebuild(&mut world, builder.watcher).map_err(of_file)? {
                return Ok(world);
            }
        }
        // Flags that were laid over a saved world become a command on its timeline.
        world.adopt(&self.scenario)?;
        let is_new = |warning: &&String| !world.warnings().contains(warning);
        self.scenario.find_warnings().iter().filter(is_new).for_each(|warning| builder.watcher.warn(warning));
        Ok(world)
    }

    fn start_from_arrays(&self, import: &Mutex<Import>, builder: &mut Builder<'_>) -> Result<Simulation> {
        let scenario = self.scenario.clone().with_seed(self.scenario.seed.unwrap_or_else(Scenario::random_seed));
        let history = Self { scenario: scenario.clone(), ..self.clone() }.history();
        let mut world = builder.build(&scenario, Some(history))?;
        locked(import).fill(&mut world)?.iter().for_each(|warning| builder.watcher.warn(warning));
        Ok(world)
    }
}

/// Where a world is to be built, and who hears its warnings.
struct Builder<'a> {
    processor: Processor,
    options: &'a Options,
    watcher: &'a mut dyn Watcher,
}

impl Builder<'_> {
    fn build(&mut self, scenario: &Scenario, history: Option<History>) -> Result<Simulation> {
        let world = Simulation::build(scenario, self.options, self.processor.clone(), history)?;
        world.warnings().iter().for_each(|warning| self.watcher.warn(warning));
        Ok(world)
    }
}

fn load(
    reader: &Mutex<snapshot::Reader<File>>,
    recorded: &Recorded,
    path: &Path,
    builder: &mut Builder<'_>,
) -> Result<Simulation> {
    let of_file = |error: Error| error.of_file(path);
    // The workers of a shared world each check their own blocks, as they all read at once.
    if !matches!(builder.processor, Processor::Group(_)) {
        locked(reader).verify(recorded).map_err(of_file)?;
    }
    let mut world = builder.build(&recorded.scenario, Some(recorded.history.clone()))?;
    // Only writing may happen under the lock, because for anything else a world waits for its whole batch.
    #[cfg(not(page))]
    locked(reader).load(&mut world, recorded, path).map_err(of_file)?;
    #[cfg(page)]
    locked(reader).fill(&mut world, recorded).map_err(of_file)?;
    snapshot::check_digest(&mut world, &recorded.digest).map_err(of_file)?;
    Ok(world)
}
