//! How many ticks to run, and when.

use std::time::Duration;

use web_time::Instant;

use crate::exec::Slice;
use crate::viewer::rate::Rate;

#[derive(Clone, Copy)]
pub struct Pacer {
    /// Ticks a second.
    speed: f64,
    /// Ticks that are due, as of `since`.
    owed: f64,
    since: Instant,
    slice: u64,
    pub measured: Rate,
}

impl Pacer {
    pub fn new() -> Self {
        Self { speed: 0.0, owed: 0.0, since: Instant::now(), slice: 1, measured: Rate::from(0.0) }
    }

    pub fn flat_out() -> Self {
        Self { speed: f64::INFINITY, ..Self::new() }
    }

    pub fn set_speed(&mut self, speed: f64) {
        // Dragging the slider must not keep putting off the next tick.
        let owed = if self.is_paused() { 0.0 } else { self.owed_at(Instant::now()).min(1.0) };
        let measured = Rate::from(if speed == 0.0 { 0.0 } else { self.measured.per_second });
        *self = Self { speed, owed, measured, ..Self::new() };
    }

    /// After an edit, a tick may take far longer than it did.
    pub fn start_small(&mut self) {
        self.slice = 1;
    }

    pub fn is_paused(&self) -> bool {
        self.speed == 0.0
    }

    pub fn keeps_up(&self) -> bool {
        self.measured.per_second >= 0.9 * self.speed
    }

    /// A world that cannot keep up owes no more than a tenth of a second, so it does not race once it can.
    fn owed_at(&self, now: Instant) -> f64 {
        (self.owed + self.speed * (now - self.since).as_secs_f64()).min(1.0 + self.speed / 10.0)
    }

    /// The time to the next tick; `None` while paused.
    pub fn wait(&self) -> Option<Duration> {
        let missing = (1.0 - self.owed_at(Instant::now())).max(0.0);
        (!self.is_paused()).then(|| Duration::from_secs_f64(missing / self.speed))
    }

    /// Gives `advance` the ticks that are due, if any are, but no more than should take `longest`.
    pub fn run<E>(&mut self, longest: Duration, advance: impl FnOnce(u64) -> Result<(), E>) -> Result<(), E> {
        let now = Instant::now();
        let owed = self.owed_at(now);
        let ticks = (owed as u64).min(self.slice);
        if ticks == 0 || self.is_paused() {
            return Ok(());
        }
        (self.owed, self.since) = (owed - ticks as f64, now);
        advance(ticks)?;
        let fitting = ticks as f64 * longest.as_secs_f64() / now.elapsed().as_secs_f64();
        // The pacer does not know its worlds, so all of them get the limit that the plane needs.
        self.slice = (fitting as u64).clamp(1, self.slice.saturating_mul(4).min(Slice::LONGEST_ON_PLANE));
        self.measured.count(ticks);
        Ok(())
    }
}
