//! A snapshot that lasts only as long as it is held.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::sim::Simulation;

pub struct TemporarySnapshot {
    path: PathBuf,
    #[cfg(native)]
    _folder: tempfile::TempDir,
}

impl TemporarySnapshot {
    #[cfg(native)]
    pub fn holding(world: &mut Simulation) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("cellarium-").tempdir();
        let folder = folder.map_err(crate::Error::writing(&std::env::temp_dir()))?;
        let path = folder.path().join("world.cells");
        world.save(&path).map(|()| Self { path, _folder: folder })
    }

    /// A page has only its memory, so this must be opened before the user hands it another file.
    #[cfg(not(native))]
    pub fn holding(world: &mut Simulation) -> Result<Self> {
        let (name, mut bytes) = ("world.cells", Vec::new());
        // A vector that grows takes up to twice its length.
        crate::machine::memory::check_room("a copy of the world", 2 * world.usage().bytes)?;
        world.write_snapshot(&mut bytes)?;
        #[cfg(page)]
        crate::machine::page::files::receive([(name.to_owned(), bytes)]);
        Ok(Self { path: name.into() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}
