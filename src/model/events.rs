//! Things that happen to a world at set ticks.

use std::num::NonZeroU64;

use super::{Assignment, Call, Parameter, Parameters, Scenario, Setting, Species};
use crate::Result;
use crate::world::Size;

/// The first thing in the tick that leads from `at` to the next.
#[derive(Clone, Debug)]
pub struct Event {
    pub at: u64,
    /// Whether the user gave `at`. If not, the event first comes at tick `every`.
    pub is_at_given: bool,
    pub every: Option<NonZeroU64>,
    /// For people, and no part of what it means.
    pub name: Option<String>,
    /// Of live parameters.
    pub set: Vec<Assignment>,
    /// Of the model's [own keys](Deeds::keys). It comes after `set`.
    pub deed: Vec<Assignment>,
}

impl Event {
    pub const MOST: usize = 4096;

    /// The first tick from `tick` on at which it happens.
    pub fn next_from(&self, tick: u64) -> Option<u64> {
        match tick.checked_sub(self.at) {
            None | Some(0) => Some(self.at),
            Some(since) => self.at.checked_add(since.checked_next_multiple_of(self.every?.get())?),
        }
    }

    pub fn is_due(&self, tick: u64) -> bool {
        self.next_from(tick) == Some(tick)
    }

    /// `None` for a key that it does not have.
    pub fn get<T>(&self, key: &Setting<T>) -> Option<T> {
        self.deed.iter().find(|it| it.slot.parameter.name == key.name()).map(|it| key.decoded(&it.value))
    }

    pub fn apply_to(&self, parameters: &mut Parameters) {
        self.set.iter().for_each(|it| parameters.put_in(it.slot, it.value.clone()));
    }

    pub fn assignments(&self) -> impl Iterator<Item = &Assignment> {
        self.set.iter().chain(&self.deed)
    }
}

impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        let are_alike = |ours: &[Assignment], theirs: &[Assignment]| {
            let is_theirs = |our: &Assignment| theirs.iter().any(|it| (it.slot, &it.value) == (our.slot, &our.value));
            ours.len() == theirs.len() && ours.iter().all(is_theirs)
        };
        (self.at, self.every) == (other.at, other.every)
            && are_alike(&self.set, &other.set)
            && are_alike(&self.deed, &other.deed)
    }
}

/// An event as it happens.
pub struct Occasion<'a> {
    pub event: &'a Event,
    /// Its position among the scenario's events.
    pub position: usize,
    pub scenario: &'a Scenario,
    pub tick: u64,
    /// How many numbers have been given to cells since the start.
    pub added: &'a mut u64,
    pub species: &'a mut Species,
}

/// What a model does to its cells between ticks. Each [`Call`] answers with counts, which are added to the tick's own.
pub trait Deeds: Sync {
    /// What an event may have besides its ticks and `set`.
    fn keys(&self) -> &'static [Parameter];

    /// Refuses keys that do not go together.
    fn check(&self, event: &Event) -> Result<()>;

    /// Whatever in a scenario will have no effect.
    fn doubts(&self, scenario: &Scenario) -> Vec<String>;

    fn calls(&self, occasion: Occasion<'_>) -> Vec<Call>;

    /// What a world needs once its parameters have changed, or once it has started with them.
    fn adapt(
        &self,
        size: Size,
        before: Option<&Parameters>,
        after: &Parameters,
    ) -> Box<dyn Iterator<Item = Call> + Send>;

    /// What to ask after a tick whose events gave out the numbers `added`.
    fn recount(&self, size: Size, added: std::ops::Range<u64>) -> Call;

    /// What to ask for the living cells of each of [`Species::runs`].
    fn count_runs(&self, size: Size, species: &Species) -> Call;

    /// Corrects a tick's counts by the answer to [`Self::recount`].
    fn amend(&self, counts: &mut [u64], recount: &[u64]);
}

/// Ticks stop here so that R and JSON keep every digit of them.
pub const LAST_TICK: u64 = 1 << 53;
