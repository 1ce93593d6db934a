//! What jobs of many runs share: seeds, running side by side, and means with their intervals.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::Watcher;
use crate::exec::{Backend, Options, Processor};
use crate::machine::memory;
use crate::model::Scenario;
use crate::world::threefry;
use crate::{Error, Result};

/// A GPU is kept busy by about this many sites, from up to this many worlds.
const GPU_SITES: u64 = 1 << 23;
const GPU_WORLDS: u64 = 8;

/// Distinct for every `run`, and below 2⁵³, so that R and JSON keep every digit.
pub fn derived_seed(seed: u64, run: u64) -> u64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let [low, high] = threefry([seed as u32, (seed >> 32) as u32], [0, 0]);
    (u64::from(high) << 32 | u64::from(low)).wrapping_add(run.wrapping_mul(ODD)) % (1 << 53)
}

/// What each of the runs that go side by side is given.
pub struct Lane<'a> {
    pub processor: Processor,
    pub options: &'a Options,
    /// Set when the job is to stop.
    pub stopping: &'a AtomicBool,
}

impl Lane<'_> {
    pub fn is_stopping(&self) -> bool {
        self.stopping.load(Relaxed)
    }

    /// Runs `work` on one of the lane's own threads. From any other, each tick and each row would have to wake one.
    pub fn within<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.processor.install(work)
    }
}

/// Runs numbers `0..count`, several at a time, and gives `done` each result as it comes. `largest` is the world
/// that decides how many fit. `work` returns `None` for a run that was stopped. Returns whether all were finished.
pub fn side_by_side<T: Send>(
    count: u64,
    largest: &Scenario,
    options: &Options,
    watcher: &mut dyn Watcher,
    work: impl Fn(u64, &Lane<'_>) -> Option<T> + Sync,
    mut done: impl FnMut(u64, T, &mut dyn Watcher),
) -> Result<bool> {
    let processor = options.processor()?.vetted(largest.model, options, |warning| watcher.warn(&warning))?;
    let (bytes, threads) = (
        largest.check_fits(&processor, options.band_rows)?,
        options.threads.unwrap_or_else(rayon::current_num_threads),
    );
    let useful = if processor.backend() == Backend::Gpu {
        (GPU_SITES / largest.size().area()).min(GPU_WORLDS)
    } else {
        threads as u64
    };
    let fitting = if processor.uses_host_memory() { memory::available() / 4 * 3 / bytes.max(1) } else { u64::MAX };
    let lanes = useful.min(fitting).min(count).max(1) as usize;
    let each = Options { backend: processor.backend(), threads: Some((threads / lanes).max(1)), ..options.clone() };
    let processors = (0..lanes).map(|_| each.processor()).collect::<Result<Vec<_>>>()?;
    watcher.note(&format!(
        "Running {lanes} at a time on backend {} ({}).",
        processor.backend(),
        processors[0].device_name()
    ));

    let (next, stopping, mut finished) = (AtomicU64::new(0), AtomicBool::new(false), 0);
    let (sender, results) = mpsc::sync_channel(lanes);
    stopping.store(!watcher.runs_done(0, count), Relaxed);
    std::thread::scope(|scope| {
        for processor in processors {
            let (lane, sender, next, work) =
                (Lane { processor, options, stopping: &stopping }, sender.clone(), &next, &work);
            scope.spawn(move || {
                let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
                    .take_while(|number| *number < count && !lane.is_stopping());
                let results = numbers.filter_map(|number| Some((number, work(number, &lane)?)));
                lane.within(|| results.for_each(|result| drop(sender.send(result))));
            });
        }
        drop(sender);
        loop {
            match results.recv_timeout(Duration::from_millis(100)) {
                Ok((number, result)) => {
                    done(number, result, watcher);
                    finished += 1;
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            stopping.fetch_or(!watcher.runs_done(finished, count), Relaxed);
        }
    });
    Ok(finished == count)
}

/// As [`side_by_side`], with the results by number, so that nothing depends on which run ended first. A failure stops
/// the rest.
pub fn all_in_order<T: Send>(
    count: u64,
    largest: &Scenario,
    options: &Options,
    watcher: &mut dyn Watcher,
    work: impl Fn(u64, &Lane<'_>) -> Result<Option<T>> + Sync,
) -> Result<Vec<T>> {
    let work =
        |number, lane: &Lane<'_>| work(number, lane).inspect_err(|_| lane.stopping.store(true, Relaxed)).transpose();
    let mut results = BTreeMap::new();
    let finished =
        side_by_side(count, largest, options, watcher, work, |number, result, _| _ = results.insert(number, result))?;
    let results = results.into_values().collect::<Result<_>>()?;
    if finished { Ok(results) } else { Err(Error::Cancelled) }
}

/// A running mean and variance, by Welford's method.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mean {
    pub count: u64,
    pub value: f64,
    squares: f64,
}

impl Mean {
    pub fn add(&mut self, sample: f64) {
        self.count += 1;
        let step = sample - self.value;
        self.value += step / self.count as f64;
        self.squares += step * (sample - self.value);
    }

    /// Half of the 95% confidence interval, by Student's t. One sample has none.
    pub fn margin(&self) -> Option<f64> {
        const Z: f64 = 1.959_964;
        let freedom = self.count.checked_sub(1).filter(|freedom| *freedom > 0)?;
        let f = freedom as f64;
        // From the eighth on, Fisher's series is good to three decimals.
        let series = Z
            + (Z.powi(3) + Z) / (4.0 * f)
            + (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / (96.0 * f * f)
            + (3.0 * Z.powi(7) + 19.0 * Z.powi(5) + 17.0 * Z.powi(3) - 15.0 * Z) / (384.0 * f * f * f);
        let t = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365].get(freedom as usize - 1).copied().unwrap_or(series);
        Some(t * (self.squares / f / self.count as f64).sqrt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_the_table_of_students_t() {
        for (count, t) in [(2u32, 12.706), (9, 2.306), (30, 2.045), (1000, 1.962)] {
            let mut mean = Mean::default();
            (1..=count).for_each(|sample| mean.add(sample.into()));
            let standard_error = (f64::from(count + 1) / 12.0).sqrt();
            assert!(
                (mean.margin().unwrap() / standard_error - t).abs() < 0.001 && mean.value == f64::from(count + 1) / 2.0
            );
        }
    }
}
