//! Proving a device: every model's trials, and then the benchmarks that fit.

mod benchmarks;
mod checks;
mod report;

use std::time::Duration;

use web_time::Instant;

use self::benchmarks::{Benchmark, Outcome};
use self::checks::{Check, Manner};
pub use self::report::Report;

use super::Watcher;
use crate::Result;
use crate::exec::Options;
use crate::model::Registry;
use crate::sim::Simulation;
use crate::sim::first_use::{self, Verdict};

/// The time to aim for. The smallest checks run however long they take.
#[derive(Clone, Copy, PartialEq)]
pub struct TimeBox {
    checks: Duration,
    benchmarks: Duration,
}

impl TimeBox {
    pub const FULL: Self = Self { checks: Duration::from_secs(160), benchmarks: Duration::from_secs(100) };
    pub const QUICK: Self = Self { checks: Duration::from_secs(20), benchmarks: Duration::from_secs(20) };
}

/// `options` must ask for a GPU. Each model's verdict replaces the one from its first use.
pub fn run(registry: &Registry, options: &Options, time: TimeBox, watcher: &mut dyn Watcher) -> Result<Report> {
    let (gpu, started) = (options.shared_gpu()?, Instant::now());
    let trials: usize = registry.all.iter().map(|model| model.about().trials.len()).sum();
    let targets: usize = registry.all.iter().map(|model| model.about().targets.len()).sum();
    let mut progress = Meter { watcher, done: 0, all: (trials + targets) as u64, was_stopped: false };
    let (mut checks, mut benchmarks, mut exact) = (Vec::new(), Vec::new(), Vec::new());

    let deadline = Instant::now() + time.checks;
    for model in &registry.all {
        first_use::waive(&gpu, *model);
        let first = checks.len();
        for trial in model.about().trials {
            checks.extend(checks::climb(*model, trial, options, deadline, &mut progress)?);
            progress.done += 1;
        }
        match checks[first..].iter().find_map(Check::finding) {
            Some(finding) => first_use::remember(&gpu, *model, Verdict::Wrong(finding))?,
            None if progress.was_stopped => {}
            None => {
                first_use::remember(&gpu, *model, Verdict::Exact)?;
                exact.push(model.about().name);
            }
        }
    }

    let deadline = Instant::now() + time.benchmarks;
    for model in &registry.all {
        for target in model.about().targets {
            let outcome = if !progress.carry_on() {
                Outcome::Skipped("stopped".to_owned())
            } else if target.worlds().get() > 1 && !cfg!(native) {
                Outcome::Skipped("a page runs no batches".to_owned())
            } else if exact.contains(&model.about().name) {
                benchmarks::measure(*model, target, options, deadline, &mut progress)?
            } else {
                Outcome::Skipped("its results are wrong".to_owned())
            };
            benchmarks.push(Benchmark { model: *model, target, outcome });
            progress.done += 1;
        }
    }
    Ok(Report { checks, benchmarks, was_stopped: progress.was_stopped, time, seconds: started.elapsed().as_secs_f64() })
}

/// Shows the many short worlds as one job.
struct Meter<'a> {
    watcher: &'a mut dyn Watcher,
    done: u64,
    all: u64,
    was_stopped: bool,
}

impl Meter<'_> {
    fn carry_on(&mut self) -> bool {
        self.was_stopped |= !self.watcher.runs_done(self.done, self.all);
        !self.was_stopped
    }
}

impl Watcher for Meter<'_> {
    fn carry_on(&mut self, _: &Simulation) -> bool {
        Meter::carry_on(self)
    }
}
