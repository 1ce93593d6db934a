//! What a world of a batch asks of the device.

use crate::exec::gpu::commands::Purpose;
use crate::exec::gpu::schedule::Rounds;
use crate::exec::gpu::storage::{TOTALS, Tallies};
use crate::model::{GpuWork, Step};

/// A small buffer of which each world has its own for the length of an errand.
pub struct Bag {
    /// Shaders may bind it under any of these.
    pub names: &'static [&'static str],
    pub contents: Vec<u8>,
    /// Whether the world wants to know what the steps left in it.
    pub is_returned: bool,
}

impl Bag {
    /// An errand with a larger one is not worth waiting for others.
    pub const MOST_BYTES: usize = 64 << 10;

    /// Few different sizes keep the shaders few. An array at its end may not be empty, hence the extra element.
    pub fn room(&self) -> usize {
        (self.contents.len() + size_of::<[u32; 4]>()).next_power_of_two()
    }
}

pub struct Errand {
    pub steps: Vec<Step>,
    pub purpose: Purpose,
    /// Those that are still to do.
    pub rounds: Rounds,
    /// The first holds the totals.
    pub bags: Vec<Bag>,
    /// What it has taken so far, whoever else shared in that.
    pub asked: GpuWork,
}

impl Errand {
    pub fn new(steps: &[Step], purpose: Purpose, rounds: Rounds, bags: impl IntoIterator<Item = Bag>) -> Self {
        let totals = Bag { names: &[TOTALS], contents: vec![0; size_of::<Tallies>()], is_returned: true };
        let bags = std::iter::once(totals).chain(bags).collect();
        Self { steps: steps.to_vec(), purpose, rounds, bags, asked: GpuWork::default() }
    }

    pub fn tallies(&self) -> Vec<Tallies> {
        vec![bytemuck::pod_read_unaligned(&self.bags[0].contents)]
    }

    /// Whether the two can share their dispatches.
    pub fn is_like(&self, other: &Self) -> bool {
        let shape = |bag: &Bag| (bag.names, bag.room(), bag.is_returned);
        let kind = |it: &Self| (it.purpose, it.rounds.ticks_each, it.rounds.counting, it.rounds.first_phase);
        kind(self) == kind(other)
            && self.steps == other.steps
            && self.bags.iter().map(shape).eq(other.bags.iter().map(shape))
    }
}
