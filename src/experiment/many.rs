//! What jobs of many runs share: seeds, and running side by side.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::Watcher;
use crate::exec::gpu::{Batch, BatchThread};
use crate::exec::{Backend, Options, Processor};
use crate::machine::memory;
use crate::model::Scenario;
use crate::sim::Simulation;
use crate::sim::first_use::Choice;
use crate::world::threefry;
use crate::{Error, Result};

/// A GPU is kept busy by about this many sites.
const GPU_SITES: u64 = 1 << 23;
/// The most worlds at once on a GPU where each has submissions of its own.
const UNBATCHED_WORLDS: u64 = 8;
const FEWEST_TO_HALVE: usize = 64;
/// The host memory that a lane takes for its thread's stack and its files' buffers.
const LANE_BYTES: u64 = 3 << 20;

/// Distinct for every `run`, and below 2⁵³, so that R and JSON keep every digit.
pub fn derived_seed(seed: u64, run: u64) -> u64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let [low, high] = threefry([seed as u32, (seed >> 32) as u32], [0, 0]);
    (u64::from(high) << 32 | u64::from(low)).wrapping_add(run.wrapping_mul(ODD)) % (1 << 53)
}

/// Cells that divide in step make a result depend on the very tick of a release or of a count. So each run's is put off
/// by its own number of ticks, below this one. It is a multiple of many short cycles, and above most long ones.
pub const USUAL_STAGGER: u64 = 240;

/// By how many ticks the run with this seed is put off.
pub fn delay(seed: u64, stagger: u64) -> u64 {
    derived_seed(seed, 0).checked_rem(stagger).unwrap_or(0)
}

/// What each of the runs that go side by side is given.
pub struct Lane<'a> {
    pub processor: Processor,
    pub options: &'a Options,
    /// Set when the job is to stop.
    pub stopping: &'a AtomicBool,
    /// How many lanes there are.
    pub count: usize,
    /// The first fault of a colour in any run's picture, which is told of at the end.
    pub color_fault: &'a OnceLock<String>,
}

impl Lane<'_> {
    pub fn is_stopping(&self) -> bool {
        self.stopping.load(Relaxed)
    }

    /// Runs `work` on one of the lane's own threads. From any other, each tick and each row would have to wake one.
    fn within<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        // A batch's lanes wait for one another, so they must not take up a pool that they share.
        if matches!(self.processor, Processor::Gpu(_)) { work() } else { self.processor.install(work) }
    }
}

impl Watcher for &Lane<'_> {
    fn carry_on(&mut self, _: &Simulation) -> bool {
        !self.is_stopping()
    }
}

/// A job's runs, which are numbered from 0.
#[derive(Clone, Copy)]
pub struct Runs<'a> {
    pub count: u64,
    /// The world that decides how many fit.
    pub largest: &'a Scenario,
    /// A limit that the job sets, for example because each run keeps files open.
    pub most_at_once: u64,
}

impl<'a> Runs<'a> {
    pub fn new(count: u64, largest: &'a Scenario) -> Self {
        Self { count, largest, most_at_once: count }
    }

    /// How many go side by side, and on a GPU, the batches that they make.
    pub fn lanes(self, processor: &Processor, options: &Options) -> Result<(usize, Vec<Arc<Batch>>)> {
        let bytes = self.largest.check_fits(processor, options.band_rows)?;
        if !cfg!(native) {
            return Ok((1, Vec::new()));
        }
        let asked = options.batch.map(|worlds| worlds as u64);
        let at_most = |useful: u64, world_bytes: u64| {
            let on_host = LANE_BYTES + if processor.uses_host_memory() { world_bytes } else { 0 };
            let most = useful.min(memory::available() / 4 * 3 / on_host).min(self.most_at_once);
            most.min(asked.unwrap_or(most)).max(1) as usize
        };
        let busy = GPU_SITES / self.largest.fixed_sites().max(1);
        if let (Processor::Gpu(gpu), None) = (processor, options.band_rows) {
            let wanted = at_most(asked.unwrap_or(busy).min(Batch::MOST_WORLDS as u64), Batch::ROOM * bytes);
            let fitting = Batch::fitting(gpu, self.largest, wanted)? as u64;
            // The batches are made even, so that the last is not nearly empty.
            let lanes = self.count.div_ceil(self.count.div_ceil(fitting).max(1)) as usize;
            if lanes > 1 {
                // If half a batch keeps the device busy, it runs one half while the other half's threads write their
                // rows.
                let halves = if lanes >= FEWEST_TO_HALVE && 2 * lanes as u64 >= busy { 2 } else { 1 };
                return Ok((
                    lanes,
                    (0..halves).map(|half| Batch::new((lanes - half).div_ceil(halves), bytes)).collect(),
                ));
            }
            // Too little room for a batch may be too little for two worlds.
            if asked.is_some() || bytes < gpu.binding_limit() / 2 {
                return Ok((1, Vec::new()));
            }
        }
        let is_on_gpu = processor.backend() == Backend::Gpu;
        Ok((at_most(if is_on_gpu { busy.min(UNBATCHED_WORLDS) } else { threads(options) as u64 }, bytes), Vec::new()))
    }
}

