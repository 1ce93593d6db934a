//! Writing a file so that whatever was there before survives until the new one is whole.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// A file being written beside its destination. Dropped without [`Self::commit`], it leaves no trace.
pub struct Replacement {
    /// As the user wrote it.
    named: PathBuf,
    destination: PathBuf,
    /// `None` for a device or a pipe, which is written directly.
    partial: Option<PathBuf>,
    /// Takes the place of `partial`, which then only holds the lock.
    delegated: Option<PathBuf>,
    file: BufWriter<File>,
}

impl Replacement {
    pub fn create(path: &Path) -> Result<Self> {
        Self::try_create(path).map_err(Error::writing(path))
    }

    fn try_create(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        let named = path.to_owned();
        if existing.is_some() {
            // Renaming would get round a file's own protection, so ask for it the ordinary way.
            let file = OpenOptions::new().write(true).open(path)?;
            if is_stream(path) {
                return Ok(Self {
                    destination: named.clone(),
                    named,
                    partial: None,
                    delegated: None,
                    file: BufWriter::new(file),
                });
            }
        }
        let ends_in_a_folder =
            path.as_os_str().as_encoded_bytes().last().is_some_and(|last| std::path::is_separator((*last).into()));
        let destination = resolved(path);
        let name = destination.file_name().filter(|_| !ends_in_a_folder).ok_or(io::ErrorKind::IsADirectory)?;
        // Always the same name, so that each attempt reuses the space of one that was killed.
        let partial = destination.with_file_name(format!(".{}.partial", name.to_string_lossy()));
        let file = OpenOptions::new().write(true).create(true).truncate(false).open(&partial)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(io::Error::other("another process is writing it"));
        }
        let this = Self {
            named,
            destination,
            partial: Some(partial),
            delegated: None,
            file: BufWriter::with_capacity(1 << 16, file),
        };
        this.file.get_ref().set_len(0)?;
        if let Some(existing) = existing {
            this.file.get_ref().set_permissions(existing.permissions())?;
        }
        Ok(this)
    }

    /// Where another program is to write instead of to this handle. It is a file of its own, since on Windows our
    /// lock would keep that program out too.
    pub fn delegate(&mut self) -> io::Result<&Path> {
        let Some(partial) = &self.partial else { return Ok(&self.destination) };
        let path = self.delegated.insert(partial.with_extension("writing"));
        File::create(&path)?.set_permissions(self.file.get_ref().metadata()?.permissions())?;
        Ok(path)
    }

    /// Syncs the file to disk, and only then gives it its name.
    pub fn commit(mut self) -> Result<()> {
        self.try_commit().map_err(Error::writing(&self.named))
    }

    fn try_commit(&mut self) -> io::Result<()> {
        self.file.flush()?;
        let Some(partial) = &self.partial else { return Ok(()) };
        if let Some(delegated) = &self.delegated {
            OpenOptions::new().write(true).open(delegated)?.sync_all()?;
            fs::rename(delegated, &self.destination)?;
        } else {
            self.file.get_ref().sync_all()?;
            fs::rename(partial, &self.destination)?;
            self.partial = None;
        }
        // Not every system can sync a folder, and the file itself is safe either way.
        if let Some(Ok(folder)) = self.destination.parent().map(File::open) {
            let _ = folder.sync_all();
        }
        Ok(())
    }
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        for unfinished in self.delegated.iter().chain(&self.partial) {
            let _ = fs::remove_file(unfinished);
        }
    }
}

/// Replaces a file with text that is already in hand.
pub fn write_text(path: &Path, text: &str) -> Result<()> {
    let mut file = Replacement::create(path)?;
    file.write_all(text.as_bytes()).map_err(Error::writing(path))?;
    file.commit()
}

/// Whether `path` is a device or a pipe.
pub fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// One spelling for each file, whether or not it exists yet, with links followed.
pub fn resolved(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let in_real_folder = || Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?));
    absolute.canonicalize().ok().or_else(in_real_folder).unwrap_or(absolute)
}

/// Finds out now whether `path` can be written later, without touching what is there.
pub fn check_writable(path: &Path) -> Result<()> {
    // Opening and closing a pipe would end it for its reader.
    if is_stream(path) {
        return Ok(());
    }
    Replacement::create(path).map(drop).map_err(|error| Error::Input(error.to_string()))
}

/// As [`check_writable`], for files in a folder that is made if it is missing.
pub fn check_folder(folder: &Path, names: impl IntoIterator<Item = String>) -> Result<()> {
    let missing: Vec<&Path> = folder.ancestors().take_while(|above| !above.exists()).collect();
    fs::create_dir_all(folder)
        .map_err(|cause| Error::Input(format!("cannot make the folder {}: {cause}", folder.display())))?;
    let outcome = names.into_iter().try_for_each(|name| check_writable(&folder.join(name)));
    for made in missing {
        let _ = fs::remove_dir(made);
    }
    outcome
}
