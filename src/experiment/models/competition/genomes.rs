//! Champions and tournaments whose genomes are rulesets.

use crate::Result;
use crate::experiment::evolution::champion::ChampionKind;
use crate::experiment::evolution::tournament;
use crate::model::Scenario;
use crate::models::competition::{Competition, Genome, check_model};
use crate::sim::Simulation;

fn find(world: &mut Simulation, kind: ChampionKind) -> Result<Genome> {
    check_model(world.scenario())?;
    kind.find(world).map(|(rules, note)| Genome::from_bytes(&rules, note))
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
    find(world, ChampionKind::Consensus)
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
    find(world, ChampionKind::Medoid)
}

/// A living cell picked at random by the world's seed and tick. A family tree's sample always has it.
///
/// # Errors
/// As [`consensus`].
pub fn sample(world: &mut Simulation) -> Result<Genome> {
    find(world, ChampionKind::Sample)
}

/// Rulesets against each other, pair by pair.
pub type Tournament = tournament::Tournament<Genome>;

impl Tournament {
    /// Ten games of 1,000 ticks for each pair, on a 128×128 torus under the standard victory.
    ///
    /// # Errors
    /// For more than 64 genomes.
    pub fn new(genomes: impl IntoIterator<Item = (String, Genome)>) -> Result<Self> {
        Self::of(Scenario::of(&Competition)?, genomes)
    }
}
