//! Running ticks on a device: many to a submission when they are quick, and a part of one when they are slow.

use std::ops::Range;
use std::time::{Duration, Instant};

use wgpu::{Buffer, BufferUsages, CommandEncoder};

use super::kernel::Dispatch;
use super::shader::{STREAMS, Tick};
use super::{DeviceWorld, TALLIES, Tallies};
use crate::Result;
use crate::world::{Key, Stream, Timings};

pub const MOST_TICKS_IN_A_BATCH: u64 = 256;
/// Short enough for a window's frames to slip between submissions, and far from any driver's watchdog.
const BATCH_TIME: Duration = Duration::from_millis(6);
const MOST_TIMED_STEPS: u64 = 1024;

/// One command of a tick.
pub enum Step {
    Dispatch(Dispatch),
    Exchange(Vec<RowCopy>),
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

pub fn tick_uniform(seed: u64, tick: u64, counts_events: bool) -> Tick {
    let keys: [[u32; 2]; STREAMS] = std::array::from_fn(|stream| Key::new(seed, tick, Stream(stream as u8)).0);
    Tick { keys: bytemuck::cast(keys), counts_events: counts_events.into(), number: tick as u32, unused: [0; 2] }
}

/// A tick's steps, and what has been learnt about how many fit in a submission.
pub struct Stepper {
    /// Tick t runs phase t modulo their number. All have the same length.
    phases: Vec<Vec<Step>>,
    batch_steps: u64,
}

/// A run of ticks as one long row of steps, which a submission may leave at any point.
struct Schedule<'a> {
    world: &'a DeviceWorld,
    phases: &'a [Vec<Step>],
    ticks: Range<u64>,
}

impl Stepper {
    /// Exactly one of each band's steps must call `count_tick` in its shader.
    pub fn new(steps: Vec<Step>) -> Self {
        Self { phases: vec![steps], batch_steps: 1 }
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
        Ok(Self { phases, batch_steps: 1 })
    }

    /// Runs `ticks`, waits for them, and returns the events of the last one.
    pub fn advance(
        &mut self,
        world: &DeviceWorld,
        ticks: Range<u64>,
        timings: Option<&mut Timings>,
    ) -> Result<Tallies> {
        let expected = ((ticks.end - ticks.start) as u32).wrapping_mul(world.bands.count() as u32);
        let schedule = Schedule { world, phases: &self.phases, ticks };
        world.clear_totals();
        let totals = match timings {
            Some(timings) if world.gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) => {
                schedule.run_timed(timings)?
            }
            _ => schedule.run(&mut self.batch_steps)?,
        };
        // Metal drops work that runs too long without saying so.
        if totals[TALLIES - 1] as u32 != expected {
            return Err(world.gpu.failure("dropped some of its work, so the world can no longer be trusted"));
        }
        Ok(totals)
    }
}

