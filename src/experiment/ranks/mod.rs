//! One world over MPI. Rank 0 runs the command as ever, on a device group of all ranks, and the others carry out its
//! requests.

mod handshake;
mod leader;
mod transport;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use mpi::environment::Universe;
use mpi::topology::Color;
use mpi::traits::Communicator;

use self::handshake::{Name, Ready};
use self::leader::{Ranks, Report, Sent, handle_or_abort};
use self::transport::{Failure, MpiTransport};
use super::{Source, Watcher};
use crate::error::refuse;
use crate::exec::distributed::PartitionWorker;
use crate::exec::requests::Envelope;
use crate::exec::{Backend, Options, Processor};
use crate::io::{record, snapshot};
use crate::machine::signals::StopSignal;
use crate::machine::{self, threads};
use crate::model::Registry;
use crate::{Error, Result};

/// This process among the ranks of a job. The leader lets the others go when it is dropped.
pub struct Rank {
    number: usize,
    pub count: usize,
    host: String,
    number_on_host: usize,
    /// How many ranks may run on the same cores as this one, itself included.
    on_its_cores: usize,
    _universe: Universe,
}

impl Rank {
    pub fn join() -> Result<Self> {
        // One thread talks at a time, but a tick may run on any of a pool's.
        let Some((universe, mpi::Threading::Serialized | mpi::Threading::Multiple)) =
            mpi::initialize_with_threading(mpi::Threading::Serialized)
        else {
            return Err(Error::Device("MPI could not be started for a program with threads".to_owned()));
        };
        let world = universe.world();
        let on_host = world.split_shared(world.rank());
        let cores = Color::with_value((crc32fast::hash(threads::cores_allowed().as_bytes()) >> 1) as i32);
        Ok(Self {
            number: world.rank() as usize,
            count: world.size() as usize,
            host: machine::identity().host.unwrap_or_default(),
            number_on_host: on_host.rank() as usize,
            on_its_cores: on_host.split_by_color(cores).map_or(1, |peers| peers.size() as usize),
            _universe: universe,
        })
    }

    pub fn is_leader(&self) -> bool {
        self.number == 0
    }

    fn title(&self) -> String {
        format!("rank {} on {}", self.number, self.host)
    }

    fn get_ready(&self, source: &Source, asked: &Options) -> Result<(Processor, Ready)> {
        if asked.backend == Backend::Reference {
            refuse!("the backend reference runs in one process. Use cpu or gpu with --distribute");
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = asked.threads.or(Some((cores / self.on_its_cores).max(1)));
        let (asked, mut warnings) = (Options { threads, ..asked.clone() }, Vec::new());
        let processor = asked.dealt_to(self.number_on_host).processor()?;
        let processor = processor.verified(&source.scenario, 1, &asked, |warning| warnings.push(warning))?;
        let ready = Ready::new(processor.as_member(self.title(), self.host.clone()), warnings, source);
        Ok((processor, ready))
    }

    /// Hears every rank, and gives the options by which they all share each world.
    pub fn lead(
        &self,
        registry: &Registry,
        source: Result<Source>,
        options: &Options,
        stop_signal: StopSignal,
        watcher: &mut dyn Watcher,
    ) -> Result<(Source, Options)> {
        let own = source.and_then(|source| Ok((self.get_ready(&source, options)?, source)));
        let said: Vec<_> = (1..self.count).map(transport::receive::<Name>).collect();
        let ((processor, ours), source) = own?;
        let others = said.into_iter().map(|(name, rest)| ours.other(registry, &name?, &rest));
        let others = others.collect::<Result<Vec<_>>>()?;
        let mut members = Vec::new();
        for Ready { member, warnings, .. } in std::iter::once(ours).chain(others) {
            warnings.iter().for_each(|warning| watcher.warn(&format!("{}: {warning}", member.title)));
            members.push(member);
        }
        let ranks = Ranks { members, processor: AssertUnwindSafe(processor), stop_signal };
        Ok((source, Options { ranks: Some(Arc::new(ranks)), ..options.dealt_to(self.number_on_host) }))
    }

    /// Carries out requests until dismissed. Its own troubles go to the leader, who alone prints.
    pub fn serve(&self, registry: &Registry, source: Result<Source>, options: &Options, stop_signal: &StopSignal) {
        let (mut worker, title) = (None, self.title());
        let ready = source.and_then(|source| self.get_ready(&source, options)).map(|(processor, ready)| {
            worker = Some(PartitionWorker::new(processor, Arc::new(MpiTransport)));
            ready
        });
        let name = Name { title: title.clone(), version: handshake::version(registry) };
        transport::send(0, &name, &serde_json::to_vec(&ready.map_err(Failure::from)).unwrap_or_default());
        while let ((Ok(Some((request, scenario))), bytes), Some(worker)) = (transport::receive::<Sent>(0), &mut worker)
        {
            let scenario = scenario.map(|text| record::parse_record(registry, &text)).transpose();
            let envelope = scenario.map(|scenario| Envelope { request, scenario, job: Some(snapshot::JOB), bytes });
            let mut outcome =
                envelope.and_then(|envelope| handle_or_abort(worker, envelope, &title)).map_err(Failure::from);
            let bytes = outcome.as_mut().map(|reply| std::mem::take(&mut reply.bytes)).unwrap_or_default();
            transport::send(0, &Report { outcome, signal: stop_signal.signal() }, &bytes);
        }
    }
}

impl Drop for Rank {
    fn drop(&mut self) {
        if std::thread::panicking() {
            transport::abort();
        }
        if self.is_leader() {
            (1..self.count).for_each(|rank| transport::send(rank, &Sent::None, &[]));
        }
    }
}
