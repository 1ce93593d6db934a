//! The host: its memory, threads and signals, its vector instructions, and what a page has in their place.

mod block;
pub mod files;
pub mod memory;
#[cfg(page)]
pub mod page;
#[cfg(native)]
pub mod signals;
#[cfg(not(page))]
pub mod tasks;
pub mod threads;
pub mod vectors;

use std::path::PathBuf;

pub use block::{Block, prefetch};
#[cfg(page)]
pub use page::tasks;
pub use vectors::Vectors;

/// What tells this computer from another that shares its user's files.
#[derive(Default)]
pub struct Identity {
    pub host: Option<String>,
    pub system_version: Option<String>,
    pub cache_folder: Option<PathBuf>,
}

#[cfg(native)]
pub fn identity() -> Identity {
    Identity {
        host: sysinfo::System::host_name().ok(),
        system_version: sysinfo::System::os_version().ok(),
        cache_folder: dirs::cache_dir(),
    }
}

#[cfg(not(native))]
pub fn identity() -> Identity {
    Identity::default()
}
