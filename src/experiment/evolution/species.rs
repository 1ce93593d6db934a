//! Counting a world's cells by species.

use std::collections::BTreeSet;
use std::collections::HashMap;

use super::cells;
use crate::experiment::{Contents, Series};
use crate::io::table::Datum;
use crate::model::SpeciesKey;
use crate::model::individuals::mix::Mix;
use crate::model::individuals::species::{SpeciesQuery, kin};
use crate::model::individuals::{PLACE, events, family, genomes};
use crate::sim::Simulation;
use crate::world::{Key, Rect, Size};
use crate::{Result, text};

/// For founders with genes of their own, and any others that came with no name.
const WILD: &str = "wild";

/// A world's species, with their cells and what tells whose a founder is.
pub struct SpeciesCounts {
    pub rows: Vec<(String, u64)>,
    /// The cells of each starting genome, then of each species that came later, and last of the wild.
    pub entries: Vec<u64>,
    /// The row of each entry but the last.
    named: Vec<usize>,
    roll: SpeciesQuery,
    runs: Vec<[u32; 4]>,
    size: Size,
}

impl SpeciesCounts {
    pub fn of(world: &mut Simulation) -> Result<Self> {
        let (scenario, history) = (world.scenario(), world.history());
        let heredity = scenario.heredity()?;
        let mut genomes = genomes::of_start(heredity, &scenario.parameters)?;
        let starts_wild = genomes.is_empty() || history.species.ignores_start;
        // Genomes that have one founder each are among the later species.
        if starts_wild || !heredity.numbers_genomes_by_site() {
            genomes.clear();
        }
        let mix = Mix::new(genomes.len(), &scenario.parameters);
        let first = Vec::from_iter(genomes.iter().zip(scenario.species()).map(|(genome, name)| kin(name, genome)));
        let later = history.species.kinds().to_vec();
        let planned: Vec<SpeciesKey> =
            scenario.events.iter().filter_map(|event| events::released(event, heredity)).map(|(kin, _)| kin).collect();
        let run = |([first, last], kind): ([u32; 2], usize)| [first, last, (genomes.len() + kind) as u32, 0];
        let runs: Vec<[u32; 4]> = history.species.runs().map(run).collect();
        let (key, size, wild) = (Key::new(history.first_seed, 0, PLACE).0, scenario.size(), first.len() + later.len());
        let roll = SpeciesQuery { mix, key, run_count: runs.len() as u32, wild: wild as u32 };
        let starting = if starts_wild { 0 } else { scenario.species().len() };
        let cells: Vec<u64> = world.probe(&roll.call(&runs, size))?;

        let mut rows: Vec<(String, u64)> = Vec::new();
        let mut positions: HashMap<SpeciesKey, usize> = HashMap::new();
        let mut add = |kin: SpeciesKey, cells: u64| {
            let position = *positions.entry(kin).or_insert_with_key(|kin| {
                rows.push((text::unlike(&kin.name, |name| rows.iter().any(|(taken, _)| taken == name)), 0));
                rows.len() - 1
            });
            rows[position].1 += cells;
            position
        };
        if starts_wild || cells[wild] > 0 {
            add(SpeciesKey { name: WILD.to_owned(), content: None }, cells[wild]);
        }
        let mut known = first.into_iter().chain(later).zip(&cells);
        let mut named = Vec::from_iter(known.by_ref().take(starting).map(|(kin, cells)| add(kin, *cells)));
        planned.into_iter().for_each(|kin| _ = add(kin, 0));
        named.extend(known.map(|(kin, cells)| add(kin, *cells)));
        Ok(Self { rows, entries: cells, named, roll, runs, size })
    }

    /// `None` for a wild one.
    pub fn row_of(&self, founder: u32) -> Option<usize> {
        self.named.get(self.roll.entry_of(founder, &self.runs, self.size)).copied()
    }

    /// The rows but for the wild, and for those still to be released.
    pub fn named_rows(&self) -> BTreeSet<usize> {
        self.named.iter().copied().collect()
    }

    pub fn family_of_row(&self, row: usize) -> Vec<u32> {
        let is_its = |entry: u32| self.named.get(entry as usize) == Some(&row);
        let runs: Vec<[u32; 2]> = self.runs.iter().filter(|run| is_its(run[2])).map(|run| [run[0], run[1]]).collect();
        let genomes = (0..self.roll.mix.count).filter(|genome| is_its(*genome)).map(|genome| 1 << genome).sum();
        family::words(&runs, genomes, Key(self.roll.key), &self.roll.mix)
    }

    pub fn family_of_founder(&self, founder: u32) -> Vec<u32> {
        family::words(&[[founder; 2]], 0, Key(self.roll.key), &self.roll.mix)
    }
}

/// Each species with its living cells, which add up to the population. Only the sums leave a GPU.
///
/// A founder that came from a genome file, a release or a brush has a species. Any other is `wild`. Those that events
/// will release are there from the start, and two that share a name are told apart as `NAME` and `NAME (2)`.
///
/// # Errors
/// For a model with no individuals, or if the device fails.
pub fn species(world: &mut Simulation) -> Result<Vec<(String, u64)>> {
    Ok(SpeciesCounts::of(world)?.rows)
}

/// For each site of `rect`, its cell's position in [`species`] from 1, or 0 for no cell.
pub fn map(world: &mut Simulation, rect: Rect) -> Result<Vec<u32>> {
    let counts = SpeciesCounts::of(world)?;
    // Wherever there are wild cells, theirs is the first row.
    cells::map_of(world, rect, |cell| 1 + counts.row_of(cell.founder).unwrap_or(0) as u32)
}

pub fn series() -> Series {
    Series {
        columns: vec!["tick", "species", "cells"],
        contents: Contents::Asked(|world| {
            let tick = Datum::Count(world.tick());
            let row = |(name, cells)| vec![tick.clone(), Datum::Text(name), Datum::Count(cells)];
            Ok(species(world)?.into_iter().map(row).collect())
        }),
    }
}
