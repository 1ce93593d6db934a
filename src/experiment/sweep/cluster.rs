//! A sweep under MPI. Rank 0 hands out runs and alone touches the folder; every other rank does one run at a time.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use mpi::environment::Universe;
use mpi::topology::{Color, SimpleCommunicator};
use mpi::traits::{Communicator, Destination, MatchedReceiveVec, Source};

use super::{Account, Folder, Plan, Shard, write_one};
use crate::exec::gpu::is_software;
use crate::exec::{Backend, Options, shared_adapters};
use crate::experiment::Watcher;
use crate::experiment::many::Lane;
use crate::{Error, Result};

const FINISHED: i32 = 0;
const FAILED: i32 = 1;
/// MPI waits by spinning, and rank 0 often shares a core with a worker.
const POLL: Duration = Duration::from_millis(2);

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

    pub fn is_leader(&self) -> bool {
        self.world.rank() == 0
    }

    fn workers(&self) -> std::ops::Range<i32> {
        1..self.world.size()
    }

    /// Lets the workers go, with an empty message. The leader must call it once, however things went.
    pub fn dismiss(&self) {
        self.workers().for_each(|worker| self.world.process_at_rank(worker).send(&[0u64; 0][..]));
    }

    pub fn lead(&self, plan: &Plan, folder: &Folder, shard: Shard, watcher: &mut dyn Watcher) -> Account {
        let count = shard.size(plan.runs());
        let (mut progress, mut waiting) = (Account::default(), (0..count).map(|position| shard.run(position)));
        let mut busy: Vec<Option<u64>> = self.workers().map(|_| None).collect();
        watcher.note(&format!("Handing out runs to {} MPI ranks.", busy.len()));
        loop {
            progress.was_stopped |=
                !watcher.runs_done(progress.done_now + progress.done_before + progress.failed, count);
            for (worker, doing) in self.workers().zip(&mut busy) {
                while doing.is_none()
                    && !progress.was_stopped
                    && let Some(run) = waiting.next()
                {
                    if folder.has(run) {
                        progress.add(run, Ok(false), watcher);
                    } else {
                        self.world.process_at_rank(worker).send(&[*doing.insert(run), plan.checksum.into()][..]);
                    }
                }
            }
            if busy.iter().all(Option::is_none) {
                return progress;
            }
            let Some(message) = self.world.any_process().immediate_matched_probe() else {
                std::thread::sleep(POLL);
                continue;
            };
            let (bytes, status) = message.matched_receive_vec::<u8>();
            let Some(run) = busy[status.source_rank() as usize - 1].take() else { continue };
            let outcome = match status.tag() {
                FINISHED => {
                    folder.store(run, |file, path| file.write_all(&bytes).map(|()| true).map_err(Error::writing(path)))
                }
                _ => Err(Error::Device(format!("rank {}: {}", status.source_rank(), String::from_utf8_lossy(&bytes)))),
            };
            progress.add(run, outcome, watcher);
        }
    }

    /// Does runs until dismissed. Its own troubles go to the leader as failed runs, so that nobody is left waiting.
    pub fn work(&self, plan: &Result<Plan>, options: &Options, watcher: &mut dyn Watcher) {
        let (leader, stopping) = (self.world.process_at_rank(0), AtomicBool::new(false));
        let (asked, mut options) = (options, options.clone());
        if options.device.is_none() && matches!(options.backend, Backend::Auto | Backend::Gpu) {
            let adapters: Vec<_> = shared_adapters().list.iter().map(wgpu::Adapter::get_info).collect();
            let cards = adapters.iter().take_while(|info| {
                !is_software(info) && (info.device_type, info.backend) == (adapters[0].device_type, adapters[0].backend)
            });
            options.device = self.number_on_host.checked_rem(cards.count()).map(|index| index.to_string());
        }
        // By what the user asked for, since a card that was only dealt out here may still give way to the CPU.
        let mut vetted =
            |plan: &Plan| options.processor()?.vetted(plan.largest.model, asked, |warning| watcher.warn(&warning));
        let mut processor = None;
        loop {
            while leader.immediate_probe().is_none() {
                std::thread::sleep(POLL);
            }
            let [run, checksum] = leader.receive_vec::<u64>().0[..] else { return };
            let mut rows = Vec::new();
            let outcome = match plan {
                Ok(plan) if u64::from(plan.checksum) == checksum => {
                    processor.clone().map_or_else(|| vetted(plan), Ok).and_then(|found| {
                        let processor = processor.insert(found).clone();
                        write_one(
                            plan,
                            run,
                            &Lane { processor, options: &options, stopping: &stopping },
                            &mut rows,
                            Path::new("memory"),
                        )
                    })
                }
                Ok(_) => Err(Error::Input("its copy of the sweep file differs from rank 0's".to_owned())),
                Err(error) => Err(Error::Input(error.to_string())),
            };
            match outcome {
                Ok(_) => leader.send_with_tag(&rows[..], FINISHED),
                Err(error) => leader.send_with_tag(error.to_string().as_bytes(), FAILED),
            }
        }
    }
}
