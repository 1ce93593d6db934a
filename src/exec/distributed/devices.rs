//! A device group in one process, with a thread for each device.

use std::panic::AssertUnwindSafe;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use super::PartitionWorker;
use crate::exec::Processor;
use crate::exec::gpu::{Gpu, drivers};
use crate::exec::group::{Connection, DeviceGroup, GroupMember};
use crate::exec::requests::{Envelope, Reply};
use crate::model::{HaloMessages, Neighbours, Reduction, Transport};
use crate::{Error, Result};

#[derive(Debug)]
pub struct Devices {
    /// Nothing here changes them.
    processors: AssertUnwindSafe<Vec<Processor>>,
    members: Vec<GroupMember>,
}

impl Devices {
    pub fn new(processors: Vec<Processor>) -> Self {
        let member = |processor: &Processor| processor.as_member(processor.device_name(), "this machine".into());
        Self { members: processors.iter().map(member).collect(), processors: AssertUnwindSafe(processors) }
    }
}

impl DeviceGroup for Devices {
    fn members(&self) -> &[GroupMember] {
        &self.members
    }

    fn are_ranks(&self) -> bool {
        false
    }

    fn gpus(&self) -> Vec<Gpu> {
        self.processors.iter().flat_map(Processor::gpus).collect()
    }

    fn connect(&self, count: usize) -> Result<Box<dyn Connection>> {
        let members = self.processors.iter().zip(Channels::among(count));
        let workers = members.map(|(processor, transport)| {
            WorkerThread::start(PartitionWorker::new(processor.clone(), Arc::new(transport)))
        });
        Ok(Box::new(WorkerThreads(workers.collect::<Result<_>>()?)))
    }
}

struct WorkerThread {
    envelopes: Sender<Envelope>,
    replies: Receiver<Result<Reply>>,
    thread: JoinHandle<()>,
}

impl WorkerThread {
    fn start(mut worker: PartitionWorker) -> Result<Self> {
        let ((envelopes, given), (answers, replies)) = (channel::<Envelope>(), channel());
        // Ending drops the worker's channels, which frees any other that is waiting for it.
        let work = move || {
            for envelope in given {
                let is_joint = envelope.request.is_joint();
                let reply = drivers::surviving_panics(|| worker.handle(envelope));
                let is_lost = is_joint && reply.is_err();
                if answers.send(reply).is_err() || is_lost {
                    return;
                }
            }
        };
        let thread = thread::Builder::new().name("device".to_owned()).spawn(work);
        Ok(Self {
            envelopes,
            replies,
            thread: thread.map_err(|cause| Error::Device(format!("cannot start a thread: {cause}")))?,
        })
    }
}

struct WorkerThreads(Vec<WorkerThread>);

impl Connection for WorkerThreads {
    fn ask(&mut self, envelopes: Vec<(usize, Envelope)>) -> Vec<Result<Reply>> {
        let asked: Vec<usize> = envelopes.iter().map(|(member, _)| *member).collect();
        envelopes.into_iter().for_each(|(member, envelope)| drop(self.0[member].envelopes.send(envelope)));
        let lost = |_| Err(Error::Device("it has failed, and its rows of the world are lost".to_owned()));
        asked.into_iter().map(|member| self.0[member].replies.recv().unwrap_or_else(lost)).collect()
    }
}

impl Drop for WorkerThreads {
    /// The memory must be free before the next world is built.
    fn drop(&mut self) {
        let threads: Vec<_> = self.0.drain(..).map(|worker| worker.thread).collect();
        threads.into_iter().for_each(|thread| drop(thread.join()));
    }
}

/// One worker's channels: a sender to every worker, and a receiver from every worker.
struct Channels {
    to: Vec<Sender<Vec<u8>>>,
    from: Mutex<Vec<Receiver<Vec<u8>>>>,
}

impl Channels {
    fn among(count: usize) -> Vec<Self> {
        let mut to = vec![Vec::new(); count];
        let mut from_each = || {
            let open = |senders: &mut Vec<_>| {
                let (sender, receiver) = channel();
                senders.push(sender);
                receiver
            };
            to.iter_mut().map(open).collect()
        };
        let from: Vec<Vec<_>> = (0..count).map(|_| from_each()).collect();
        to.into_iter().zip(from).map(|(to, from)| Self { to, from: Mutex::new(from) }).collect()
    }

    fn receive(&self, from: usize) -> Result<Vec<u8>> {
        self.from.lock().unwrap_or_else(PoisonError::into_inner)[from].recv().map_err(|_| Error::Cancelled)
    }
}

impl Transport for Channels {
    fn swap(
        &self,
        neighbours: Neighbours,
        messages: HaloMessages,
        meanwhile: &mut dyn FnMut(),
    ) -> Result<HaloMessages> {
        for (to, message) in neighbours.into_iter().zip(messages) {
            to.map(|to| self.to[to].send(message));
        }
        meanwhile();
        // One neighbour may be on both sides, and what it sent northwards comes first.
        let receive = |side: usize| neighbours[side].map_or(Ok(Vec::new()), |from| self.receive(from));
        let from_south = receive(1)?;
        Ok([receive(0)?, from_south])
    }

    fn reduce(&self, how: Reduction, values: &mut [u64]) -> Result<()> {
        self.to.iter().for_each(|to| drop(to.send(bytemuck::cast_slice(values).to_vec())));
        values.fill(0);
        for from in 0..self.to.len() {
            for (value, theirs) in values.iter_mut().zip(bytemuck::pod_collect_to_vec::<u8, u64>(&self.receive(from)?))
            {
                *value = if how == Reduction::Sum { *value + theirs } else { theirs.max(*value) };
            }
        }
        Ok(())
    }
}
