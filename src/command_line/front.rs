//! What a command line is made from: models, and what they add to it.

use std::num::NonZeroU64;
use std::process::ExitCode;

use clap::{ArgMatches, Command};

use crate::experiment::{Keeper, Product};
use crate::model::Registry;
use crate::{Error, Result};

/// A model's own command and output flags.
pub trait Extension: Keeper {
    fn command(&self) -> Command;

    fn run_command(&self, given: &ArgMatches, front: &Front) -> Result<ExitCode>;

    /// Adds its flags to `run`.
    fn add_outputs(&self, run: Command) -> Command;

    /// What those flags ask for. `every` is the run's interval for rows and frames.
    fn products(&self, given: &ArgMatches, every: NonZeroU64) -> Result<Vec<Product>>;
}

pub struct Front {
    /// What a shell calls it.
    pub program: String,
    pub registry: Registry,
    pub extensions: Vec<&'static dyn Extension>,
    #[cfg(window)]
    pub addons: &'static [&'static crate::viewer::Addon],
}

impl Front {
    /// Keeps only the extensions whose models are there.
    pub fn new(program: String, registry: Registry, extensions: &[&'static dyn Extension]) -> Self {
        let is_wanted = |extension: &&dyn Extension| registry.models().any(|about| about.name == extension.model());
        Self {
            program,
            extensions: extensions.iter().copied().filter(is_wanted).collect(),
            registry,
            #[cfg(window)]
            addons: &[],
        }
    }

    pub fn keepers(&self) -> Vec<&'static dyn Keeper> {
        self.extensions.iter().map(|extension| *extension as &dyn Keeper).collect()
    }

    #[cfg(window)]
    pub fn catalogue(&self) -> crate::viewer::Catalogue {
        let is_wanted = |addon: &&crate::viewer::Addon| self.registry.models().any(|about| about.name == addon.model);
        crate::viewer::Catalogue {
            registry: self.registry.clone(),
            addons: self.addons.iter().copied().filter(is_wanted).collect(),
        }
    }
}

/// The flags that clap has already accepted, as a struct.
pub fn parsed<Args: clap::FromArgMatches>(given: &ArgMatches) -> Result<Args> {
    Args::from_arg_matches(given).map_err(Error::input)
}
