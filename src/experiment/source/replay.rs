//! Making a picture's or a link's world again.

use std::sync::Arc;

use web_time::Instant;

use crate::error::refuse;
use crate::experiment::Watcher;
use crate::io::SavedDigest;
use crate::sim::{Simulation, Timeline};
use crate::{Result, text};

const TRIAL_SECONDS: f64 = 0.5;
const WORTH_SAYING_SECONDS: f64 = 5.0;

/// A world that is given as the end of a timeline.
pub struct Replay {
    pub timeline: Arc<Timeline>,
    pub end: u64,
    /// What the world must have there, where that was recorded.
    pub digest: Option<SavedDigest>,
}

impl Replay {
    /// Takes a world of the origin to the end, and says within a moment if that will take long. False if it was
    /// stopped.
    pub fn rebuild(&self, world: &mut Simulation, watcher: &mut dyn Watcher) -> Result<bool> {
        let (first, end, mut trial) = (world.tick(), self.end, Some(Instant::now()));
        watcher.begin("Rebuilding", world, end);
        let mut carry_on = |world: &Simulation| {
            if let Some(started) = trial.take_if(|started| started.elapsed().as_secs_f64() >= TRIAL_SECONDS) {
                let left =
                    started.elapsed().as_secs_f64() * (end - world.tick()) as f64 / (world.tick() - first) as f64;
                if left > WORTH_SAYING_SECONDS && left.is_finite() {
                    watcher.note(&format!(
                        "Rebuilding the world up to tick {} will take about {} at this pace. A snapshot opens at once.",
                        text::grouped(end),
                        text::duration(left)
                    ));
                }
            }
            watcher.carry_on(world)
        };
        if !world.play(self.timeline.entries(), &mut 0, end, &mut carry_on)? {
            return Ok(false);
        }
        self.check(world).map(|()| true)
    }

    /// Refuses a world that has come to the end with the wrong digest.
    pub fn check(&self, world: &mut Simulation) -> Result<()> {
        if let Some(digest) = &self.digest
            && !digest.is_of(world)?
        {
            refuse!("running its scenario again did not give the world that it shows");
        }
        Ok(())
    }
}
