//! The plane in the plainest way: a set of living sites, and the rule as a table.

use std::collections::{BTreeMap, HashSet};

use super::tile::{Position, SIDE, Tile};
use super::{Figures, Store, at_the_end};
use crate::Result;
use crate::machine::memory;
use crate::models::life::rule::Rule;
use crate::world::{Rect, Site, Size};

/// About what a tick takes for each living cell, with the sites around it.
const CELL_BYTES: u64 = 256;

pub struct Reference {
    rule: Rule,
    alive: HashSet<Site>,
    before: HashSet<Site>,
}

impl Reference {
    pub fn new(rule: Rule) -> Self {
        Self { rule, alive: HashSet::new(), before: HashSet::new() }
    }

    fn check_room(&self) -> Result<()> {
        memory::check_room("the growing pattern", self.bytes())
    }
}

/// A site and its neighbours, in reading order. Any beyond the plane get coordinates that no cell has.
fn neighbourhood(site: Site) -> impl Iterator<Item = Site> {
    (0..9).map(move |at| Site::new(site.x.wrapping_add_signed(at % 3 - 1), site.y.wrapping_add_signed(at / 3 - 1)))
}

impl Store for Reference {
    fn set_rule(&mut self, rule: Rule) {
        self.rule = rule;
    }

    fn step(&mut self) -> Result<()> {
        self.check_room()?;
        let near_life: HashSet<Site> = self.alive.iter().copied().flat_map(neighbourhood).collect();
        if near_life.iter().any(|site| !Size::PLANE.rect().contains(*site)) {
            return Err(at_the_end());
        }
        let bits =
            |site: Site| neighbourhood(site).fold(0, |bits, it| bits << 1 | usize::from(self.alive.contains(&it)));
        let next = near_life.into_iter().filter(|site| self.rule.table[bits(*site)]).collect();
        self.before = std::mem::replace(&mut self.alive, next);
        Ok(())
    }

    fn figures(&mut self) -> Figures {
        Figures {
            population: self.alive.len() as u64,
            births: self.alive.difference(&self.before).count() as u64,
            deaths: self.before.difference(&self.alive).count() as u64,
        }
    }

    fn for_each_tile(&self, within: Rect, mut visit: impl FnMut(Position, &Tile)) {
        let mut tiles = BTreeMap::new();
        for site in &self.alive {
            tiles.entry(Position::of(*site)).or_insert(Tile::EMPTY).set_alive(*site);
        }
        tiles.retain(|position, _| position.sites().intersection(within).is_some());
        tiles.iter().for_each(|(position, tile)| visit(*position, tile));
    }

    fn tile(&self, position: Position) -> Tile {
        let mut tile = Tile::EMPTY;
        for site in position.sites().sites().filter(|site| self.alive.contains(site)) {
            tile.set_alive(site);
        }
        tile
    }

    fn put(&mut self, position: Position, tile: Tile) -> Result<()> {
        if self.alive.len() + (SIDE * SIDE) as usize > self.alive.capacity() {
            self.check_room()?;
            self.alive.reserve((SIDE * SIDE) as usize);
        }
        for site in position.sites().sites() {
            match tile.is_alive(site) {
                true => self.alive.insert(site),
                false => self.alive.remove(&site),
            };
        }
        Ok(())
    }

    fn clear(&mut self) {
        self.alive = HashSet::new();
    }

    fn bytes(&self) -> u64 {
        self.alive.len() as u64 * CELL_BYTES
    }
}
