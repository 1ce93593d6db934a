//! Samples from a whole run, in bounded memory.

const MOST_POINTS: usize = 600;

#[derive(Clone)]
pub struct Series<T> {
    points: Vec<(u64, T)>,
    /// The fewest ticks between kept points. The last point is exempt, so that the plot reaches the present.
    spacing: u64,
}

impl<T> Default for Series<T> {
    fn default() -> Self {
        Self { points: Vec::new(), spacing: 0 }
    }
}

impl<T> Series<T> {
    /// Adds a point, and drops any later ones.
    pub fn add(&mut self, tick: u64, sample: T) {
        self.points.retain(|(earlier, _)| *earlier < tick);
        if let [.., (before, _), (last, _)] = self.points[..]
            && last - before < self.spacing
        {
            self.points.pop();
        }
        self.points.push((tick, sample));
        if self.points.len() > MOST_POINTS {
            self.spacing = 2 * (tick - self.points[0].0) / MOST_POINTS as u64;
            let mut next = 0;
            self.points.retain(|(at, _)| (*at >= next || *at == tick).then(|| next = at + self.spacing).is_some());
        }
    }

    pub fn line(&self, value: impl Fn(&T) -> Option<f64>) -> Vec<[f64; 2]> {
        self.points.iter().filter_map(|(tick, sample)| Some([*tick as f64, value(sample)?])).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_keeps_its_start_its_end_and_a_bounded_middle() {
        let mut series = Series::default();
        (0..20_000).for_each(|tick| series.add(tick, 2.0 * tick as f64));
        let line = series.line(|value| Some(*value));
        assert!((MOST_POINTS / 4..=MOST_POINTS).contains(&line.len()));
        assert_eq!([line[0], line[line.len() - 1]], [[0.0, 0.0], [19_999.0, 39_998.0]]);
        assert!(line.windows(2).all(|pair| pair[1][0] - pair[0][0] < 200.0));
    }
}
