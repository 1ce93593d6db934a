//! The course of a world: its ticks, the events between them, and changes of scenario.

use std::num::NonZeroU64;
use std::sync::Arc;

use super::state::State;
use crate::Result;
use crate::exec::Executor;
use crate::machine::tasks;
use crate::model::{Call, Counting, Occasion, Parameters, Scenario, Statistics, Totals, add_to};
use crate::world::Timings;

/// The first tick after `tick` at which something that happens `every` so many ticks is due.
pub fn next_due(tick: u64, every: NonZeroU64) -> u64 {
    (tick / every + 1).saturating_mul(every.get())
}

/// The events of all ticks since a table's last row.
#[derive(Clone, Debug, PartialEq)]
pub struct Counts {
    pub totals: Totals,
    /// Whether a row at the present tick has them, so that the next tick starts from nothing.
    pub are_taken: bool,
}

impl Counts {
    /// For a table's first row, which covers no ticks.
    pub const FIRST: Self = Self { totals: Totals::new(), are_taken: true };
}

/// Names of extinct cells are forgotten each time that so many more have been released.
const RELEASES_BETWEEN_PRUNINGS: u64 = 256;

impl State {
    pub async fn advance(&mut self, ticks: u64, timings: Option<&mut Timings>) -> Result<()> {
        self.advance_with_rows(ticks, None, timings).await.map(drop)
    }

    /// Runs `ticks`, and returns [the row](Self::row) of each multiple of `every` that it reaches, with that tick.
    pub async fn advance_with_rows(
        &mut self,
        ticks: u64,
        every: Option<NonZeroU64>,
        mut timings: Option<&mut Timings>,
    ) -> Result<Vec<(u64, Statistics)>> {
        let (end, mut rows) = (self.tick_after(ticks)?, Vec::new());
        while self.history.tick < end {
            let (tick, added) = (self.history.tick, self.history.added);
            self.census = None;
            let of_events = self.let_events_happen().await?;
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
                self.run_towards(stop, every.filter(|_| !is_amended), &mut rows, timings.as_deref_mut()).await?;
            if is_amended {
                add_to(&mut events, &of_events);
                self.amend_for_releases(&mut events, added).await?;
            }
            self.count(&events);
            self.history.events = events;
            let tick = self.history.tick;
            if every.is_some_and(|every| tick % every == 0) {
                rows.push((tick, self.row().await?));
                self.take_counts();
            }
        }
        Ok(rows)
    }

    /// Runs up to `stop` or to a row before it, and returns the events since the last of `rows`. A GPU adds to those on
    /// its way, since stopping for each would leave it idle. A row of the tick at which it ends is the caller's.
    async fn run_towards(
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
        let world = match &mut self.executor {
            Executor::Gpu(world) if world.most_rows() > 0 => world,
            executor => {
                let stop = due.next().unwrap_or(stop);
                let events = executor.advance(start..stop, counting, timings).await?;
                self.history.tick = stop;
                return Ok(events);
            }
        };
        let taken = Vec::from_iter(due.by_ref().take(world.most_rows()));
        let stop = due.next().unwrap_or(stop);
        let (mut on_the_way, mut events) = world.advance_alone(start..stop, counting, &taken, timings).await?;
        self.history.tick = stop;
        if let Some(last) = on_the_way.pop_if(|row| row.tick == stop) {
            (self.census, events) = (Some(last.census), last.events);
        }
        for row in on_the_way {
            self.count(&row.events);
            rows.push((row.tick, self.row_of(&row.census, &row.events)));
            self.take_counts();
        }
        Ok(events)
    }

    fn count(&mut self, events: &[u64]) {
        if let Some(Counts { totals, are_taken }) = &mut self.counts {
            if std::mem::take(are_taken) {
                totals.clear();
            }
            add_to(totals, events);
        }
    }

    /// Notes that a row of the present tick will stay in its table.
    pub fn take_counts(&mut self) {
        self.counts.iter_mut().for_each(|counts| counts.are_taken = true);
    }

