//! The targets of `docs/performance.md`, each measured in the largest world that memory and time allow.

use std::num::NonZeroU64;
use std::time::Duration;

use web_time::Instant;

use super::Meter;
use crate::exec::Options;
use crate::experiment::bench::{self, Measurement, Plan};
use crate::machine::memory;
use crate::model::shader::TILE;
use crate::model::{Goal, Model, Target};
use crate::render::FrameSize;
use crate::sim::Simulation;
use crate::{Error, Result, text};

const WARMUP: u64 = 500;
const TICKS: NonZeroU64 = NonZeroU64::new(100).expect("100 is not 0");
const FRAME: FrameSize = FrameSize { width: 1920, height: 1080 };
/// Less would say nothing about a card.
const SHORTEST_SIDE: u32 = 256;
const FEWEST_WORLDS: u64 = 16;

/// How much is run: a target's own worlds, or less.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    side: u32,
    worlds: NonZeroU64,
}

impl Extent {
    fn of(target: &Target) -> Self {
        Self { side: target.side, worlds: target.worlds() }
    }

    /// About a quarter less.
    fn smaller(self) -> Option<Self> {
        if self.worlds.get() > 1 {
            let worlds = NonZeroU64::new(self.worlds.get() * 3 / 4).filter(|worlds| worlds.get() >= FEWEST_WORLDS)?;
            return Some(Self { worlds, ..self });
        }
        let side = self.side * 7 / 8 / TILE * TILE;
        (side >= SHORTEST_SIDE).then_some(Self { side, ..self })
    }

    pub fn sites(self) -> f64 {
        f64::from(self.side).powi(2) * self.worlds.get() as f64
    }

    /// The arguments with which `bench` measures the same thing.
    pub fn arguments(self, model: &dyn Model, target: &Target) -> String {
        let settings: String = target.settings.split_whitespace().map(|pair| format!(" --set {pair}")).collect();
        let load = match target.goal {
            Goal::StatisticsCost(every, _) => format!(" --every {every}"),
            Goal::SitesPerSecondOf(..) => format!(" --worlds {}", self.worlds),
            Goal::FrameSeconds(_) => " --draw".to_owned(),
            _ => String::new(),
        };
        format!("{} --size {}{settings}{load}", model.about().name, self.side)
    }
}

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
    pub extent: Extent,
    pub measurement: Measurement,
    /// Ticks a second with no statistics, for a target that is about their cost.
    pub unburdened: Option<f64>,
    pub peak_host_bytes: Option<u64>,
}

impl Benchmark {
    pub fn arguments(&self) -> String {
        Extent::of(self.target).arguments(self.model, self.target)
    }

    pub fn figures(&self) -> Option<&Figures> {
        if let Outcome::Measured(figures) = &self.outcome { Some(figures) } else { None }
    }

    pub fn goal_in_words(&self) -> String {
        match self.target.goal {
            Goal::SitesPerSecond(rate) | Goal::SitesPerSecondOf(_, rate) => format!("{} sites/s", text::rate(rate)),
            Goal::TicksPerSecond(rate) => format!("{} ticks/s", text::rate(rate)),
            Goal::TicksPerSecondWithin(rate, bytes) => {
                format!("{} ticks/s, in under {} of host memory", text::rate(rate), text::bytes(bytes))
            }
            Goal::StatisticsCost(_, share) => format!("Under {:.0}% slower than without", 100.0 * share),
            Goal::FrameSeconds(seconds) => format!("Under {:.0} ms for a tick and its frame", 1e3 * seconds),
        }
    }

    /// What was measured, in the target's terms, and if that was the target's own world, whether it meets it.
    pub fn result(&self) -> Option<(String, Option<bool>)> {
        let Figures { extent, measurement, unburdened, peak_host_bytes } = self.figures()?;
        let rate = measurement.median();
        let (words, is_met) = match self.target.goal {
            Goal::SitesPerSecond(goal) | Goal::SitesPerSecondOf(_, goal) => {
                (format!("{} sites/s", text::rate(rate * extent.sites())), rate * extent.sites() >= goal)
            }
            Goal::TicksPerSecond(goal) => (format!("{} ticks/s", text::rate(rate)), rate >= goal),
            Goal::TicksPerSecondWithin(goal, most) => {
                let memory = peak_host_bytes.map_or("an unknown amount".to_owned(), text::bytes);
                let is_met = rate >= goal && peak_host_bytes.is_none_or(|bytes| bytes < most);
                (format!("{} ticks/s, in {memory}", text::rate(rate)), is_met)
            }
            Goal::StatisticsCost(_, most) => {
                let cost = 1.0 - rate / (*unburdened)?;
                (format!("{:.1}% slower", 100.0 * cost), cost < most)
            }
            Goal::FrameSeconds(most) => (format!("{} ms", text::rate(1e3 / rate)), 1.0 / rate < most),
        };
        Some(match extent.worlds.get() {
            _ if *extent == Extent::of(self.target) => (words, Some(is_met)),
            1 => (format!("{words}, at {0}x{0}", extent.side), None),
            worlds => (format!("{words}, in {worlds} worlds"), None),
        })
    }
}

