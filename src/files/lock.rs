//! Keeping other processes off an output.
//!
//! Some cluster file systems have no locks, and on others every node gets the same lock at once. So nothing that is
//! safe rests on one: each holder writes to a partial file of its own, and removes only those of holders that are gone.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use super::paths::is_at;

/// A partial file of another host counts as abandoned once nothing has been written to it for so long.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

/// A checksum of this host's name.
static HOST: LazyLock<String> = LazyLock::new(|| format!("{:x}", crc32fast::hash(host_name().as_bytes())));

#[cfg(native)]
fn host_name() -> String {
    sysinfo::System::host_name().unwrap_or_default()
}

#[cfg(not(native))]
fn host_name() -> String {
    String::new()
}

#[derive(Debug)]
pub struct Lock {
    destination: PathBuf,
    /// Where a replacement is written: `.NAME.HOST-PROCESS-RANDOM.partial`.
    pub partial: PathBuf,
    /// Whether others' partial files are there. The lock's file then stays, so that the next holder looks for them too.
    has_company: bool,
    _file: File,
    _folders: Option<Arc<NewFolders>>,
}

/// Folders made for outputs, innermost first. They go again if nothing was written.
#[derive(Debug)]
pub struct NewFolders(pub Vec<PathBuf>);

impl Drop for NewFolders {
    fn drop(&mut self) {
        self.0.iter().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}

fn hidden(destination: &Path, ending: &str) -> PathBuf {
    let parts = [".".as_ref(), destination.file_name().unwrap_or_default(), ".".as_ref(), ending.as_ref()];
    destination.with_file_name(OsString::from_iter(parts))
}

impl Lock {
    /// `None` if another has it.
    pub fn take(destination: &Path, folders: Option<Arc<NewFolders>>) -> io::Result<Option<Self>> {
        let path = hidden(destination, "lock");
        loop {
            // The lock file exists only if its holder was killed or is still at work.
            let was_there = path.exists();
            let file = OpenOptions::new().write(true).create(true).truncate(false).open(&path)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => return Ok(None),
                // Whoever had it has just removed it, so ours keeps nobody out.
                Ok(()) if !is_at(&file, &path) => continue,
                Ok(()) | Err(TryLockError::Error(_)) => {}
            }
            let ours = format!("{}-{}-{:x}.partial", *HOST, std::process::id(), rand::random::<u32>());
            return Ok(Some(Self {
                destination: destination.to_owned(),
                partial: hidden(destination, &ours),
                has_company: was_there && remove_abandoned(destination),
                _file: file,
                _folders: folders,
            }));
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if !(self.has_company && remove_abandoned(&self.destination)) {
            let _ = fs::remove_file(hidden(&self.destination, "lock"));
        }
    }
}

/// Takes back the space of partial files whose writers are gone. Returns whether any others are left.
fn remove_abandoned(destination: &Path) -> bool {
    let prefix = hidden(destination, "");
    let is_abandoned = |entry: &fs::DirEntry| {
        let name = entry.file_name();
        let rest = name.as_encoded_bytes().strip_prefix(prefix.file_name()?.as_encoded_bytes())?;
        let holder = str::from_utf8(rest).ok()?.strip_suffix(".partial").filter(|holder| !holder.contains('.'))?;
        let [host, process, _] = holder.split('-').collect::<Vec<_>>()[..] else { return None };
        let process = process.parse().ok()?;
        let idle = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        Some(if host == *HOST { !is_another_process(process) } else { idle() > Some(ABANDONED_AFTER) })
    };
    let entries = destination.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let stays =
        |entry: &fs::DirEntry| is_abandoned(entry).is_some_and(|is| !is || fs::remove_file(entry.path()).is_err());
    entries.filter(stays).count() > 0
}

/// In a container, a job that is started again may get the same number.
#[cfg(unix)]
fn is_another_process(number: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    let process = i32::try_from(number).ok().and_then(Pid::from_raw).filter(|_| number != std::process::id());
    process.is_some_and(|process| test_kill_process(process) != Err(rustix::io::Errno::SRCH))
}

/// Locks work within one such host.
#[cfg(not(unix))]
fn is_another_process(_: u32) -> bool {
    false
}
