//! Counting cells by the species of their founders.

use std::collections::HashMap;

use super::cell::Ruleset;
use super::deeds;
use super::mix::Mix;
use super::settings::{PLACE, Settings};
use crate::Result;
use crate::experiment::Series;
use crate::io::table::Datum;
use crate::model::shader::shared_struct;
use crate::model::{Answer, Kin, Probe};
use crate::sim::Simulation;
use crate::world::{Fingerprint, Key, Site, Size};

pub const PROBE_NAME: &str = "count_species";
/// For founders with random rules, and any others that came with no name.
const WILD: &str = "wild";

pub fn kin(name: &str, rules: &Ruleset) -> Kin {
    Kin { name: name.to_owned(), content: Some(Fingerprint::of(&[bytemuck::cast_slice(rules)])) }
}

shared_struct! {
    /// How founders' numbers lead to entries. The runs of later founders follow it: first, last, entry and 0.
    pub struct Roll {
        mix: Mix,
        /// The key by which the first founders were placed.
        key: [u32; 2],
        run_count: u32,
        /// The entry for any other.
        wild: u32,
    }
}

impl Roll {
    /// As `shaders/competition/count_species.wgsl` has it.
    pub fn entry_of(&self, founder: u32, runs: &[[u32; 4]], size: Size) -> usize {
        let origin = Site::new((founder - 1) % size.width(), (founder - 1) / size.width());
        let of_start = || self.mix.genome_of(Key(self.key).draw(origin, 0)[1]).filter(|_| origin.y < size.height());
        let run = runs.get(runs.partition_point(|[_, last, ..]| *last < founder)).filter(|run| run[0] <= founder);
        run.map(|run| run[2] as usize).or_else(of_start).unwrap_or(self.wild as usize)
    }
}

/// The cells of each starting genome, then of each species that came later, and last of none. With those species.
pub(super) fn entries(world: &mut Simulation) -> Result<(Vec<Kin>, Vec<u64>)> {
    let (scenario, history) = (world.scenario(), world.history());
    let Settings { mut genomes, mut mix, .. } = Settings::new(&scenario.parameters);
    if history.species.ignores_start {
        (genomes, mix) = (Vec::new(), bytemuck::Zeroable::zeroed());
    }
    let starting = genomes.iter().zip(scenario.species()).map(|(rules, name)| kin(name, rules));
    let kinds: Vec<Kin> = starting.chain(history.species.kinds().iter().cloned()).collect();
    let run = |([first, last], kind): ([u32; 2], usize)| [first, last, (genomes.len() + kind) as u32, 0];
    let runs: Vec<[u32; 4]> = history.species.runs().map(run).collect();
    let key = Key::new(history.first_seed, 0, PLACE).0;
    let roll = Roll { mix, key, run_count: runs.len() as u32, wild: kinds.len() as u32 };
    let probe = Probe { name: PROBE_NAME, answer: Answer::Sums(kinds.len() + 1) };
    let question = [bytemuck::bytes_of(&roll), bytemuck::cast_slice(&runs)].concat();
    Ok((kinds, world.probe(&probe.asking(scenario.size().rect(), &question))?))
}

/// Each species with its living cells, which add up to the population. Only the sums leave a GPU.
///
/// A founder that came from a genome file, a release or a brush has a species. Any other is `wild`. Those that events
/// will release are there from the start, and two that share a name are told apart as `NAME` and `NAME (2)`.
///
/// # Errors
/// For a world of another model, or if the device fails.
pub fn species(world: &mut Simulation) -> Result<Vec<(String, u64)>> {
    super::check_model(world.scenario())?;
    let (kinds, cells) = entries(world)?;
    let (scenario, wild) = (world.scenario(), cells[kinds.len()]);
    let starting = if world.history().species.ignores_start { 0 } else { scenario.species().len() };
    let wild = (starting == 0 || wild > 0).then(|| (Kin { name: WILD.to_owned(), content: None }, wild));
    let planned = scenario.events.iter().filter_map(deeds::released).map(|(kin, _)| (kin, 0));
    let mut counted = kinds.into_iter().zip(cells);
    let first: Vec<_> = counted.by_ref().take(starting).collect();

    let mut rows: Vec<(String, u64)> = Vec::new();
    let mut positions: HashMap<Kin, usize> = HashMap::new();
    for (kin, cells) in wild.into_iter().chain(first).chain(planned).chain(counted) {
        let position = *positions.entry(kin).or_insert_with_key(|kin| {
            let mut names =
                std::iter::once(kin.name.clone()).chain((2..).map(|count| format!("{} ({count})", kin.name)));
            rows.push((names.find(|name| rows.iter().all(|(taken, _)| taken != name)).unwrap_or_default(), 0));
            rows.len() - 1
        });
        rows[position].1 += cells;
    }
    Ok(rows)
}

pub fn series() -> Series {
    Series {
        columns: vec!["tick", "species", "cells"],
        rows: |world| {
            let tick = Datum::Count(world.tick());
            let row = |(name, cells)| vec![tick.clone(), Datum::Text(name), Datum::Count(cells)];
            Ok(species(world)?.into_iter().map(row).collect())
        },
    }
}
