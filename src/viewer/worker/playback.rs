//! A pane's world, with the cursor that it has reached on the pane's timeline.

use std::time::Duration;

use web_time::Instant;

use super::timeline::{Cursor, PaneTimeline};
use crate::Result;
use crate::sim::{Command, Entry, Id, Simulation};

pub struct Playback {
    pub world: Simulation,
    /// This always lies on the way to the timeline's wanted cursor.
    pub at: Cursor,
    pub timeline: PaneTimeline,
    /// The time that it would take to get here again, from the last keyframe.
    pub replay_cost: Duration,
    /// The ticks that it has run, and the time that they took.
    pub ran: (u64, Duration),
}

impl Playback {
    pub fn new(world: Simulation, at: Cursor, timeline: PaneTimeline) -> Self {
        Self { world, at, timeline, replay_cost: Duration::ZERO, ran: (0, Duration::ZERO) }
    }

    pub fn has_arrived(&self) -> bool {
        self.at == self.timeline.wanted
    }

    /// `None` until it has run.
    pub fn seconds_per_tick(&self) -> Option<f64> {
        let (ticks, time) = self.ran;
        (ticks > 0).then(|| time.as_secs_f64() / ticks as f64)
    }

    /// Goes towards the wanted cursor by up to so many ticks. After an error it stays where it got to.
    pub fn follow(&mut self, ticks: u64) -> Result<()> {
        let started = Instant::now();
        let end = self.timeline.wanted.tick.min(self.at.tick.saturating_add(ticks));
        let outcome = self.world.play(self.timeline.entries(), &mut self.at.applied, end, &mut ()).map(drop);
        self.replay_cost += started.elapsed();
        self.ran = (self.ran.0 + (self.world.tick() - self.at.tick), self.ran.1 + started.elapsed());
        self.at = self.timeline.cursor(self.world.tick(), self.at.applied);
        self.timeline.end = self.timeline.end.max(self.at.tick);
        self.timeline.reached = self.timeline.reached.max(self.at.tick);
        outcome.inspect_err(|_| self.timeline.wanted = self.at)
    }

    /// Applies a new command. The world must be at the wanted cursor.
    pub fn change(&mut self, command: Command, gesture: Id) -> Result<()> {
        let started = Instant::now();
        let entry = Entry::new(self.at.tick, command, gesture);
        self.world.apply_entry(&entry)?;
        self.replay_cost += started.elapsed();
        self.timeline.add(entry);
        self.at = self.timeline.wanted;
        Ok(())
    }
}
