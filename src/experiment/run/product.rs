//! Files that only one model writes.

use std::io::Write;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::exec::Options;
use crate::experiment::{Source, Watcher};
use crate::io::paths::Content;
use crate::sim::Simulation;

pub struct Product {
    /// The flag that asked for it, with its dashes.
    pub flag: &'static str,
    pub model: &'static str,
    pub path: PathBuf,
    /// `None` where the name has decided the format.
    pub content: Option<Content>,
    pub maker: Box<dyn Maker>,
}

/// What a run tells a product.
pub trait Maker {
    /// For one that is gathered on the way, how often it wants to see the world. It cannot be carried on by a resume.
    fn every(&self) -> Option<NonZeroU64> {
        None
    }

    /// Before the world exists.
    fn prepare(&self, _source: &Source, _options: &Options, _watcher: &mut dyn Watcher) -> Result<()> {
        Ok(())
    }

    /// At the start, and at each multiple of [`Self::every`].
    fn observe(&mut self, _world: &mut Simulation) -> Result<()> {
        Ok(())
    }

    /// At the end. `path` is for errors.
    fn write(&mut self, world: &mut Simulation, file: &mut dyn Write, path: &Path) -> Result<()>;
}

/// Most need only the final world.
impl<F: FnMut(&mut Simulation, &mut dyn Write, &Path) -> Result<()>> Maker for F {
    fn write(&mut self, world: &mut Simulation, file: &mut dyn Write, path: &Path) -> Result<()> {
        self(world, file, path)
    }
}
