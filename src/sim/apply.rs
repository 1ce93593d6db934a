//! Checking a command, carrying it out, and adding it to the world's timeline.

use std::sync::Arc;

use super::command::{Command, Records};
use super::history::{Branch, History};
use super::simulation::Simulation;
use super::timeline::{Entry, Id};
use crate::Result;
use crate::error::refuse;
use crate::machine::tasks;
use crate::model::scenario_file::Document;
use crate::model::{BrushContext, Call, Cells, Edit, Parameters, Sample, Scenario, Stroke, Totals, add_to};
use crate::world::{Rect, Site};

impl Simulation {
    /// Changes a parameter for the ticks to come.
    ///
    /// # Errors
    /// For an unknown name, a bad value, or a parameter that only shapes the start.
    pub fn set(&mut self, parameter: &str, value: impl ToString) -> Result<()> {
        self.adopt(&self.scenario().clone().with(parameter, value)?)
    }

    /// Keeps the cells and the tick, and takes every later draw from `seed`.
    ///
    /// # Errors
    /// If the device fails.
    pub fn reseed(&mut self, seed: u64) -> Result<()> {
        self.adopt(&self.scenario().clone().with_seed(seed))
    }

    /// Takes on a scenario that differs from the present one only as [`Scenario::forked`] allows.
    pub(crate) fn adopt(&mut self, wanted: &Scenario) -> Result<()> {
        let fork = self.checked_fork(wanted)?;
        let command = Command::between(&self.scenario, &fork);
        self.switch_to(fork)?;
        command.into_iter().for_each(|command| self.history.record_now(command));
        Ok(())
    }

    pub(crate) fn apply(&mut self, command: Command) -> Result<()> {
        self.apply_entry(&Entry::new(self.tick(), command, Id::fresh()))
    }

    /// The entry must be of the present tick.
    pub(crate) fn apply_entry(&mut self, entry: &Arc<Entry>) -> Result<()> {
        let branch = self.history.branch;
        let outcome = self.carry_out(&entry.command);
        match outcome {
            Ok(()) => self.history.record(Arc::clone(entry)),
            // No timeline leads to a command that was half done.
            Err(_) if self.history.branch != branch => self.history.timeline = None,
            Err(_) => {}
        }
        outcome
    }

    /// Refuses a brush, a stamp, a setting or a text that this world would refuse, and changes nothing.
    pub(crate) fn check(&mut self, command: &Command) -> Result<()> {
        match command {
            Command::Stroke(stroke) => {
                if let Some(reshaped) = self.reshaped_by(stroke)? {
                    return self.checked_fork(&reshaped).map(drop);
                }
                let Some(patch) = stroke.patches(self.scenario.size()).next() else { return Ok(()) };
                let mut cells = Cells::empty(self.scenario.model, Rect { height: 1, ..patch });
                self.scenario.about().tools.dab(&mut dab(stroke, &self.scenario, &self.history), &mut cells)
            }
            Command::Stamp { pattern, site } => self.stamp_edits(pattern, *site).map(drop),
            Command::Configure { toml, .. } => self.configured(toml).map(drop),
            Command::Rewrite { text } => self.try_rules(text),
            Command::Clear | Command::Write(_) | Command::Import { .. } | Command::Number(_) => Ok(()),
        }
    }

    fn carry_out(&mut self, command: &Command) -> Result<()> {
        match command {
            Command::Stroke(stroke) => self.paint_stroke(stroke),
            Command::Stamp { pattern, site } => self.stamp_edits(pattern, *site)?.into_iter().try_for_each(|edit| {
                self.change_cells(
                    edit.rect,
                    |cells| {
                        (edit.change)(cells);
                        Ok(())
                    },
                    |_, _, _| {},
                )
            }),
            Command::Clear => {
                self.census = None;
                self.history.branch = self.history.branch.turned(self.history.tick, b"cleared");
                self.execute(|executor| executor.clear())
            }
            Command::Configure { toml, .. } => self.switch_to(self.configured(toml)?),
            Command::Rewrite { text } => self.under_rules(text).map(|world| *self = world),
            Command::Write(records) => {
                self.check_is_chunk(records)?;
                self.change_cells(records.rect, |cells| records.put_into(cells), |_, _, _| {})
            }
            Command::Import { records, fingerprint } => {
                self.check_is_chunk(records)?;
                let mut cells = Cells::empty(self.scenario.model, records.rect);
                records.put_into(&mut cells)?;
                self.history.branch = Branch::imported(self.history.tick, *fingerprint);
                self.restore_chunk(&cells)
            }
            Command::Number(numbering) => self.history.number(numbering),
        }
    }

