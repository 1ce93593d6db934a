//! Starting from names, text and files, among a registry's models.

use std::io::{Read, Seek};
use std::path::Path;

use super::Source;
use crate::Result;
use crate::exec::Options;
use crate::files::input;
use crate::io::snapshot;
use crate::model::{Registry, Scenario, scenario_file};
use crate::sim::Simulation;

impl Registry {
    /// A model with its defaults, or a preset, by name.
    ///
    /// # Errors
    /// For an unknown name.
    pub fn scenario(&self, name: &str) -> Result<Scenario> {
        Ok(Source::named(self, name)?.scenario)
    }

    /// Reads the text of a scenario file.
    ///
    /// # Errors
    /// With the line of whatever is wrong in it.
    pub fn scenario_from_toml(&self, text: &str) -> Result<Scenario> {
        scenario_file::parse(self, input::decode(text.as_bytes()).as_deref().unwrap_or(text))
    }

    /// Starts from any file that the command line takes: a snapshot, a scenario, or a picture to rebuild.
    ///
    /// # Errors
    /// If the file is damaged or of no known kind, and as [`Simulation::new`].
    pub fn open(&self, path: impl AsRef<Path>, options: &Options) -> Result<Simulation> {
        Source::from_file(self, path.as_ref()).and_then(|source| source.start(options, &mut ()))
    }

    /// Starts from what [`Simulation::write_snapshot`] wrote. `std::io::Cursor` reads bytes in memory.
    ///
    /// # Errors
    /// As [`Self::open`].
    pub fn read_snapshot(&self, from: impl Read + Seek, options: &Options) -> Result<Simulation> {
        self.read_snapshot_and_annexes(from, options).map(|(world, _)| world)
    }

    pub(crate) fn read_snapshot_and_annexes<R: Read + Seek>(
        &self,
        from: R,
        options: &Options,
    ) -> Result<(Simulation, snapshot::Reader<R>)> {
        let (mut reader, provenance) = snapshot::Reader::new(from)?;
        let recorded = provenance.recorded(self)?;
        reader.verify(&recorded)?;
        let (scenario, history) = (&recorded.scenario, recorded.history.clone());
        let mut world = Simulation::build(scenario, options, options.processor_for(scenario)?, Some(history))?;
        reader.fill(&mut world, &recorded)?;
        snapshot::check_digest(&mut world, &recorded.digest).map(|()| (world, reader))
    }
}
