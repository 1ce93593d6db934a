//! Keeping files that a run would otherwise replace, as `NAME.previous`.

use std::fs;
use std::path::{Path, PathBuf};

use super::output::Output;
use crate::{Error, Result};

/// A script may reuse one name a thousand times, and must not fill the disk.
const MOST_COPIES: u32 = 9;

/// `NAME.previous` is the newest, and those that it displaced are `NAME.previous.2` and up.
fn copy_path(path: &Path, copy: u32) -> PathBuf {
    path.with_added_extension(if copy == 1 { "previous".to_owned() } else { format!("previous.{copy}") })
}

/// Files that were set aside together, and so have the same ending.
pub struct Previous {
    files: Vec<Output>,
    /// Where the copies that they displaced went.
    displaced_to: Option<u32>,
}

impl Previous {
    /// Renames those of `outputs` that exist. Where all endings are taken, the copy of the first output with the least
    /// `worth` gives way.
    pub fn keep<'a>(outputs: impl IntoIterator<Item = &'a Output>, worth: impl Fn(&Path) -> u64) -> Result<Self> {
        let files = outputs.into_iter().filter(|output| output.existing().is_some()).cloned().collect();
        let mut this = Self { files, displaced_to: None };
        let is_taken = |copy: u32| this.paths().any(|path| copy_path(path, copy).exists());
        let value =
            |copy: &u32| is_taken(*copy).then(|| this.paths().next().map(|path| worth(&copy_path(path, *copy))));
        this.displaced_to = (2..=MOST_COPIES).min_by_key(value).filter(|_| is_taken(1));
        for path in this.paths() {
            if let Some(older) = this.displaced_to {
                let _ = fs::remove_file(copy_path(path, older));
                rename_if_there(&copy_path(path, 1), &copy_path(path, older))?;
            }
            rename_if_there(path, &copy_path(path, 1))?;
        }
        Ok(this)
    }

    fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter_map(Output::destination)
    }

    /// Removes them after all, once everything in them has been made again.
    pub fn discard(self) {
        for path in self.paths() {
            let _ = fs::remove_file(copy_path(path, 1));
            self.displaced_to.iter().for_each(|older| drop(fs::rename(copy_path(path, *older), copy_path(path, 1))));
        }
    }
}

fn rename_if_there(from: &Path, to: &Path) -> Result<()> {
    if from.exists() { fs::rename(from, to).map_err(Error::writing(to)) } else { Ok(()) }
}

/// The worth of a file that is never rewritten, only added to.
pub fn length(path: &Path) -> u64 {
    path.metadata().map_or(0, |found| found.len())
}

impl std::fmt::Display for Previous {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // The copy is beside the file itself, and not beside a link to it.
        let shown = |file: &Output| {
            let path = file.destination().filter(|_| file.path().is_symlink()).unwrap_or(file.path());
            copy_path(path, 1).display().to_string()
        };
        f.write_str(&self.files.iter().map(shown).collect::<Vec<_>>().join(", "))?;
        self.displaced_to.map_or(Ok(()), |older| write!(f, " (the copy before now ends in .previous.{older})"))
    }
}
