//! Timing passes by the device's own timestamps.

use web_time::Instant;
use wgpu::{Buffer, BufferUsages, CommandEncoder, ComputePass};

use super::Gpu;
use super::schedule::MOST_PIECES;
use crate::Result;
use crate::world::Timings;

/// The counts at which a lap began and ended.
type Stamps = [u64; 2];

pub struct Stopwatch<'a> {
    gpu: &'a Gpu,
    queries: wgpu::QuerySet,
    resolved: Buffer,
    timings: &'a mut Timings,
}

impl<'a> Stopwatch<'a> {
    /// `None` on a device that has no timestamps.
    pub fn new(gpu: &'a Gpu, timings: &'a mut Timings) -> Result<Option<Self>> {
        if !gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Ok(None);
        }
        let count = 2 * MOST_PIECES as u32;
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count };
        let queries = gpu.scoped(|| gpu.device.create_query_set(&descriptor))?;
        let bytes = size_of::<[Stamps; MOST_PIECES]>() as u64;
        let resolved = gpu.buffer("timestamps", bytes, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC)?;
        Ok(Some(Self { gpu, queries, resolved, timings }))
    }

    /// A pass at whose start one lap begins, and at whose end one ends.
    pub fn pass<'e>(&self, encoder: &'e mut CommandEncoder, begins: Option<u32>, ends: Option<u32>) -> ComputePass<'e> {
        let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: begins.map(|lap| 2 * lap),
            end_of_pass_write_index: ends.map(|lap| 2 * lap + 1),
        });
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes })
    }

    /// Runs `encoder`, whose laps have these names, and adds up their times.
    pub fn run(
        &mut self,
        mut encoder: CommandEncoder,
        laps: impl ExactSizeIterator<Item = &'static str>,
    ) -> Result<()> {
        let mut stamps: Vec<Stamps> = vec![[0; 2]; laps.len()];
        encoder.resolve_query_set(&self.queries, 0..2 * stamps.len() as u32, &self.resolved, 0);
        let started = Instant::now();
        self.gpu.download(encoder, &self.resolved, bytemuck::cast_slice_mut(&mut stamps))?;
        let waited = started.elapsed().as_secs_f64();
        let seconds_per_count = f64::from(self.gpu.queue.get_timestamp_period()) * 1e-9;
        for (name, stamps) in laps.zip(stamps) {
            self.timings.add(name, believable(stamps, seconds_per_count, waited));
        }
        Ok(())
    }
}

/// A lap's seconds, unless they cannot be true. Metal leaves a zero for an empty pass, and clocks can be reset.
fn believable([begin, end]: Stamps, seconds_per_count: f64, waited: f64) -> Option<f64> {
    let seconds = end.checked_sub(begin)? as f64 * seconds_per_count;
    (begin != 0 && end != u64::MAX && seconds <= waited).then_some(seconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_with_a_lap_that_cannot_be_true_gets_no_figure() {
        for impossible in [[0, 0], [0, 6], [8, 0], [8, 6], [8, 100], [u64::MAX; 2]] {
            let mut timings = Timings::default();
            for (name, stamps) in [("exchange", [2, 4]), ("tick", [4, 8]), ("exchange", impossible), ("tick", [8, 8])] {
                timings.add(name, believable(stamps, 0.5, 10.0));
            }
            assert_eq!(timings.per_tick(2), [("tick", 1.0)], "{impossible:?}");
        }
    }
}
