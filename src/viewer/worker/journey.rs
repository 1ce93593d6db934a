//! A world on its way along a course.

use std::time::Duration;

use web_time::Instant;

use super::course::{Course, Place};
use crate::Result;
use crate::sim::{Command, Entry, Id, Simulation};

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
        let end = self.course.wanted.tick.min(self.at.tick.saturating_add(ticks));
        let outcome = self.world.play(self.course.entries(), &mut self.at.steps, end, &mut ()).map(drop);
        self.debt += started.elapsed();
        self.at = self.course.place(self.world.tick(), self.at.steps);
        self.course.end = self.course.end.max(self.at.tick);
        outcome.inspect_err(|_| self.course.wanted = self.at)
    }

    /// It must have arrived.
    pub fn change(&mut self, command: Command, gesture: Id) -> Result<()> {
        let started = Instant::now();
        let entry = Entry::new(self.at.tick, command, gesture);
        self.world.apply_entry(&entry)?;
        self.debt += started.elapsed();
        self.course.add(entry);
        self.at = self.course.wanted;
        Ok(())
    }
}
