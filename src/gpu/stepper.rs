//! Running passes on a device: many ticks to a submission when they are quick, and a part of a pass when it is slow.

use std::ops::Range;
use std::time::{Duration, Instant};

use wgpu::{Buffer, CommandEncoder};

use super::kernel::Dispatch;
use super::schedule::{Batch, Piece, Schedule};
use super::stopwatch::Stopwatch;
use super::{DeviceWorld, TALLIES, Tallies};
use crate::Result;
use crate::world::Timings;

/// Short enough for a window's frames to slip between submissions, and far from any driver's watchdog.
const BATCH_TIME: Duration = Duration::from_millis(6);

/// One command of a tick.
pub enum Step {
    Dispatch(Dispatch),
    Exchange(Vec<RowCopy>),
}

impl Step {
    fn name(&self) -> &'static str {
        if let Self::Dispatch(dispatch) = self { dispatch.kernel.name } else { "exchange" }
    }

    /// An exchange cannot be cut, so it counts as one workgroup.
    fn groups(&self) -> [u32; 2] {
        if let Self::Dispatch(dispatch) = self { dispatch.groups } else { [1, 1] }
    }
}

/// Rows on their way from the band that owns them to another band's halo.
pub struct RowCopy {
    pub from: Buffer,
    pub from_offset: u64,
    pub to: Buffer,
    pub to_offset: u64,
    pub bytes: u64,
}

impl RowCopy {
    pub fn is_followed_by(&self, next: &Self) -> bool {
        (&self.from, self.from_offset + self.bytes, &self.to, self.to_offset + self.bytes)
            == (&next.from, next.from_offset, &next.to, next.to_offset)
    }

    pub fn encode(&self, encoder: &mut CommandEncoder) {
        encoder.copy_buffer_to_buffer(&self.from, self.from_offset, &self.to, self.to_offset, self.bytes);
    }
}

/// A tick's steps, and what has been learnt about how much of them fits in a submission.
pub struct Stepper {
    /// Tick t runs phase t modulo their number.
    phases: Vec<Vec<Step>>,
    /// `None` until something has been timed.
    batch_groups: Option<u64>,
}

impl Stepper {
    pub fn new(steps: Vec<Step>) -> Self {
        Self { phases: vec![steps], batch_groups: None }
    }

    /// For ticks that read the plane `a` and write `b`, after which the two change places. `steps` describes the
    /// next tick, whose number is `tick`. After an odd number of ticks, the caller swaps the planes' names.
    pub fn alternating(
        world: &mut DeviceWorld,
        [a, b]: [&str; 2],
        tick: u64,
        steps: impl Fn(&DeviceWorld) -> Result<Vec<Step>>,
    ) -> Result<Self> {
        let next = steps(world)?;
        world.swap(a, b);
        let after_next = steps(world);
        world.swap(a, b);
        let mut phases = vec![next, after_next?];
        phases.rotate_left((tick % 2) as usize);
        Ok(Self { phases, batch_groups: None })
    }

    /// For a change that may make the same steps far slower.
    pub fn forget_pace(&mut self) {
        self.batch_groups = None;
    }

