//! Timing a world, and explaining the time.

use std::num::NonZeroU64;
use std::sync::{Arc, Mutex, PoisonError};

use web_time::Instant;

use super::many::{Lane, Runs, all_in_order, derived_seed};
use super::{Source, Watcher};
use crate::error::refuse;
use crate::exec::distributed::PartitionInfo;
use crate::exec::gpu::{Gpu, is_software};
use crate::exec::{Options, Processor};
use crate::files::output::Output;
use crate::model::{GpuWork, Registry};
use crate::render::{Camera, FrameSize, Presenter};
use crate::sim::{Counts, Simulation};
use crate::world::Timings;
use crate::{Error, Result};

const SAMPLES: u64 = 5;
/// A sample shorter than this would mostly measure the wait for the device.
const SHORTEST_SAMPLE_SECONDS: f64 = 0.01;
pub const PROFILED_TICKS: u64 = 20;

#[derive(Clone, Debug)]
pub struct Plan {
    /// How many advance side by side, each with its own seed.
    pub worlds: NonZeroU64,
    pub warmup: u64,
    pub ticks: NonZeroU64,
    /// Take statistics this often, inside the timing.
    pub every: Option<NonZeroU64>,
    /// Draw the whole world to a texture after every tick, inside the timing.
    pub draw: Option<FrameSize>,
    /// Afterwards, time saving to this file and loading from it.
    pub save: Option<Output>,
}

#[derive(Debug)]
pub struct Measurement {
    /// The speed of each sample, slowest first. With several worlds, one tick advances them all.
    pub ticks_per_second: Vec<f64>,
    /// Seconds for each pass of one tick. Without those that the device gave no believable time.
    pub passes: Vec<(&'static str, f64)>,
    pub births_per_tick: Option<u64>,
    pub occupancy: f64,
    pub bytes: u64,
    pub bands: usize,
    /// On a GPU, the means over the timed ticks.
    pub dispatches_per_tick: Option<f64>,
    pub copies_per_tick: Option<f64>,
    /// Bytes read and written in a second by a plain copy in the same memory.
    pub copy_bandwidth: f64,
    /// The fewest bytes that a tick must move.
    pub traffic: f64,
    pub snapshot: Option<SnapshotCost>,
    /// The partitions of a shared world, from north to south.
    pub parts: Vec<PartitionCost>,
}

/// One partition of a shared world, with its means over the timed ticks.
#[derive(Debug)]
pub struct PartitionCost {
    pub share: PartitionInfo,
    /// Northwards and southwards.
    pub bytes_sent: [f64; 2],
    /// The time spent waiting for its neighbours, during which a GPU may still have been at work.
    pub seconds_waited: f64,
}

impl PartitionCost {
    fn between(before: &PartitionInfo, share: PartitionInfo, ticks: u64) -> Self {
        let (before, after) = (before.status.traffic, share.status.traffic);
        let bytes_sent = [0, 1].map(|side| (after.bytes_sent[side] - before.bytes_sent[side]) as f64 / ticks as f64);
        Self { share, bytes_sent, seconds_waited: (after.seconds_waited - before.seconds_waited) / ticks as f64 }
    }
}

fn shares(world: &mut Simulation) -> Vec<PartitionInfo> {
    world.distributed().map_or_else(Vec::new, |distributed| distributed.shares.clone())
}

#[derive(Debug)]
pub struct SnapshotCost {
    pub bytes: u64,
    pub save_seconds: f64,
    pub load_seconds: f64,
}

impl Measurement {
    pub fn median(&self) -> f64 {
        let rates = &self.ticks_per_second;
        f64::midpoint(rates[(rates.len() - 1) / 2], rates[rates.len() / 2])
    }

    /// The range of the samples, as a share of their median.
    pub fn spread(&self) -> f64 {
        (self.ticks_per_second[self.ticks_per_second.len() - 1] - self.ticks_per_second[0]) / self.median()
    }

    pub fn share_of_limit(&self) -> f64 {
        self.traffic * self.median() / self.copy_bandwidth
    }
}

/// `describe` sees the first world at the end of the timed ticks. `None` if `watcher` stopped it.
pub fn measure<T: Send>(
    source: &Source,
    options: &Options,
    plan: &Plan,
    watcher: &mut dyn Watcher,
    describe: impl Fn(&mut Simulation) -> Result<T> + Sync,
) -> Result<Option<(T, Measurement)>> {
    let wanted = options.processor_for(&source.scenario)?;
    // Starting the world gives the warnings.
    let processor = wanted.clone().chosen(&source.scenario, plan.worlds.get(), options, drop)?.processor;
    source.scenario.check_fits(&processor, options.band_rows)?;
    let copy_bandwidth = processor.copy_bandwidth()?;
    let screen = plan.draw.map(|size| Screen::new(&processor, options, size)).transpose()?;
    let conditions = Conditions { options, plan, load: Load { every: plan.every, screen }, copy_bandwidth };
    let mut measured = match plan.worlds.get() {
        1 => conditions.of_one(source, &wanted, watcher, &describe)?,
        _ => conditions.of_several(source, watcher, &describe)?,
    };
    measured.iter_mut().for_each(|(_, measurement)| measurement.ticks_per_second.sort_by(f64::total_cmp));
    Ok(measured)
}

/// What all the worlds of one measurement have in common.
struct Conditions<'a> {
    options: &'a Options,
    plan: &'a Plan,
    load: Load,
    copy_bandwidth: f64,
}

