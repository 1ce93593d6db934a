//! Life in the plainest way: a boolean for each cell, and the rule as a table.

use std::ops::Range;

use super::packed::{Events, Store};
use super::rule::Rule;
use super::settings::SOUP;
use crate::Result;
use crate::model::{Counting, Setup, Totals};
use crate::world::{Chance, Grid, Key, Rect, Site, Timings};

pub struct Reference {
    grid: Grid,
    seed: u64,
    alive: Vec<bool>,
}

impl Reference {
    pub fn new(setup: &Setup<'_>) -> Self {
        Self { grid: setup.grid, seed: setup.seed, alive: vec![false; setup.grid.size.area() as usize] }
    }

    fn is_alive(&self, site: Site) -> bool {
        self.alive[self.grid.size.index(site)]
    }

    fn neighbourhood(&self, site: Site) -> usize {
        let mut bits = 0;
        for dy in -1..=1 {
            for dx in -1..=1 {
                let (x, y) = (self.grid.column(site.x as i32 + dx), self.grid.row(site.y as i32 + dy));
                bits = bits << 1 | usize::from(x.zip(y).is_some_and(|(x, y)| self.is_alive(Site::new(x, y))));
            }
        }
        bits
    }

    /// The sites of a word, each with its bit.
    fn sites_of(&self, word: Site) -> impl Iterator<Item = (Site, u32)> + use<> {
        (32 * word.x..self.grid.size.width()).zip(0..32).map(move |(x, bit)| (Site::new(x, word.y), bit))
    }
}

impl Store for Reference {
    fn advance(
        &mut self,
        ticks: Range<u64>,
        counting: Counting,
        rule: &Rule,
        _: Option<&mut Timings>,
    ) -> Result<Totals> {
        counting.run(ticks, |_, _| {
            let next: Vec<bool> =
                self.grid.size.rect().sites().map(|site| rule.table[self.neighbourhood(site)]).collect();
            let changes =
                |to: bool| self.alive.iter().zip(&next).filter(|(old, new)| **old != to && **new == to).count() as u64;
            let events: Events = [changes(true), changes(false)];
            self.alive = next;
            Ok(events)
        })
    }

    fn sow(&mut self, density: Chance) {
        let key = Key::new(self.seed, 0, SOUP);
        self.alive = self.grid.size.rect().sites().map(|site| density.happens(key.draw(site, 0)[0])).collect();
    }

    fn word(&self, at: Site) -> u32 {
        self.sites_of(at).map(|(site, bit)| u32::from(self.is_alive(site)) << bit).sum()
    }

    fn write(&mut self, rect: Rect, words: &[u32]) {
        for (at, word) in rect.sites().zip(words) {
            for (site, bit) in self.sites_of(at) {
                self.alive[self.grid.size.index(site)] = word >> bit & 1 != 0;
            }
        }
    }

    fn living(&self) -> impl Fn(Site) -> bool + Sync {
        |site| self.is_alive(site)
    }

    fn bytes(&self) -> u64 {
        2 * self.alive.len() as u64
    }

    fn band_count(&self) -> usize {
        1
    }
}
