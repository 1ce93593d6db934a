//! The native half of the Python package. `python/cellarium/` has the half that users see, which checks the types of
//! arguments and makes tables of columns.

mod calls;
mod competition;
mod evolution;
mod experiments;
mod files;
mod fork;
mod trees;
mod values;
mod world;

use pyo3::exceptions::PyOSError;
use pyo3::exceptions::PyRuntimeError;
use pyo3::exceptions::PyValueError;
use std::ffi::OsString;
use std::process::ExitCode;

use pyo3::prelude::*;

use crate::Error;
use crate::exec::gpu::drivers;

/// Runs the command line, and returns its status.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    let status = py.detach(|| crate::command_line::main("cellarium", &crate::Registry::built_in(), arguments));
    (0..=u8::MAX).find(|number| ExitCode::from(*number) == status).unwrap_or(1)
}

/// Refuses what would not fit, since NumPy takes memory only as it is touched.
#[pyfunction]
fn check_room(py: Python<'_>, what: &str, bytes: u64) -> PyResult<()> {
    calls::short(py, || crate::machine::memory::check_room(what, bytes))
}

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::competition::{atlas, load_genome, read_terrain, save_genome, spell_genome, terrain};
    #[pymodule_export]
    use super::evolution::{
        champion, is_individual, load_individual, mutates, place, save_individual, species, spell_individual,
        tournament,
    };
    #[pymodule_export]
    use super::files::{picture, png, save, save_png, snapshot};
    #[pymodule_export]
    use super::trees::{descent, muller, muller_plot, phylogeny, save_plot, trace};
    #[pymodule_export]
    use super::{check_room, experiments::Sweep, files::Film, fork::note_fork, main, world::World, world::load_model};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const USUAL_STAGGER: u64 = crate::experiment::many::USUAL_STAGGER;

    #[pymodule_init]
    fn init(_module: &Bound<'_, PyModule>) -> PyResult<()> {
        // The hook is this module's own, and no other extension's.
        super::drivers::quieten_panics();
        Ok(())
    }
}

pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Input(_) | Error::TooLarge(_) => PyValueError::new_err(message),
        // With its number, Python picks a class such as PermissionError.
        Error::Write { cause, .. } => match cause.raw_os_error().filter(|_| cfg!(unix)) {
            Some(number) => PyOSError::new_err((number, message)),
            None => PyOSError::new_err(message),
        },
        _ => PyRuntimeError::new_err(message),
    }
}
