//! A sweep under MPI. Rank 0 hands out runs and collects their rows; every other rank does one run at a time, or
//! on a GPU one batch.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use mpi::environment::Universe;
use mpi::topology::{Color, SimpleCommunicator};
use mpi::traits::{Communicator, Destination, MatchedReceiveVec, Source};
use serde::{Deserialize, Serialize};

use super::{Folder, Plan, RunOutcome, Shard, SweepSummary, Task};
use crate::exec::{Backend, Options};
use crate::experiment::many::{Lane, Runs, side_by_side};
use crate::experiment::output_table;
use crate::experiment::{self, Watcher};
use crate::files::output::Output;
use crate::io::record;
use crate::machine::files;
use crate::machine::signals::StopSignal;
use crate::model::{Counting, Registry};
use crate::{Error, Result};

/// MPI waits by spinning, and rank 0 often shares a core with a worker.
const POLL: Duration = Duration::from_millis(2);

/// A [`Task`] on its way to a worker.
#[derive(Serialize, Deserialize)]
struct RunRequest {
    scenario: String,
    /// The path or the link, and the identity, of a world that has begun.
    source: Option<(PathBuf, String)>,
    ticks: u64,
    every: NonZeroU64,
    counting: Counting,
    files: Vec<(String, PathBuf)>,
}

impl RunRequest {
    fn of(Task { source, ticks, every, counting, files, .. }: Task, link: Option<&str>) -> Self {
        let whole = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let files = files.iter().map(|(spec, path)| (spec.name.to_owned(), whole(path))).collect();
        let scenario = source.scenario.to_toml();
        let context = source.path.as_deref().map(whole).or(link.map(PathBuf::from));
        Self { scenario, source: context.zip(source.identity()), ticks, every, counting, files }
    }

    /// As [`Folder::take`], with the run's request as a line of JSON.
    fn taken(plan: &Plan, folder: &Folder, run: u64) -> Result<Result<(String, Output), RunOutcome>> {
        let output = match folder.take(run)? {
            Ok(output) => output,
            Err(fate) => return Ok(Err(fate)),
        };
        let request = serde_json::to_string(&Self::of(plan.task(run, Some(output.path()))?, plan.link.as_deref()));
        Ok(Ok((request.map_err(Error::input)?, output)))
    }

    fn read(line: &[u8]) -> Result<Self> {
        serde_json::from_slice(line).map_err(Error::input)
    }

    fn task(self, registry: &Registry) -> Result<Task> {
        let scenario = record::parse_record(registry, &self.scenario)?;
        let table = output_table(registry, scenario.about());
        let file = |(name, path): (String, _)| Some((table.find(&name)?, path));
        let files = self.files.into_iter().filter_map(file).collect();
        let source = match self.source {
            None => scenario.into(),
            Some((path, identity)) => {
                let mut source = experiment::Source::open(registry, Some(&path))?;
                if source.identity() != Some(identity) {
                    return Err(Error::in_file(&path, "it has changed since the sweep began"));
                }
                let seed = scenario.seed().unwrap_or_default();
                source.scenario = scenario;
                source.reseeded(seed)
            }
        };
        Ok(Task { source, ticks: self.ticks, every: self.every, counting: self.counting, files, table })
    }
}

/// What a worker says of its requests.
#[derive(Default, Serialize, Deserialize)]
struct Report {
    /// For each request, the text of the run's file or what went wrong. `None` for a run that was stopped.
    outcomes: Vec<Option<Result<String, String>>>,
    /// How many it would like next.
    appetite: usize,
    /// The signal that has stopped the worker, if any has.
    signal: Option<i32>,
    is_disk_full: bool,
}

/// What the leader knows of a worker.
struct WorkerRank {
    rank: i32,
    doing: Vec<(u64, Output)>,
    appetite: usize,
}

/// A worker's own watcher: only warnings are worth hearing from every rank.
struct Quiet<'a>(&'a AtomicBool, &'a mut dyn Watcher);

