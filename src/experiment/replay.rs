//! Making a picture's world again.

use web_time::Instant;

use super::Watcher;
use crate::sim::{Log, Simulation};
use crate::{Result, text};

const TRIAL_SECONDS: f64 = 0.5;
const WORTH_SAYING_SECONDS: f64 = 5.0;

/// Runs the log's origin up to tick `end`, and says within a moment if that will take long. False if it was stopped.
pub fn rebuild(world: &mut Simulation, log: &Log, end: u64, watcher: &mut dyn Watcher) -> Result<bool> {
    let (first, mut trial) = (world.tick(), Some(Instant::now()));
    watcher.begin("Rebuilding", world, end);
    let mut carry_on = |world: &Simulation| {
        if let Some(started) = trial.take_if(|started| started.elapsed().as_secs_f64() >= TRIAL_SECONDS) {
            let left = started.elapsed().as_secs_f64() * (end - world.tick()) as f64 / (world.tick() - first) as f64;
            if left > WORTH_SAYING_SECONDS && left.is_finite() {
                watcher.note(&format!(
                    "Rebuilding the picture's world up to tick {} will take about {} at this pace. A snapshot opens at once.",
                    text::grouped(end),
                    text::duration(left)
                ));
            }
        }
        watcher.carry_on(world)
    };
    for (tick, change) in log.entries.iter().map(|entry| (entry.0, Some(&entry.1))).chain([(end, None)]) {
        world.advance_while(tick, &mut carry_on)?;
        if world.tick() < tick {
            return Ok(false);
        }
        change.map(|change| world.change(change)).transpose()?;
    }
    Ok(true)
}
