//! The targets of `docs/performance.md`, measured where they fit a device's memory and the time.

use std::num::NonZeroU64;
use std::time::Duration;

use web_time::Instant;

use super::Meter;
use crate::exec::Options;
use crate::experiment::bench::{self, Measurement, Plan};
use crate::machine::memory;
use crate::model::{Aim, Model, Target};
use crate::render::FrameSize;
use crate::sim::Simulation;
use crate::{Error, Result, text};

const WARMUP: u64 = 500;
const TICKS: NonZeroU64 = NonZeroU64::new(100).expect("100 is not 0");
const FRAME: FrameSize = FrameSize { width: 1920, height: 1080 };

pub struct Benchmark {
    pub model: &'static dyn Model,
    pub target: &'static Target,
    pub outcome: Outcome,
}

pub enum Outcome {
    Measured(Box<Figures>),
    /// With the reason.
    Skipped(String),
}

pub struct Figures {
    pub measurement: Measurement,
    /// Ticks a second with no statistics, for a target that is about their cost.
    pub unburdened: Option<f64>,
    pub peak_host_bytes: Option<u64>,
}

impl Benchmark {
    /// The arguments with which `bench` measures the same.
    pub fn arguments(&self) -> String {
        let Target { side, settings, aim } = self.target;
        let settings: String = settings.split_whitespace().map(|pair| format!(" --set {pair}")).collect();
        let load = match aim {
            Aim::StatisticsCost(every, _) => format!(" --every {every}"),
            Aim::SitesPerSecondOf(worlds, _) => format!(" --worlds {worlds}"),
            Aim::FrameSeconds(_) => " --draw".to_owned(),
            _ => String::new(),
        };
        format!("{} --size {side}{settings}{load}", self.model.about().name)
    }

    pub fn figures(&self) -> Option<&Figures> {
        if let Outcome::Measured(figures) = &self.outcome { Some(figures) } else { None }
    }

    pub fn sites(&self) -> f64 {
        f64::from(self.target.side).powi(2) * self.target.worlds().get() as f64
    }

    pub fn aim_in_words(&self) -> String {
        match self.target.aim {
            Aim::SitesPerSecond(rate) | Aim::SitesPerSecondOf(_, rate) => format!("{} sites/s", text::rate(rate)),
            Aim::TicksPerSecond(rate) => format!("{} ticks/s", text::rate(rate)),
            Aim::TicksPerSecondWithin(rate, bytes) => {
                format!("{} ticks/s, in under {} of host memory", text::rate(rate), text::bytes(bytes))
            }
            Aim::StatisticsCost(_, share) => format!("Under {:.0}% slower than without", 100.0 * share),
            Aim::FrameSeconds(seconds) => format!("Under {:.0} ms for a tick and its frame", 1e3 * seconds),
        }
    }

    /// What was measured, in the target's terms, and whether that meets it.
    pub fn result(&self) -> Option<(String, bool)> {
        let Figures { measurement, unburdened, peak_host_bytes } = self.figures()?;
        let rate = measurement.median();
        Some(match self.target.aim {
            Aim::SitesPerSecond(aim) | Aim::SitesPerSecondOf(_, aim) => {
                (format!("{} sites/s", text::rate(rate * self.sites())), rate * self.sites() >= aim)
            }
            Aim::TicksPerSecond(aim) => (format!("{} ticks/s", text::rate(rate)), rate >= aim),
            Aim::TicksPerSecondWithin(aim, most) => {
                let memory = peak_host_bytes.map_or("an unknown amount".to_owned(), text::bytes);
                let is_met = rate >= aim && peak_host_bytes.is_none_or(|bytes| bytes < most);
                (format!("{} ticks/s, in {memory}", text::rate(rate)), is_met)
            }
            Aim::StatisticsCost(_, most) => {
                let cost = 1.0 - rate / (*unburdened)?;
                (format!("{:.1}% slower", 100.0 * cost), cost < most)
            }
            Aim::FrameSeconds(most) => (format!("{} ms", text::rate(1e3 / rate)), 1.0 / rate < most),
        })
    }
}

pub(super) fn measure(
    model: &'static dyn Model,
    target: &Target,
    options: &Options,
    deadline: Instant,
    progress: &mut Meter<'_>,
) -> Result<Outcome> {
    match measure_if_quick(model, target, options, deadline, progress) {
        Err(Error::TooLarge(_)) => Ok(Outcome::Skipped("it does not fit in memory".to_owned())),
        outcome => outcome,
    }
}

fn measure_if_quick(
    model: &'static dyn Model,
    target: &Target,
    options: &Options,
    deadline: Instant,
    progress: &mut Meter<'_>,
) -> Result<Outcome> {
    let scenario = target.scenario(model, target.side)?;
    scenario.check_fits(&options.processor()?, None)?;
    let plain = Plan { worlds: target.worlds(), warmup: WARMUP, ticks: TICKS, every: None, draw: None, save: None };
    let plans = match target.aim {
        Aim::StatisticsCost(every, _) => vec![plain.clone(), Plan { every: NonZeroU64::new(every), ..plain }],
        Aim::FrameSeconds(_) => vec![Plan { draw: Some(FRAME), ..plain }],
        _ => vec![plain],
    };
    // Half of what is left, so that a slow one cannot crowd out all the others.
    let allowed = deadline.saturating_duration_since(Instant::now()) / 2;
    let ticks = plans.len() as u32 * (WARMUP + TICKS.get() + bench::PROFILED_TICKS) as u32;
    let expected = tick_time(model, target, options, allowed / ticks)? * ticks;
    if expected > allowed {
        return Ok(Outcome::Skipped(format!("it would take about {} s", text::grouped(expected.as_secs().max(1)))));
    }

    let knows_peak = memory::forget_peak();
    let mut measurements = Vec::new();
    for plan in &plans {
        let measured = bench::measure(&scenario.clone().into(), options, plan, progress, |_| Ok(()))?;
        measurements.extend(measured.map(|((), measurement)| measurement));
    }
    let Some(measurement) = measurements.pop().filter(|_| !progress.was_stopped) else {
        return Ok(Outcome::Skipped("stopped".to_owned()));
    };
    let unburdened = measurements.first().map(Measurement::median);
    let peak_host_bytes = memory::peak().filter(|_| knows_peak);
    Ok(Outcome::Measured(Box::new(Figures { measurement, unburdened, peak_host_bytes })))
}

/// Guesses the time of the target's tick from smaller worlds. One that is too small to fill the device makes it
/// look slow, so they grow until the guess is under `wanted` or the device is surely busy.
fn tick_time(model: &'static dyn Model, target: &Target, options: &Options, wanted: Duration) -> Result<Duration> {
    const TIMED_TICKS: u32 = 8;
    const SURELY_BUSY: Duration = Duration::from_millis(2);
    // Small enough for the general shaders, which are compiled already.
    let full_side = target.side * target.worlds().get().isqrt() as u32;
    let mut side = 248.min(full_side);
    loop {
        let mut world = Simulation::new(&target.scenario(model, side)?, options)?;
        world.advance(TIMED_TICKS.into())?;
        let started = Instant::now();
        world.advance(TIMED_TICKS.into())?;
        let tick = started.elapsed() / TIMED_TICKS;
        let guess = tick.mul_f64((f64::from(full_side) / f64::from(side)).powi(2));
        if guess <= wanted || tick >= SURELY_BUSY || side == full_side {
            return Ok(guess);
        }
        side = (4 * side).min(full_side);
    }
}
