//! How many ticks to run before asking whether to carry on.

use std::time::Duration;

#[derive(Clone, Copy)]
pub struct Slice {
    pub ticks: u64,
}

impl Slice {
    pub const FIRST: Self = Self { ticks: 1 };
    /// A tick on the plane may take nanoseconds, and a thousand ticks later a million times as long.
    pub const LONGEST_ON_PLANE: u64 = 2048;
    const SECONDS: f64 = 0.1;

    /// Fits the slice to the time that `ticks` took. It grows only by steps, since the first ticks may have been the
    /// easy ones.
    pub fn learn(&mut self, ticks: u64, took: Duration) {
        let fitting = ticks as f64 * Self::SECONDS / took.as_secs_f64();
        self.ticks = (fitting as u64).clamp(1, self.ticks.saturating_mul(8));
    }
}
