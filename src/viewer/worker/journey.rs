//! A world on its way along a course.

use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::course::{Course, Place};
use crate::Result;
use crate::sim::{Change, Simulation};
use crate::viewer::messages::Serial;

pub struct Journey {
    pub world: Simulation,
    /// The course passes it.
    pub at: Place,
    pub course: Course,
    /// The time that it would take to get here again, from the last keyframe.
    pub debt: Duration,
}

impl Journey {
    pub fn new(world: Simulation, at: Place, course: Course) -> Self {
        Self { world, at, course, debt: Duration::ZERO }
    }

    pub fn has_arrived(&self) -> bool {
        self.at == self.course.wanted
    }

    pub fn advance(&mut self, ticks: u64) -> Result<()> {
        self.course.aim_at(self.world.tick_after(ticks)?);
        self.follow(ticks)
    }

    /// Goes towards the wanted place by up to so many ticks. After an error it stays where it got to.
    pub fn follow(&mut self, ticks: u64) -> Result<()> {
        let started = Instant::now();
        let outcome = self.follow_to(self.course.wanted.tick.min(self.at.tick.saturating_add(ticks)));
        self.debt += started.elapsed();
        self.at.tick = self.world.tick();
        self.course.end = self.course.end.max(self.at.tick);
        outcome.inspect_err(|_| self.course.wanted = self.at)
    }

    fn follow_to(&mut self, end: u64) -> Result<()> {
        while let Some(step) = self.course.step_after(self.at).filter(|step| step.tick <= end).map(Arc::clone) {
            self.world.advance(step.tick - self.world.tick())?;
            self.world.change(&step.change)?;
            self.at = Place { tick: step.tick, steps: self.at.steps + 1, last: step.serial };
        }
        self.world.advance(end - self.world.tick())
    }

    /// It must have arrived.
    pub fn change(&mut self, change: Change, gesture: Serial) -> Result<()> {
        let started = Instant::now();
        self.world.change(&change)?;
        self.debt += started.elapsed();
        self.course.add(change, gesture);
        self.at = self.course.wanted;
        Ok(())
    }
}
