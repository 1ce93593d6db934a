//! The timeline: a first scenario and every command since, from which a world can be made again at any tick.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::command::Command;
use crate::model::Scenario;

/// Tells one thing from all others in this process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(u64);

impl Id {
    pub fn fresh() -> Self {
        static GIVEN: AtomicU64 = AtomicU64::new(0);
        Self(GIVEN.fetch_add(1, Ordering::Relaxed))
    }
}

/// A command at its tick. It comes before any events of that tick.
#[derive(Debug)]
pub struct Entry {
    pub tick: u64,
    pub command: Command,
    /// Timelines that share an entry share all entries before it too.
    pub id: Id,
    /// The commands of one gesture, such as a drag, are undone together.
    pub gesture: Id,
}

impl Entry {
    pub fn new(tick: u64, command: Command, gesture: Id) -> Arc<Self> {
        Arc::new(Self { tick, command, id: Id::fresh(), gesture })
    }
}

/// Events have no entries, since the origin or a later command has scheduled them.
#[derive(Clone, Debug)]
pub struct Timeline {
    pub origin: Scenario,
    /// In order of their ticks.
    entries: Vec<Arc<Entry>>,
    bytes: usize,
    bytes_of_cells: usize,
}

impl Timeline {
    /// A world stops keeping a timeline that is longer than this, so that it cannot fill the memory.
    pub const MOST_BYTES: usize = 64 << 20;
    /// The limit on cells is lower, because a snapshot holds them beside its own and packs them again at every save.
    const MOST_BYTES_OF_CELLS: usize = 8 << 20;

    pub fn new(origin: Scenario) -> Self {
        Self { origin, entries: Vec::new(), bytes: 0, bytes_of_cells: 0 }
    }

    pub fn entries(&self) -> &[Arc<Entry>] {
        &self.entries
    }

    /// Each text that its model file has had, from the origin's on. There are none for a model in Rust.
    pub fn texts(&self) -> impl DoubleEndedIterator<Item = &str> {
        let rewrites = self.entries.iter().filter_map(|entry| match &entry.command {
            Command::Rewrite { text } => Some(text.as_str()),
            _ => None,
        });
        self.origin.about().text().into_iter().chain(rewrites)
    }

    pub fn push(&mut self, entry: Arc<Entry>) {
        self.bytes += entry.command.bytes();
        self.bytes_of_cells += entry.command.bytes_of_cells();
        self.entries.push(entry);
    }

    /// Keeps only the first `length` entries.
    pub fn truncate(&mut self, length: usize) {
        for entry in self.entries.drain(length..) {
            self.bytes -= entry.command.bytes();
            self.bytes_of_cells -= entry.command.bytes_of_cells();
        }
    }

    pub fn is_too_large(&self) -> bool {
        self.bytes > Self::MOST_BYTES || self.bytes_of_cells > Self::MOST_BYTES_OF_CELLS
    }
}
