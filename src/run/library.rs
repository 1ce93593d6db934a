//! The public methods that need the registry of models or a file format.

use std::path::Path;

use super::{Source, scenario_file};
use crate::Result;
use crate::engine::{Options, Scenario, Simulation};
use crate::io::output::Replacement;
use crate::io::{Provenance, arrays, input, png, snapshot};
use crate::render::{FrameSize, Picture};

impl Scenario {
    /// A model with its defaults, or a preset, by name.
    pub fn new(name: &str) -> Result<Self> {
        Ok(Source::built_in(name)?.scenario)
    }

    /// Reads the text of a scenario file.
    pub fn from_toml(text: &str) -> Result<Self> {
        scenario_file::parse(input::decode(text.as_bytes()).as_deref().unwrap_or(text))
    }
}

impl Simulation {
    /// Starts from any file that the command line takes: a snapshot, a scenario, or a picture to rebuild.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Source::from_file(path.as_ref())?.start(options, &mut ())
    }

    /// Writes a snapshot. Whatever was at `path` stays whole until the new one is.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        snapshot::write(self, path.as_ref())
    }

    /// Writes a picture of the whole world in the named colour mode, or in the model's first.
    pub fn save_png(&mut self, path: impl AsRef<Path>, color: Option<&str>) -> Result<()> {
        let (size, mode) = (self.scenario().size(), self.scenario().model.about().color_mode(color)?);
        self.write_png(path.as_ref(), size.rect(), mode, FrameSize::for_still(size))
    }

    pub(crate) fn write_png(
        &mut self,
        path: &Path,
        sites: crate::Rect,
        color_mode: usize,
        size: FrameSize,
    ) -> Result<()> {
        let picture = Picture::of(self, sites, color_mode, size)?;
        png::write(&picture, Some(&Provenance::of(self)?), path)
    }

    pub(crate) fn write_product(&mut self, flag: &str, path: &Path) -> Result<()> {
        let mut file = Replacement::create(path)?;
        self.scenario().model.write_product(flag, self, &mut file, path)?;
        file.commit()
    }

    /// Writes the state into `folder` as NumPy arrays.
    pub fn export(&mut self, folder: impl AsRef<Path>) -> Result<()> {
        arrays::export(self, folder.as_ref())
    }
}
