//! Sweeps.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;

use super::calls;
use super::values::{Engine, Keywords};
use crate::experiment::Series;
use crate::experiment::evolution::species::series;
use crate::experiment::sweep::{Destination, Plan};
use crate::{Registry, text};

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
            let series = match text::choose("table", table, &["statistics", "species"])? {
                0 => Series::of_statistics(&self.0.largest),
                _ => series(),
            };
            self.0.warnings().for_each(|warning| watcher.warn(&warning));
            Ok(self.0.table(&series, &engine.options()?, watcher)?.results)
        })
    }
}
