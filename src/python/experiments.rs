//! Sweeps and invasions.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use serde_json::json;

use super::calls;
use super::values::{self, Engine, Keywords};
use super::world::{Followed, World};
use crate::Registry;
use crate::experiment::evolution::invasion::Invasion;
use crate::experiment::evolution::phylogeny::Phylogeny;
use crate::experiment::many::{self, Runs};
use crate::experiment::sweep::{Destination, Plan};

/// `Terms` in `_invasion.py`.
#[derive(FromPyObject)]
pub struct Terms {
    ticks: u64,
    stagger: u64,
    established: f64,
    finds_kept_fields: bool,
}

#[pyclass(frozen, module = "cellarium._native")]
pub struct Sweep(Plan);

#[pymethods]
impl Sweep {
    #[new]
    fn plan(py: Python<'_>, keywords: Keywords) -> PyResult<Self> {
        let plan =
            || keywords.read(|document| Plan::of(&Registry::built_in(), Destination::Memory, document, Path::new("")));
        calls::short(py, plan).map(Self)
    }

    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        calls::short(py, || Plan::read(&Registry::built_in(), Destination::Memory, &path)).map(Self)
    }

    /// `table` names what each run gives.
    fn run(&self, py: Python<'_>, table: &str, engine: Engine, report: Py<PyAny>) -> PyResult<calls::Stoppable> {
        calls::table(py, &report, |watcher| {
            let series = self.0.table.series(table, &self.0.largest)?;
            self.0.warnings().for_each(|warning| watcher.warn(&warning));
            Ok((self.0.table(&series, &engine.options()?, watcher)?.results, self.0.methods()?))
        })
    }

    /// The plan's last event is the release.
    fn invade(&self, py: Python<'_>, terms: Terms, engine: Engine, report: Py<PyAny>) -> PyResult<calls::Stoppable> {
        calls::table(py, &report, |watcher| {
            self.0.warnings().for_each(|warning| watcher.warn(&warning));
            let (options, mut methods) = (engine.options()?, self.0.methods()?);
            let mut invasion = Invasion::new(&self.0, terms.ticks, terms.stagger, terms.established)?;
            if terms.finds_kept_fields {
                methods["keep"] = invasion.keep_states(&options, watcher)?.into();
            }
            Ok((invasion.table(&options, watcher)?, methods))
        })
    }

    /// For a caller that does the runs itself, in JSON: what `run` says of them, and how they should share the machine.
    fn outline(&self, py: Python<'_>, table: &str, engine: Engine) -> PyResult<String> {
        let (plan, mut warnings) = (&self.0, Vec::from_iter(self.0.warnings()));
        let outline = calls::short(py, || {
            let (series, options) = (plan.table.series(table, &plan.largest)?, engine.options()?);
            let choice =
                options.processor_for(&plan.largest)?.chosen(&plan.largest, 1, &options, |it| warnings.push(it))?;
            let at_once = match choice.processor.uses_host_memory() {
                true => Runs::new(plan.runs(), &plan.largest).lanes(&choice.processor, &options)?.0,
                false => 1,
            };
            Ok(json!({
                "methods": plan.methods()?,
                "columns": plan.labelled(&series.columns),
                "runs": plan.runs(),
                "backend": choice.processor.backend().to_string(),
                "at_once": at_once,
                "threads": (many::threads(&options) / at_once).max(1),
            }))
        })?;
        calls::warn(py, warnings).map(|()| outline.to_string())
    }

    /// A run's world at its start, and what its rows begin with.
    fn start(&self, py: Python<'_>, run: u64, engine: Engine) -> PyResult<(World, Vec<Py<PyAny>>)> {
        let world = calls::short(py, || {
            let (source, options) = (self.0.source_of(run)?, engine.options()?);
            Followed::new(source.start(&options, &mut ())?, options, source.annex(Phylogeny::ANNEX)?)
        })?;
        let labels = self.0.labels_of(run).iter().map(|label| values::datum(py, label)).collect::<PyResult<_>>()?;
        Ok((world.into(), labels))
    }
}