    /// A command may come from a stranger's link, so it must not claim more memory than a chunk has.
    fn check_is_chunk(&self, records: &Records) -> Result<()> {
        self.scenario.size().check_holds(records.rect)?;
        if Cells::chunks(self.scenario.model, records.rect).next() != Some(records.rect) {
            refuse!("the cells of an edit are damaged");
        }
        Ok(())
    }

    /// For a brush that changes the ground and not the cells, the scenario that results.
    fn reshaped_by(&self, stroke: &Stroke) -> Result<Option<Scenario>> {
        let about = self.scenario.about();
        let is_foreign = |sample: &Sample| sample.record.len() != about.record_bytes;
        if stroke.brush >= self.scenario.brushes().len() || stroke.sample.as_ref().is_some_and(is_foreign) {
            refuse!("that brush belongs to another world");
        }
        stroke.check(self.scenario.size())?;
        about.tools.reshape(stroke, &self.scenario)
    }

    fn paint_stroke(&mut self, stroke: &Stroke) -> Result<()> {
        if let Some(reshaped) = self.reshaped_by(stroke)? {
            return self.switch_to(self.checked_fork(&reshaped)?);
        }
        let scenario = self.scenario.clone();
        let mut dab = dab(stroke, &scenario, &self.history);
        for patch in stroke.patches(scenario.size()) {
            let outcome = self.change_cells(patch, |cells| scenario.about().tools.dab(&mut dab, cells), |_, _, _| {});
            self.history.added = dab.added;
            self.history.species = dab.species.clone();
            outcome?;
        }
        Ok(())
    }

    fn stamp_edits(&self, pattern: &str, site: Site) -> Result<Vec<Edit>> {
        let Some(stamps) = self.scenario.about().stamps else {
            refuse!("patterns cannot be pasted into a {} world", self.scenario.model())
        };
        self.scenario.size().check_holds(site.into())?;
        stamps.edits(pattern, site, self.scenario.grid())
    }

    /// The scenario with a [`Command::Configure`] laid over it.
    fn configured(&self, toml: &str) -> Result<Scenario> {
        let mut document = Document::parse_saved(toml, u64::MAX)?;
        document.forget_lines();
        self.checked_fork(&document.laid_over(self.scenario.clone(), &[])?)
    }

    fn checked_fork(&self, wanted: &Scenario) -> Result<Scenario> {
        let fork = self.scenario.forked(wanted, self.history.tick)?;
        if let Some(code) = fork.about().code {
            code.check_tables(fork.size(), &fork.parameters)?;
        }
        self.processor.require_exact(&fork)?;
        Ok(fork)
    }

    fn switch_to(&mut self, fork: Scenario) -> Result<()> {
        self.history.fork(&self.scenario, &fork);
        self.take_on(fork.parameters.clone())?;
        self.executor.set_seed(fork.seed.unwrap_or_default());
        (self.scenario, self.census) = (fork, None);
        Ok(())
    }

    /// Returns the counts of any cells that the change removed.
    pub(super) fn take_on(&mut self, parameters: Parameters) -> Result<Totals> {
        if parameters == self.scenario.parameters {
            return Ok(Totals::new());
        }
        self.executor.set_parameters(&parameters)?;
        let before = std::mem::replace(&mut self.scenario.parameters, parameters);
        self.adapt(Some(&before))
    }

    /// Brings the cells into line with the parameters.
    pub(super) fn adapt(&mut self, before: Option<&Parameters>) -> Result<Totals> {
        let Some(event_actions) = self.scenario.about().event_actions else { return Ok(Totals::new()) };
        self.run_probes(event_actions.adapt(self.scenario.size(), before, &self.scenario.parameters))
    }

    pub(super) fn run_probes(&mut self, mut calls: impl Iterator<Item = Call> + Send) -> Result<Totals> {
        let mut counts = vec![0; self.scenario.about().events];
        while let Some(call) = self.processor.install(|| calls.next()) {
            tasks::yield_now();
            self.census = None;
            add_to(&mut counts, &self.probe(&call)?);
        }
        Ok(counts)
    }
}

fn dab<'a>(stroke: &'a Stroke, scenario: &'a Scenario, history: &History) -> BrushContext<'a> {
    BrushContext {
        stroke,
        size: scenario.size(),
        edges: scenario.edges(),
        seed: scenario.seed.unwrap_or_default(),
        tick: history.tick,
        parameters: &scenario.parameters,
        added: history.added,
        species: history.species.clone(),
    }
}
