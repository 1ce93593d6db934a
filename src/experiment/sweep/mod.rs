//! Sweeps: every combination of some settings, many times over. Each run is a file of its own until all are merged,
//! so shards, restarts and MPI ranks all come to the same result.

#[cfg(feature = "mpi")]
pub mod cluster;
mod folder;
mod in_memory;
mod merge;
mod plan;
mod plot;

use std::io::Write;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

pub use self::folder::Folder;
pub use self::in_memory::Sweep;
pub use self::plan::Plan;
use super::many::{Lane, side_by_side};
use super::{Watcher, next_due};
use crate::error::refuse;
use crate::exec::Options;
use crate::io::table;
use crate::io::table::Datum;
use crate::sim::Simulation;
use crate::{Error, Result};

/// One of several equal parts of a sweep: the runs whose number is `index` modulo `count`.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

impl std::str::FromStr for Shard {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        match given.split_once('/').map(|(index, count)| (index.trim().parse(), count.trim().parse())) {
            Some((Ok(index), Ok(count))) if index < count => Ok(Self { index, count }),
            _ => refuse!("a shard is I/N, with I from 0 to N - 1"),
        }
    }
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    fn size(self, runs: u64) -> u64 {
        runs.saturating_sub(self.index).div_ceil(self.count)
    }

    fn run(self, position: u64) -> u64 {
        self.index + position * self.count
    }
}

/// How a run went. It is the last line of the run's file.
#[derive(Serialize, Deserialize)]
struct Receipt {
    version: String,
    backend: String,
    device: String,
    digest: String,
}

/// What became of the runs that this command had to do.
#[derive(Debug, Default)]
pub struct Account {
    pub done_now: u64,
    pub done_before: u64,
    pub failed: u64,
    pub was_stopped: bool,
}

impl Account {
    fn add(&mut self, run: u64, outcome: Result<bool>, watcher: &mut dyn Watcher) {
        match outcome {
            Ok(true) => self.done_now += 1,
            Ok(false) => self.done_before += 1,
            Err(error) => {
                self.failed += 1;
                watcher.note(&format!("error: run {run} failed: {error}"));
            }
        }
    }
}

/// Gives `visit` a run's rows as they come. `None` if it was stopped first.
fn run_one(
    plan: &Plan,
    run: u64,
    lane: &Lane<'_>,
    mut visit: impl FnMut(Vec<Datum>) -> Result<()>,
) -> Result<Option<Simulation>> {
    let mut world = Simulation::build(&plan.scenario_of(run)?, lane.options, lane.processor.clone(), None)?;
    let end = world.tick() + plan.ticks;
    loop {
        visit(table::row_at(world.tick(), &world.statistics()?))?;
        if world.tick() == end {
            return Ok(Some(world));
        }
        let stop = next_due(world.tick(), plan.every).min(end);
        world.advance_while(stop, |_| !lane.stopping.load(Relaxed))?;
        if world.tick() < stop {
            return Ok(None);
        }
    }
}

/// Writes a run's rows, and then its receipt. Returns false if it was stopped first.
fn write_one(plan: &Plan, run: u64, lane: &Lane<'_>, file: &mut dyn Write, path: &Path) -> Result<bool> {
    let write_row =
        |row: Vec<Datum>| table::line(&row).and_then(|line| file.write_all(&line)).map_err(Error::writing(path));
    let Some(mut world) = run_one(plan, run, lane, write_row)? else { return Ok(false) };
    let receipt = Receipt {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        backend: world.backend().to_string(),
        device: world.device(),
        digest: world.digest()?.to_string(),
    };
    serde_json::to_writer(&mut *file, &receipt).map_err(Error::writing(path))?;
    writeln!(file).map_err(Error::writing(path)).map(|()| true)
}

/// Does those of the shard's runs that the folder does not have yet.
pub fn run(
    plan: &Plan,
    folder: &Folder,
    shard: Shard,
    options: &Options,
    watcher: &mut dyn Watcher,
) -> Result<Account> {
    let work = |position: u64, lane: &Lane<'_>| {
        let run = shard.run(position);
        if folder.has(run) {
            return Some(Ok(false));
        }
        let stored = folder.store(run, |file, path| write_one(plan, run, lane, file, path));
        stored.map(|finished| finished.then_some(true)).transpose()
    };
    let mut progress = Account::default();
    let done = |position, outcome, watcher: &mut dyn Watcher| progress.add(shard.run(position), outcome, watcher);
    let finished = side_by_side(shard.size(plan.runs()), &plan.largest, options, watcher, work, done)?;
    Ok(Account { was_stopped: !finished, ..progress })
}
