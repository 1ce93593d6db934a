//! A trial at ever larger sizes, against its known digests and the CPU engine.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use web_time::Instant;

use super::Meter;
use crate::exec::{Backend, Options};
use crate::experiment::many::{Lane, Runs, all_in_order};
use crate::experiment::verify;
use crate::io::TemporarySnapshot;
use crate::model::{Model, Registry, Scenario, SizeTier, Trial};
use crate::sim::Simulation;
use crate::world::{Digest, Size, View};
use crate::{Error, Result};

/// A larger world may take one part in this many of the time that is left.
const SHARE_OF_TIME_LEFT: u32 = 3;
const BATCH_WORLDS: u64 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunMode {
    /// In as few bands as the device allows.
    Whole,
    Banded,
    /// Saved half way in several bands, and carried on in as few as possible.
    Resumed,
    /// In the same dispatches as worlds with other seeds.
    Batched,
}

impl RunMode {
    pub fn name(self) -> &'static str {
        ["whole", "banded", "resumed", "batched"][self as usize]
    }

    pub fn is_plain(self) -> bool {
        matches!(self, Self::Whole | Self::Banded)
    }
}

pub struct Check {
    pub model: &'static str,
    pub trial: &'static str,
    pub size: Size,
    pub mode: RunMode,
    /// `None` if the world did not run to its end.
    pub bands: Option<usize>,
    /// `None` for a model that has none.
    pub known: Option<Digest>,
    pub difference: Option<String>,
}

impl Check {
    pub fn finding(&self) -> Option<String> {
        Some(format!("{} at {}, {}: {}", self.trial, self.size, self.mode.name(), self.difference.as_ref()?))
    }
}

/// One trial's checks, at ever larger sizes.
pub struct TrialChecks {
    pub model: &'static dyn Model,
    pub trial: &'static Trial,
    pub checks: Vec<Check>,
    /// The time that the last size took for each site. `None` once the device was wrong, or memory or time ran out.
    seconds_per_site: Option<f64>,
}

impl TrialChecks {
    pub fn all_of(model: &'static dyn Model) -> impl Iterator<Item = Self> {
        let begin = move |trial| Self { model, trial, checks: Vec::new(), seconds_per_site: Some(0.0) };
        model.about().trials.iter().map(begin)
    }

    pub fn is_first(&self) -> bool {
        self.model.about().trials[0].name == self.trial.name
    }

    /// Adds the checks at the next size, unless that is optional and would take too much of the time until `deadline`.
    pub(super) fn check(
        &mut self,
        tier: SizeTier,
        options: &Options,
        deadline: Instant,
        progress: &mut Meter<'_>,
    ) -> Result<()> {
        let Some(seconds_per_site) = self.seconds_per_site.take() else { return Ok(()) };
        let (trial, size) = (self.trial, self.trial.size(tier));
        let allowed = deadline.saturating_duration_since(Instant::now()) / SHARE_OF_TIME_LEFT;
        // Each model is to run with both general and specialised shaders.
        let is_optional = tier > SizeTier::ALL[usize::from(self.is_first())];
        if !progress.carry_on() || (is_optional && seconds_per_site * size.area() as f64 > allowed.as_secs_f64()) {
            return Ok(());
        }
        progress.watcher.note(&format!("Checking {}, {}, at {size}", self.model.about().name, trial.name));
        let options = &Options { batch: Some(BATCH_WORLDS as usize), ..options.clone() };
        let scenario = trial.scenario(self.model, tier)?;
        let lanes = Runs::new(BATCH_WORLDS, &scenario).lanes(&options.processor()?, options);
        let batched = lanes.is_ok_and(|(_, batches)| !batches.is_empty()).then_some(RunMode::Batched);
        // Saving is the slowest part, and is the same for all of a model's trials.
        let resumed = self.is_first().then_some(RunMode::Resumed);
        let modes = [RunMode::Whole, RunMode::Banded].into_iter().chain(resumed).chain(batched);
        let mut attempt = Attempt { trial, tier, scenario, options, progress, work: Duration::ZERO };
        match attempt.check_all(modes, &mut self.checks) {
            Err(error @ (Error::TooLarge(_) | Error::Write { .. })) if is_optional => {
                attempt.progress.watcher.note(&format!("Leaving out the larger worlds of {}: {error}", trial.name));
                return Ok(());
            }
            outcome => outcome?,
        }
        let is_exact = self.checks.iter().all(|check| check.difference.is_none());
        self.seconds_per_site = is_exact.then(|| attempt.work.as_secs_f64() / size.area() as f64);
        Ok(())
    }
}

struct Attempt<'a, 'b> {
    trial: &'static Trial,
    tier: SizeTier,
    scenario: Scenario,
    options: &'a Options,
    progress: &'a mut Meter<'b>,
    /// The time that grows with the world, which leaves out compiling.
    work: Duration,
}

