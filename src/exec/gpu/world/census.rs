//! Adding up a world's cells on its device.

use wgpu::Buffer;

use super::{GpuWorld, combined};
use crate::Result;
use crate::exec::gpu::PooledBuffer;
use crate::exec::gpu::batch::{ArenaSlot, ArgumentBuffer, BatchRequest};
use crate::exec::gpu::commands::{Binder, GpuCommand, Purpose};
use crate::exec::gpu::stepper::Round;
use crate::exec::gpu::storage::Tallies;
use crate::model::shader::TALLIES;
use crate::model::{Census, GpuWork, Step, Tally, Totals};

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

    /// Clears `seen` and takes one pass of a census, for a world that is in no batch.
    pub(super) fn census_round(&self, pass: Step, seen: &[Seen]) -> Result<Round> {
        let extras: Vec<_> = seen.iter().map(|(name, buffer, _)| (*name, &**buffer)).collect();
        let phase = |flipped| {
            let binder =
                Binder { storage: &self.storage, purpose: Purpose::Once, extras: &extras, flipped, stack: None };
            let in_use = seen.iter().filter(|(.., bytes)| *bytes != 0);
            let clearing = in_use.map(|(_, buffer, bytes)| GpuCommand::Zero(Buffer::clone(buffer), 0..*bytes));
            Ok(clearing.chain(binder.commands(&[pass])?).collect())
        };
        Ok(Round::new(self.storage.ways_round().map(phase).collect::<Result<_>>()?))
    }

    /// The totals of the census's pass at this position.
    pub(super) fn census_totals(&self, pass: usize, bands: &[Tallies]) -> Totals {
        combined(bands, self.model.about().census.iter().copied().skip(pass * TALLIES).take(TALLIES))
    }

    /// The values seen stay on the device unless there are other partitions to join them with.
    pub(super) fn take_census(&self) -> Result<Census> {
        let (seen, mut census) = (if self.slot.is_some() { Vec::new() } else { self.seen()? }, Census::default());
        for (position, pass) in self.program.census.iter().enumerate() {
            let bands = match &self.slot {
                Some(slot) => self.census_in_batch(*pass, slot)?,
                None => self.census_round(*pass, &seen)?.run(&self.storage, self.once(), &mut GpuWork::default())?,
            };
            census.totals.extend(self.census_totals(position, &bands));
        }
        for (_, buffer, bytes) in seen.iter().filter(|_| self.storage.seam_exchange.is_some()) {
            let start = census.seen.len();
            census.seen.resize(start + *bytes as usize / 8, 0);
            self.gpu().download(self.gpu().encoder(), buffer, bytemuck::cast_slice_mut(&mut census.seen[start..]))?;
        }
        Ok(census)
    }

    fn census_in_batch(&self, pass: Step, slot: &ArenaSlot) -> Result<Vec<Tallies>> {
        let steps = [pass];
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
        let request = BatchRequest::new(&steps, Purpose::Once, self.once(), []);
        Ok(slot.alone(request, &extras)?.tallies())
    }
}