impl Watcher for Quiet<'_> {
    fn runs_done(&mut self, _: u64, _: u64) -> bool {
        !self.0.load(Ordering::Relaxed)
    }

    fn warn(&mut self, warning: &str) {
        self.1.warn(warning);
    }
}

pub struct Cluster {
    world: SimpleCommunicator,
    /// This worker's number among those on its host.
    number_on_host: usize,
    _universe: Universe,
}

impl Cluster {
    pub fn join() -> Result<Self> {
        // Other threads simulate, but only this one talks.
        let universe = mpi::initialize_with_threading(mpi::Threading::Funneled).map(|(universe, _)| universe);
        let universe = universe.ok_or_else(|| Error::Device("MPI could not be started".to_owned()))?;
        let world = universe.world();
        let peers = world.split_by_color(Color::with_value((world.rank() == 0).into()));
        let number_on_host = peers.map_or(0, |peers| peers.split_shared(world.rank()).rank() as usize);
        Ok(Self { world, number_on_host, _universe: universe })
    }

    /// Whether MPI sees no other rank, as happens when the launcher and the MPI library do not understand each other.
    pub fn is_alone(&self) -> bool {
        self.world.size() == 1
    }

    pub fn is_leader(&self) -> bool {
        self.world.rank() == 0
    }

    fn workers(&self) -> std::ops::Range<i32> {
        1..self.world.size()
    }

    /// Lets the workers go, with an empty message. The leader must call it once, however things went.
    pub fn dismiss(&self) {
        self.workers().for_each(|worker| self.world.process_at_rank(worker).send(&[0u8; 0][..]));
    }

    pub fn lead(&self, plan: &Plan, folder: &Folder, shard: Shard, watcher: &mut dyn Watcher) -> SweepSummary {
        let count = shard.size(plan.runs());
        let mut summary = SweepSummary::default();
        let mut untried = (0..count).map(|position| shard.run(position));
        let mut workers: Vec<_> =
            self.workers().map(|rank| WorkerRank { rank, doing: Vec::new(), appetite: 1 }).collect();
        let worker_count = workers.len() as u64;
        // The leader holds a lock for every run that is out.
        let most_each = files::room() / worker_count;
        watcher.note(&format!("Handing out runs to {worker_count} MPI ranks."));
        loop {
            let ended = summary.done_now + summary.done_before + summary.failed;
            summary.was_stopped |= !watcher.runs_done(ended, count);
            let fair_share = (count - ended).div_ceil(worker_count).min(most_each).max(1) as usize;
            // Runs that other processes are doing are tried again once all the rest have been.
            let mut again = std::mem::take(&mut summary.taken);
            for worker in workers.iter_mut().filter(|worker| worker.doing.is_empty()) {
                let mut requests = Vec::new();
                while requests.len() < worker.appetite.min(fair_share)
                    && !summary.was_stopped
                    && let Some(run) = untried.next().or_else(|| again.pop())
                {
                    match RunRequest::taken(plan, folder, run) {
                        Ok(Ok((request, output))) => {
                            requests.push(request);
                            worker.doing.push((run, output));
                        }
                        Ok(Err(fate)) => summary.add(run, Ok(fate), watcher),
                        Err(error) => summary.add(run, Err(error), watcher),
                    }
                }
                if !requests.is_empty() {
                    self.world.process_at_rank(worker.rank).send(requests.join("\n").as_bytes());
                }
            }
            summary.taken.extend(again);
            if workers.iter().all(|it| it.doing.is_empty()) && (summary.taken.is_empty() || summary.was_stopped) {
                return summary;
            }
            let Some(message) = self.world.any_process().immediate_matched_probe() else {
                std::thread::sleep(if summary.taken.is_empty() { POLL } else { super::folder::PATIENCE });
                continue;
            };
            let (bytes, status) = message.matched_receive_vec::<u8>();
            workers[status.source_rank() as usize - 1].hear(&bytes, &mut summary, watcher);
        }
    }

