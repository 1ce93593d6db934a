//! Starting a world, on a processor that has been checked for it.

use super::first_use::Choice;
use super::history::History;
use super::simulation::Simulation;
use crate::Result;
use crate::exec::{Options, Processor};
use crate::model::Scenario;

impl Simulation {
    /// Builds the scenario's world at its first tick, drawing a seed if it has none.
    ///
    /// # Errors
    /// If its parameters do not go together, it does not fit, or the GPU that was asked for cannot be used.
    pub fn new(scenario: &Scenario, options: &Options) -> Result<Self> {
        scenario.check()?;
        Self::build(scenario, options, options.processor_for(scenario)?, None)
    }

    /// With a `history`, the world starts empty, to be filled by [`Self::restore_chunk`].
    pub(crate) fn build(
        scenario: &Scenario,
        options: &Options,
        processor: Processor,
        history: Option<History>,
    ) -> Result<Self> {
        history.as_ref().map_or_else(|| scenario.check(), |history| scenario.check_from(history.tick))?;
        let mut warnings = Vec::new();
        let Choice { processor, why } = processor.chosen(scenario, 1, options, |it| warnings.push(it))?;
        let mut world = Self::unchecked(scenario, options, processor, history)?;
        world.warnings.splice(..0, warnings);
        world.why_this_backend = why;
        Ok(world)
    }

    /// Another world with the same cells and the same history, on the same processor.
    pub(crate) fn copy(&mut self, options: &Options) -> Result<Self> {
        let mut copy = Self::build(&self.scenario, options, self.processor.clone(), Some(self.history.clone()))?;
        self.read(self.scenario.size().rect(), |cells| copy.restore_chunk(cells))?;
        Ok(copy)
    }
}
