//! How a population uses its rules. Only the rule that each cell is using now counts, since unused ones only drift.

use super::cell::RULES;
use crate::model::{Answer, Probe};
use crate::world::Direction;

pub const PROBE: Probe = Probe { name: "atlas", answer: Answer::Sums(RULES * size_of::<AtlasEntry>() / 8) };

/// The cells that are in one neighbourhood.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct AtlasEntry {
    pub cells: u64,
    /// Their thresholds there, added up.
    pub thresholds: u64,
    /// How many of their children, two each, those rules send in each direction.
    pub children: [u64; 8],
}

impl AtlasEntry {
    pub fn mean_threshold(&self) -> Option<f64> {
        (self.cells != 0).then(|| self.thresholds as f64 / self.cells as f64)
    }

    pub fn share_sent(&self, direction: Direction) -> Option<f64> {
        (self.cells != 0).then(|| self.children[direction as usize] as f64 / (2 * self.cells) as f64)
    }

    /// The children that are sent to an occupied site, in this `neighbourhood`.
    pub fn attacks(&self, neighbourhood: usize) -> u64 {
        self.children.iter().zip(0..).map(|(children, bit)| children * (neighbourhood as u64 >> bit & 1)).sum()
    }
}

/// How the living cells use each of the 256 neighbourhoods. Each counts once, with the rule that it is using now.
#[derive(Clone, Debug, PartialEq)]
pub struct Atlas(pub(crate) Vec<AtlasEntry>);

impl Atlas {
    pub(crate) fn blank() -> Self {
        Self(vec![AtlasEntry::default(); RULES])
    }

    pub(crate) fn plus(mut self, other: Self) -> Self {
        let sums = bytemuck::cast_slice_mut::<_, u64>(&mut self.0).iter_mut();
        sums.zip(bytemuck::cast_slice::<_, u64>(&other.0)).for_each(|(sum, more)| *sum += more);
        self
    }

    pub(crate) fn population(&self) -> u64 {
        self.0.iter().map(|entry| entry.cells).sum()
    }

    /// The range of the mean thresholds.
    pub(crate) fn thresholds(&self) -> [f64; 2] {
        let means = || self.0.iter().filter_map(AtlasEntry::mean_threshold);
        [means().reduce(f64::min).unwrap_or(0.0), means().reduce(f64::max).unwrap_or(0.0)]
    }

    /// Two shares from 0 to 1 for drawing each entry: its threshold within the range of all, and its cells against the
    /// commonest entry's.
    pub(crate) fn looks(&self) -> impl Iterator<Item = Option<[f32; 2]>> {
        let ([low, high], most) = (self.thresholds(), self.0.iter().map(|entry| entry.cells).max().unwrap_or(1));
        self.0.iter().map(move |entry| {
            Some(
                [(entry.mean_threshold()? - low) / (high - low).max(1e-9), entry.cells as f64 / most as f64]
                    .map(|share| share as f32),
            )
        })
    }

    /// What the marks in a drawing of it mean.
    pub(crate) fn key(&self) -> String {
        let [low, high] = self.thresholds();
        format!(
            "Grey: occupied. Dots: where children go. Middle: threshold, purple {low:.1} to yellow {high:.1}. Bar: how common."
        )
    }

    /// One line, with each neighbourhood weighted by its cells.
    pub fn summary(&self) -> String {
        let (cells, thresholds) =
            (self.population().max(1) as f64, self.0.iter().map(|entry| entry.thresholds).sum::<u64>());
        let attacks: u64 = self.0.iter().enumerate().map(|(neighbourhood, entry)| entry.attacks(neighbourhood)).sum();
        let occupied: u64 = self
            .0
            .iter()
            .zip(0u32..)
            .map(|(entry, neighbourhood)| entry.cells * u64::from(neighbourhood.count_ones()))
            .sum();
        format!(
            "Mean threshold {:.2}. The rules in use aim {:.1}% of children at occupied sites; blind aim would give {:.1}%.",
            thresholds as f64 / cells,
            50.0 * attacks as f64 / cells,
            12.5 * occupied as f64 / cells
        )
    }
}
