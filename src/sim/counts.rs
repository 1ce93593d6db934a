//! The sums that a table of statistics keeps from one row to the next.

use crate::model::{Totals, add_to};

/// The events of all ticks since a table's last row.
#[derive(Clone, Debug, PartialEq)]
pub struct Counts {
    pub totals: Totals,
    /// Whether a row at the present tick has them, so that the next tick starts from nothing.
    pub are_taken: bool,
}

impl Counts {
    pub fn add(&mut self, events: &[u64]) {
        if std::mem::take(&mut self.are_taken) {
            self.totals.clear();
        }
        add_to(&mut self.totals, events);
    }

    /// For a table's first row, which covers no ticks.
    pub const FIRST: Self = Self { totals: Totals::new(), are_taken: true };
}