type Describe<'a, T> = &'a (dyn Fn(&mut Simulation) -> Result<T> + Sync);

impl Conditions<'_> {
    /// Measures several worlds as a sweep runs them. The speed is that of all together, and every other figure is the
    /// first world's.
    fn of_several<T: Send>(
        &self,
        source: &Source,
        watcher: &mut dyn Watcher,
        describe: Describe<'_, T>,
    ) -> Result<Option<(T, Measurement)>> {
        let (worlds, seed) = (self.plan.worlds.get(), source.scenario.seed.unwrap_or_default());
        let work = |number: u64, mut lane: &Lane<'_>| {
            let source = if number == 0 { source.clone() } else { source.clone().reseeded(derived_seed(seed, number)) };
            let lanes = lane.count;
            Ok(self.of_one(&source, &lane.processor, &mut lane, describe)?.map(|measured| (measured, lanes)))
        };
        let options = Options { batch: Some(worlds as usize), ..self.options.clone() };
        let all = match all_in_order(Runs::new(worlds, &source.scenario), &options, watcher, work) {
            Err(Error::Cancelled) => return Ok(None),
            outcome => outcome?,
        };
        let seconds = |sample: usize| all.iter().map(|((_, it), _)| 1.0 / it.ticks_per_second[sample]).sum::<f64>();
        let ((_, first), lanes) = &all[0];
        let ticks_per_second =
            (0..first.ticks_per_second.len()).map(|sample| *lanes as f64 / seconds(sample)).collect();
        let together = |first: Measurement| Measurement {
            ticks_per_second,
            passes: Vec::new(),
            traffic: first.traffic * worlds as f64,
            ..first
        };
        Ok(all.into_iter().next().map(|((description, first), _)| (description, together(first))))
    }

    /// Measures one world. The samples are left in the order in which they were taken.
    fn of_one<T>(
        &self,
        source: &Source,
        wanted: &Processor,
        watcher: &mut dyn Watcher,
        describe: Describe<'_, T>,
    ) -> Result<Option<(T, Measurement)>> {
        let &Self { options, plan, ref load, copy_bandwidth } = self;
        let warmed_up = |watcher: &mut dyn Watcher| -> Result<Option<Simulation>> {
            let mut world = source.start_in(wanted.clone(), options, watcher)?;
            let (start, end) =
                (world.tick_after(plan.warmup)?, world.tick_after(plan.warmup.saturating_add(plan.ticks.get()))?);
            watcher.begin("Measuring", &world, end);
            world.advance_while(start, |world| watcher.carry_on(world))?;
            load.warm_up(&mut world)?;
            Ok(watcher.carry_on(&world).then_some(world))
        };

        let Some(mut world) = warmed_up(watcher)? else { return Ok(None) };
        let (mut asked_before, mut shares_before) = (world.usage().gpu_work, shares(&mut world));
        let ticks = plan.ticks.get();
        // Each sample must hold its share of the statistics, or the median would leave them out.
        let parts = SAMPLES.min(ticks / plan.every.map_or(1, NonZeroU64::get)).max(1);
        let mut rates = Vec::new();
        for part in 0..parts {
            rates.push(load.ticks_per_second(&mut world, ticks * (part + 1) / parts - ticks * part / parts)?);
            if !watcher.carry_on(&world) {
                return Ok(None);
            }
        }
        let fastest = rates.iter().copied().fold(0.0, f64::max);
        let (too_short, cheap) =
            ((ticks / parts) as f64 / fastest < SHORTEST_SAMPLE_SECONDS, plan.warmup as f64 / fastest < 1.0);
        if too_short && cheap && plan.worlds.get() == 1 {
            // The world is small, so each sample can have all of the ticks in a world of its own.
            rates.clear();
            for _ in 0..SAMPLES {
                drop(world);
                let Some(afresh) = warmed_up(&mut ())? else { return Ok(None) };
                world = afresh;
                (asked_before, shares_before) = (world.usage().gpu_work, shares(&mut world));
                rates.push(load.ticks_per_second(&mut world, ticks)?);
            }
        }
        let asked = asked_before.zip(world.usage().gpu_work);
        let per_tick = |count: fn(GpuWork) -> u64| {
            asked.map(|(before, after)| (count(after) - count(before)) as f64 / ticks as f64)
        };
        let of_parts = shares_before.iter().zip(shares(&mut world));
        let of_parts = of_parts.map(|(before, after)| PartitionCost::between(before, after, ticks)).collect();

        let (description, statistics) = (describe(&mut world)?, world.statistics()?);
        let traffic = source.scenario.model.traffic(world.scenario(), statistics.population(), &world.history().events);
        let (mut passes, profiled) = (Timings::default(), ticks.min(PROFILED_TICKS));
        // Once lavapipe has drawn, it takes its timestamps together at the end of a submission.
        if plan.draw.is_none() || !wanted.gpus().iter().any(|gpu| is_software(&gpu.info)) {
            world.advance_with_rows(profiled, None, Some(&mut passes))?;
        }
        let scenario = world.scenario();
        let measurement = Measurement {
            ticks_per_second: rates,
            passes: passes.per_tick(profiled),
            births_per_tick: statistics.count("births"),
            occupancy: statistics.population() as f64 / scenario.size().area() as f64,
            bytes: world.usage().bytes,
            bands: world.usage().bands,
            dispatches_per_tick: per_tick(|commands| commands.dispatches),
            copies_per_tick: per_tick(|commands| commands.copies),
            copy_bandwidth,
            parts: of_parts,
            traffic,
            snapshot: plan.save.as_ref().map(|output| snapshot_cost(world, options, output)).transpose()?,
        };
        Ok(Some((description, measurement)))
    }
}

