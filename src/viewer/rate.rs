//! How often something has happened lately.

use std::time::Duration;

use web_time::Instant;

const WINDOW: Duration = Duration::from_millis(700);

#[derive(Clone, Copy)]
pub struct Rate {
    pub per_second: f64,
    since: Instant,
    count: u64,
}

impl Rate {
    pub fn from(per_second: f64) -> Self {
        Self { per_second, since: Instant::now(), count: 0 }
    }

    pub fn count(&mut self, more: impl Into<u64>) {
        self.count += more.into();
        if self.since.elapsed() >= WINDOW {
            *self = Self::from(self.count as f64 / self.since.elapsed().as_secs_f64());
        }
    }
}