    /// Does runs until dismissed. Its own troubles go to the leader as failed runs, so that nobody is left waiting.
    pub fn work(&self, registry: &Registry, options: &Options, stop_signal: &StopSignal, watcher: &mut dyn Watcher) {
        let leader = self.world.process_at_rank(0);
        let (asked, mut options) = (options, options.dealt_to(self.number_on_host));
        let mut carry_out = |requests: &[&[u8]], report: &mut Report| -> Result<()> {
            let read = |request: &&[u8]| RunRequest::read(request)?.task(registry);
            let tasks: Vec<Result<Task>> = requests.iter().map(read).collect();
            report.outcomes = tasks.iter().map(|task| task.as_ref().err().map(|it| Err(it.to_string()))).collect();
            let scenarios = tasks.iter().flatten().map(|task| &task.source.scenario);
            let Some(largest) = scenarios.max_by_key(|scenario| scenario.fixed_sites()) else { return Ok(()) };
            // The check goes by what the user asked for, since a card that was only dealt out here may still give way
            // to the CPU.
            let processor =
                options.processor_for(largest)?.verified(largest, tasks.len() as u64, asked, |it| watcher.warn(&it))?;
            if !largest.is_endless() {
                options.backend = processor.backend();
            }
            if options.backend == Backend::Gpu {
                report.appetite = Runs::new(u32::MAX.into(), largest).lanes(&processor, &options)?.0;
            }
            let work = |position: u64, lane: &Lane<'_>| {
                let (task, mut rows) = (tasks[position as usize].as_ref().ok()?, Vec::new());
                let written = task.write(lane, &mut rows, Path::new("memory"));
                written.map(|is_whole| is_whole.then(|| String::from_utf8_lossy(&rows).into_owned())).transpose()
            };
            let done = |position, outcome: Result<String>, _: &mut dyn Watcher| {
                report.is_disk_full |= outcome.as_ref().is_err_and(super::is_for_want_of_room);
                report.outcomes[position as usize] = Some(outcome.map_err(|error| error.to_string()));
            };
            side_by_side(
                Runs::new(tasks.len() as u64, largest),
                &options,
                &mut Quiet(&stop_signal.stopping, watcher),
                work,
                done,
            )?;
            Ok(())
        };
        loop {
            while leader.immediate_probe().is_none() {
                std::thread::sleep(POLL);
            }
            let message = leader.receive_vec::<u8>().0;
            if message.is_empty() {
                return;
            }
            let requests: Vec<&[u8]> = message.split(|byte| *byte == b'\n').collect();
            let mut report = Report { appetite: 1, ..Report::default() };
            if let Err(error) = carry_out(&requests, &mut report) {
                report.outcomes = vec![Some(Err(error.to_string())); requests.len()];
            }
            report.signal = stop_signal.signal();
            leader.send(&serde_json::to_vec(&report).unwrap_or_default()[..]);
        }
    }
}

impl WorkerRank {
    fn hear(&mut self, message: &[u8], summary: &mut SweepSummary, watcher: &mut dyn Watcher) {
        let unreadable = |cause| Report {
            outcomes: vec![Some(Err(format!("{cause}"))); self.doing.len()],
            appetite: 1,
            ..Report::default()
        };
        let report = serde_json::from_slice(message).unwrap_or_else(unreadable);
        self.appetite = report.appetite;
        summary.is_disk_full |= report.is_disk_full;
        summary.was_stopped |= report.is_disk_full;
        for ((run, output), outcome) in self.doing.drain(..).zip(report.outcomes) {
            let outcome = match outcome {
                Some(Ok(text)) => output.write_text(&text).map(|()| RunOutcome::DoneNow),
                Some(Err(said)) => Err(Error::Device(format!("rank {}: {said}", self.rank))),
                None => {
                    summary.signal = summary.signal.or(report.signal);
                    Ok(RunOutcome::Stopped)
                }
            };
            summary.add(run, outcome, watcher);
        }
    }
}