impl Attempt<'_, '_> {
    fn check_all(&mut self, modes: impl Iterator<Item = RunMode>, checks: &mut Vec<Check>) -> Result<()> {
        let started = Instant::now();
        let mut on_cpu = Simulation::new(&self.scenario, &Backend::Cpu.into())?;
        self.work += started.elapsed();
        self.advance(&mut on_cpu, Trial::TICKS)?;
        for mode in modes {
            if !self.progress.carry_on() {
                break;
            }
            let outcome = match mode {
                RunMode::Batched => self.in_a_batch(&mut on_cpu).map(|difference| (Some(1), difference)),
                _ => self.run(mode).and_then(|mut it| {
                    Ok((Some(it.usage().bands), judge(self.trial, self.tier, &mut it, &mut on_cpu)?))
                }),
            };
            let (bands, difference) = match outcome {
                Err(Error::Cancelled) => break,
                // A snapshot that does not open is one that the device wrote or read wrongly.
                Err(error @ (Error::Device(_) | Error::Input(_))) => (None, Some(error.to_string())),
                outcome => outcome?,
            };
            let (model, size, known) = (self.scenario.model(), self.scenario.size(), self.trial.digest(self.tier));
            checks.push(Check { model, trial: self.trial.name, size, mode, bands, known, difference });
        }
        Ok(())
    }

    fn run(&mut self, mode: RunMode) -> Result<Simulation> {
        let band_rows = (mode != RunMode::Whole).then(|| self.trial.band_rows(self.tier));
        let mut world = Simulation::new(&self.scenario, &Options { band_rows, ..self.options.clone() })?;
        if mode == RunMode::Resumed {
            self.advance(&mut world, Trial::TICKS / 2)?;
            let started = Instant::now();
            world = reopened(world, self.options)?;
            self.work += started.elapsed();
        }
        self.advance(&mut world, Trial::TICKS)?;
        if world.tick() < Trial::TICKS { Err(Error::Cancelled) } else { Ok(world) }
    }

    fn advance(&mut self, world: &mut Simulation, end: u64) -> Result<()> {
        // The first tick may have to compile its shaders.
        world.advance(1)?;
        let started = Instant::now();
        world.advance_while(end, |_| self.progress.carry_on())?;
        self.work += started.elapsed();
        Ok(())
    }

    /// The last world of the batch is the trial's own. Returns how it differs.
    fn in_a_batch(&mut self, on_cpu: &mut Simulation) -> Result<Option<String>> {
        let &mut Self { trial, tier, ref scenario, options, .. } = self;
        let (on_cpu, work) = (Mutex::new(on_cpu), Mutex::new(&mut self.work));
        let run = |number: u64, lane: &Lane<'_>| {
            let still_to_come = BATCH_WORLDS - 1 - number;
            let scenario = scenario.clone().with_seed(scenario.seed.unwrap_or_default() + still_to_come);
            let mut world = Simulation::build(&scenario, options, lane.processor.clone(), None)?;
            world.advance(1)?;
            let started = Instant::now();
            world.advance(Trial::TICKS - 1)?;
            if still_to_come > 0 {
                return Ok(Some(None));
            }
            **work.lock().unwrap_or_else(PoisonError::into_inner) += started.elapsed();
            judge(trial, tier, &mut world, &mut on_cpu.lock().unwrap_or_else(PoisonError::into_inner)).map(Some)
        };
        Ok(all_in_order(Runs::new(BATCH_WORLDS, scenario), options, &mut (), run)?.pop().flatten())
    }
}

/// Saves a world and opens it again. It goes through a file, since it may be far larger than the host's memory.
fn reopened(mut world: Simulation, options: &Options) -> Result<Simulation> {
    let (registry, scratch) = (Registry::only(world.scenario().model), TemporarySnapshot::holding(&mut world)?);
    drop(world);
    registry.open(scratch.path(), options)
}

/// Compares the cells, the statistics and a picture.
fn judge(trial: &Trial, tier: SizeTier, world: &mut Simulation, on_cpu: &mut Simulation) -> Result<Option<String>> {
    let found_on_cpu = on_cpu.digest()?;
    if let Some(known) = trial.digest(tier).filter(|known| *known != found_on_cpu) {
        return Ok(Some(format!("the CPU's own digest is {found_on_cpu}, and should be {known}")));
    }
    let digests = [world.digest()?, found_on_cpu];
    if let Some(verify::Difference { site, what, found, expected, .. }) = verify::compare(world, on_cpu, digests)? {
        let site = site.map(|site| format!(" at site {site}")).unwrap_or_default();
        return Ok(Some(format!("{what}{site} is {found}, and should be {expected}")));
    }
    let view = View::covering(trial.size(tier).rect(), 3 * trial.scale, View::MOST_SAMPLES);
    Ok((world.texels(view, 0)? != on_cpu.texels(view, 0)?).then(|| "its picture is not the CPU's".to_owned()))
}