    /// The statistics, with the events of all ticks since the row before if the world counts those.
    pub async fn row(&mut self) -> Result<Statistics> {
        let census = self.census().await?;
        Ok(self.row_of(&census, &self.history.events))
    }

    fn row_of(&self, census: &[u64], of_last_tick: &[u64]) -> Statistics {
        let mut events = vec![0; self.scenario.about().events];
        add_to(&mut events, self.counts.as_ref().map_or(of_last_tick, |counts| &counts.totals));
        self.scenario.model.statistics(&self.scenario, census, &events)
    }

    /// After a tick before whose events `added` numbers had been given out.
    async fn amend_for_releases(&mut self, events: &mut [u64], added: u64) -> Result<()> {
        if let Some(deeds) = self.scenario.about().deeds.filter(|_| self.history.added > added) {
            let recount = self.probe(&deeds.recount(self.scenario.size(), added..self.history.added)).await?;
            deeds.amend(events, &recount);
        }
        Ok(())
    }

    /// Those of the tick that is about to run. Returns their counts.
    async fn let_events_happen(&mut self) -> Result<Totals> {
        let (tick, events) = (self.history.tick, Arc::clone(&self.scenario.events));
        // All are tried first, so that a refusal leaves the world as it was.
        let mut due: Vec<(usize, Parameters)> = Vec::new();
        for position in (0..events.len()).filter(|position| events[*position].is_due(tick)) {
            let mut parameters = due.last().map_or(&self.scenario.parameters, |(_, before)| before).clone();
            self.scenario.apply_event(position, tick, self.scenario.size(), &mut parameters)?;
            due.push((position, parameters));
        }
        let mut counts = vec![0; self.scenario.about().events];
        for (position, parameters) in due {
            add_to(&mut counts, &self.take_on(parameters).await?);
            let Some(deeds) = self.scenario.about().deeds else { continue };
            let added = self.history.added;
            let calls = deeds.calls(Occasion {
                event: &events[position],
                position,
                scenario: &self.scenario,
                tick,
                added: &mut self.history.added,
                species: &mut self.history.species,
            });
            add_to(&mut counts, &self.carry_out(calls.into_iter()).await?);
            if added / RELEASES_BETWEEN_PRUNINGS != self.history.added / RELEASES_BETWEEN_PRUNINGS {
                let cells = self.probe(&deeds.count_runs(self.scenario.size(), &self.history.species)).await?;
                self.history.species.forget_extinct(&cells);
            }
        }
        Ok(counts)
    }

    /// Takes on a scenario that differs from the present one only as [`Scenario::forked`] allows.
    pub async fn adopt(&mut self, wanted: &Scenario) -> Result<()> {
        let changed = self.scenario.forked(wanted, self.history.tick)?;
        self.processor.vouch_for(&changed)?;
        self.history.fork(&self.scenario, &changed);
        self.take_on(changed.parameters.clone()).await?;
        self.executor.set_seed(changed.seed.unwrap_or_default());
        self.scenario = changed;
        Ok(())
    }

    async fn take_on(&mut self, parameters: Parameters) -> Result<Totals> {
        if parameters == self.scenario.parameters {
            return Ok(Totals::new());
        }
        self.executor.set_parameters(&parameters)?;
        let before = std::mem::replace(&mut self.scenario.parameters, parameters);
        self.adapt(Some(&before)).await
    }

    /// Brings the cells into line with the parameters.
    pub(super) async fn adapt(&mut self, before: Option<&Parameters>) -> Result<Totals> {
        let Some(deeds) = self.scenario.about().deeds else { return Ok(Totals::new()) };
        self.carry_out(deeds.adapt(self.scenario.size(), before, &self.scenario.parameters)).await
    }

    async fn carry_out(&mut self, mut calls: impl Iterator<Item = Call> + Send) -> Result<Totals> {
        let mut counts = vec![0; self.scenario.about().events];
        while let Some(call) = self.processor.install(|| calls.next()) {
            tasks::breathe();
            self.census = None;
            add_to(&mut counts, &self.probe(&call).await?);
        }
        Ok(counts)
    }
}
