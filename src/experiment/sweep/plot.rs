//! Each statistic over time: a mean and its confidence band for each combination.

use std::collections::BTreeMap;

use super::Plan;
use crate::experiment::mean::Mean;
use crate::files::svg::{self, Anchor, FAINT, INK, Svg};
use crate::io::legacy::FormatVersion;
use crate::io::table::Datum;
use crate::world::Rgb;

/// More lines could not be told apart.
const MOST_LINES: u64 = 24;
const MOST_POINTS: u64 = 120;
const PANEL: [f64; 2] = [380.0, 230.0];
/// The plotting area's corner within its panel, and its size.
const INSET: [f64; 2] = [62.0, 28.0];
const AREA: [f64; 2] = [298.0, 162.0];
const PANELS_ACROSS: usize = 3;

pub struct TimeCourses<'a> {
    plan: &'a Plan,
    /// For each combination, the means of every column at each tick that is kept.
    lines: Vec<BTreeMap<u64, Vec<Mean>>>,
    /// For each column, whether it counts the events since the row before. Rows may cover unequal stretches, so those
    /// are drawn as rates.
    are_rates: Vec<bool>,
    last_tick: u64,
}

impl<'a> TimeCourses<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let counts = if plan.version == FormatVersion::Current { plan.largest.columns_of_events() } else { Vec::new() };
        let are_rates = plan.columns[1..].iter().map(|name| counts.contains(name)).collect();
        let lines = vec![BTreeMap::new(); plan.combinations().min(MOST_LINES) as usize];
        Self { plan, lines, are_rates, last_tick: 0 }
    }

    /// Takes a run's `position`th row.
    pub fn add(&mut self, combination: u64, position: u64, row: &[Datum]) {
        let rows = self.plan.ticks / self.plan.every;
        let is_kept = position >= rows || position.is_multiple_of(rows.div_ceil(MOST_POINTS).max(1));
        let [Datum::Count(tick), figures @ ..] = row else { return };
        let ticks = tick.saturating_sub(std::mem::replace(&mut self.last_tick, *tick));
        let Some(line) = self.lines.get_mut(combination as usize).filter(|_| is_kept) else { return };
        let means = line.entry(*tick).or_insert_with(|| vec![Mean::default(); figures.len()]);
        for ((mean, figure), is_rate) in means.iter_mut().zip(figures).zip(&self.are_rates) {
            match figure.number() {
                Some(value) if !is_rate => mean.add(value),
                Some(count) if position > 0 && ticks > 0 => mean.add(count / ticks as f64),
                _ => {}
            }
        }
    }

    /// Where there are few enough, the last setting picks the dashes and the others pick the colour.
    fn style(&self, combination: usize) -> (Rgb, usize) {
        let last = self.plan.varied.last().map(|varied| varied.values.len());
        let dashes = last.filter(|count| *count <= 4 && self.plan.varied.len() > 1).unwrap_or(1);
        let hue = 0.70 + (combination / dashes) as f32 / self.lines.len().div_ceil(dashes) as f32;
        (Rgb::from_oklch(0.58, 0.15, hue), combination % dashes)
    }

    pub fn svg(&self) -> String {
        let plan = self.plan;
        let columns = &plan.columns[1..];
        let top = 70.0 + 20.0 * self.lines.len().div_ceil(PANELS_ACROSS) as f64;
        let mut svg =
            Svg::new(PANELS_ACROSS as f64 * PANEL[0], top + columns.len().div_ceil(PANELS_ACROSS) as f64 * PANEL[1]);
        let shown = if plan.combinations() > MOST_LINES {
            format!(" The first {MOST_LINES} of {} combinations.", plan.combinations())
        } else {
            String::new()
        };
        let title = format!(
            "{}: means of {} replicates by tick, with 95% confidence bands.{shown}",
            plan.base.model(),
            plan.replicates
        );
        svg.text([20.0, 28.0], 17, Anchor::Start, INK, &title);
        let cell = |index: usize, height: f64| {
            [(index % PANELS_ACROSS) as f64 * PANEL[0], (index / PANELS_ACROSS) as f64 * height]
        };
        for combination in 0..self.lines.len() {
            let ([x, y], (color, dashes)) = (cell(combination, 20.0), self.style(combination));
            svg.line(&[[x + 20.0, y + 54.0], [x + 56.0, y + 54.0]], color, dashes);
            svg.text(
                [x + 62.0, y + 58.0],
                12,
                Anchor::Start,
                INK,
                &svg::shortened(&plan.label(combination as u64), 48),
            );
        }
        for (column, name) in columns.iter().enumerate() {
            let [x, y] = cell(column, PANEL[1]);
            let title = if self.are_rates[column] { format!("{name} a tick") } else { (*name).to_owned() };
            svg.text([x + INSET[0], top + y + 16.0], 14, Anchor::Start, INK, &title);
            self.panel(&mut svg, [x + INSET[0], top + y + INSET[1]], column);
        }
        svg.finish()
    }

    fn panel(&self, svg: &mut Svg, corner: [f64; 2], column: usize) {
        // A tick, a mean and its margin.
        let point = |(tick, means): (&u64, &Vec<Mean>)| {
            means
                .get(column)
                .filter(|mean| mean.count > 0)
                .map(|mean| [*tick as f64, mean.value, mean.margin().unwrap_or(0.0)])
        };
        let lines: Vec<Vec<[f64; 3]>> = self.lines.iter().map(|line| line.iter().filter_map(point).collect()).collect();
        let span = |ends: &dyn Fn(&[f64; 3]) -> [f64; 2]| {
            let [low, high] =
                lines.iter().flatten().map(ends).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([0.0, 1.0]);
            svg::marks(low, high)
        };
        // No statistic is negative, though an interval around one can be.
        let axes =
            [span(&|[tick, ..]| [*tick; 2]), span(&|[_, mean, margin]| [(mean - margin).max(0.0), mean + margin])];
        let share = |axis: usize, value: f64| {
            ((value - axes[axis][0]) / (axes[axis][axes[axis].len() - 1] - axes[axis][0])).max(0.0)
        };
        let at = |tick: f64, value: f64| {
            [corner[0] + AREA[0] * share(0, tick), corner[1] + AREA[1] * (1.0 - share(1, value))]
        };
        for mark in &axes[0] {
            svg.text(
                [at(*mark, 0.0)[0], corner[1] + AREA[1] + 16.0],
                11,
                Anchor::Middle,
                INK,
                &(*mark as f32).to_string(),
            );
        }
        for mark in &axes[1] {
            let y = at(0.0, *mark)[1];
            svg.line(&[[corner[0], y], [corner[0] + AREA[0], y]], FAINT, 0);
            svg.text([corner[0] - 6.0, y + 4.0], 11, Anchor::End, INK, &(*mark as f32).to_string());
        }
        for (combination, line) in lines.iter().enumerate() {
            let (edge, (color, dashes)) = (
                |sign: f64| line.iter().map(move |[tick, mean, margin]| at(*tick, mean + sign * margin)),
                self.style(combination),
            );
            svg.band(&edge(1.0).chain(edge(-1.0).rev()).collect::<Vec<_>>(), color);
            svg.line(&edge(0.0).collect::<Vec<_>>(), color, dashes);
        }
    }
}