/// Measures a target in the largest world that fits in memory and should take no longer than `allowed`.
pub(super) fn measure(
    model: &'static dyn Model,
    target: &Target,
    options: &Options,
    allowed: Duration,
    progress: &mut Meter<'_>,
) -> Result<Outcome> {
    if !progress.carry_on() {
        return Ok(cut_short(progress));
    }
    if target.worlds().get() > 1 && !cfg!(native) {
        return Ok(Outcome::Skipped("a page runs no batches".to_owned()));
    }
    let own = Extent::of(target);
    let ticks = plans(target, own).len() as u32 * (WARMUP + TICKS.get() + bench::PROFILED_TICKS) as u32;
    let in_full = tick_time(model, target, options, allowed / ticks)? * ticks;
    at_the_largest(own, |extent| {
        if in_full.mul_f64(extent.sites() / own.sites()) > allowed {
            return Err(Error::too_large(format!("it would take about {} s", text::grouped(in_full.as_secs().max(1)))));
        }
        progress.watcher.note(&format!("Timing {}", extent.arguments(model, target)));
        measure_at(model, target, extent, options, progress)
    })
}

/// Tries ever smaller extents for as long as they are too large.
fn at_the_largest(mut extent: Extent, mut measure: impl FnMut(Extent) -> Result<Outcome>) -> Result<Outcome> {
    loop {
        match (measure(extent), extent.smaller()) {
            (Err(Error::TooLarge(_)), Some(smaller)) => extent = smaller,
            (Err(Error::TooLarge(why)), None) => return Ok(Outcome::Skipped(why.to_string())),
            (outcome, _) => return outcome,
        }
    }
}

fn cut_short(progress: &Meter<'_>) -> Outcome {
    Outcome::Skipped(if progress.was_stopped { "stopped" } else { "time ran out" }.to_owned())
}

/// The last is the target's. Any before it is what that is compared with.
fn plans(target: &Target, extent: Extent) -> Vec<Plan> {
    let plain = Plan { worlds: extent.worlds, warmup: WARMUP, ticks: TICKS, every: None, draw: None, save: None };
    match target.goal {
        Goal::StatisticsCost(every, _) => vec![plain.clone(), Plan { every: NonZeroU64::new(every), ..plain }],
        Goal::FrameSeconds(_) => vec![Plan { draw: Some(FRAME), ..plain }],
        _ => vec![plain],
    }
}

fn measure_at(
    model: &'static dyn Model,
    target: &Target,
    extent: Extent,
    options: &Options,
    progress: &mut Meter<'_>,
) -> Result<Outcome> {
    let source = target.scenario(model, extent.side)?.into();
    let knows_peak = memory::forget_peak();
    let mut measurements = Vec::new();
    for plan in plans(target, extent) {
        match bench::measure(&source, options, &plan, progress, |_| Ok(()))? {
            Some(((), measurement)) => measurements.push(measurement),
            None => return Ok(cut_short(progress)),
        }
    }
    let measurement = measurements.remove(measurements.len() - 1);
    let unburdened = measurements.first().map(Measurement::median);
    let peak_host_bytes = memory::peak().filter(|_| knows_peak);
    Ok(Outcome::Measured(Box::new(Figures { extent, measurement, unburdened, peak_host_bytes })))
}

/// Guesses the time of the target's tick from smaller worlds. One that is too small to fill the device makes it
/// look slow, so they grow until the guess is under `wanted`, or the device is surely busy or full.
fn tick_time(model: &'static dyn Model, target: &Target, options: &Options, wanted: Duration) -> Result<Duration> {
    const TIMED_TICKS: u32 = 8;
    const SURELY_BUSY: Duration = Duration::from_millis(2);
    let full_side = target.side * target.worlds().get().isqrt() as u32;
    // Small enough for the general shaders, which are compiled already.
    let (mut side, mut guess) = (248.min(full_side), Duration::ZERO);
    loop {
        let mut world = match Simulation::new(&target.scenario(model, side)?, options) {
            Err(Error::TooLarge(_)) => return Ok(guess),
            world => world?,
        };
        world.advance(TIMED_TICKS.into())?;
        let started = Instant::now();
        world.advance(TIMED_TICKS.into())?;
        let tick = started.elapsed() / TIMED_TICKS;
        guess = tick.mul_f64((f64::from(full_side) / f64::from(side)).powi(2));
        if guess <= wanted || tick >= SURELY_BUSY || side == full_side {
            return Ok(guess);
        }
        side = (4 * side).min(full_side);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The last extent that is tried on a device with room for so many sites.
    fn tried(side: u32, worlds: u64, room: f64) -> (u32, u64) {
        let mut last = Extent { side, worlds: NonZeroU64::new(worlds).unwrap() };
        let outcome = at_the_largest(last, |extent| {
            last = extent;
            if extent.sites() > room { Err(Error::too_large(String::new())) } else { Err(Error::Cancelled) }
        });
        assert_eq!(outcome.is_err(), last.sites() <= room);
        (last.side, last.worlds.get())
    }

    #[test]
    fn a_card_of_8_gb_is_timed_on_about_the_largest_world_that_it_holds() {
        let room = 7.5e9 / 550.0;
        assert_eq!([256, 4096, 11_520].map(|side| tried(side, 1, room).0), [256, 3584, 3392]);
        assert_eq!(tried(128, 1024, room), (128, 768));
        assert!(tried(4096, 1, 100.0).0 >= SHORTEST_SIDE);
    }
}
