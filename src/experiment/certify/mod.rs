//! Proving a device: every model's trials, and then the benchmarks, at the sizes that fit.

mod benchmarks;
mod checks;
mod report;

use std::time::Duration;

use web_time::Instant;

use self::benchmarks::{Benchmark, Outcome};
use self::checks::{Check, RunMode, TrialChecks};
pub use self::report::Report;

use super::Watcher;
use crate::Result;
use crate::exec::Options;
use crate::model::{Model, Registry, SizeTier, file};
use crate::sim::{Simulation, first_use};

/// When each part ends, counted from the start. A driver that is compiling cannot be interrupted, so the last leaves a
/// margin to the time that users are promised.
#[derive(Clone, Copy, PartialEq)]
pub struct TimeBox {
    larger_checks: Duration,
    all_checks: Duration,
    benchmarks: Duration,
}

impl TimeBox {
    pub const FULL: Self = Self::of_seconds(160, 240, 270);
    pub const QUICK: Self = Self::of_seconds(20, 40, 45);

    const fn of_seconds(larger_checks: u64, all_checks: u64, benchmarks: u64) -> Self {
        Self {
            larger_checks: Duration::from_secs(larger_checks),
            all_checks: Duration::from_secs(all_checks),
            benchmarks: Duration::from_secs(benchmarks),
        }
    }
}

/// A registry's models, and model files, whose arithmetic no built-in model uses.
pub fn models(registry: &Registry) -> Result<Vec<&'static dyn Model>> {
    Ok([registry.all(), file::benchmarks()?].concat())
}

/// `options` must ask for a GPU. What it finds of each model replaces the verdicts from first use.
pub fn run(
    models: &[&'static dyn Model],
    options: &Options,
    time: TimeBox,
    watcher: &mut dyn Watcher,
) -> Result<Report> {
    let (gpu, started) = (options.shared_gpu()?, Instant::now());
    first_use::skip_checks(&gpu);
    let mut trials: Vec<TrialChecks> = models.iter().flat_map(|model| TrialChecks::all_of(*model)).collect();
    let targets: Vec<_> =
        models.iter().flat_map(|model| model.about().targets.iter().map(move |it| (*model, it))).collect();
    let steps = (SizeTier::ALL.len() * trials.len() + targets.len()) as u64;
    let mut progress = Meter { watcher, done: 0, all: steps, deadline: started + time.all_checks, was_stopped: false };

    // Small worlds go first, and each model's first trial before any second, so that a slow device gets to every model.
    for tier in SizeTier::ALL {
        for is_first in [true, false] {
            for trial_checks in trials.iter_mut().filter(|trial_checks| trial_checks.is_first() == is_first) {
                trial_checks.check(tier, options, started + time.larger_checks, &mut progress)?;
                progress.done += 1;
            }
        }
    }

    let checks_of = |name: &'static str| trials.iter().flat_map(|it| &it.checks).filter(move |it| it.model == name);
    for model in models {
        match checks_of(model.about().name).find_map(Check::finding) {
            Some(finding) => first_use::record_failure(&gpu, *model, finding)?,
            None if progress.was_stopped || checks_of(model.about().name).next().is_none() => {}
            None => first_use::forget_verdicts(&gpu, *model)?,
        }
    }

    progress.deadline = started + time.benchmarks;
    let mut benchmarks = Vec::new();
    for (position, &(model, target)) in targets.iter().enumerate() {
        let outcome = if checks_of(model.about().name).any(|check| check.difference.is_some()) {
            Outcome::Skipped("its results are wrong".to_owned())
        } else {
            // Nearly twice an even share, since most need far less.
            let allowed = 2 * progress.time_left() / (targets.len() - position + 1) as u32;
            benchmarks::measure(model, target, options, allowed, &mut progress)?
        };
        benchmarks.push(Benchmark { model, target, outcome });
        progress.done += 1;
    }
    Ok(Report { trials, benchmarks, was_stopped: progress.was_stopped, time, seconds: started.elapsed().as_secs_f64() })
}

/// Shows the many short worlds as one job, and ends them when the user or the clock says so.
struct Meter<'a> {
    watcher: &'a mut dyn Watcher,
    done: u64,
    all: u64,
    deadline: Instant,
    was_stopped: bool,
}

impl Meter<'_> {
    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    fn carry_on(&mut self) -> bool {
        self.was_stopped |= !self.watcher.runs_done(self.done, self.all);
        !self.was_stopped && !self.time_left().is_zero()
    }
}

impl Watcher for Meter<'_> {
    fn carry_on(&mut self, _: &Simulation) -> bool {
        Meter::carry_on(self)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::exec::Backend;

    fn report(time: TimeBox) -> Report {
        run(&models(&Registry::built_in()).unwrap(), &Backend::Gpu.into(), time, &mut ()).unwrap()
    }

    #[test]
    #[ignore = "slow, so `scripts/test full` runs it"]
    fn given_the_time_every_trial_runs_and_every_model_in_every_manner_and_both_forms() {
        let report = report(TimeBox::of_seconds(0, 86_400, 0)).to_json(&Value::Null, "");
        assert!(report["passed"] == true && report["unchecked"] == Value::Array(Vec::new()), "{report}");
        for model in models(&Registry::built_in()).unwrap() {
            let checks = || report["checks"].as_array().unwrap().iter().filter(|it| it["model"] == model.about().name);
            assert!(checks().any(|it| it["bands"] == 1) && checks().any(|it| it["bands"] == 4));
            assert!(checks().any(|it| it["manner"] == "resumed") && checks().any(|it| it["manner"] == "batched"));
            assert!(checks().any(|it| it["width"].as_u64() >= Some(270)));
            assert!(model.about().trials.iter().all(|trial| checks().any(|it| it["trial"] == trial.name)));
        }
    }

    #[test]
    fn what_there_was_no_time_for_is_named_and_no_checks_at_all_are_no_pass() {
        let report = report(TimeBox::of_seconds(0, 0, 0));
        let (json, page) = (report.to_json(&Value::Null, ""), report.to_markdown(&Value::Null, ""));
        assert!(json["passed"] == false && json["unchecked"][0]["trial"] == "conquest victory", "{json}");
        assert!(page.contains(": no time for any check") && page.contains("| - | no time |"), "{page}");
        assert!(json["benchmarks"].as_array().unwrap().iter().all(|it| it["skipped"] == "time ran out"), "{json}");
    }
}
