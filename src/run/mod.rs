//! Jobs: starting a world from any source, and running it with outputs, beside the reference, or against the clock.

pub mod bench;
pub mod certify;
mod library;
mod many;
pub mod phylogeny;
mod runner;
pub mod scenario_file;
mod source;
pub mod sweep;
pub mod tournament;
pub mod verify;

pub use runner::{Job, Length, Outputs};
pub use source::Source;

use std::num::NonZeroU64;

use crate::engine::Simulation;

/// The first tick after `tick` at which something that happens `every` so many ticks is due.
fn next_due(tick: u64, every: NonZeroU64) -> u64 {
    (tick / every + 1).saturating_mul(every.get())
}

/// Whoever is waiting for a long job.
pub trait Watcher {
    /// Work towards tick `end` begins.
    fn begin(&mut self, _what: &str, _world: &Simulation, _end: u64) {}

    /// Asked about ten times a second. Returning false stops the job early, in good order.
    fn carry_on(&mut self, _world: &Simulation) -> bool {
        true
    }

    /// As [`Self::carry_on`], for a job of many runs.
    fn runs_done(&mut self, _done: u64, _all: u64) -> bool {
        true
    }

    fn note(&mut self, _message: &str) {}

    fn warn(&mut self, warning: &str) {
        self.note(&format!("warning: {warning}"));
    }
}

/// Nobody.
impl Watcher for () {}