fn snapshot_cost(mut world: Simulation, options: &Options, output: &Output) -> Result<SnapshotCost> {
    let path = output.path();
    let started = Instant::now();
    world.save_to(output, &[])?;
    let save_seconds = started.elapsed().as_secs_f64();
    let registry = Registry::only(world.scenario().model);
    drop(world);
    let started = Instant::now();
    let _loaded = registry.open(path, options)?;
    let bytes = path.metadata().map_err(|cause| Error::in_file(path, cause))?.len();
    Ok(SnapshotCost { bytes, save_seconds, load_seconds: started.elapsed().as_secs_f64() })
}

/// The work that goes with the ticks.
struct Load {
    every: Option<NonZeroU64>,
    screen: Option<Screen>,
}

impl Load {
    /// Compiles the shaders that the timed part will need.
    fn warm_up(&self, world: &mut Simulation) -> Result<()> {
        if self.every.is_some() {
            world.counts = Some(Counts::FIRST);
            world.row()?;
        }
        self.screen.as_ref().map_or(Ok(()), |screen| screen.draw(world))
    }

    /// Every call into the world returns only once the device is done, so the clock stops after it.
    fn ticks_per_second(&self, world: &mut Simulation, ticks: u64) -> Result<f64> {
        let (end, started) = (world.tick() + ticks, Instant::now());
        while world.tick() < end {
            let ticks = if self.screen.is_some() { 1 } else { end - world.tick() };
            world.advance_with_rows(ticks, self.every, None)?;
            if let Some(screen) = &self.screen {
                screen.draw(world)?;
            }
        }
        Ok(ticks as f64 / started.elapsed().as_secs_f64())
    }
}

/// A window's drawing, without the window.
struct Screen {
    gpu: Gpu,
    presenter: Mutex<Presenter>,
    target: wgpu::Texture,
}

impl Screen {
    fn new(processor: &Processor, options: &Options, size: FrameSize) -> Result<Self> {
        let gpu = if let Processor::Gpu(gpu) = processor { gpu.clone() } else { options.shared_gpu()? };
        if size.width.max(size.height) > gpu.device.limits().max_texture_dimension_2d {
            refuse!("{} cannot draw a frame that large", gpu.info.name);
        }
        let presenter = Presenter::new(&gpu, wgpu::TextureFormat::Rgba8Unorm)?;
        Ok(Self { target: presenter.offscreen([size.width, size.height])?, gpu, presenter: presenter.into() })
    }

    fn draw(&self, world: &mut Simulation) -> Result<()> {
        let (size, sites) = (world.scenario().size(), world.pictured_sites());
        let camera = Camera::fitting(sites, [0.0; 2], [self.target.width().into(), self.target.height().into()], 1.0);
        let shading = world.shading(0)?;
        let canvas = Arc::new(world.paint(camera.running_view(size), &shading)?);
        let mut encoder = self.gpu.encoder();
        let mut presenter = self.presenter.lock().unwrap_or_else(PoisonError::into_inner);
        presenter.draw(&mut encoder, &self.target, &[(&canvas, camera)])?;
        self.gpu.finish(encoder)
    }
}
