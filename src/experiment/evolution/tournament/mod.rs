//! Genomes against each other, pair by pair.

#[cfg(native)]
pub mod identity;
mod journal;
pub mod standings;

use std::fmt::Display;

pub use self::journal::Journal;
pub use self::standings::Standings;
use super::species::SpeciesCounts;
use crate::Result;
use crate::error::refuse;
use crate::exec::Options;
use crate::experiment::many::{Lane, Partial, Runs, USUAL_STAGGER, by_number, delay, derived_seed};
use crate::experiment::mean::Mean;
use crate::experiment::{CallbackWatcher, Length, Watcher};
use crate::model::individuals::genomes::{GENOMES, MUTATION};
use crate::model::individuals::mix::MOST_GENOMES;
use crate::model::{Scenario, Slot, Value};
use crate::sim::{Progress, Simulation};
use crate::world::Size;

const MOST_SEEDS: u64 = 10_000;

/// The cells that each of two players ended with.
type Game = [u64; 2];

/// Each genome plays each other, and itself, mixed evenly. Every pair plays on the same seeds.
///
/// A player prints as the parameter `genomes` takes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tournament<Player> {
    /// The world of each game, with mutation off and the two players for its `genomes`.
    /// The games' seeds are derived from its own, or from 0.
    pub scenario: Scenario,
    /// The players, with their names.
    pub genomes: Vec<(String, Player)>,
    /// The least length of a game.
    pub ticks: u64,
    /// Each game goes on for a number of ticks below this, which its seed chooses, so that the games do not all end at
    /// one phase of the players' divisions. By default it is a quarter of `ticks`, up to 240.
    pub stagger: Option<u64>,
    /// Games for each pair.
    pub seeds: u64,
}

impl<Player: Display + Sync> Tournament<Player> {
    /// Ten games of 1,000 ticks for each pair, in worlds like `scenario` but with mutation off. They are 128×128 unless
    /// it has been given a size.
    ///
    /// # Errors
    /// For a model with no individuals, a genome of another model, or more than 64 genomes.
    pub fn of(mut scenario: Scenario, genomes: impl IntoIterator<Item = (String, Player)>) -> Result<Self> {
        if !scenario.size_is_chosen {
            let size = Size::fixed(128, 128).rounded_up_to(scenario.about().multiple);
            scenario = scenario.with_size(size);
        }
        if scenario.heredity().is_ok() && scenario.parameters.value(MUTATION).is_some() {
            scenario.set(MUTATION, "0")?;
        }
        let tournament =
            Self { scenario, genomes: genomes.into_iter().collect(), ticks: 1000, stagger: None, seeds: 10 };
        tournament.check().map(|()| tournament)
    }

    /// Plays all the games, several at a time.
    ///
    /// # Errors
    /// For more than 64 genomes or 10,000 seeds, for mutation, as [`Simulation::new`], and
    /// [`Error::Cancelled`](crate::Error) if `carry_on`, which is asked about ten times a second, says no.
    pub fn play(&self, options: &Options, carry_on: impl FnMut(Progress) -> bool) -> Result<Standings> {
        self.check().and_then(|()| self.play_watched(options, None, &mut CallbackWatcher::new(carry_on))?.whole())
    }

    pub(crate) fn stagger(&self) -> u64 {
        self.stagger.unwrap_or(USUAL_STAGGER.min(self.ticks / 4))
    }

    /// The length of the longest game that there can be.
    pub(crate) fn most_ticks(&self) -> u64 {
        self.ticks.saturating_add(self.stagger().saturating_sub(1))
    }

    pub(crate) fn check(&self) -> Result<()> {
        let heredity = self.scenario.heredity()?;
        for (name, genome) in &self.genomes {
            heredity.read_spelling(&genome.to_string()).map_err(|error| error.context(name))?;
        }
        if self.genomes.len() > MOST_GENOMES || self.seeds > MOST_SEEDS {
            refuse!("a tournament takes up to {MOST_GENOMES} genomes and {MOST_SEEDS} seeds");
        }
        let set_later = self.scenario.events.iter().flat_map(|event| &event.set).map(|it| (it.slot, &it.value));
        let mutates = |(slot, value): &(Slot, &Value)| {
            slot.parameter.name == MUTATION && matches!(value, Value::Number(rate) if *rate > 0.0)
        };
        if let Some((slot, value)) = self.scenario.parameters.slots().chain(set_later).find(mutates) {
            refuse!(
                "a tournament is played with mutation off, so that it is the genomes that are compared, \
                 and {slot} is {value}"
            );
        }
        self.scenario.check_events(0..Length::More(self.most_ticks()).end(0)?)
    }

    /// Plays the games that `journal` lacks, and adds them to it.
    pub(crate) fn play_watched(
        &self,
        options: &Options,
        journal: Option<&Journal>,
        watcher: &mut dyn Watcher,
    ) -> Result<Partial<Standings>> {
        let count = self.genomes.len();
        let pairs: Vec<[usize; 2]> = (0..count).flat_map(|a| (a..count).map(move |b| [a, b])).collect();
        let pair_of = |game: u64| pairs[(game / self.seeds) as usize];
        let play = |game: u64, lane: &Lane<'_>| {
            if let Some(played) = journal.and_then(|journal| journal.finished.get(&game)) {
                return Ok(Some(*played));
            }
            let seed = derived_seed(self.scenario.seed().unwrap_or(0), game % self.seeds);
            let players = pair_of(game).map(|player| self.genomes[player].1.to_string());
            let scenario = self.scenario.clone().with_seed(seed).with(GENOMES, players.join(";"))?;
            let mut world = Simulation::build(&scenario, lane.options, lane.processor.clone(), None)?;
            let end = self.ticks + delay(seed, self.stagger());
            world.advance_while(end, |_| !lane.is_stopping())?;
            if world.tick() < end {
                return Ok(None);
            }
            let cells = SpeciesCounts::of(&mut world).map(|it| [it.entries[0], it.entries[1]])?;
            journal.map_or(Ok(()), |journal| journal.add(game, cells)).map(|()| Some(cells))
        };
        let Partial { results: games, is_whole } =
            by_number(Runs::new(pairs.len() as u64 * self.seeds, &self.scenario), options, watcher, play)?;

        let mut shares = vec![vec![Mean::default(); count]; count];
        for (game, cells) in games.into_iter().filter(|(_, cells)| cells[0] + cells[1] > 0) {
            let [a, b] = pair_of(game);
            let share = cells[0] as f64 / (cells[0] + cells[1]) as f64;
            shares[a][b].add(share);
            if a != b {
                shares[b][a].add(1.0 - share);
            }
        }
        let names = self.genomes.iter().map(|(name, _)| name.clone()).collect();
        Ok(Partial { results: Standings { names, shares }, is_whole })
    }
}
