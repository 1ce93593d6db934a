//! Founders, as the host makes them.

use super::cell::{Cell, Labels, Rule, Ruleset, for_each_cell};
use super::settings::{GENOME, HUE, PLACE, Settings};
use crate::Result;
use crate::sim::Simulation;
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

    /// Which of the genomes a founder on `site` has, if there are any.
    pub fn genome_at(&self, site: Site) -> Option<usize> {
        (self.place.draw(site, 0)[1] as usize).checked_rem(self.settings.genomes.len())
    }

    pub fn at(&self, site: Site) -> Option<Cell> {
        let (settings, number) = (self.settings, self.size.index(site) as u32 + 1);
        settings.density.happens(self.place.draw(site, 0)[0]).then(|| match self.genome_at(site) {
            Some(index) => {
                let hue = (FIRST_GENOME_HUE + ((index << 16) / settings.genomes.len()) as u32) & 0xFFFF;
                Cell::from_parts(settings.energy, Labels::of_founder(number, hue), &settings.genomes[index])
            }
            None => random_founder(settings, number, site, self.genome, self.hue),
        })
    }
}

pub fn random_founder(settings: &Settings, number: u32, site: Site, genome: Key, hue: Key) -> Cell {
    let thresholds = u32::from(settings.threshold_max - settings.threshold_min) + 1;
    let rules: Ruleset = std::array::from_fn(|index| {
        let [w0, w1] = genome.draw(site, index as u32);
        let first = Direction::numbered(w1);
        let second = first.turned(1 + ((w1 >> 3) % 7) as i32);
        Rule::pack(settings.threshold_min + (w0 % thresholds) as u16, first, second)
    });
    Cell::from_parts(settings.energy, Labels::of_founder(number, hue.draw(site, 0)[0] >> 16), &rules)
}

/// How many living cells descend from each of the genomes that the world started with.
pub fn cells_by_genome(world: &mut Simulation) -> Result<Vec<u64>> {
    let (settings, size) = (Settings::new(&world.scenario().parameters), world.scenario().size());
    let (founders, mut counts) = (Founders::new(&settings, size, world.seed()), vec![0; settings.genomes.len()]);
    for_each_cell(world, |cell| {
        let origin = Site::new((cell.founder() - 1) % size.width(), (cell.founder() - 1) / size.width());
        founders.genome_at(origin).into_iter().for_each(|genome| counts[genome] += 1);
    })?;
    Ok(counts)
}
