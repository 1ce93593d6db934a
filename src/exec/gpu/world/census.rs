//! Adding up a world's cells on its device.

use wgpu::Buffer;

use super::{GpuWorld, combined};
use crate::Result;
use crate::exec::gpu::PooledBuffer;
use crate::exec::gpu::batch::{ArenaSlot, ArgumentBuffer, BatchRequest};
use crate::exec::gpu::commands::{Binder, GpuCommand, Purpose};
use crate::exec::gpu::schedule::Rounds;
use crate::exec::gpu::stepper::Round;
use crate::exec::gpu::storage::Tallies;
use crate::model::{Census, GpuWork, Groups, Step, Tally, Totals};

/// A buffer with a bit for each value that is seen: its name, itself, and the bytes of it that are in use.
type Seen = (&'static str, PooledBuffer, u64);

impl GpuWorld {
    /// The buffers with a bit for each value, if distinct ones are counted: each one's name, and its bytes.
    fn halves_of_seen(&self) -> impl Iterator<Item = (&'static [&'static str], u64)> {
        let is_needed = self.model.about().census.iter().any(|tally| matches!(tally, Tally::Distinct(_)));
        let low = self.distinct_limit.min(Tally::SEEN_IN_A_BINDING.into());
        let halves = [(&["seen"][..], low), (&["seen_high"], self.distinct_limit - low)];
        halves.into_iter().filter(move |_| is_needed).map(|(name, bits)| (name, 8 * bits.div_ceil(64)))
    }

    /// Borrows the buffers of seen values. They hold whatever the last census left.
    pub(super) fn seen(&self) -> Result<Vec<Seen>> {
        let lend = |(name, bytes): (&[&'static str], u64)| {
            Ok((name[0], self.storage.buffer_pool.lend(name[0], bytes)?, bytes))
        };
        self.halves_of_seen().map(lend).collect()
    }

    /// Clears `seen` and takes a census, for a world that is in no batch.
    pub(super) fn census_round(&self, seen: &[Seen]) -> Result<Round> {
        let extras: Vec<_> = seen.iter().map(|(name, buffer, _)| (*name, &**buffer)).collect();
        let phase = |flipped| {
            let binder =
                Binder { storage: &self.storage, purpose: Purpose::Once, extras: &extras, flipped, stack: None };
            let in_use = seen.iter().filter(|(.., bytes)| *bytes != 0);
            let clearing = in_use.map(|(_, buffer, bytes)| GpuCommand::Zero(Buffer::clone(buffer), 0..*bytes));
            Ok(clearing.chain(binder.commands(&[Step::Pass(self.program.census, Groups::Tiles)])?).collect())
        };
        Ok(Round::new(self.storage.ways_round().map(phase).collect::<Result<_>>()?))
    }

    pub(super) fn census_totals(&self, bands: &[Tallies]) -> Totals {
        combined(bands, self.model.about().census.iter().copied())
    }

    /// The values seen stay on the device unless there are other partitions to join them with.
    pub(super) fn take_census(&self) -> Result<Census> {
        if let Some(slot) = &self.slot {
            return Ok(self.census_totals(&self.census_in_batch(slot)?).into());
        }
        let (seen, once) = (self.seen()?, Rounds::once(self.seed, 0, self.is_flipped.into()));
        let bands = self.census_round(&seen)?.run(&self.storage, once, &mut GpuWork::default())?;
        let mut census = Census::from(self.census_totals(&bands));
        for (_, buffer, bytes) in seen.iter().filter(|_| self.storage.seam_exchange.is_some()) {
            let start = census.seen.len();
            census.seen.resize(start + *bytes as usize / 8, 0);
            self.gpu().download(self.gpu().encoder(), buffer, bytemuck::cast_slice_mut(&mut census.seen[start..]))?;
        }
        Ok(census)
    }

    fn census_in_batch(&self, slot: &ArenaSlot) -> Result<Vec<Tallies>> {
        let steps = [Step::Pass(self.program.census, Groups::Tiles)];
        let argument = |(names, bytes)| ArgumentBuffer { names, contents: vec![0; bytes as usize], is_returned: false };
        let longest = self.halves_of_seen().map(|(_, bytes)| bytes as usize).max().unwrap_or(0);
        if let Some(done) =
            self.run_with_arguments(&steps, Purpose::Once, longest, || self.halves_of_seen().map(argument).collect())?
        {
            return Ok(done.tallies());
        }
        let lend =
            |(name, bytes): (&[&'static str], u64)| Ok((name[0], self.storage.buffer_pool.zeroed(name[0], bytes)?));
        let seen: Vec<_> = self.halves_of_seen().map(lend).collect::<Result<_>>()?;
        let extras: Vec<_> = seen.iter().map(|(name, buffer)| (*name, &**buffer)).collect();
        let request = BatchRequest::new(&steps, Purpose::Once, Rounds::once(self.seed, 0, self.is_flipped.into()), []);
        Ok(slot.alone(request, &extras)?.tallies())
    }
}
