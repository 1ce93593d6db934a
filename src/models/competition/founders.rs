//! Founders, as the host makes them.

use super::cell::{Cell, Ruleset};
use super::genome::random_rules;
use super::parameters::Settings;
use super::settings::GENOME;
use crate::model::individuals::labels::hue_of_genome;
use crate::model::individuals::{HUE, Labels, PLACE};
use crate::world::{Key, Site, Size};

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
        Some((hue_of_genome(index, genomes.len()), &genomes[index]))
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
