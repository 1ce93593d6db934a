//! Carrying out the commands that a scenario schedules, which are its events.

use std::sync::Arc;

use super::simulation::Simulation;
use crate::model::individuals::{events, species};
use crate::model::{Event, EventContext, Parameters, Totals, add_to};
use crate::{Result, text};

/// Names of extinct cells are forgotten each time that so many more have been released.
const RELEASES_BETWEEN_PRUNINGS: u64 = 256;

impl Simulation {
    /// Gives a new world's first cells the genomes that its scenario names, where the model's own start has not.
    pub(super) fn release_first_genomes(&mut self) -> Result<()> {
        let calls = events::calls_at_start(&self.scenario, &mut self.history.added, &mut self.history.species)?;
        self.run_probes(calls.into_iter()).map(drop)
    }

    /// Carries out the events of the tick that is about to run, and returns what they add to its counts.
    pub(super) fn let_events_happen(&mut self) -> Result<Totals> {
        let (tick, events) = (self.history.tick, Arc::clone(&self.scenario.events));
        // All are tried first, so that a refusal leaves the world as it was.
        let mut due: Vec<(usize, Parameters)> = Vec::new();
        for position in (0..events.len()).filter(|position| events[*position].is_due(tick)) {
            let mut parameters = due.last().map_or(&self.scenario.parameters, |(_, before)| before).clone();
            self.scenario.apply_event(position, tick, self.scenario.size(), &mut parameters)?;
            due.push((position, parameters));
        }
        let happening = due.iter().map(|(position, _)| &events[*position]);
        let numbering = events::check_numbers(happening, self.scenario.size(), self.history.added);
        numbering.map_err(|error| error.context(format_args!("at tick {}", text::grouped(tick))))?;
        let mut counts = vec![0; self.scenario.about().events];
        for (position, parameters) in due {
            add_to(&mut counts, &self.take_on(parameters)?);
            add_to(&mut counts, &self.carry_out_action(&events[position], position)?);
        }
        Ok(counts)
    }

    /// Does what an event does to the cells, as if it had this position in the scenario. The timeline is not told.
    pub(crate) fn carry_out_action(&mut self, event: &Event, position: usize) -> Result<Totals> {
        let Some(event_actions) = self.scenario.about().event_actions else { return Ok(Totals::new()) };
        let added = self.history.added;
        let calls = event_actions.calls(EventContext {
            event,
            position,
            scenario: &self.scenario,
            tick: self.history.tick,
            added: &mut self.history.added,
            species: &mut self.history.species,
        });
        let counts = self.run_probes(calls.into_iter())?;
        if added / RELEASES_BETWEEN_PRUNINGS != self.history.added / RELEASES_BETWEEN_PRUNINGS {
            let count = species::count_runs(self.scenario.size(), self.history.species.runs().map(|(run, _)| run));
            let cells = self.probe(&count)?;
            self.history.species.forget_extinct(&cells);
        }
        Ok(counts)
    }

    /// Corrects a tick's counts for the cells that its events released. `added` is `History::added` before those.
    pub(super) fn amend_for_releases(&mut self, events: &mut [u64], added: u64) -> Result<()> {
        if let Some(event_actions) = self.scenario.about().event_actions.filter(|_| self.history.added > added)
            && let Some(recount) = event_actions.recount(self.scenario.size(), added..self.history.added)
        {
            event_actions.amend(events, &self.probe(&recount)?);
        }
        Ok(())
    }
}
