//! The files of My worlds on a desktop: one folder. `browser.rs` has the same interface.

use std::io::{self, Seek, Write};
use std::path::PathBuf;

use crate::files::input::File;
use crate::files::output::{Output, Replacement};
use crate::files::paths;
use crate::{Error, Result};

#[derive(Clone)]
pub struct Store {
    /// `None` for a user who has no home.
    pub folder: Option<PathBuf>,
}

/// A file that is written, and has no name yet.
pub struct Staged(Replacement);

impl Store {
    /// The bytes for the snapshots of all worlds together.
    pub const ROOM: u64 = 4 << 30;

    fn path(&self, name: &str) -> Result<PathBuf> {
        let missing = || Error::input("there is no folder for it. Name one in CELLARIUM_WORLDS");
        self.folder.as_ref().map(|folder| folder.join(name)).ok_or_else(missing)
    }

    /// The path, in a folder that exists.
    fn place_for(&self, name: &str) -> Result<PathBuf> {
        paths::make_folder(&self.path("")?).and_then(|()| self.path(name))
    }

    pub async fn names(&self) -> Result<Vec<String>> {
        let folder = self.path("")?;
        let entries = if_there(folder.read_dir()).map_err(|cause| Error::in_file(&folder, cause))?;
        Ok(entries.into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect())
    }

    pub async fn open(&self, name: &str) -> Result<Option<File>> {
        let path = self.path(name)?;
        if_there(File::open(&path)).map_err(|cause| Error::in_file(&path, cause))
    }

    pub async fn read(&self, name: &str) -> Result<Option<String>> {
        let path = self.path(name)?;
        let bytes = if_there(std::fs::read(&path)).map_err(|cause| Error::in_file(&path, cause))?;
        Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// Writes `text` only if the file still holds what is `expected`, and returns whether it did.
    pub async fn swap(&self, name: &str, expected: Option<&str>, text: &str) -> Result<bool> {
        let Some(output) = Output::try_hold(&self.place_for(name)?)? else { return Ok(false) };
        if self.read(name).await?.as_deref() != expected {
            return Ok(false);
        }
        output.write_text(text).map(|()| true)
    }

    /// Also returns its length.
    pub fn stage(&self, name: &str, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<(Staged, u64)> {
        let path = self.place_for(name)?;
        let mut file = Output::now(&path)?.replacement()?;
        write(&mut file)?;
        let bytes = file.stream_position().map_err(Error::writing(&path))?;
        Ok((Staged(file), bytes))
    }

    pub async fn commit(&self, staged: Staged) -> Result<()> {
        staged.0.commit()
    }

    pub async fn remove(&self, name: &str) -> Result<()> {
        let path = self.path(name)?;
        if_there(std::fs::remove_file(&path)).map(drop).map_err(Error::writing(&path))
    }
}

fn if_there<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
