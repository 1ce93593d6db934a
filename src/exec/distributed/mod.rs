//! One world shared among workers, each an ordinary executor of a partition of rows, on a device or a rank of its own.
//!
//! The leader turns each call into requests, and joins the replies. The workers talk to each other only in a tick, and
//! when they sync their halos after a change between ticks.

mod devices;

mod seen;
mod shares;
#[cfg(test)]
mod tests;
mod worker;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{cast_slice, pod_collect_to_vec};

pub use self::devices::Devices;
pub use self::worker::PartitionWorker;
use super::group::{Connection, DeviceGroup, GroupMember};
use super::requests::{Envelope, Job, Reply, Request, SeedAndTick, WorkerStatus};
use crate::model::{
    Answer, Call, Census, Counting, Executor, Fault, Model, Parameters, Scenario, Setup, Tally, Totals, Usage,
};
use crate::world::{DigestSum, Painted, Partition, Rect, Shading, Timings, View};
use crate::{Error, Result};

/// What the leader knows about one partition of a shared world.
#[derive(Clone, Debug)]
pub struct PartitionInfo {
    pub member: GroupMember,
    pub partition: Partition,
    pub status: WorkerStatus,
}

pub struct DistributedExecutor {
    connection: Box<dyn Connection>,
    /// From north to south.
    pub shares: Vec<PartitionInfo>,
    /// All that the workers know of it.
    pub scenario: Scenario,
    tick: u64,
    /// Whether sites have changed since the halos at the seams were last right.
    halos_are_stale: bool,
}

fn combined(replies: &[Reply], tallies: impl Iterator<Item = Tally>) -> Totals {
    let over_parts = |(at, tally)| match tally {
        Tally::Distinct(_) if replies.len() > 1 => seen::count(replies.iter().map(|reply| &reply.bytes[..])),
        _ => replies.iter().fold(0, |total, reply| tally.combine(total, reply.figures[at])),
    };
    tallies.enumerate().map(over_parts).collect()
}

impl DistributedExecutor {
    pub fn new(group: &Arc<dyn DeviceGroup>, model: &'static dyn Model, setup: &Setup<'_>) -> Result<Self> {
        let mut scenario = Scenario::of(model)?.with_size(setup.grid.size).with_edges(setup.grid.edges);
        (scenario.parameters, scenario.seed) = (setup.parameters.clone(), Some(setup.seed));
        let shares::Started { connection, partitions } = shares::start(&**group, &scenario, setup)?;
        partitions[0].1.warnings.iter().cloned().for_each(setup.warn);
        let share = |((partition, reply), member): (&(Partition, Reply), &GroupMember)| PartitionInfo {
            member: member.clone(),
            partition: *partition,
            status: reply.status,
        };
        Ok(Self {
            connection,
            shares: partitions.iter().zip(group.members()).map(share).collect(),
            scenario,
            tick: 0,
            halos_are_stale: true,
        })
    }

    /// Gives each worker the request that `envelope_for` its partition makes, if any.
    fn ask_some(
        &mut self,
        mut envelope_for: impl FnMut(Partition) -> Option<Envelope>,
    ) -> Result<Vec<(Partition, Reply)>> {
        let envelopes =
            self.shares.iter().enumerate().filter_map(|(at, share)| Some((at, envelope_for(share.partition)?)));
        let envelopes: Vec<_> = envelopes.collect();
        let asked: Vec<&PartitionInfo> = envelopes.iter().map(|(at, _)| &self.shares[*at]).collect();
        let mut outcomes: Vec<_> = asked.into_iter().zip(self.connection.ask(envelopes)).collect();
        // The cause of a failure comes before its effects.
        outcomes.sort_by_key(|(_, reply)| matches!(reply, Err(Error::Cancelled)));
        let named = |(share, reply): (&PartitionInfo, Result<Reply>)| {
            Ok((share.partition, reply.map_err(|it| it.context(&share.member.title))?))
        };
        outcomes.into_iter().map(named).collect()
    }

    fn ask_all(&mut self, envelope: impl Into<Envelope>) -> Result<Vec<Reply>> {
        let envelope = envelope.into();
        Ok(self.ask_some(|_| Some(envelope.clone()))?.into_iter().map(|(_, reply)| reply).collect())
    }

    fn seed_and_tick(&self) -> SeedAndTick {
        SeedAndTick { seed: self.scenario.seed.unwrap_or_default(), tick: self.tick }
    }

    fn sync_if_stale(&mut self) -> Result<()> {
        if self.halos_are_stale {
            self.ask_all(Request::SyncHalos)?;
            self.halos_are_stale = false;
        }
        Ok(())
    }

    /// The rows of `rect` that lie in a partition, and their range among the rectangle's `bytes`. `None` if there are
    /// none.
    fn rows_of(partition: Partition, rect: Rect, bytes: usize) -> Option<(Rect, Range<usize>)> {
        let own = Some(partition.clip(rect)).filter(|own| own.area() > 0)?;
        let start = |y: u32| (y - rect.y) as usize * (bytes / rect.height as usize);
        Some((own, start(own.y)..start(own.rows().end)))
    }

    /// Has all workers run `job` at once, each with the instructions for its partition, and gives their answers.
    pub fn run_job(&mut self, job: Job, instructions: impl Fn(Partition) -> Vec<u8>) -> Result<Vec<Vec<u8>>> {
        self.halos_are_stale = true;
        let envelope =
            |partition| Some(Envelope { job: Some(job), bytes: instructions(partition), ..Request::Job.into() });
        Ok(self.ask_some(envelope)?.into_iter().map(|(_, reply)| reply.bytes).collect())
    }
}

