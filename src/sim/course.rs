//! The course of a world: its ticks, the events between them, and changes of scenario.

use std::sync::Arc;

use super::state::State;
use crate::Result;
use crate::machine::tasks;
use crate::model::{Call, Occasion, Parameters, Scenario, Totals};
use crate::world::Timings;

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
