//! The models that come with the library, and the calls that look among them.

use std::io::{Read, Seek};
use std::path::Path;

use crate::model::lattice;
use crate::models::{competition, factions, foragers, life};
use crate::{Options, Registry, Result, Scenario, Simulation, Sweep};

impl Registry {
    /// `competition`, `life`, `factions` and `foragers`.
    pub fn built_in() -> Self {
        let on_lattices = [lattice::model::<factions::Factions>(), lattice::model::<foragers::Foragers>()];
        Self { all: vec![&competition::Competition, &life::Life, on_lattices[0], on_lattices[1]] }
    }
}

impl Scenario {
    /// A built-in model with its defaults, or a preset, by name.
    ///
    /// # Errors
    /// As [`Registry::scenario`].
    pub fn new(name: &str) -> Result<Self> {
        Registry::built_in().scenario(name)
    }

    /// Reads the text of a scenario file.
    ///
    /// # Errors
    /// As [`Registry::scenario_from_toml`].
    pub fn from_toml(text: &str) -> Result<Self> {
        Registry::built_in().scenario_from_toml(text)
    }
}

impl Simulation {
    /// Starts from any file that the command line takes: a snapshot, a scenario, or a picture to rebuild.
    ///
    /// # Errors
    /// As [`Registry::open`].
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Registry::built_in().open(path, options)
    }

    /// Starts from what [`Self::write_snapshot`] wrote.
    ///
    /// # Errors
    /// As [`Registry::read_snapshot`].
    pub fn read_snapshot(from: impl Read + Seek, options: &Options) -> Result<Self> {
        Registry::built_in().read_snapshot(from, options)
    }
}

impl Sweep {
    /// Reads the text of a sweep file.
    ///
    /// # Errors
    /// As [`Registry::sweep_from_toml`].
    pub fn from_toml(text: &str) -> Result<Self> {
        Registry::built_in().sweep_from_toml(text)
    }
}

#[cfg(window)]
pub static ADDONS: [&crate::viewer::Addon; 4] =
    [&competition::window::ADDON, &life::window::ADDON, &factions::window::ADDON, &foragers::window::ADDON];

/// The command line.
#[cfg(native)]
pub mod cli {
    use std::ffi::OsString;
    use std::process::ExitCode;

    use crate::Registry;
    use crate::command_line::{self, Extension, Front};
    use crate::models::{competition, life};

    const EXTENSIONS: &[&dyn Extension] = &[&competition::Competition, &life::Life];

    pub(super) fn front(program: String, registry: Registry) -> Front {
        let front = Front::new(program, registry, EXTENSIONS);
        #[cfg(window)]
        let front = Front { addons: &super::ADDONS, ..front };
        front
    }

    /// Runs the program `cellarium` with this process's arguments.
    pub fn main() -> ExitCode {
        run(std::env::args_os())
    }

    pub(crate) fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
        command_line::main(&front("cellarium".to_owned(), Registry::built_in()), arguments)
    }

    /// As [`main`], with these models. It sets the process's panic hook and signal handlers.
    pub fn main_with(registry: Registry) -> ExitCode {
        let path = std::env::current_exe().unwrap_or_default();
        let program = path.file_stem().unwrap_or_default().display().to_string();
        command_line::main(&front(program, registry), std::env::args_os())
    }
}

#[cfg(test)]
#[path = "../examples/own_model/model.rs"]
mod own_model;

#[cfg(test)]
impl Registry {
    /// The built-in models, and the example's.
    pub(crate) fn for_tests() -> Self {
        Self::built_in().with::<own_model::RockPaperScissors>().unwrap()
    }
}

#[cfg(all(test, window))]
impl crate::viewer::Catalogue {
    pub fn for_tests() -> Self {
        cli::front(String::new(), Registry::for_tests()).catalogue()
    }
}

#[cfg(test)]
mod tests {
    use crate::model::{Rung, Trial};
    use crate::{Backend, Registry, Simulation};

    #[test]
    fn every_known_digest_is_the_cpus_and_the_smallest_the_references() {
        for model in Registry::built_in().all {
            for trial in model.about().trials {
                let on_cpu = Rung::ALL.map(|rung| (rung, Backend::Cpu));
                for (rung, backend) in on_cpu.into_iter().chain([(Rung::SMALLEST, Backend::Reference)]) {
                    let mut world = Simulation::new(&trial.scenario(model, rung).unwrap(), &backend.into()).unwrap();
                    world.advance(Trial::TICKS).unwrap();
                    assert_eq!(Some(world.digest().unwrap()), trial.digest(rung), "{world:?}");
                }
            }
        }
    }
}