impl Executor for DistributedExecutor {
    fn advance(&mut self, ticks: Range<u64>, counting: Counting, timings: Option<&mut Timings>) -> Result<Totals> {
        self.sync_if_stale()?;
        let (seed, is_timed) = (self.scenario.seed.unwrap_or_default(), timings.is_some());
        let replies = self.ask_all(Request::Advance { ticks, counting, seed, is_timed })?;
        self.shares.iter_mut().zip(&replies).for_each(|(share, reply)| share.status = reply.status);
        if let Some(timings) = timings {
            timings.add_all(&replies[0].timings);
        }
        Ok(combined(&replies, std::iter::repeat_n(Tally::Sum, self.scenario.about().events)))
    }

    fn set_parameters(&mut self, parameters: &Parameters) -> Result<()> {
        self.scenario.parameters = parameters.clone();
        self.ask_all(Request::SetParameters.about(&self.scenario)).map(drop)
    }

    fn census(&mut self) -> Result<Census> {
        self.sync_if_stale()?;
        Ok(combined(
            &self.ask_all(Request::Census(self.seed_and_tick()))?,
            self.scenario.about().census.iter().copied(),
        )
        .into())
    }

    fn digest(&mut self) -> Result<DigestSum> {
        let sums =
            self.ask_all(Request::Digest)?.into_iter().map(|it| DigestSum([0, 1].map(|at| it.figures[at] as u32)));
        Ok(sums.fold(DigestSum::default(), DigestSum::plus))
    }

    fn read(&mut self, rect: Rect, records: &mut [u8]) -> Result<()> {
        let envelope = |partition| {
            Self::rows_of(partition, rect, records.len()).map(|(rect, span)| Request::Read { rect, bytes: span.len() })
        };
        let mut start = 0;
        for (_, Reply { bytes, .. }) in self.ask_some(|partition| envelope(partition).map(Envelope::from))? {
            records[start..][..bytes.len()].copy_from_slice(&bytes);
            start += bytes.len();
        }
        Ok(())
    }

    fn write(&mut self, rect: Rect, records: &[u8]) -> Result<()> {
        self.halos_are_stale = true;
        let envelope = |partition| {
            Self::rows_of(partition, rect, records.len()).map(|(own, span)| Request::Write(own).with(&records[span]))
        };
        self.ask_some(envelope).map(drop)
    }

    fn clear(&mut self) -> Result<()> {
        self.halos_are_stale = true;
        self.ask_all(Request::Clear).map(drop)
    }

    fn paint(&mut self, view: View, shading: &Shading) -> Result<Painted> {
        self.sync_if_stale()?;

        let at = self.seed_and_tick();
        let seen = |partition| Some(view.within(partition)).filter(|view| view.blocks.area() > 0);
        let replies = self.ask_some(|partition| {
            Some(Request::Paint { view: seen(partition)?, shading: shading.clone(), at }.into())
        })?;
        let painted = |(partition, reply): (Partition, Reply)| {
            let (texels, unfinished) = reply.bytes.split_at(4 * view.within(partition).blocks.area() as usize);
            (partition, Painted { texels: pod_collect_to_vec(texels), unfinished: pod_collect_to_vec(unfinished) })
        };
        Ok(Painted {
            texels: view.join(self.scenario.size(), replies.into_iter().map(painted)),
            unfinished: Vec::new(),
        })
    }

    fn probe(&mut self, Call { probe, rect, question, record }: &Call, answer: &mut [u8]) -> Result<()> {
        self.sync_if_stale()?;
        self.halos_are_stale = matches!(probe.answer, Answer::Counts(_));
        let request = Request::Probe {
            name: probe.name.to_owned(),
            answer: probe.answer,
            rect: *rect,
            question_bytes: question.len(),
        };
        // Each worker leaves zeros for the rows of the others, so the answers can be added up.
        let envelope = request.with(&[&question[..], record].concat());
        for (_, reply) in self.ask_some(|partition| (partition.clip(*rect).area() > 0).then(|| envelope.clone()))? {
            if let Answer::Words(_) = probe.answer {
                answer.iter_mut().zip(reply.bytes).for_each(|(byte, more)| *byte |= more);
            } else {
                let [sums, more] = [&*answer, &reply.bytes].map(pod_collect_to_vec::<u8, u64>);
                let joined = sums.iter().zip(more).map(|(a, b)| probe.answer.tally().combine(*a, b));
                answer.copy_from_slice(cast_slice(&joined.collect::<Vec<_>>()));
            }
        }
        Ok(())
    }

    fn set_seed(&mut self, seed: u64) {
        self.scenario.seed = Some(seed);
    }

    fn set_tick(&mut self, tick: u64) {
        self.tick = tick;
    }

    fn take_fault(&mut self) -> Result<Option<Fault>> {
        Ok(self.ask_all(Request::TakeFault)?.into_iter().filter_map(|reply| reply.fault).min())
    }

    fn usage(&self) -> Usage {
        let of_parts = || self.shares.iter().map(|share| share.status.usage);
        Usage {
            bytes: of_parts().map(|usage| usage.bytes).sum(),
            bands: of_parts().map(|usage| usage.bands).sum(),
            gpu_work: self.shares[0].status.usage.gpu_work,
        }
    }
}
