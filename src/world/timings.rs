//! Where a tick's time goes.

/// Seconds spent in each named pass, in the order in which the passes first ran.
#[derive(Clone, Debug, Default)]
pub struct Timings(Vec<(&'static str, Option<f64>)>);

impl Timings {
    /// `None` is a time that is not known, and leaves the pass's total unknown too.
    pub fn add(&mut self, pass: &'static str, seconds: Option<f64>) {
        match self.0.iter_mut().find(|(name, _)| *name == pass) {
            Some((_, total)) => *total = total.zip(seconds).map(|(total, more)| total + more),
            None => self.0.push((pass, seconds)),
        }
    }

    pub fn add_all(&mut self, more: &Self) {
        more.0.iter().for_each(|(pass, seconds)| self.add(pass, *seconds));
    }

    /// The passes whose time is known, each with its mean over `ticks`.
    pub fn per_tick(&self, ticks: u64) -> Vec<(&'static str, f64)> {
        self.0.iter().filter_map(|(name, total)| Some((*name, (*total)? / ticks as f64))).collect()
    }

    /// Runs `work`, and adds its time where timings are wanted.
    pub fn measure<T>(timings: &mut Option<&mut Self>, pass: &'static str, work: impl FnOnce() -> T) -> T {
        let Some(timings) = timings else { return work() };
        let started = web_time::Instant::now();
        let result = work();
        timings.add(pass, Some(started.elapsed().as_secs_f64()));
        result
    }
}
