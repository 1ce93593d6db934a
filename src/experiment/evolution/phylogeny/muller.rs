//! A Muller plot: the shares of the largest clades over time, each inside the one that it came from.

use super::clades::{Clade, Clades, REST};
use crate::files::svg::{self, Anchor, FAINT, INK, Svg};
use crate::io::table::{Datum, Table};
use crate::text;
use crate::world::Rgb;

/// A clade is drawn if it colours this share of the plot.
const LEAST_AREA: f64 = 1.0 / 60.0;
const CORNER: [f64; 2] = [60.0, 64.0];
const AREA: [f64; 2] = [1000.0, 460.0];
const LABEL_HEIGHT: f64 = 13.0;

/// A clade that is drawn, with a figure for each count.
struct Band {
    clade: Clade,
    /// A position among the bands.
    parent: usize,
    /// Its cells, without those of the bands inside it.
    cells: Vec<u32>,
    /// The same as a share, which it colours.
    own: Vec<f64>,
    /// The same with the bands inside it.
    whole: Vec<f64>,
    bottom: Vec<f64>,
}

impl Clades {
    /// For each count, each clade's cells and their share.
    fn shares(&self) -> impl Iterator<Item = (usize, usize, u32, f64)> {
        self.counts.iter().enumerate().flat_map(|(position, count)| {
            let all: f64 = count.cells.values().copied().map(f64::from).sum();
            count.cells.iter().map(move |(clade, cells)| (position, *clade as usize, *cells, f64::from(*cells) / all))
        })
    }

    /// Whether each clade has a band. The family of one that has always has one too.
    fn drawn(&self, order: &[u32]) -> Vec<bool> {
        let mut areas = vec![0.0; self.all.len()];
        self.shares().for_each(|(_, clade, _, share)| areas[clade] += share / self.counts.len() as f64);
        let (mut is_drawn, mut holds_a_band) = (vec![true; self.all.len()], vec![false; self.all.len()]);
        for clade in order[1..].iter().rev().map(|clade| *clade as usize) {
            let parent = self.all[clade].parent;
            is_drawn[clade] = areas[clade] >= LEAST_AREA || parent == REST && holds_a_band[clade];
            holds_a_band[parent as usize] |= is_drawn[clade] || holds_a_band[clade];
            if !is_drawn[clade] {
                areas[parent as usize] += areas[clade];
            }
        }
        is_drawn
    }

    /// Parents first. A clade that is too small to be drawn counts for its parent.
    fn bands(&self) -> Vec<Band> {
        let order = self.outermost_first();
        let is_drawn = self.drawn(&order);
        let mut bands = Vec::new();
        let mut band_of = vec![0; self.all.len()];
        for index in order.into_iter().map(|index| index as usize) {
            let clade = self.all[index];
            let parent = band_of[clade.parent as usize];
            band_of[index] = parent;
            if is_drawn[index] {
                band_of[index] = bands.len();
                let (cells, zeros) = (vec![0; self.counts.len()], || vec![0.0; self.counts.len()]);
                bands.push(Band { clade, parent, cells, own: zeros(), whole: zeros(), bottom: zeros() });
            }
        }
        for (position, clade, cells, share) in self.shares() {
            let band = &mut bands[band_of[clade]];
            band.cells[position] = band.cells[position].saturating_add(cells);
            band.own[position] += share;
        }
        (0..self.counts.len()).for_each(|position| stack(&mut bands, position));
        bands
    }

    /// What the plot shows, with a row for each count and band.
    pub fn muller_table(&self) -> Table {
        let bands = &self.bands();
        let rows = self.counts.iter().enumerate().flat_map(|(position, count)| {
            bands.iter().zip(0..).map(move |(Band { clade, parent, cells, .. }, number)| {
                let row =
                    [count.tick, number, *parent as u64, cells[position].into(), clade.founder.into(), clade.tick];
                row.map(Datum::Count).to_vec()
            })
        });
        Table::new(["tick", "clade", "parent", "cells", "founder", "origin_time"], rows)
    }