impl Schedule<'_> {
    fn steps_per_tick(&self) -> u64 {
        self.phases[0].len() as u64
    }

    fn total_steps(&self) -> u64 {
        (self.ticks.end - self.ticks.start).saturating_mul(self.steps_per_tick())
    }

    fn step(&self, position: u64) -> &Step {
        let tick = self.ticks.start + position / self.steps_per_tick();
        &self.phases[(tick % self.phases.len() as u64) as usize][(position % self.steps_per_tick()) as usize]
    }

    /// Up to `wanted` steps from `start`, as far as the buffer of ticks reaches.
    fn batch(&self, start: u64, wanted: u64) -> Range<u64> {
        let most = (MOST_TICKS_IN_A_BATCH - 1) * self.steps_per_tick();
        start..(start + wanted.min(most)).min(self.total_steps())
    }

    /// Keeps two submissions in flight, so that the device never waits for the host to encode.
    fn run(&self, batch_steps: &mut u64) -> Result<Tallies> {
        let (gpu, started) = (&self.world.gpu, Instant::now());
        let mut batch = self.batch(0, *batch_steps);
        let mut learn = |done: u64| {
            let fitting = done as f64 * BATCH_TIME.as_secs_f64() / started.elapsed().as_secs_f64();
            *batch_steps = (fitting as u64).clamp(1, batch_steps.saturating_mul(4));
            *batch_steps
        };
        let mut in_flight = None;
        loop {
            let encoder = self.encode(batch.clone(), None);
            if batch.end == self.total_steps() {
                let totals = self.world.totals_after(encoder)?;
                learn(batch.end);
                return Ok(totals);
            }
            let mut wanted = batch.end - batch.start;
            if let Some(earlier) = in_flight.replace(gpu.submit(encoder)?) {
                gpu.wait(earlier)?;
                wanted = learn(batch.start);
            }
            batch = self.batch(batch.end, wanted);
        }
    }

    /// Gives each step a pass of its own between two timestamps.
    fn run_timed(&self, timings: &mut Timings) -> Result<Tallies> {
        let gpu = &self.world.gpu;
        let descriptor = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2 * MOST_TIMED_STEPS as u32,
        };
        let queries = gpu.scoped(|| gpu.device.create_query_set(&descriptor))?;
        let resolved =
            gpu.buffer("timestamps", 16 * MOST_TIMED_STEPS, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC)?;
        let seconds_per_count = f64::from(gpu.queue.get_timestamp_period()) * 1e-9;
        let mut done = 0;
        while done < self.total_steps() {
            let batch = self.batch(done, self.steps_per_tick().min(MOST_TIMED_STEPS));
            let mut stamps = vec![[0u64; 2]; (batch.end - batch.start) as usize];
            let mut encoder = self.encode(batch.clone(), Some(&queries));
            encoder.resolve_query_set(&queries, 0..2 * stamps.len() as u32, &resolved, 0);
            gpu.download(encoder, &resolved, bytemuck::cast_slice_mut(&mut stamps))?;
            done = batch.end;
            for (position, [begin, end]) in batch.zip(stamps) {
                let name = match self.step(position) {
                    Step::Dispatch(dispatch) => dispatch.kernel.name,
                    Step::Exchange(_) => "exchange",
                };
                timings.add(name, end.saturating_sub(begin) as f64 * seconds_per_count);
            }
        }
        self.world.totals_after(gpu.encoder())
    }

    /// Encodes a batch, and queues the keys of its ticks, which land just before it runs.
    fn encode(&self, batch: Range<u64>, queries: Option<&wgpu::QuerySet>) -> CommandEncoder {
        let (world, per_tick) = (self.world, self.steps_per_tick());
        let first_tick = batch.start / per_tick;
        let uniforms: Vec<Tick> = (self.ticks.start + first_tick..self.ticks.start + batch.end.div_ceil(per_tick))
            .map(|tick| tick_uniform(world.seed, tick, tick + 1 == self.ticks.end))
            .collect();
        world.gpu.queue.write_buffer(&world.ticks, 0, bytemuck::cast_slice(&uniforms));

        let mut encoder = world.gpu.encoder();
        let mut open_pass: Option<wgpu::ComputePass<'static>> = None;
        for position in batch.clone() {
            let stamp = 2 * (position - batch.start) as u32;
            let (begin, end) = (Some(stamp), Some(stamp + 1));
            match self.step(position) {
                Step::Dispatch(dispatch) => {
                    if queries.is_some() {
                        open_pass = None;
                    }
                    let pass = open_pass.get_or_insert_with(|| begin_pass(&mut encoder, queries, begin, end));
                    dispatch.encode(pass, (position / per_tick - first_tick) as u32);
                }
                Step::Exchange(copies) => {
                    open_pass = None;
                    // Copies cannot carry timestamps, but empty passes around them can.
                    if queries.is_some() {
                        begin_pass(&mut encoder, queries, begin, None);
                    }
                    copies.iter().for_each(|copy| copy.encode(&mut encoder));
                    if queries.is_some() {
                        begin_pass(&mut encoder, queries, None, end);
                    }
                }
            }
        }
        drop(open_pass);
        encoder
    }
}

fn begin_pass(
    encoder: &mut CommandEncoder,
    queries: Option<&wgpu::QuerySet>,
    beginning_of_pass_write_index: Option<u32>,
    end_of_pass_write_index: Option<u32>,
) -> wgpu::ComputePass<'static> {
    let timestamp_writes = queries.map(|query_set| wgpu::ComputePassTimestampWrites {
        query_set,
        beginning_of_pass_write_index,
        end_of_pass_write_index,
    });
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes }).forget_lifetime()
}
