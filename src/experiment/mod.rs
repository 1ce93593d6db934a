//! Jobs: starting a world from any source, and running it with outputs, beside the reference, or against the clock.

pub mod bench;
pub mod certify;
pub mod evolution;
mod library;
pub mod many;
pub mod mean;
pub mod models;
pub mod outputs;
#[cfg(feature = "mpi")]
pub mod ranks;

mod run;
mod source;
pub mod sweep;
pub mod verify;

pub use run::{Contents, FileWriter, Job, Length, OutputFile, OutputWriter, Outputs, Series, WriterKind, saved};
pub use source::Replay;
pub use source::Source;

use self::outputs::OutputTable;
use crate::model::{About, Registry};
pub use crate::sim::next_due;
use crate::sim::{Progress, Simulation};

/// The outputs that a model has besides those of all models.
pub fn output_table(registry: &Registry, about: &About) -> &'static OutputTable {
    static EMPTY: OutputTable = OutputTable { files: &[], options: &[], writers: |_| Ok(Vec::new()) };
    registry.part(about.name).unwrap_or(if about.heredity.is_some() { &evolution::outputs::OUTPUTS } else { &EMPTY })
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

    /// Asked instead of [`Self::carry_on`] when there is no progress to report.
    fn wants_to_stop(&self) -> bool {
        false
    }

    fn note(&mut self, _message: &str) {}

    fn warn(&mut self, warning: &str) {
        self.note(&format!("warning: {warning}"));
    }
}

/// Nobody.
impl Watcher for () {}

/// A caller of the library, who is asked whether to carry on.
pub struct CallbackWatcher<F> {
    carry_on: F,
    ticks: std::ops::Range<u64>,
}

impl<F: FnMut(Progress) -> bool> CallbackWatcher<F> {
    pub fn new(carry_on: F) -> Self {
        Self { carry_on, ticks: 0..0 }
    }
}

impl<F: FnMut(Progress) -> bool> Watcher for CallbackWatcher<F> {
    fn begin(&mut self, _: &str, world: &Simulation, end: u64) {
        self.ticks = world.tick()..end;
    }

    fn carry_on(&mut self, world: &Simulation) -> bool {
        self.runs_done(world.tick() - self.ticks.start, self.ticks.end - self.ticks.start)
    }

    fn runs_done(&mut self, done: u64, all: u64) -> bool {
        (self.carry_on)(Progress { done, all })
    }
}
