//! Work that goes on beside the panels, and waiting. Here each task has a thread. `page/tasks.rs` does without.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

pub use pollster::block_on;

use crate::{Error, Result};

/// Whether [`block_on`] may be given what is not ready yet.
pub fn can_wait() -> bool {
    true
}

/// Long work calls this now and then, in case it shares its thread with the panels.
#[inline]
pub fn yield_now() {}

/// Whether all that can be put off should be.
pub fn is_hidden() -> bool {
    false
}

/// `None` for no end to the `patience`.
pub async fn receive<T>(from: &Receiver<T>, patience: Option<Duration>) -> Result<T, RecvTimeoutError> {
    patience.map_or_else(|| Ok(from.recv()?), |time| from.recv_timeout(time))
}

/// To be called after sending to a task that may be in [`receive`].
pub fn nudge() {}

pub struct Task<T>(JoinHandle<T>);

impl<T: Send + 'static> Task<T> {
    pub fn spawn(name: &str, work: impl AsyncFnOnce() -> T + Send + 'static) -> Result<Self> {
        let thread = std::thread::Builder::new().name(name.to_owned()).spawn(move || block_on(work()));
        thread.map(Self).map_err(|cause| Error::Device(format!("cannot start a thread: {cause}")))
    }

    pub fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    /// `None` if it panicked.
    pub fn join(self) -> Option<T> {
        self.0.join().ok()
    }
}