pub fn threads(options: &Options) -> usize {
    options.threads.unwrap_or_else(rayon::current_num_threads)
}

/// Does the runs several at a time, and gives `done` each result as it comes. `work` returns `None` for a run that was
/// stopped. It must not wait for another run, since runs on a GPU advance together. Returns whether all runs finished.
pub fn side_by_side<T: Send>(
    runs: Runs<'_>,
    options: &Options,
    watcher: &mut dyn Watcher,
    work: impl Fn(u64, &Lane<'_>) -> Option<T> + Sync,
    mut done: impl FnMut(u64, T, &mut dyn Watcher),
) -> Result<bool> {
    let at_once = runs.count.min(runs.most_at_once).min(options.batch.map_or(u64::MAX, |worlds| worlds as u64));
    let Choice { processor, why } =
        options.processor_for(runs.largest)?.chosen(runs.largest, at_once, options, |it| watcher.warn(&it))?;
    // The choice is made for all of the runs.
    let options = &Options { backend: processor.backend(), ..options.clone() };
    let (count, (lanes, batches)) = (runs.count, runs.lanes(&processor, options)?);
    let each = Options { threads: Some((threads(options) / lanes).max(1)), ..options.clone() };
    let of_lane = |lane: usize| match (&processor, batches.get(lane % batches.len().max(1))) {
        (Processor::Gpu(gpu), Some(batch)) => Ok((Processor::Gpu(batch.gpu(gpu)), Some(batch.member()))),
        _ => Ok((each.processor()?, None)),
    };
    let processors = (0..lanes).map(of_lane).collect::<Result<Vec<_>>>()?;
    watcher.note(&format!(
        "Running {lanes} at a time on backend {} ({}){}.",
        processor.backend(),
        processors[0].0.device_name(),
        why.unwrap_or_default()
    ));

    let (next, stopping, mut finished) = (AtomicU64::new(0), AtomicBool::new(false), 0);
    let color_fault = OnceLock::new();
    let (sender, results) = mpsc::sync_channel(lanes);
    stopping.store(!watcher.runs_done(0, count), Relaxed);
    std::thread::scope(|scope| {
        let start = |(processor, mut member): (Processor, Option<_>)| {
            let lane = Lane { processor, options, stopping: &stopping, count: lanes, color_fault: &color_fault };
            let (sender, next, work) = (sender.clone(), &next, &work);
            std::thread::Builder::new().spawn_scoped(scope, move || {
                member.iter_mut().for_each(BatchThread::wait_for_turn);
                let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
                    .take_while(|number| *number < count && !lane.is_stopping());
                let results = numbers.filter_map(|number| Some((number, work(number, &lane)?)));
                lane.within(|| results.for_each(|result| drop(sender.send(result))));
            })
        };
        // The threads that the system does allow do all the work.
        let refusals: Vec<_> = processors.into_iter().map(start).filter_map(Result::err).collect();
        drop(sender);
        match refusals.first() {
            Some(cause) if refusals.len() == lanes => {
                return Err(Error::Device(format!("cannot start a thread: {cause}")));
            }
            Some(cause) => watcher.warn(&format!("only {} threads could be started: {cause}", lanes - refusals.len())),
            None => {}
        }
        loop {
            match results.recv_timeout(Duration::from_millis(100)) {
                Ok((number, result)) => {
                    done(number, result, watcher);
                    finished += 1;
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    color_fault.get().inspect(|fault| watcher.warn(fault));
                    return Ok(finished == count);
                }
            }
            stopping.fetch_or(!watcher.runs_done(finished, count), Relaxed);
        }
    })
}

/// What a job has to show, and whether it was stopped before it had all.
pub struct Partial<T> {
    pub results: T,
    pub is_whole: bool,
}

impl<T> Partial<T> {
    pub fn whole(self) -> Result<T> {
        if self.is_whole { Ok(self.results) } else { Err(Error::Cancelled) }
    }
}

/// As [`side_by_side`], with the results by number, so that nothing depends on which run ended first. A failure stops
/// the rest.
pub fn by_number<T: Send>(
    runs: Runs<'_>,
    options: &Options,
    watcher: &mut dyn Watcher,
    work: impl Fn(u64, &Lane<'_>) -> Result<Option<T>> + Sync,
) -> Result<Partial<BTreeMap<u64, T>>> {
    let work =
        |number, lane: &Lane<'_>| work(number, lane).inspect_err(|_| lane.stopping.store(true, Relaxed)).transpose();
    let mut results = BTreeMap::new();
    let is_whole = side_by_side(runs, options, watcher, work, |number, result, _| _ = results.insert(number, result))?;
    let results = results.into_iter().map(|(number, result)| Ok((number, result?))).collect::<Result<_>>()?;
    Ok(Partial { results, is_whole })
}

/// As [`by_number`], for a job that is of no use unless it is whole.
pub fn all_in_order<T: Send>(
    runs: Runs<'_>,
    options: &Options,
    watcher: &mut dyn Watcher,
    work: impl Fn(u64, &Lane<'_>) -> Result<Option<T>> + Sync,
) -> Result<Vec<T>> {
    Ok(by_number(runs, options, watcher, work)?.whole()?.into_values().collect())
}
