//! Means and chances over replicates, with their confidence intervals.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// A running mean and variance, by Welford's method.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mean {
    pub count: u64,
    pub value: f64,
    squares: f64,
}

impl Mean {
    pub fn add(&mut self, sample: f64) {
        self.count += 1;
        let step = sample - self.value;
        self.value += step / self.count as f64;
        self.squares += step * (sample - self.value);
    }

    /// Half of the 95% confidence interval, by Student's t. One sample has none.
    pub fn margin(&self) -> Option<f64> {
        let freedom = self.count as f64 - 1.0;
        let t = StudentsT::new(0.0, 1.0, freedom).ok()?.inverse_cdf(0.975);
        // Three decimals, as in a printed table, are the same with any platform's mathematics library.
        Some((1e3 * t).round() / 1e3 * (self.squares / freedom / self.count as f64).sqrt())
    }
}

/// The 95% interval of a chance. Unlike the usual one, it is sound where all trials or none succeed.
pub fn wilson_interval([successes, trials]: [u64; 2]) -> [f64; 2] {
    const Z: f64 = 1.959_963_984_540_054;
    let (chance, weight) = (successes as f64 / trials as f64, Z * Z / trials as f64);
    let middle = (chance + weight / 2.0) / (1.0 + weight);
    let margin = (weight * chance * (1.0 - chance) + weight * weight / 4.0).sqrt() / (1.0 + weight);
    [(middle - margin).clamp(0.0, chance), (middle + margin).clamp(chance, 1.0)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_the_table_of_students_t() {
        for (count, t) in [(2u32, 12.706), (9, 2.306), (30, 2.045), (1000, 1.962)] {
            let mut mean = Mean::default();
            (1..=count).for_each(|sample| mean.add(sample.into()));
            let standard_error = (f64::from(count + 1) / 12.0).sqrt();
            assert!(
                (mean.margin().unwrap() / standard_error - t).abs() < 0.001 && mean.value == f64::from(count + 1) / 2.0
            );
        }
    }
}
