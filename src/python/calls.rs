//! Calling into the library: without the GIL, on threads that exist, and with every failure as an ordinary exception.

use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::exceptions::{PyBaseException, PyRuntimeError, PyUserWarning};
use pyo3::prelude::*;

use super::exception;
use super::values::{self, Columns};
use crate::exec::gpu::drivers;
use crate::experiment::Watcher;
use crate::io::table::Table;
use crate::machine::threads;
use crate::{Result, Simulation};

/// How long Ctrl-C may go unnoticed.
pub const PATIENCE: Duration = Duration::from_millis(50);

/// For a caller that has let go of the GIL.
pub fn guarded<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    match catch_unwind(AssertUnwindSafe(|| threads::shared(|| drivers::surviving_panics(work)))) {
        Ok(outcome) => outcome.map_err(exception),
        Err(panic) => Err(PyRuntimeError::new_err(format!("a bug in cellarium: {}", drivers::cause_of(&*panic)))),
    }
}

/// For work that cannot be stopped halfway.
pub fn short<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    py.detach(|| guarded(work))
}

/// Blames the line that called the package.
pub fn warn(py: Python<'_>, warnings: Vec<String>) -> PyResult<()> {
    warnings.into_iter().try_for_each(|warning| {
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(warning.replace('\0', " "))?, 2)
    })
}

/// What a long job and the thread that waits for it tell each other.
#[derive(Default)]
struct JobStatus {
    done: AtomicU64,
    all: AtomicU64,
    is_stopping: AtomicBool,
}

struct BoardWatcher<'a> {
    status: &'a JobStatus,
    warnings: Vec<String>,
}

impl Watcher for BoardWatcher<'_> {
    fn begin(&mut self, _: &str, _: &Simulation, end: u64) {
        self.status.all.store(end, Relaxed);
    }

    fn carry_on(&mut self, world: &Simulation) -> bool {
        self.runs_done(world.tick(), self.status.all.load(Relaxed))
    }

    fn runs_done(&mut self, done: u64, all: u64) -> bool {
        self.status.done.store(done, Relaxed);
        self.status.all.store(all, Relaxed);
        !self.wants_to_stop()
    }

    fn wants_to_stop(&self) -> bool {
        self.status.is_stopping.load(Relaxed)
    }

    fn warn(&mut self, warning: &str) {
        self.warnings.push(warning.to_owned());
    }
}

/// Does `work` on another thread, since only this one can hear of signals. Meanwhile it calls `report(done, all)`, and
/// any exception stops the work.
pub fn long<T: Send>(
    py: Python<'_>,
    report: &Py<PyAny>,
    work: impl FnOnce(&mut dyn Watcher) -> Result<T> + Send,
) -> PyResult<T> {
    let (outcome, interruption) = long_or_stopped(py, report, work)?;
    interruption.map_or(outcome, Err)
}

/// As [`long`], but with whatever `work` returned when it was stopped, beside the exception that stopped it.
fn long_or_stopped<T: Send>(
    py: Python<'_>,
    report: &Py<PyAny>,
    work: impl FnOnce(&mut dyn Watcher) -> Result<T> + Send,
) -> PyResult<(PyResult<T>, Option<PyErr>)> {
    let (status, mut interruption) = (&JobStatus::default(), None);
    let tell = |py: Python<'_>| {
        py.check_signals()?;
        report.call1(py, (status.done.load(Relaxed), status.all.load(Relaxed)))
    };
    let (outcome, warnings) = py.detach(|| {
        std::thread::scope(|scope| {
            let (sender, ended) = mpsc::channel();
            std::thread::Builder::new().spawn_scoped(scope, move || {
                let mut worker = BoardWatcher { status, warnings: Vec::new() };
                drop(sender.send((guarded(|| work(&mut worker)), worker.warnings)));
            })?;
            loop {
                match ended.recv_timeout(PATIENCE) {
                    Err(RecvTimeoutError::Timeout) => {
                        interruption = interruption.take().or_else(|| Python::attach(tell).err());
                        status.is_stopping.store(interruption.is_some(), Relaxed);
                    }
                    ended => return ended.map_err(|cause| PyRuntimeError::new_err(cause.to_string())),
                }
            }
        })
    })?;
    warn(py, warnings)?;
    Ok((outcome, interruption))
}

/// A table, what made it in JSON, and the exception that cut it short, if any did.
pub type Stoppable = (Columns, String, Option<Py<PyBaseException>>);

/// As [`long`], for work that has a table to show even if it is stopped.
pub fn table(
    py: Python<'_>,
    report: &Py<PyAny>,
    work: impl FnOnce(&mut dyn Watcher) -> Result<(Table, serde_json::Value)> + Send,
) -> PyResult<Stoppable> {
    match long_or_stopped(py, report, work)? {
        (Ok((table, methods)), interruption) => {
            Ok((values::columns(py, &table)?, methods.to_string(), interruption.map(|it| it.into_value(py))))
        }
        (Err(error), interruption) => Err(interruption.unwrap_or(error)),
    }
}
