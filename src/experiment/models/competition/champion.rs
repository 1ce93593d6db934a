//! Finding a ruleset that stands for a population.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::cells::for_each_cell;
use crate::machine::memory;
use crate::models::competition::Genome;
use crate::models::competition::cell::{Cell, RULES, Rule, Ruleset};
use crate::models::competition::settings::TREE_SAMPLE;
use crate::sim::Simulation;
use crate::world::{Key, Site};
use crate::{Error, Result};

/// How often each rule occurs for each neighbourhood, among the largest founder's living descendants.
struct Family {
    founder: u32,
    cells: u32,
    /// 64 MiB, of which only the pages of rules that occur are ever touched.
    votes: Vec<u32>,
}

fn nothing_alive() -> Error {
    Error::input("nothing is alive, so there is no champion")
}

fn ballots(rules: &Ruleset) -> impl Iterator<Item = usize> {
    rules.iter().enumerate().map(|(neighbourhood, rule)| neighbourhood << 16 | usize::from(rule.bits()))
}

impl Family {
    fn largest(world: &mut Simulation) -> Result<Self> {
        crate::models::competition::check_model(world.scenario())?;
        let mut families: HashMap<u32, u32> = HashMap::new();
        for_each_cell(world, |_, cell| *families.entry(cell.founder()).or_default() += 1)?;
        let largest = families.into_iter().max_by_key(|(founder, cells)| (*cells, Reverse(*founder)));
        let (founder, cells) = largest.ok_or_else(nothing_alive)?;
        let mut votes = memory::zeroed::<u32>(RULES << 16)?;
        for_each_cell(world, |_, cell| {
            if cell.founder() == founder {
                ballots(cell.rules()).for_each(|ballot| votes[ballot] += 1);
            }
        })?;
        Ok(Self { founder, cells, votes })
    }

    fn consensus(&self) -> Ruleset {
        // Of equal maxima the last is found, so the search runs from the top down.
        std::array::from_fn(|neighbourhood| {
            let votes = |bits: &u16| self.votes[neighbourhood << 16 | usize::from(*bits)];
            Rule((0..=u16::MAX).rev().max_by_key(votes).unwrap_or(0))
        })
    }
}

/// The first cell in row order with the least `rank`.
fn least<K: Ord>(world: &mut Simulation, rank: impl Fn(Site, &Cell) -> K) -> Result<(Site, Cell)> {
    let mut best: Option<(K, Site, Cell)> = None;
    for_each_cell(world, |site, cell| {
        let rank = rank(site, cell);
        if best.as_ref().is_none_or(|(least, ..)| rank < *least) {
            best = Some((rank, site, *cell));
        }
    })?;
    best.map(|(_, site, cell)| (site, cell)).ok_or_else(nothing_alive)
}

/// The consensus: for each neighbourhood, the commonest rule among the largest founder's living descendants. Ties go
/// to the lowest founder and the lowest rule.
///
/// No cell need have this ruleset, or one near it, and it may play better than any that does live. [`medoid`] and
/// [`sample`] are real cells.
///
/// # Errors
/// For a world of another model or with nothing alive, or if the device fails.
pub fn consensus(world: &mut Simulation) -> Result<Genome> {
    let family = Family::largest(world)?;
    let what = format!("The consensus of the {} living descendants of founder {}", family.cells, family.founder);
    Ok(Genome::found(family.consensus(), &what, world.scenario(), world.tick()))
}

/// The living cell that stands for the population, which is the [`medoid`].
///
/// # Errors
/// As [`consensus`].
pub fn champion(world: &mut Simulation) -> Result<Genome> {
    medoid(world)
}

/// Of the largest founder's living descendants, the one that shares the most rules with the others. Ties go to the
/// first in row order.
///
/// # Errors
/// As [`consensus`].
pub fn medoid(world: &mut Simulation) -> Result<Genome> {
    let family = Family::largest(world)?;
    let shared = |cell: &Cell| ballots(cell.rules()).map(|ballot| u64::from(family.votes[ballot])).sum::<u64>();
    let (site, cell) = least(world, |_, cell| Reverse((cell.founder() == family.founder).then(|| shared(cell))))?;
    let apart = cell.rules().iter().zip(family.consensus()).filter(|(own, common)| **own != *common).count();
    let what = format!(
        "The cell at {site}: the medoid of the {} living descendants of founder {}, and {apart} rules from their \
         consensus",
        family.cells, family.founder
    );
    Ok(Genome::found(*cell.rules(), &what, world.scenario(), world.tick()))
}

/// A living cell picked at random by the world's seed and tick. A family tree's sample always has it.
///
/// # Errors
/// As [`consensus`].
pub fn sample(world: &mut Simulation) -> Result<Genome> {
    crate::models::competition::check_model(world.scenario())?;
    let key = Key::new(world.seed(), world.tick(), TREE_SAMPLE);
    let (site, cell) = least(world, |site, _| key.draw(site, 0))?;
    let what = format!(
        "The cell at {site}: a random one, of generation {} from founder {}",
        cell.generation(),
        cell.founder()
    );
    Ok(Genome::found(*cell.rules(), &what, world.scenario(), world.tick()))
}
