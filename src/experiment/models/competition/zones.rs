//! The cells of each zone of the terrain, and the thresholds that they are using.

use std::collections::BTreeMap;

use crate::Result;
use crate::experiment::evolution::cells::{for_each_individual, map_of};
use crate::experiment::evolution::diversity::Diversity;
use crate::experiment::{Contents, Series};
use crate::io::table::{Datum, columns_by_tick};
use crate::models::competition::cell::{Cell, LAYOUT, Rule};
use crate::models::competition::terrain::{Ground, ground_of};
use crate::sim::Simulation;
use crate::world::Rect;

const MEANS: [&str; 3] = ["mean_energy", "mean_generation", "mean_threshold"];

struct ZoneTally {
    sites: u64,
    diversity: Diversity,
    /// For [`MEANS`].
    sums: [u64; 3],
}

/// For each site of `rect`, the threshold of its cell's rule for its present neighbourhood, or 0 for no cell.
pub fn thresholds(world: &mut Simulation, rect: Rect) -> Result<Vec<u16>> {
    map_of(world, rect, |cell| Rule(u16::from_le_bytes([cell.habit[0], cell.habit[1]])).threshold())
}

/// A row for each zone that has sites. Plain ground is zone 0.
pub fn series() -> Series {
    let columns = ["zone", "sites"].into_iter().chain(Diversity::COLUMNS).chain(MEANS);
    Series { columns: columns_by_tick(columns), contents: Contents::Asked(rows) }
}

fn rows(world: &mut Simulation) -> Result<Vec<Vec<Datum>>> {
    let (grounds, size) = (ground_of(world.scenario())?, world.scenario().size());
    let mut zones = BTreeMap::new();
    for ground in grounds.iter().filter(|ground| Ground(**ground) != Ground::ROCK) {
        let blank = || ZoneTally { sites: 0, diversity: Diversity::new(LAYOUT), sums: [0; 3] };
        zones.entry(*ground).or_insert_with(blank).sites += 1;
    }
    let thresholds = thresholds(world, size.rect())?;
    for_each_individual(world, |site, labels, record| {
        let Some(zone) = zones.get_mut(&grounds[size.index(site)]) else { return };
        zone.diversity.add(labels, record);
        let energy = bytemuck::pod_read_unaligned::<Cell>(record).energy();
        let values = [energy.into(), labels.generation, thresholds[size.index(site)].into()];
        zone.sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += u64::from(value));
    })?;
    let row = |(zone, ZoneTally { sites, diversity, sums }): (u8, ZoneTally)| {
        let population = diversity.population();
        let means = sums.map(|sum| (population > 0).then(|| sum as f64 / population as f64).into());
        let place = [world.tick(), zone.into(), sites].map(Datum::Count);
        place.into_iter().chain(diversity.figures()).chain(means).collect()
    };
    Ok(zones.into_iter().map(row).collect())
}
