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
}

impl Playback {
    pub fn new(world: Simulation, at: Cursor, timeline: PaneTimeline) -> Self {
        Self { world, at, timeline, replay_cost: Duration::ZERO }
    }

    pub fn has_arrived(&self) -> bool {
        self.at == self.timeline.wanted
    }

    pub fn advance(&mut self, ticks: u64) -> Result<()> {
        self.timeline.aim_at(self.world.tick_after(ticks)?);
        self.follow(ticks)
    }

    /// Goes towards the wanted cursor by up to so many ticks. After an error it stays where it got to.
    pub fn follow(&mut self, ticks: u64) -> Result<()> {
        let started = Instant::now();
        let end = self.timeline.wanted.tick.min(self.at.tick.saturating_add(ticks));
        let outcome = self.world.play(self.timeline.entries(), &mut self.at.applied, end, &mut ()).map(drop);
        self.replay_cost += started.elapsed();
        self.at = self.timeline.cursor(self.world.tick(), self.at.applied);
        self.timeline.end = self.timeline.end.max(self.at.tick);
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
