//! Samples from a whole run, in bounded memory.

use std::sync::Arc;

const MOST_POINTS: usize = 600;

/// Statistics, or contenders' shares, by name.
pub type Figures = Arc<[(String, f64)]>;

#[derive(Clone, Default)]
pub struct Series {
    points: Vec<(u64, Figures)>,
    /// The fewest ticks between kept points. The last point is exempt, so that the plot reaches the present.
    spacing: u64,
    /// Set while the last point is from just before an edit, and so must stay beside the one from just after.
    awaits_edit: bool,
}

impl Series {
    pub fn points(&self) -> impl Iterator<Item = (u64, &[(String, f64)])> {
        self.points.iter().map(|(tick, figures)| (*tick, &**figures))
    }

    /// Adds a point at or after the last.
    pub fn add(&mut self, tick: u64, sample: Figures) {
        let is_passing = match self.points[..] {
            _ if std::mem::take(&mut self.awaits_edit) => false,
            [.., (last, _)] if last == tick => true,
            [.., (before, _), (last, _)] => (1..self.spacing).contains(&(last - before)),
            _ => false,
        };
        if is_passing {
            self.points.pop();
        }
        self.points.push((tick, sample));
        if self.points.len() > MOST_POINTS {
            self.spacing = 2 * (tick - self.points[0].0) / MOST_POINTS as u64;
            let mut next = 0;
            self.points.retain(|(at, _)| (*at >= next || *at == tick).then(|| next = at + self.spacing).is_some());
        }
    }

    /// Drops the points that an edit at `tick` makes untrue.
    pub fn note_edit(&mut self, tick: u64) {
        self.points.retain(|(earlier, _)| *earlier <= tick);
        self.awaits_edit = self.points.iter().rev().take_while(|(at, _)| *at == tick).count() == 1;
        if let [(first, _), ..] = self.points[..] {
            self.spacing = self.spacing.min(2 * (tick - first) / MOST_POINTS as u64);
        }
    }

    pub fn last_tick(&self) -> Option<u64> {
        self.points.last().map(|(tick, _)| *tick)
    }

    /// The first tick at which a point would stay.
    pub fn next_tick(&self) -> u64 {
        match self.points[..] {
            [.., (before, _), (last, _)] if (1..self.spacing).contains(&(last - before)) => before + self.spacing,
            [.., (last, _)] => last + self.spacing.max(1),
            [] => 0,
        }
    }

    /// `jumps` are the ticks of edits and events, in order. The line stays level up to one, since a slope would show
    /// its effect before it happened. A point that has no figure of this `name` counts as `missing`, or is left out.
    pub fn line(&self, name: &str, missing: Option<f64>, jumps: &[u64]) -> Vec<[f64; 2]> {
        let value = |figures: &[(String, f64)]| figures.iter().find(|it| it.0 == name).map(|it| it.1).or(missing);
        let points = Vec::from_iter(self.points().filter_map(|(tick, figures)| Some((tick, value(figures)?))));
        let mut line = Vec::new();
        for (position, &(tick, height)) in points.iter().enumerate() {
            if let Some(&(last_tick, last_height)) = points[..position].last() {
                // The first of two points at one tick is from before its edit.
                let is_before = points.get(position + 1).is_some_and(|(next, _)| *next == tick);
                let jump = jumps.get(jumps.partition_point(|jump| *jump <= last_tick));
                let jump = jump.filter(|jump| **jump < tick || **jump == tick && !is_before);
                line.extend(jump.map(|jump| [*jump as f64, last_height]));
            }
            line.push([tick as f64, height]);
        }
        line
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(count: f64) -> Figures {
        [("cells".to_owned(), count)].into()
    }

    #[test]
    fn a_long_run_keeps_its_start_its_end_and_a_bounded_middle() {
        let mut series = Series::default();
        (0..20_000).for_each(|tick| series.add(tick, cells(2.0 * tick as f64)));
        let line = series.line("cells", None, &[]);
        assert!((MOST_POINTS / 4..=MOST_POINTS).contains(&line.len()));
        assert_eq!([line[0], line[line.len() - 1]], [[0.0, 0.0], [19_999.0, 39_998.0]]);
        assert!(line.windows(2).all(|pair| pair[1][0] - pair[0][0] < 200.0));
    }

    #[test]
    fn a_line_does_not_rise_before_the_edit_that_raised_it() {
        let mut series = Series::default();
        [(0, 1.0), (50, 1.0), (90, 9.0), (100, 30.0)]
            .into_iter()
            .for_each(|(tick, count)| series.add(tick, cells(count)));
        let expected = [[0.0, 1.0], [50.0, 1.0], [80.0, 1.0], [90.0, 9.0], [100.0, 9.0], [100.0, 30.0]];
        assert_eq!(series.line("cells", None, &[0, 80, 85, 100]), expected);

        for count in [40.0, 50.0] {
            series.note_edit(100);
            series.add(100, cells(count));
        }
        assert!(series.line("cells", None, &[100]).ends_with(&[[90.0, 9.0], [100.0, 30.0], [100.0, 50.0]]));
    }
}
