//! Changing the text of a running world's model file.

use super::command::Command;
use super::simulation::Simulation;
use crate::Result;
use crate::error::refuse;
use crate::model::rewriting::{FieldMap, Rewritten};
use crate::model::{Cells, Scenario};

impl Simulation {
    /// Goes on from the present cells under another text of the world's model file. Fields and parameters are matched
    /// by name. A new field starts at 0, and a parameter keeps its value unless its default has changed.
    ///
    /// # Errors
    /// If the text has a mistake, faults in its first tick, or has fields that the cells do not fit. The world then
    /// keeps its rules.
    pub fn rewrite(&mut self, text: &str) -> Result<()> {
        let command = Command::rewrite_as(&self.scenario_under(text)?.0);
        self.check(&command)?;
        self.apply(command)
    }

    /// A text that can fault is tried for a tick on a copy, so that it does not stop a world that was running.
    pub(super) fn try_rules(&mut self, text: &str) -> Result<()> {
        if self.scenario_under(text)?.0.about().can_fault() {
            let mut trial = self.under_rules(text)?;
            trial.advance(1)?;
            trial.statistics()?;
        }
        Ok(())
    }

    fn scenario_under(&self, text: &str) -> Result<(Scenario, FieldMap)> {
        match self.scenario.rewritten(text)? {
            Rewritten { scenario, cells: Ok(map) } => Ok((scenario, map)),
            Rewritten { cells: Err(why), .. } => refuse!("these rules need a restart, as {why}"),
        }
    }

    /// A copy of this world under other rules. This one is left as it is, so that a failure loses nothing.
    pub(super) fn under_rules(&mut self, text: &str) -> Result<Self> {
        let (scenario, map) = self.scenario_under(text)?;
        if self.options.ranks.is_some() {
            refuse!("ranks cannot replay a change of rules. Save this world as a snapshot, and give them that");
        }
        let mut history = self.history.clone();
        history.rewrite(text)?;
        let mut world = Self::build(&scenario, &self.options, self.processor.clone(), Some(history))?;
        let (old, new) = (self.scenario.model, scenario.model);
        let larger = std::cmp::max_by_key(old, new, |model| model.about().record_bytes);
        for chunk in Cells::chunks(larger, scenario.size().rect()) {
            let mut cells = Cells::empty(new, chunk);
            map.copy(&self.read_chunk(chunk)?, &mut cells);
            world.restore_chunk(&cells)?;
        }
        world.counts.clone_from(&self.counts);
        Ok(world)
    }
}