    /// Runs `ticks`, waits for them, and returns the totals, which hold the events of the last one.
    pub fn advance(
        &mut self,
        world: &DeviceWorld,
        ticks: Range<u64>,
        timings: Option<&mut Timings>,
    ) -> Result<Tallies> {
        let gpu = &world.gpu;
        let shapes = self.phases.iter().map(|steps| steps.iter().map(Step::groups).collect()).collect();
        let mut schedule = Schedule::new(world.seed, shapes, ticks);
        let mut stopwatch = timings.map(|timings| Stopwatch::new(gpu, timings)).transpose()?.flatten();
        let mut encoder = gpu.encoder();
        encoder.clear_buffer(&world.totals, 0, None);

        let started = Instant::now();
        let mut submitted = 0;
        let mut receipts = 0u32;
        // Two submissions are kept in flight, so that the device never waits for the host to encode.
        let mut in_flight = None;
        while !schedule.is_done() {
            let batch = schedule.cut(self.batch_groups.unwrap_or(*gpu.batch_groups.start()));
            gpu.write(&world.ticks, bytemuck::cast_slice(&batch.uniforms))?;
            submitted += batch.groups;
            if let Some(stopwatch) = &mut stopwatch {
                receipts = receipts.wrapping_add(self.encode_timed(world, &batch, stopwatch, &mut encoder));
                let names = batch.pieces.iter().map(|piece| self.step(piece).name());
                stopwatch.run(std::mem::replace(&mut encoder, gpu.encoder()), names)?;
                continue;
            }
            receipts = receipts.wrapping_add(self.encode(world, &batch, &mut encoder));
            if !schedule.is_done()
                && let Some(earlier) = in_flight.replace(gpu.submit(std::mem::replace(&mut encoder, gpu.encoder()))?)
            {
                gpu.wait(earlier)?;
                self.learn(world, submitted - batch.groups, started);
            }
        }
        let mut totals = [0; TALLIES];
        gpu.download(encoder, &world.totals, bytemuck::bytes_of_mut(&mut totals))?;
        self.learn(world, submitted, started);
        // Metal drops work that runs too long without saying so.
        if totals[TALLIES - 1] as u32 != receipts {
            return Err(gpu.failure("dropped some of its work, so the world can no longer be trusted"));
        }
        Ok(totals)
    }

    /// Submissions grow by steps, since the work done so far may have been the easy part.
    fn learn(&mut self, world: &DeviceWorld, groups_done: u64, started: Instant) {
        let (fewest, most) = world.gpu.batch_groups.clone().into_inner();
        let fitting = groups_done as f64 * BATCH_TIME.as_secs_f64() / started.elapsed().as_secs_f64();
        self.batch_groups = Some((fitting as u64).min(4 * self.batch_groups.unwrap_or(fewest)).clamp(fewest, most));
    }

    fn step(&self, piece: &Piece) -> &Step {
        &self.phases[piece.phase][piece.step]
    }

    /// Each compute pass ends with a receipt. Returns their number.
    fn encode(&self, world: &DeviceWorld, batch: &Batch, encoder: &mut CommandEncoder) -> u32 {
        let is_dispatch = |piece: &Piece| matches!(self.step(piece), Step::Dispatch(_));
        let mut receipts = 0;
        for pieces in batch.pieces.chunk_by(|piece, next| is_dispatch(piece) && is_dispatch(next)) {
            if let Step::Exchange(copies) = self.step(&pieces[0]) {
                copies.iter().for_each(|copy| copy.encode(encoder));
                continue;
            }
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
            for piece in pieces {
                if let Step::Dispatch(dispatch) = self.step(piece) {
                    dispatch.encode_part(&mut pass, piece.slot, piece.groups);
                }
            }
            world.receipt.encode(&mut pass);
            receipts += 1;
        }
        receipts
    }

    /// As [`Self::encode`], but with each piece in a pass of its own between two timestamps.
    fn encode_timed(
        &self,
        world: &DeviceWorld,
        batch: &Batch,
        stopwatch: &Stopwatch<'_>,
        encoder: &mut CommandEncoder,
    ) -> u32 {
        for (lap, piece) in (0..).zip(&batch.pieces) {
            match self.step(piece) {
                Step::Dispatch(dispatch) => {
                    dispatch.encode_part(&mut stopwatch.pass(encoder, Some(lap), Some(lap)), piece.slot, piece.groups);
                }
                // Copies cannot carry timestamps, but empty passes around them can.
                Step::Exchange(copies) => {
                    stopwatch.pass(encoder, Some(lap), None);
                    copies.iter().for_each(|copy| copy.encode(encoder));
                    stopwatch.pass(encoder, None, Some(lap));
                }
            }
        }
        world.receipt.encode(&mut encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default()));
        1
    }
}
