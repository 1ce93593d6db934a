//! Advancing a world: its ticks, the events between them, and rows of statistics on the way.

use std::num::NonZeroU64;

use web_time::Instant;

use super::simulation::Simulation;
use crate::error::refuse;
use crate::exec::Slice;
use crate::machine::tasks;
use crate::model::{Counting, LAST_TICK, Statistics, Totals, add_to};
use crate::world::Timings;
use crate::{Error, Result, text};

/// How far a long call has got, in ticks or in runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// How many are finished.
    pub done: u64,
    /// How many there are.
    pub all: u64,
}

/// The first tick after `tick` at which something that happens `every` so many ticks is due.
pub fn next_due(tick: u64, every: NonZeroU64) -> u64 {
    (tick / every + 1).saturating_mul(every.get())
}

impl Simulation {
    /// Runs `ticks` more ticks with their events, and returns when they are done. Many in one call run faster than one
    /// by one.
    ///
    /// # Errors
    /// If the device fails, the run would pass tick 2⁵³, or events set values that do not go together. On the endless
    /// plane, [`Error::TooLarge`] if memory or coordinates run out, and with a model file, [`Error::Input`] if its code
    /// faults. After those two the world is whole, at an earlier tick.
    pub fn advance(&mut self, ticks: u64) -> Result<()> {
        self.advance_with_rows(ticks, None, None).map(drop)
    }

    /// As [`Self::advance`], but asks `carry_on` about ten times a second.
    ///
    /// # Errors
    /// Also [`Error::Cancelled`] if that says no. The world is then whole, at an earlier tick.
    pub fn advance_watched(&mut self, ticks: u64, mut carry_on: impl FnMut(Progress) -> bool) -> Result<()> {
        let start = self.tick();
        let end = self.tick_after(ticks)?;
        self.advance_while(end, |world| carry_on(Progress { done: world.tick() - start, all: ticks }))?;
        if self.tick() == end { Ok(()) } else { Err(Error::Cancelled) }
    }

    /// Runs up to tick `end` in slices short enough to stay responsive, for as long as `carry_on` says so.
    pub(crate) fn advance_while(&mut self, end: u64, mut carry_on: impl FnMut(&Self) -> bool) -> Result<()> {
        while self.tick() < end && carry_on(self) {
            self.advance_slice(end, None)?;
        }
        Ok(())
    }

    /// Runs about a tenth of a second of ticks, but not past `end`. With `every`, it returns rows as
    /// [`Self::advance_with_rows`] does.
    pub(crate) fn advance_slice(&mut self, end: u64, every: Option<NonZeroU64>) -> Result<Vec<(u64, Statistics)>> {
        let (start, started) = (self.tick(), Instant::now());
        let mut ticks =
            self.on_gpu().and_then(|world| world.batch_slice()).unwrap_or(self.slice).ticks.min(end - start);
        if self.scenario.is_endless() {
            ticks = ticks.min(Slice::LONGEST_ON_PLANE);
        }
        // A world that may run out of room or fault stops at each row, so that none is lost.
        if self.scenario.is_endless() || self.scenario.about().can_fault() {
            ticks = every.map_or(ticks, |every| ticks.min(next_due(start, every) - start));
        }
        let rows = self.advance_with_rows(ticks, every, None)?;
        self.slice.learn(self.tick() - start, started.elapsed());
        Ok(rows)
    }

    pub(crate) fn tick_after(&self, ticks: u64) -> Result<u64> {
        match self.history.tick.checked_add(ticks) {
            Some(end) if end <= LAST_TICK => Ok(end),
            _ => refuse!("a run cannot go past tick {}", text::grouped(LAST_TICK)),
        }
    }

