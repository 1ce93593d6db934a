//! The models that come with the library, and the calls that look among them.

use std::io::{Read, Seek};
use std::path::Path;

use crate::model::{Registration, file, lattice, library};
use crate::{Options, Registry, Result, Scenario, Simulation, Sweep};

/// Each model with its outputs, its own command and its panels.
static REGISTRATIONS: [Registration; 4] = [
    Registration {
        model: &crate::models::competition::Competition,
        parts: &[
            #[cfg(native)]
            &crate::experiment::models::competition::OUTPUTS,
            #[cfg(window)]
            &crate::viewer::models::competition::PANELS,
        ],
    },
    Registration {
        model: &crate::models::life::Life,
        parts: &[
            #[cfg(native)]
            &crate::experiment::models::life::OUTPUTS,
            #[cfg(native)]
            &crate::command_line::models::life::COMMAND,
            #[cfg(window)]
            &crate::viewer::models::life::PANELS,
        ],
    },
    Registration {
        model: lattice::model::<crate::models::factions::Factions>(),
        parts: &[
            #[cfg(window)]
            &crate::viewer::models::factions::PANELS,
        ],
    },
    Registration {
        model: lattice::model::<crate::models::foragers::Foragers>(),
        parts: &[
            #[cfg(window)]
            &crate::viewer::models::foragers::PANELS,
        ],
    },
];

impl Registry {
    /// `competition`, `life`, `factions` and `foragers`, and the library of model files.
    pub fn built_in() -> Self {
        Self { registrations: REGISTRATIONS.into(), library: &library::LIBRARY }
    }
}

impl Scenario {
    /// A built-in model or one of the library, with its defaults, or a preset, by name.
    ///
    /// # Errors
    /// As [`Registry::scenario`].
    pub fn new(name: &str) -> Result<Self> {
        Registry::built_in().scenario(name)
    }

    /// The model in the text of a model file, with its defaults. Messages and saved worlds call it `name`.
    ///
    /// ```
    /// use cellarium::{Backend, Scenario, Simulation};
    ///
    /// let text = "struct Cell { age: u32 }  fn tick(me: Cell) -> Cell { return Cell(me.age + 1); }";
    /// let mut world = Simulation::new(&Scenario::from_wgsl("ageing.wgsl", text)?, &Backend::Cpu.into())?;
    /// world.advance(3)?;
    /// assert_eq!(world.statistics()?.count("age"), Some(3 * 512 * 512));
    /// # Ok::<(), cellarium::Error>(())
    /// ```
    ///
    /// # Errors
    /// With the line and the column of whatever is wrong in it.
    pub fn from_wgsl(name: &str, text: &str) -> Result<Self> {
        Self::of(file::load(name, text).map_err(|error| error.of_file(name.as_ref()))?)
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

/// The command line.
#[cfg(native)]
pub mod cli {
    use std::process::ExitCode;

    use crate::{Registry, command_line};

    /// Runs the program `cellarium` with this process's arguments.
    pub fn main() -> ExitCode {
        command_line::main("cellarium", &Registry::built_in(), std::env::args_os())
    }

    /// As [`main`], with these models. It sets the process's panic hook and signal handlers.
    pub fn main_with(registry: Registry) -> ExitCode {
        let path = std::env::current_exe().unwrap_or_default();
        command_line::main(&path.file_stem().unwrap_or_default().to_string_lossy(), &registry, std::env::args_os())
    }
}

/// The tools of evolution, for the competition and for any model file with individuals.
pub mod evolution {
    pub use crate::experiment::evolution::champion::{ChampionKind, champion};
    pub use crate::experiment::evolution::phylogeny::Phylogeny;
    pub use crate::experiment::evolution::species::species;
    pub use crate::experiment::evolution::tournament::{Standings, Tournament};
    pub use crate::model::individuals::saved::Individual;
}

/// The cell competition game: each cell has an energy and 256 mutating rules, and divides, fights and evolves.
pub mod competition {
    pub use crate::evolution::{Phylogeny, Standings, species};
    pub use crate::experiment::models::competition::genomes::{Tournament, champion, consensus, medoid, sample};
    pub use crate::models::competition::{Atlas, Cell, Genome, Rule, Ruleset};
}

/// Life: any two-state rule on the 3×3 neighbourhood, and a game for two players.
pub mod life {
    pub use crate::models::life::{duel, is_alive, set_alive};
}

/// Factions: coloured peoples spread over a map of land and water, fall ill, mutate and fight.
pub mod factions {
    pub use crate::models::factions::Plot;
}

/// Foragers: agents walk a field of food, eat and split.
pub mod foragers {
    pub use crate::models::foragers::Plot;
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

    /// Those, and two model files that have a bit of everything.
    pub(crate) fn models_for_tests() -> Vec<&'static dyn crate::model::Model> {
        let files = [
            ("busy.wgsl", include_str!("../tests/data/model-files/busy.wgsl")),
            ("breeding.wgsl", include_str!("../tests/data/model-files/breeding.wgsl")),
        ];
        let files = files.map(|(name, text)| crate::Scenario::from_wgsl(name, text).unwrap().model);
        Self::for_tests().all().into_iter().chain(files).collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::model::{SizeTier, Trial};
    use crate::{Backend, Registry, Simulation};

    fn check_known_digests(tiers: &[SizeTier], backend: Backend) {
        for model in Registry::built_in().all() {
            for (trial, tier) in model.about().trials.iter().flat_map(|trial| tiers.iter().map(move |it| (trial, *it)))
            {
                let mut world = Simulation::new(&trial.scenario(model, tier).unwrap(), &backend.into()).unwrap();
                world.advance(Trial::TICKS).unwrap();
                assert_eq!(Some(world.digest().unwrap()), trial.digest(tier), "{world:?}");
            }
        }
    }

    #[test]
    fn the_known_digests_of_small_worlds_are_the_cpus_and_the_smallest_the_references() {
        check_known_digests(&SizeTier::ALL[..2], Backend::Cpu);
        check_known_digests(&[SizeTier::SMALLEST], Backend::Reference);
    }

    #[test]
    #[ignore = "slow, so `scripts/test full` runs it"]
    fn the_known_digests_of_large_worlds_are_the_cpus() {
        check_known_digests(&SizeTier::ALL[2..], Backend::Cpu);
    }
}
