//! Whether a card or the CPU is the faster for a world of some size, by timing both on a trial of about that size.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use web_time::Instant;

use super::Choice;
use super::records::{Findings, Subject};
use crate::exec::gpu::Gpu;
use crate::exec::{Options, Processor};
use crate::model::{HostBackend, Model, Scenario};
use crate::sim::simulation::Simulation;
use crate::world::Size;
use crate::{Error, Result};

/// A larger trial would take long to make. One of this size is beyond most caches, and keeps a laptop's card busy.
const MOST_BYTES: u64 = 160 << 20;
/// In one tick of a model file, which keeps its trial to some seconds.
const MOST_INSTRUCTIONS: u64 = 1 << 36;
const SIDES: std::ops::RangeInclusive<u32> = 16..=4096;
/// A whole number of every model's longest stride.
const FEWEST_TICKS: u64 = 4;
/// Long enough for an idle card to raise its clock.
const SHORTEST_TIMING: Duration = Duration::from_millis(60);

/// In ticks a second.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Speeds {
    card: f64,
    cpu: f64,
}

static SPEEDS: Findings<Speeds> = Findings::new();

/// Chooses the faster of the two for `worlds` such worlds at once.
pub fn faster(gpu: &Gpu, cpu: Processor, scenario: &Scenario, worlds: u64, options: &Options) -> Result<Choice> {
    let card = Processor::Gpu(gpu.clone());
    let fits_the_host = scenario.check_fits(&cpu, options.band_rows).is_ok();
    let Some(trial) = scenario.about().trials.first().filter(|_| fits_the_host) else {
        return Ok(Choice { processor: card, why: None });
    };
    let size = size_to_time(scenario.model, scenario.size().area().saturating_mul(worlds));
    let timed = trial.scenario_of_size(scenario.model, size)?.with_rules_of(scenario);
    let subject =
        Subject::new(gpu, &timed, gpu.variant(size), format!("speed at {size} against {}", cpu.device_name()))?;
    let time_both = || Ok(Speeds { card: speed(&timed, &card)?, cpu: speed(&timed, &cpu)? });
    let speeds = match SPEEDS.get(subject, time_both) {
        // The world itself may be smaller or may not fault, or else will say what is wrong.
        Err(Error::TooLarge(_) | Error::Input(_)) => return Ok(Choice { processor: card, why: None }),
        speeds => speeds?,
    };
    let (processor, other, ratio) = if speeds.card >= speeds.cpu {
        (card, "the CPU", speeds.card / speeds.cpu)
    } else {
        (cpu, &*gpu.info.name, speeds.cpu / speeds.card)
    };
    Ok(Choice { processor, why: Some(format!(", which ran a trial at {size} {ratio:.1} times as fast as {other}")) })
}

/// The nearest square whose side is a power of two, so that few sizes are ever timed.
fn size_to_time(model: &dyn Model, sites: u64) -> Size {
    let nearest = ((sites as f64).log2() / 2.0).round().exp2() as u32;
    let mut side = nearest.clamp(*SIDES.start(), *SIDES.end());
    let cost = model.about().code.map_or(0, |code| code.cost());
    let is_large =
        |size: Size| model.host_bytes(size, HostBackend::Cpu) > MOST_BYTES || size.area() * cost > MOST_INSTRUCTIONS;
    while side > *SIDES.start() && is_large(Size::fixed(side, side)) {
        side /= 2;
    }
    Size::fixed(side, side)
}

fn speed(timed: &Scenario, processor: &Processor) -> Result<f64> {
    let mut world = Simulation::unchecked(timed, &Options::default(), processor.clone(), None)?;
    // These compile the shaders, and touch the memory.
    let mut ticks = FEWEST_TICKS;
    world.advance(ticks)?;
    loop {
        let started = Instant::now();
        world.advance(ticks)?;
        if started.elapsed() >= SHORTEST_TIMING {
            return Ok(ticks as f64 / started.elapsed().as_secs_f64());
        }
        ticks *= 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_trial_has_about_the_worlds_size_up_to_a_limit() {
        let side = |model, sites| size_to_time(Scenario::new(model).unwrap().model, sites).width();
        assert_eq!([9, 40 * 40, 300 * 300, 1 << 40].map(|sites| side("competition", sites)), [16, 32, 256, 512]);
        assert_eq!(side("life", u64::MAX), 4096);
    }
}
