//! The kinds of backend.

use crate::{Error, Result, text};

/// What executes a model. All backends give the same history, bit for bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU where there is one that passes a short check and is the faster for a world of that size, and
    /// otherwise [`Backend::Cpu`].
    #[default]
    Auto,
    /// Compute shaders, even on a software adapter.
    Gpu,
    /// Threads and vector instructions.
    Cpu,
    /// The plain, slow version against which the others are checked.
    Reference,
}

impl Backend {
    const ALL: [Self; 4] = [Self::Auto, Self::Gpu, Self::Cpu, Self::Reference];
    const NAMES: [&str; 4] = ["auto", "gpu", "cpu", "reference"];
}

impl std::str::FromStr for Backend {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        Ok(Self::ALL[text::choose("backend", given, &Self::NAMES)?])
    }
}

impl std::fmt::Display for Backend {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}
