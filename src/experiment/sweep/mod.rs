//! Sweeps: every combination of some settings, many times over. Each run is a file of its own until all are merged,
//! so shards, restarts and MPI ranks all come to the same result.

#[cfg(feature = "mpi")]
pub mod cluster;
mod folder;
mod identity;
mod in_memory;
mod merge;
mod plan;
mod plot;
mod task;
mod vary;

use std::sync::atomic::Ordering::Relaxed;

pub use self::folder::Folder;
pub use self::in_memory::Sweep;
pub use self::plan::{Destination, Plan};
use self::task::{Receipt, Task};
use super::Watcher;
use super::many::{Lane, Runs, side_by_side};
use crate::error::refuse;
use crate::exec::Options;
use crate::files::output::Output;
use crate::machine::files;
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

/// What became of one run.
#[derive(Clone, Copy, PartialEq)]
enum RunOutcome {
    DoneNow,
    /// An earlier command did the run, or another that is still going.
    DoneBefore,
    Stopped,
    /// Another process is doing it.
    Taken,
}

/// What became of the runs that this command had to do.
#[derive(Debug, Default)]
pub struct SweepSummary {
    pub done_now: u64,
    pub done_before: u64,
    pub failed: u64,
    pub was_stopped: bool,
    /// Set once a write has failed for want of room, as all later ones would.
    pub is_disk_full: bool,
    /// The signal that stopped another process of this sweep, if any did.
    pub signal: Option<i32>,
    /// The runs that other processes were doing.
    taken: Vec<u64>,
}

impl SweepSummary {
    fn add(&mut self, run: u64, outcome: Result<RunOutcome>, watcher: &mut dyn Watcher) {
        match outcome {
            Ok(RunOutcome::DoneNow) => self.done_now += 1,
            Ok(RunOutcome::DoneBefore) => self.done_before += 1,
            Ok(RunOutcome::Stopped) => self.was_stopped = true,
            Ok(RunOutcome::Taken) => self.taken.push(run),
            Err(error) => {
                self.failed += 1;
                self.is_disk_full |= is_for_want_of_room(&error);
                self.was_stopped |= self.is_disk_full;
                watcher.note(&format!("error: run {run} failed: {error}"));
            }
        }
    }
}

fn is_for_want_of_room(error: &Error) -> bool {
    use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    matches!(error, Error::Write { cause, .. } if matches!(cause.kind(), StorageFull | QuotaExceeded | FileTooLarge))
}

/// A run's file is either whole or missing.
fn store_one(task: &Task, lane: &Lane<'_>, output: &Output) -> Result<RunOutcome> {
    let mut file = output.replacement()?;
    if task.write(lane, &mut file, output.path())? {
        file.commit().map(|()| RunOutcome::DoneNow)
    } else {
        Ok(RunOutcome::Stopped)
    }
}

/// Does the shard's runs that the folder does not have yet, sharing them with any other process that is at work there.
/// `copy` is this process's place among several alike, and each begins at another run.
pub fn run(
    plan: &Plan,
    folder: &Folder,
    shard: Shard,
    copy: Shard,
    options: &Options,
    watcher: &mut dyn Watcher,
) -> Result<SweepSummary> {
    let attempt = |run: u64, lane: &Lane<'_>| {
        let outcome = folder.take(run).and_then(|taken| match taken {
            Ok(output) => store_one(&plan.task(run, Some(output.path()))?, lane, &output),
            Err(fate) => Ok(fate),
        });
        outcome.inspect_err(|error| _ = lane.stopping.fetch_or(is_for_want_of_room(error), Relaxed))
    };
    let mut summary = SweepSummary::default();
    let count = shard.size(plan.runs());
    let run_at = |position: u64| shard.run((position + count * copy.index / copy.count) % count);
    let work = |position: u64, lane: &Lane<'_>| Some(attempt(run_at(position), lane));
    let done = |position, outcome, watcher: &mut dyn Watcher| summary.add(run_at(position), outcome, watcher);
    // Each file of a run is open together with its lock.
    let most_at_once = count.min(files::room() / (2 + 2 * plan.outputs.len() as u64));
    let finished =
        side_by_side(Runs { most_at_once, ..Runs::new(count, &plan.largest) }, options, watcher, work, done)?;
    summary.was_stopped |= !finished;

    let mut taken = std::mem::take(&mut summary.taken);
    let done_meanwhile = taken.extract_if(.., |run| folder.has(*run)).count();
    summary.done_before += done_meanwhile as u64;
    if !taken.is_empty() && !summary.was_stopped {
        watcher.note(&format!("Another process is doing {} of the runs, so this one waits for them.", taken.len()));
        // If that process dies, its runs are done here.
        let work = |position: u64, lane: &Lane<'_>| loop {
            match attempt(taken[position as usize], lane) {
                Ok(RunOutcome::Taken) if lane.is_stopping() => return None,
                Ok(RunOutcome::Taken) => std::thread::sleep(folder::PATIENCE),
                outcome => return Some(outcome),
            }
        };
        let done =
            |position, outcome, watcher: &mut dyn Watcher| summary.add(taken[position as usize], outcome, watcher);
        let one_by_one = Runs { most_at_once: 1, ..Runs::new(taken.len() as u64, &plan.largest) };
        let finished = side_by_side(one_by_one, options, watcher, work, done)?;
        summary.was_stopped |= !finished;
    }
    Ok(summary)
}
