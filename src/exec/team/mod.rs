//! One world in several parts, each an ordinary executor of a slab of rows, on a device or a rank of its own.
//!
//! The leader turns each call into orders, and joins the replies. The parts talk to each other only in a tick, and
//! when they mend their halos after a change between ticks.

mod devices;

mod part;
mod seen;
mod shares;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{cast_slice, pod_collect_to_vec};

pub use self::devices::Devices;
pub use self::part::Part;
use super::group::{Crew, Hands, Member};
use super::requests::{Errand, Order, Reply, Standing, Task};
use crate::model::{
    Answer, Call, Census, Counting, Executor, Model, Parameters, Scenario, Setup, Tally, Totals, Usage,
};
use crate::world::{DigestSum, Painted, Rect, Shading, Slab, Timings, View};
use crate::{Error, Result};

/// One part of a shared world, as its leader knows it.
#[derive(Clone, Debug)]
pub struct Share {
    pub member: Member,
    pub slab: Slab,
    pub standing: Standing,
}

pub struct Team {
    hands: Box<dyn Hands>,
    /// From north to south.
    pub shares: Vec<Share>,
    /// All that the parts know of it.
    pub scenario: Scenario,
    /// Whether sites have changed since the halos at the seams were last right.
    is_torn: bool,
}

fn combined(replies: &[Reply], tallies: impl Iterator<Item = Tally>) -> Totals {
    let over_parts = |(at, tally)| match tally {
        Tally::Distinct(_) if replies.len() > 1 => seen::count(replies.iter().map(|reply| &reply.bytes[..])),
        _ => replies.iter().fold(0, |total, reply| tally.combine(total, reply.figures[at])),
    };
    tallies.enumerate().map(over_parts).collect()
}

impl Team {
    pub fn new(crew: &Arc<dyn Crew>, model: &'static dyn Model, setup: &Setup<'_>) -> Result<Self> {
        let mut scenario = Scenario::of(model)?.with_size(setup.grid.size).with_edges(setup.grid.edges);
        (scenario.parameters, scenario.seed) = (setup.parameters.clone(), Some(setup.seed));
        let shares::Started { hands, parts } = shares::start(&**crew, &scenario, setup)?;
        parts[0].1.warnings.iter().cloned().for_each(setup.warn);
        let share = |((slab, reply), member): (&(Slab, Reply), &Member)| Share {
            member: member.clone(),
            slab: *slab,
            standing: reply.standing,
        };
        Ok(Self { hands, shares: parts.iter().zip(crew.members()).map(share).collect(), scenario, is_torn: true })
    }

    /// Gives each part the order that `order_for` its slab makes, if any.
    fn ask_some(&mut self, mut order_for: impl FnMut(Slab) -> Option<Order>) -> Result<Vec<(Slab, Reply)>> {
        let orders = self.shares.iter().enumerate().filter_map(|(at, share)| Some((at, order_for(share.slab)?)));
        let orders: Vec<_> = orders.collect();
        let asked: Vec<&Share> = orders.iter().map(|(at, _)| &self.shares[*at]).collect();
        let mut outcomes: Vec<_> = asked.into_iter().zip(self.hands.ask(orders)).collect();
        // The cause of a failure comes before its effects.
        outcomes.sort_by_key(|(_, reply)| matches!(reply, Err(Error::Cancelled)));
        let named = |(share, reply): (&Share, Result<Reply>)| {
            Ok((share.slab, reply.map_err(|it| it.context(&share.member.title))?))
        };
        outcomes.into_iter().map(named).collect()
    }

    fn ask_all(&mut self, order: impl Into<Order>) -> Result<Vec<Reply>> {
        let order = order.into();
        Ok(self.ask_some(|_| Some(order.clone()))?.into_iter().map(|(_, reply)| reply).collect())
    }

    fn sync_if_stale(&mut self) -> Result<()> {
        if self.is_torn {
            self.ask_all(Task::Mend)?;
            self.is_torn = false;
        }
        Ok(())
    }

    /// A slab's rows of `rect`, if it has any, and where they lie among that rectangle's `bytes`.
    fn rows_of(slab: Slab, rect: Rect, bytes: usize) -> Option<(Rect, Range<usize>)> {
        let own = Some(slab.clip(rect)).filter(|own| own.area() > 0)?;
        let start = |y: u32| (y - rect.y) as usize * (bytes / rect.height as usize);
        Some((own, start(own.y)..start(own.rows().end)))
    }

    /// Has all parts run `errand` at once, each with the instructions for its slab, and gives their answers.
    pub fn send_on(&mut self, errand: Errand, instructions: impl Fn(Slab) -> Vec<u8>) -> Result<Vec<Vec<u8>>> {
        self.is_torn = true;
        let order = |slab| Some(Order { errand: Some(errand), bytes: instructions(slab), ..Task::Errand.into() });
        Ok(self.ask_some(order)?.into_iter().map(|(_, reply)| reply.bytes).collect())
    }
}

