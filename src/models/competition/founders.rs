//! Founders, as the host makes them.

use super::cell::{Cell, Labels, Rule, Ruleset};
use super::settings::{GENOME, HUE, PLACE, Settings};
use crate::world::{Direction, Key, Site, Size};

/// Orange. The other genomes' hues are spread evenly round the wheel from it.
pub const FIRST_GENOME_HUE: u32 = 11_000;

/// The founders of tick 0.
pub struct Founders<'a> {
    settings: &'a Settings,
    size: Size,
    place: Key,
    genome: Key,
    hue: Key,
}

impl<'a> Founders<'a> {
    pub fn new(settings: &'a Settings, size: Size, seed: u64) -> Self {
        let [place, genome, hue] = [PLACE, GENOME, HUE].map(|stream| Key::new(seed, 0, stream));
        Self { settings, size, place, genome, hue }
    }

    /// The hue and the genome of a founder on `site`, if there are any genomes.
    pub fn genome_at(&self, site: Site) -> Option<(u32, &'a Ruleset)> {
        let Settings { genomes, mix, .. } = self.settings;
        let index = mix.genome_of(self.place.draw(site, 0)[1])?;
        Some(((FIRST_GENOME_HUE + ((index << 16) / genomes.len()) as u32) & 0xFFFF, &genomes[index]))
    }

    pub fn at(&self, site: Site) -> Option<Cell> {
        let (settings, number) = (self.settings, self.size.index(site) as u32 + 1);
        settings.density.happens(self.place.draw(site, 0)[0]).then(|| match self.genome_at(site) {
            Some((hue, rules)) => Cell::from_parts(settings.energy, Labels::of_founder(number, hue), rules),
            None => random_founder(settings, number, site, self.genome, self.hue),
        })
    }
}

pub fn random_founder(settings: &Settings, number: u32, site: Site, genome: Key, hue: Key) -> Cell {
    let rules = random_rules([settings.threshold_min, settings.threshold_max], site, genome);
    Cell::from_parts(settings.energy, Labels::of_founder(number, hue.draw(site, 0)[0] >> 16), &rules)
}

pub fn random_rules([lowest, highest]: [u16; 2], site: Site, key: Key) -> Ruleset {
    std::array::from_fn(|index| {
        let [w0, w1] = key.draw(site, index as u32);
        let first = Direction::numbered(w1);
        let second = first.turned(1 + ((w1 >> 3) % 7) as i32);
        Rule::pack(lowest + (w0 % (u32::from(highest - lowest) + 1)) as u16, first, second)
    })
}
