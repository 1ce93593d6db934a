//! A sweep under MPI. Rank 0 hands out runs and collects their rows; every other rank does one run at a time.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use mpi::environment::Universe;
use mpi::topology::{Color, SimpleCommunicator};
use mpi::traits::{Communicator, Destination, MatchedReceiveVec, Source};
use serde::{Deserialize, Serialize};

use super::task::keepsakes;
use super::{Account, Fate, Folder, Plan, Shard, Task};
use crate::exec::Options;
use crate::experiment::many::Lane;
use crate::experiment::{self, Keeper, Watcher};
use crate::io::output::Output;
use crate::io::scenario_file;
use crate::model::Registry;
use crate::{Error, Result};

const FINISHED: i32 = 0;
const FAILED: i32 = 1;
const STOPPED: i32 = 2;
/// MPI waits by spinning, and rank 0 often shares a core with a worker.
const POLL: Duration = Duration::from_millis(2);

/// A [`Task`] on its way to a worker.
#[derive(Serialize, Deserialize)]
struct Order {
    scenario: String,
    /// The path and the identity of a world that has begun.
    source: Option<(PathBuf, String)>,
    ticks: u64,
    every: NonZeroU64,
    files: Vec<(String, PathBuf)>,
}

impl Order {
    fn of(Task { source, ticks, every, files, .. }: Task) -> Self {
        let whole = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let files = files.iter().map(|(keepsake, path)| (keepsake.name.to_owned(), whole(path))).collect();
        let scenario = source.scenario.to_toml();
        Self { scenario, source: source.path.as_deref().map(whole).zip(source.identity()), ticks, every, files }
    }

    fn task(self, registry: &Registry, keepers: &[&'static dyn Keeper]) -> Result<Task> {
        let scenario = scenario_file::parse_record(registry, &self.scenario)?;
        let keeper = keepers.iter().copied().find(|keeper| keeper.model() == scenario.model());
        let known = keepsakes(keeper);
        let file = |(name, path): (String, _)| Some((*known.iter().find(|known| known.name == name)?, path));
        let files = self.files.into_iter().filter_map(file).collect();
        let source = match self.source {
            None => scenario.into(),
            Some((path, identity)) => {
                let mut source = experiment::Source::from_file(registry, &path)?;
                if source.identity() != Some(identity) {
                    return Err(Error::in_file(&path, "it has changed since the sweep began"));
                }
                let seed = scenario.seed().unwrap_or_default();
                source.scenario = scenario;
                source.reseeded(seed)
            }
        };
        Ok(Task { source, ticks: self.ticks, every: self.every, files, keeper })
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

    /// As when the launcher and the MPI library do not understand each other.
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

    pub fn lead(&self, plan: &Plan, folder: &Folder, shard: Shard, watcher: &mut dyn Watcher) -> Account {
        let count = shard.size(plan.runs());
        let mut account = Account::default();
        let mut untried = (0..count).map(|position| shard.run(position));
        let mut busy: Vec<Option<(u64, Output)>> = self.workers().map(|_| None).collect();
        watcher.note(&format!("Handing out runs to {} MPI ranks.", busy.len()));
        loop {
            account.was_stopped |= !watcher.runs_done(account.done_now + account.done_before + account.failed, count);
            // Those that other processes are doing are asked about again, once all the rest have been tried.
            let mut again = std::mem::take(&mut account.taken);
            for (worker, doing) in self.workers().zip(&mut busy) {
                while doing.is_none()
                    && !account.was_stopped
                    && let Some(run) = untried.next().or_else(|| again.pop())
                {
                    match self.hand_out(plan, folder, run, worker) {
                        Ok(Ok(output)) => *doing = Some((run, output)),
                        Ok(Err(fate)) => account.add(run, Ok(fate), watcher),
                        Err(error) => account.add(run, Err(error), watcher),
                    }
                }
            }
            account.taken.extend(again);
            if busy.iter().all(Option::is_none) && (account.taken.is_empty() || account.was_stopped) {
                return account;
            }
            let Some(message) = self.world.any_process().immediate_matched_probe() else {
                std::thread::sleep(if account.taken.is_empty() { POLL } else { super::folder::PATIENCE });
                continue;
            };
            let (bytes, status) = message.matched_receive_vec::<u8>();
            let Some((run, output)) = busy[status.source_rank() as usize - 1].take() else { continue };
            let said = String::from_utf8_lossy(&bytes);
            let outcome = match status.tag() {
                FINISHED => output.write_text(&said).map(|()| Fate::DoneNow),
                STOPPED => Ok(Fate::Stopped),
                _ => Err(Error::Device(format!("rank {}: {said}", status.source_rank()))),
            };
            account.add(run, outcome, watcher);
        }
    }

    /// As [`Folder::take`], and sends the run to `worker`.
    fn hand_out(&self, plan: &Plan, folder: &Folder, run: u64, worker: i32) -> Result<Result<Output, Fate>> {
        let taken = folder.take(run)?;
        if taken.is_ok() {
            let order = serde_json::to_vec(&Order::of(plan.task(run, Some(folder))?));
            self.world.process_at_rank(worker).send(&order.map_err(|cause| Error::Input(cause.to_string()))?[..]);
        }
        Ok(taken)
    }

    /// Does runs until dismissed. Its own troubles go to the leader as failed runs, so that nobody is left waiting.
    pub fn work(
        &self,
        registry: &Registry,
        keepers: &[&'static dyn Keeper],
        options: &Options,
        stopping: &AtomicBool,
        watcher: &mut dyn Watcher,
    ) {
        let leader = self.world.process_at_rank(0);
        let (asked, options) = (options, options.dealt_to(self.number_on_host));
        let mut processor = None;
        let mut carry_out = |order: &[u8], rows: &mut Vec<u8>| {
            let order: Order = serde_json::from_slice(order).map_err(|cause| Error::Input(cause.to_string()))?;
            let task = order.task(registry, keepers)?;
            // By what the user asked for, since a card that was only dealt out here may still give way to the CPU.
            let vetted =
                || options.processor()?.vetted(task.source.scenario.model, asked, |warning| watcher.warn(&warning));
            let found = processor.take().map_or_else(vetted, Ok)?;
            let lane = Lane { processor: processor.insert(found).clone(), options: &options, stopping };
            lane.within(|| task.write(&lane, rows, Path::new("memory")))
        };
        loop {
            while leader.immediate_probe().is_none() {
                std::thread::sleep(POLL);
            }
            let order = leader.receive_vec::<u8>().0;
            if order.is_empty() {
                return;
            }
            let mut rows = Vec::new();
            match carry_out(&order, &mut rows) {
                Ok(true) => leader.send_with_tag(&rows[..], FINISHED),
                Ok(false) => leader.send_with_tag(&[0u8; 0][..], STOPPED),
                Err(error) => leader.send_with_tag(error.to_string().as_bytes(), FAILED),
            }
        }
    }
}
