//! Where a tick's time goes.

/// Seconds spent in each named pass, in the order in which the passes first ran.
#[derive(Clone, Debug, Default)]
pub struct Timings(pub Vec<(&'static str, f64)>);

impl Timings {
    pub fn add(&mut self, pass: &'static str, seconds: f64) {
        match self.0.iter_mut().find(|(name, _)| *name == pass) {
            Some((_, total)) => *total += seconds,
            None => self.0.push((pass, seconds)),
        }
    }

    /// Runs `work`, and adds its time where timings are wanted.
    pub fn measure<T>(timings: &mut Option<&mut Self>, pass: &'static str, work: impl FnOnce() -> T) -> T {
        let Some(timings) = timings else { return work() };
        let started = std::time::Instant::now();
        let result = work();
        timings.add(pass, started.elapsed().as_secs_f64());
        result
    }
}