    /// Runs `ticks`, and returns [the row](Self::row) of each multiple of `every` that it reaches, with that tick.
    pub(crate) fn advance_with_rows(
        &mut self,
        ticks: u64,
        every: Option<NonZeroU64>,
        mut timings: Option<&mut Timings>,
    ) -> Result<Vec<(u64, Statistics)>> {
        let (end, mut rows) = (self.tick_after(ticks)?, Vec::new());
        while self.history.tick < end {
            let (tick, added) = (self.history.tick, self.history.added);
            self.census = None;
            tasks::yield_now();
            let of_events = self.let_events_happen()?;
            let next_event = self.scenario.events.iter().filter_map(|event| event.next_from(tick + 1));
            let mut stop = next_event.fold(end, u64::min);
            // A tick runs by itself if its own counts are needed: to amend them for its events, or as the last.
            let is_counted = self.counts.is_some() || every.is_some() || end == tick + 1;
            let is_amended = is_counted && (self.history.added > added || of_events.iter().any(|count| *count != 0));
            if is_amended {
                stop = tick + 1;
            } else if self.counts.is_some() && stop == end && end > tick + 1 {
                stop = end - 1;
            }
            let mut events =
                self.run_towards(stop, every.filter(|_| !is_amended), &mut rows, timings.as_deref_mut())?;
            if is_amended {
                add_to(&mut events, &of_events);
                self.amend_for_releases(&mut events, added)?;
            }
            self.counts.iter_mut().for_each(|counts| counts.add(&events));
            self.history.events = events;
            let tick = self.history.tick;
            if every.is_some_and(|every| tick % every == 0) {
                rows.push((tick, self.row()?));
                self.take_counts();
            }
        }
        Ok(rows)
    }

    /// Runs up to `stop` or to an earlier row, and returns the events since the last of `rows`. A GPU adds rows on its
    /// way, since stopping for each would leave it idle. The caller makes the row of the final tick.
    fn run_towards(
        &mut self,
        stop: u64,
        every: Option<NonZeroU64>,
        rows: &mut Vec<(u64, Statistics)>,
        timings: Option<&mut Timings>,
    ) -> Result<Totals> {
        let start = self.history.tick;
        let counting = if self.counts.is_some() { Counting::AllTicks } else { Counting::LastTick };
        let after = |tick: &u64| every.map(|every| next_due(*tick, every)).filter(|due| *due <= stop);
        let mut due = std::iter::successors(after(&start), after);
        let Some(world) = self.on_gpu().filter(|world| world.most_rows() > 0) else {
            let stop = due.next().unwrap_or(stop);
            let outcome = self.processor.execute_ticks(|| self.executor.advance(start..stop, counting, timings));
            let events = outcome.inspect_err(|_| self.note_halt())?;
            self.check_for_fault()?;
            self.history.tick = stop;
            return Ok(events);
        };
        let taken = Vec::from_iter(due.by_ref().take(world.most_rows()));
        let stop = due.next().unwrap_or(stop);
        let (mut on_the_way, mut events) = world.advance_alone(start..stop, counting, &taken, timings)?;
        self.history.tick = stop;
        if let Some(last) = on_the_way.pop_if(|row| row.tick == stop) {
            (self.census, events) = (Some(last.census), last.events);
        }
        for row in on_the_way {
            self.counts.iter_mut().for_each(|counts| counts.add(&row.events));
            rows.push((row.tick, self.row_of(&row.census, &row.events)));
            self.take_counts();
        }
        Ok(events)
    }

    /// Notes that a row of the present tick will stay in its table.
    pub(crate) fn take_counts(&mut self) {
        self.counts.iter_mut().for_each(|counts| counts.are_taken = true);
    }

    /// The statistics, with the events of all ticks since the row before if the world counts those.
    pub(crate) fn row(&mut self) -> Result<Statistics> {
        let census = self.census()?;
        Ok(self.row_of(&census, &self.history.events))
    }

    fn row_of(&self, census: &[u64], of_last_tick: &[u64]) -> Statistics {
        let mut events = vec![0; self.scenario.about().events];
        add_to(&mut events, self.counts.as_ref().map_or(of_last_tick, |counts| &counts.totals));
        self.scenario.model.statistics(&self.scenario, census, &events)
    }
}
