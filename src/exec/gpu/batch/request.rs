//! What a world of a batch asks of the device.

use crate::exec::gpu::commands::Purpose;
use crate::exec::gpu::schedule::Rounds;
use crate::exec::gpu::storage::{TOTALS, Tallies};
use crate::model::{GpuWork, Step};

/// A small buffer of which each world has its own for the length of a request.
pub struct ArgumentBuffer {
    /// Shaders may bind it under any of these.
    pub names: &'static [&'static str],
    pub contents: Vec<u8>,
    /// Whether the world wants to know what the steps left in it.
    pub is_returned: bool,
}

impl ArgumentBuffer {
    /// A request with a larger one is not worth waiting for others.
    pub const MOST_BYTES: usize = 64 << 10;

    /// Few different sizes keep the shaders few. An array at its end may not be empty, hence the extra element.
    pub fn room(&self) -> usize {
        (self.contents.len() + size_of::<[u32; 4]>()).next_power_of_two()
    }
}

pub struct BatchRequest {
    pub steps: Vec<Step>,
    pub purpose: Purpose,
    /// The rounds that are still to run.
    pub rounds: Rounds,
    /// The first holds the totals.
    pub arguments: Vec<ArgumentBuffer>,
    /// What it has taken so far, whoever else shared in that.
    pub asked: GpuWork,
}

impl BatchRequest {
    pub fn new(
        steps: &[Step],
        purpose: Purpose,
        rounds: Rounds,
        arguments: impl IntoIterator<Item = ArgumentBuffer>,
    ) -> Self {
        let totals = ArgumentBuffer { names: &[TOTALS], contents: vec![0; size_of::<Tallies>()], is_returned: true };
        let arguments = std::iter::once(totals).chain(arguments).collect();
        Self { steps: steps.to_vec(), purpose, rounds, arguments, asked: GpuWork::default() }
    }

    pub fn tallies(&self) -> Vec<Tallies> {
        vec![bytemuck::pod_read_unaligned(&self.arguments[0].contents)]
    }

    /// Whether the two can share their dispatches.
    pub fn is_like(&self, other: &Self) -> bool {
        let shape = |argument: &ArgumentBuffer| (argument.names, argument.room(), argument.is_returned);
        let kind = |it: &Self| (it.purpose, it.rounds.ticks_each, it.rounds.counting, it.rounds.first_phase);
        kind(self) == kind(other)
            && self.steps == other.steps
            && self.arguments.iter().map(shape).eq(other.arguments.iter().map(shape))
    }
}
