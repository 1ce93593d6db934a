//! A world that Python holds.

use std::io::Cursor;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, TryLockError};
use std::time::Instant;

use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use serde_json::json;

use super::calls::{self, PATIENCE};
use super::exception;
use super::values::{self, Columns, Engine, GivenRect, Keywords, Numbers};
use crate::evolution::Phylogeny;
use crate::exec::check_drivers_are_ours;
use crate::experiment::evolution::species;
use crate::experiment::models::competition::zones;
use crate::experiment::{Source, output_table};
use crate::io::overlay::Overlay;
use crate::machine::threads::Process;
use crate::models::competition;
use crate::sim::{Command, Counts, History};
use crate::{
    Array, Backend, Error, Options, Rect, Registry, Result, Scenario, Simulation, Statistics, Table, Values, text,
};

/// A simulation, with any family tree that is being kept of it.
pub struct Followed {
    pub world: Simulation,
    pub options: Options,
    pub tree: Option<Phylogeny>,
    /// For the end of the present call.
    pub warnings: Vec<String>,
}

impl Followed {
    pub fn new(mut world: Simulation, options: Options, annex: Option<Vec<u8>>) -> Result<Self> {
        let tree = annex.map(|annex| Phylogeny::restored(&annex, &mut world)).transpose()?;
        Ok(Self { world, options, tree, warnings: Vec::new() })
    }

    /// All changes to cells go through here.
    pub fn edit<T>(&mut self, edit: impl FnOnce(&mut Simulation) -> Result<T>) -> Result<T> {
        match &mut self.tree {
            Some(tree) => tree.through(&mut self.world, edit),
            None => edit(&mut self.world),
        }
    }

    fn change(&mut self, keywords: &Keywords) -> Result<()> {
        let wanted = keywords.laid_over(self.world.scenario().clone())?;
        let known = self.world.scenario().find_warnings();
        self.world.adopt(&wanted)?;
        self.warnings.extend(wanted.find_warnings().into_iter().filter(|warning| !known.contains(warning)));
        Ok(())
    }
}

#[pyclass(frozen, module = "cellarium._native")]
pub struct World {
    followed: Arc<Mutex<Followed>>,
    made_in: Process,
    backend: Backend,
}

impl From<Followed> for World {
    fn from(followed: Followed) -> Self {
        let backend = followed.world.backend();
        Self { followed: Arc::new(Mutex::new(followed)), made_in: Process::current(), backend }
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // Even freeing its buffers would call the driver.
        if self.check_device().is_err() {
            std::mem::forget(Arc::clone(&self.followed));
        }
    }
}

impl World {
    fn check_device(&self) -> Result<()> {
        if self.backend == Backend::Gpu { check_drivers_are_ours() } else { Ok(()) }
    }

    /// Python's threads take turns.
    pub fn with<T: Send>(&self, py: Python<'_>, work: impl FnOnce(&mut Followed) -> Result<T> + Send) -> PyResult<T> {
        self.check_device().map_err(exception)?;
        let (outcome, warnings) = py.detach(|| {
            // The thread that has it may not have come through the fork.
            if !self.made_in.is_current() && matches!(self.followed.try_lock(), Err(TryLockError::WouldBlock)) {
                let refusal = "another thread is using this world, or was when the process forked";
                return (Err(PyRuntimeError::new_err(refusal)), Vec::new());
            }
            let followed = &mut *self.followed.lock().unwrap_or_else(PoisonError::into_inner);
            let outcome = calls::guarded(|| work(followed));
            followed.warnings.append(&mut followed.world.color_faults);
            (outcome, std::mem::take(&mut followed.warnings))
        });
        calls::warn(py, warnings)?;
        outcome
    }
}

#[derive(FromPyObject)]
enum GivenSource {
    /// A model file's name and its text.
    Code(String, String),
    Named(PathBuf),
}