impl Executor for Team {
    fn advance(&mut self, ticks: Range<u64>, counting: Counting, timings: Option<&mut Timings>) -> Result<Totals> {
        self.sync_if_stale()?;
        let (seed, is_timed) = (self.scenario.seed.unwrap_or_default(), timings.is_some());
        let replies = self.ask_all(Task::Advance { ticks, counting, seed, is_timed })?;
        self.shares.iter_mut().zip(&replies).for_each(|(share, reply)| share.standing = reply.standing);
        if let Some(timings) = timings {
            timings.add_all(&replies[0].timings);
        }
        Ok(combined(&replies, std::iter::repeat_n(Tally::Sum, self.scenario.about().events)))
    }

    fn set_parameters(&mut self, parameters: &Parameters) -> Result<()> {
        self.scenario.parameters = parameters.clone();
        self.ask_all(Task::SetParameters.about(&self.scenario)).map(drop)
    }

    fn census(&mut self) -> Result<Census> {
        self.sync_if_stale()?;
        Ok(combined(&self.ask_all(Task::Census)?, self.scenario.about().census.iter().copied()).into())
    }

    fn digest(&mut self) -> Result<DigestSum> {
        let sums = self.ask_all(Task::Digest)?.into_iter().map(|it| DigestSum([0, 1].map(|at| it.figures[at] as u32)));
        Ok(sums.fold(DigestSum::default(), DigestSum::plus))
    }

    fn read(&mut self, rect: Rect, records: &mut [u8]) -> Result<()> {
        let order =
            |slab| Self::rows_of(slab, rect, records.len()).map(|(rect, span)| Task::Read { rect, bytes: span.len() });
        let mut start = 0;
        for (_, Reply { bytes, .. }) in self.ask_some(|slab| order(slab).map(Order::from))? {
            records[start..][..bytes.len()].copy_from_slice(&bytes);
            start += bytes.len();
        }
        Ok(())
    }

    fn write(&mut self, rect: Rect, records: &[u8]) -> Result<()> {
        self.is_torn = true;
        let order =
            |slab| Self::rows_of(slab, rect, records.len()).map(|(own, span)| Task::Write(own).with(&records[span]));
        self.ask_some(order).map(drop)
    }

    fn clear(&mut self) -> Result<()> {
        self.is_torn = true;
        self.ask_all(Task::Clear).map(drop)
    }

    fn paint(&mut self, view: View, shading: &Shading) -> Result<Painted> {
        self.sync_if_stale()?;

        let seen = |slab| Some(view.within(slab)).filter(|view| view.blocks.area() > 0);
        let replies = self.ask_some(|slab| Some(Task::Paint { view: seen(slab)?, shading: shading.clone() }.into()))?;
        let painted = |(slab, reply): (Slab, Reply)| {
            let (texels, unfinished) = reply.bytes.split_at(4 * view.within(slab).blocks.area() as usize);
            (slab, Painted { texels: pod_collect_to_vec(texels), unfinished: pod_collect_to_vec(unfinished) })
        };
        Ok(Painted {
            texels: view.join(self.scenario.size(), replies.into_iter().map(painted)),
            unfinished: Vec::new(),
        })
    }

    fn probe(&mut self, Call { probe, rect, question, record }: &Call, answer: &mut [u8]) -> Result<()> {
        self.sync_if_stale()?;
        self.is_torn = matches!(probe.answer, Answer::Counts(_));
        let task = Task::Probe {
            name: probe.name.to_owned(),
            answer: probe.answer,
            rect: *rect,
            question_bytes: question.len(),
        };
        // Each part leaves zeros for the rows of the others, so the answers can be added up.
        let order = task.with(&[&question[..], record].concat());
        for (_, reply) in self.ask_some(|slab| (slab.clip(*rect).area() > 0).then(|| order.clone()))? {
            if let Answer::Words(_) = probe.answer {
                answer.iter_mut().zip(reply.bytes).for_each(|(byte, more)| *byte |= more);
            } else {
                let [sums, more] = [&*answer, &reply.bytes].map(pod_collect_to_vec::<u8, u64>);
                answer.copy_from_slice(cast_slice(&sums.iter().zip(more).map(|(a, b)| a + b).collect::<Vec<_>>()));
            }
        }
        Ok(())
    }

    fn set_seed(&mut self, seed: u64) {
        self.scenario.seed = Some(seed);
    }

    fn usage(&self) -> Usage {
        let of_parts = || self.shares.iter().map(|share| share.standing.usage);
        Usage {
            bytes: of_parts().map(|usage| usage.bytes).sum(),
            bands: of_parts().map(|usage| usage.bands).sum(),
            gpu_work: self.shares[0].standing.usage.gpu_work,
        }
    }
}