    pub fn muller_plot(&self) -> String {
        let mut svg = Svg::new(AREA[0] + CORNER[0] + 40.0, AREA[1] + CORNER[1] + 50.0);
        svg.text([CORNER[0], 28.0], 17, Anchor::Start, INK, "The largest clades, as shares of the living cells");
        let key = "A founder's band holds its clades. Each shows once it has 1% of the cells. Grey: all others. \
             Clades also rise and fall by chance.";
        svg.text([CORNER[0], 48.0], 12, Anchor::Start, INK, key);
        let [first, last] = [self.counts.first(), self.counts.last()].map(|it| it.map_or(0.0, |it| it.tick as f64));
        let at = |tick: f64, share: f64| {
            [CORNER[0] + AREA[0] * (tick - first) / (last - first).max(1.0), CORNER[1] + AREA[1] * (1.0 - share)]
        };
        let point = |position: usize, share: f64| at(self.counts[position].tick as f64, share);

        let bands = self.bands();
        for (index, band) in bands.iter().enumerate() {
            let is_there = |share: &f64| *share > 0.0;
            let Some((start, end)) = band.whole.iter().position(is_there).zip(band.whole.iter().rposition(is_there))
            else {
                continue;
            };
            let span = start.saturating_sub(1)..self.counts.len().min(end + 2);
            let lower = span.clone().map(|it| point(it, band.bottom[it]));
            let upper = span.rev().map(|it| point(it, band.bottom[it] + band.whole[it]));
            let color = Rgb::from_oklch([0.84, 0.7, 0.77][index % 3], 0.13, index as f32 * 0.382);
            svg.area(&lower.chain(upper).collect::<Vec<_>>(), if index == 0 { FAINT } else { color });
        }
        let mut labels: Vec<[f64; 2]> = Vec::new();
        for Band { clade, parent, own, bottom, .. } in &bands[1..] {
            let inside = |it: &usize| (50.0..AREA[0] - 50.0).contains(&(point(*it, 0.0)[0] - CORNER[0]));
            let Some(widest) = (0..own.len()).filter(inside).max_by(|a, b| own[*a].total_cmp(&own[*b])) else {
                continue;
            };
            let [x, y] = point(widest, bottom[widest] + own[widest] / 4.0);
            let is_clear = labels.iter().all(|it| (it[0] - x).abs() > 90.0 || (it[1] - y).abs() > LABEL_HEIGHT);
            if own[widest] / 2.0 * AREA[1] >= LABEL_HEIGHT && is_clear {
                let words = match parent {
                    0 => format!("founder {}", text::grouped(clade.founder)),
                    _ => format!("from {}", text::grouped(clade.tick)),
                };
                svg.text([x, y + 4.0], 11, Anchor::Middle, INK, &words);
                labels.push([x, y]);
            }
        }
        for tick in svg::marks(first, last).into_iter().filter(|it| (first..=last).contains(it) && it.fract() == 0.0) {
            svg.text(
                [at(tick, 0.0)[0], CORNER[1] + AREA[1] + 18.0],
                12,
                Anchor::Middle,
                INK,
                &text::grouped(tick as u64),
            );
        }
        svg.text([CORNER[0] + AREA[0] / 2.0, CORNER[1] + AREA[1] + 38.0], 12, Anchor::Middle, INK, "tick");
        for percent in (0..=100).step_by(25) {
            let y = at(first, f64::from(percent) / 100.0)[1];
            svg.text([CORNER[0] - 6.0, y + 4.0], 12, Anchor::End, INK, &format!("{percent}%"));
        }
        svg.finish()
    }
}

/// Puts the bands of one count in the middle of their parents.
fn stack(bands: &mut [Band], position: usize) {
    for index in (0..bands.len()).rev() {
        bands[index].whole[position] += bands[index].own[position];
        if index > 0 {
            bands[bands[index].parent].whole[position] += bands[index].whole[position];
        }
    }
    // Where the next band inside each one starts.
    let mut next = vec![0.0; bands.len()];
    for (index, band) in bands.iter_mut().enumerate() {
        if index > 0 {
            band.bottom[position] = next[band.parent];
            next[band.parent] += band.whole[position];
        }
        next[index] = band.bottom[position] + band.own[position] / 2.0;
    }
}
