//! The course of a world: its ticks, the events between them, and changes of scenario.

use std::num::NonZeroU64;
use std::sync::Arc;

use super::state::State;
use crate::Result;
use crate::exec::Executor;
use crate::machine::tasks;
use crate::model::{Call, Occasion, Parameters, Scenario, Statistics, Totals};
use crate::world::Timings;

/// The first tick after `tick` at which something that happens `every` so many ticks is due.
pub fn next_due(tick: u64, every: NonZeroU64) -> u64 {
    (tick / every + 1).saturating_mul(every.get())
}

fn add(sums: &mut Totals, more: &[u64]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

impl State {
    pub async fn advance(&mut self, ticks: u64, mut timings: Option<&mut Timings>) -> Result<()> {
        let end = self.tick_after(ticks)?;
        while self.history.tick < end {
            let (tick, added) = (self.history.tick, self.history.added);
            self.census = None;
            let of_events = self.let_events_happen().await?;
            let stop = self.scenario.events.iter().filter_map(|event| event.next_from(tick + 1)).fold(end, u64::min);
            self.history.events = self.executor.advance(tick..stop, timings.as_deref_mut()).await?;
            self.history.tick = stop;
            if let Some(deeds) = self.scenario.about().deeds.filter(|_| end == tick + 1) {
                add(&mut self.history.events, &of_events);
                if self.history.added > added {
                    let recount = self.probe(&deeds.recount(self.scenario.size(), added..self.history.added)).await?;
                    deeds.amend(&mut self.history.events, &recount);
                }
            }
        }
        Ok(())
    }

    /// Runs from one to `ticks` ticks, and returns the statistics of each multiple of `every` that it reaches, with
    /// that tick. A GPU takes many on its way, since stopping for each would leave it idle. Others stop at the first.
    pub async fn advance_with_rows(&mut self, ticks: u64, every: NonZeroU64) -> Result<Vec<(u64, Statistics)>> {
        let (start, end) = (self.history.tick, self.tick_after(ticks)?);
        let first = next_due(start, every);
        let next_event = self.scenario.events.iter().filter_map(|event| event.next_from(start)).fold(end, u64::min);
        let world = match &mut self.executor {
            Executor::Gpu(world) if world.most_rows() > 0 && first <= next_event => world,
            _ => {
                self.advance(first.min(end) - start, None).await?;
                return Ok(if first <= end { vec![(first, self.statistics().await?)] } else { Vec::new() });
            }
        };
        let multiples = std::iter::successors(Some(first), |tick| Some(next_due(*tick, every)));
        let due: Vec<u64> = multiples.take_while(|tick| *tick <= next_event).take(world.most_rows()).collect();
        let stop = if due.len() == world.most_rows() { due[due.len() - 1] } else { next_event };
        self.census = None;
        let (rows, events) = world.advance_alone(start..stop, &due, None).await?;
        (self.history.tick, self.history.events) = (stop, events);
        self.census = rows.last().filter(|row| row.tick == stop).map(|row| row.census.clone());
        let model = self.scenario.model;
        Ok(rows.iter().map(|row| (row.tick, model.statistics(&self.scenario, &row.census, &row.events))).collect())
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
            add(&mut counts, &self.take_on(parameters).await?);
            let Some(deeds) = self.scenario.about().deeds else { continue };
            let calls = deeds.calls(Occasion {
                event: &events[position],
                position,
                scenario: &self.scenario,
                tick,
                added: &mut self.history.added,
                species: &mut self.history.species,
            });
            add(&mut counts, &self.carry_out(calls.into_iter()).await?);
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
            add(&mut counts, &self.probe(&call).await?);
        }
        Ok(counts)
    }
}