/// Refuses a model file's text if it does not load, and otherwise gives the model's name.
#[pyfunction]
pub fn load_model(py: Python<'_>, name: &str, text: &str) -> PyResult<&'static str> {
    calls::short(py, || Ok(Scenario::from_wgsl(name, text)?.model()))
}

/// A field, or else an array that is worked out from the fields.
fn array_of(world: &mut Simulation, name: &str, rect: Rect) -> Result<Array> {
    type Derive = fn(&mut Simulation, Rect) -> Result<Values>;
    let about = world.scenario().about();
    let derived: [(bool, &str, Derive); 2] = [
        (about.heredity.is_some(), "species", |world, rect| species::map(world, rect).map(Values::U32)),
        (about.name == competition::NAME, "threshold", |world, rect| zones::thresholds(world, rect).map(Values::U16)),
    ];
    let derived =
        Vec::from_iter(derived.into_iter().filter(|(applies, name, _)| *applies && about.field(name).is_err()));
    let names = about.fields.iter().map(|field| field.name).chain(derived.iter().map(|(_, name, _)| *name));
    match text::choose("field", name, &Vec::from_iter(names))?.checked_sub(about.fields.len()) {
        Some(at) => Ok(Array { values: derived[at].2(world, rect)?, shape: vec![rect.height as _, rect.width as _] }),
        None => world.array(name, rect),
    }
}

fn named(py: Python<'_>, statistics: Statistics) -> PyResult<Vec<(&'static str, Py<PyAny>)>> {
    statistics.0.into_iter().map(|(name, figure)| Ok((name, values::datum(py, &figure.into())?))).collect()
}

#[pymethods]
impl World {
    #[new]
    fn open(
        py: Python<'_>,
        source: GivenSource,
        keywords: Keywords,
        engine: Engine,
        report: Py<PyAny>,
    ) -> PyResult<Self> {
        calls::long(py, &report, |watcher| {
            let options = engine.options()?;
            let mut source = match source {
                GivenSource::Code(name, text) => Scenario::from_wgsl(&name, &text)?.into(),
                GivenSource::Named(path) => Source::open(&Registry::built_in(), Some(&path))?,
            };
            source.scenario = keywords.laid_over(source.scenario)?;
            let annex = source.annex(Phylogeny::ANNEX)?;
            Followed::new(source.start(&options, watcher)?, options, annex).map(Self::from)
        })
    }

    /// Where its GPU cannot be had, it goes to the CPU: an error here would leave a pool of processes waiting for ever.
    #[staticmethod]
    fn unpickle(py: Python<'_>, snapshot: &[u8], engine: Engine) -> PyResult<Self> {
        let mut warnings = Vec::new();
        let world = calls::short(py, || {
            let mut options = engine.options()?;
            if let Err(cause) = options.processor() {
                warnings.push(format!("this world is now on the CPU: {cause}"));
                options.backend = Backend::Cpu;
            }
            let (world, mut reader) =
                Registry::built_in().read_snapshot_and_annexes(Cursor::new(snapshot), &options)?;
            Followed::new(world, options, reader.annex(Phylogeny::ANNEX)?)
        })?;
        calls::warn(py, warnings).map(|()| world.into())
    }

    fn fork(&self, py: Python<'_>, keywords: Keywords) -> PyResult<Self> {
        self.with(py, |parent| {
            let mut world = parent.world.copy(&parent.options)?;
            let tree = parent.tree.as_mut().map(|tree| tree.forked(&mut parent.world, &mut world)).transpose()?;
            let mut fork = Followed { world, options: parent.options.clone(), tree, warnings: Vec::new() };
            fork.change(&keywords)?;
            parent.warnings.append(&mut fork.warnings);
            Ok(fork.into())
        })
    }

    fn change(&self, py: Python<'_>, keywords: Keywords) -> PyResult<()> {
        self.with(py, |followed| followed.change(&keywords))
    }

    /// Runs some of `ticks`, and says how many. It returns soon, so that Python can hear of Ctrl-C.
    fn advance(&self, py: Python<'_>, ticks: u64) -> PyResult<u64> {
        self.with(py, |Followed { world, tree, .. }| {
            let (first, started) = (world.tick(), Instant::now());
            let carry_on = |_| started.elapsed() < PATIENCE;
            let outcome = match tree {
                Some(tree) => tree.advance(world, ticks, carry_on),
                None => world.advance_watched(ticks, carry_on),
            };
            match outcome {
                Ok(()) | Err(Error::Cancelled) => Ok(world.tick() - first),
                Err(error) => Err(error),
            }
        })
    }

    /// The tick that it will be at after so many more, unless their events would stop it.
    fn tick_after(&self, py: Python<'_>, ticks: u64) -> PyResult<u64> {
        self.with(py, |Followed { world, .. }| {
            let end = world.tick_after(ticks)?;
            if ticks > 0 {
                world.scenario().check_events(world.tick()..end)?;
            }
            Ok(end)
        })
    }

    /// What never changes, in JSON.
    fn facts(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |Followed { world, .. }| {
            let (scenario, about) = (world.scenario(), world.scenario().about());
            let facts = json!({
                "model": about.name,
                "edges": scenario.edges().to_string(),
                "fields": Vec::from_iter(about.fields.iter().map(|field| field.name)),
                "colors": Vec::from_iter(about.colors.iter().map(|color| color.name)),
                "individuals": about.heredity.is_some(),
                "backend": world.backend().to_string(),
                "device": world.device(),
            });
            Ok(facts.to_string())
        })
    }

    fn extent(&self, py: Python<'_>) -> PyResult<GivenRect> {
        self.with(py, |Followed { world, .. }| Ok(values::as_given(world.scenario().size(), world.extent())))
    }

    fn seed(&self, py: Python<'_>) -> PyResult<u64> {
        self.with(py, |it| Ok(it.world.seed()))
    }

    /// In JSON.
    fn parameters(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |it| Ok(it.world.scenario().parameters.to_json().to_string()))
    }

    fn scenario(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |it| it.world.scenario_file())
    }

    fn digest(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |it| Ok(it.world.digest()?.to_string()))
    }

    fn statistics(&self, py: Python<'_>) -> PyResult<Vec<(&'static str, Py<PyAny>)>> {
        named(py, self.with(py, |it| it.world.statistics())?)
    }

    /// Starts a table, or ends it.
    fn keep_table(&self, py: Python<'_>, is_kept: bool) -> PyResult<()> {
        self.with(py, |it| {
            it.world.counts = is_kept.then_some(Counts::FIRST);
            Ok(())
        })
    }

    /// The table's next row.
    fn row(&self, py: Python<'_>) -> PyResult<Vec<(&'static str, Py<PyAny>)>> {
        named(py, self.with(py, |it| it.world.row().inspect(|_| it.world.take_counts()))?)
    }

    /// The present rows of a table that a flag of `run` writes.
    fn table(&self, py: Python<'_>, name: &str) -> PyResult<Columns> {
        let table = self.with(py, |Followed { world, .. }| {
            let scenario = world.scenario();
            let series = output_table(&Registry::built_in(), scenario.about()).series(name, scenario)?;
            series.rows(world).map(|rows| Table::new(series.columns, rows))
        })?;
        values::columns(py, &table)
    }

    /// It changes with the tick, and with any edit or setting.
    fn revision(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |Followed { world, .. }| {
            let History { tick, branch, timeline, .. } = world.history();
            Ok(format!("{tick} {branch:?} {:?}", timeline.as_ref().map(|it| it.entries().len())))
        })
    }

    fn array(&self, py: Python<'_>, name: &str, rect: Option<GivenRect>) -> PyResult<Py<PyAny>> {
        let array = self.with(py, |Followed { world, .. }| {
            let rect = values::rect_in(world, rect)?;
            array_of(world, name, rect)
        })?;
        values::array(py, array)
    }

    fn write(&self, py: Python<'_>, arrays: Vec<Numbers<'_>>, rect: Option<GivenRect>) -> PyResult<()> {
        let given = arrays.iter().map(|numbers| Ok((&numbers.0, numbers.array()?))).collect::<PyResult<Vec<_>>>()?;
        self.with(py, |followed| {
            let (rect, scenario) = (values::rect_in(&mut followed.world, rect)?, followed.world.scenario());
            let arrays = given.into_iter().map(|(name, array)| Ok((scenario.about().field(name)?, array)));
            let overlay = Overlay { arrays: arrays.collect::<Result<_>>()?, rect, folder: None };
            followed.warnings = followed.edit(|world| overlay.write(world))?;
            Ok(())
        })
    }

    /// For the plane, where a mask of everything might not fit in memory.
    fn clear_all(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |followed| followed.edit(|world| world.apply(Command::Clear)))
    }

    fn clear(&self, py: Python<'_>, mask: PyReadonlyArray1<'_, u8>) -> PyResult<()> {
        let mask = mask.as_slice()?;
        self.with(py, |followed| {
            let model = followed.world.scenario().model;
            followed.edit(|world| world.edit_where(mask, |record| model.vacate(record)))
        })
    }
}
