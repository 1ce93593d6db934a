//! Things that happen to a world at set ticks.

use std::num::NonZeroU64;

use super::{Assignment, Parameters, Setting};

/// The first thing in the tick that leads from `at` to the next.
#[derive(Clone, Debug)]
pub struct Event {
    pub at: u64,
    /// Whether the user gave `at`. If not, the event first comes at tick `every`.
    pub is_at_given: bool,
    pub every: Option<NonZeroU64>,
    /// The last tick at which it may be repeated.
    pub until: Option<u64>,
    /// A label for people, which changes no result.
    pub name: Option<String>,
    /// New values for live parameters.
    pub set: Vec<Assignment>,
    /// Values for the model's [own keys](super::EventActions::keys). The action happens after `set`.
    pub action: Vec<Assignment>,
}

impl Event {
    pub const MOST: usize = 4096;

    /// One that does nothing yet, at no tick.
    pub fn blank() -> Self {
        Self { at: 0, is_at_given: false, every: None, until: None, name: None, set: Vec::new(), action: Vec::new() }
    }

    /// The first tick from `tick` on at which it happens.
    pub fn next_from(&self, tick: u64) -> Option<u64> {
        let next = match tick.checked_sub(self.at) {
            None | Some(0) => self.at,
            Some(since) => self.at.checked_add(since.checked_next_multiple_of(self.every?.get())?)?,
        };
        self.until.is_none_or(|until| next <= until).then_some(next)
    }

    /// How often it happens before `tick`.
    pub fn times_before(&self, tick: u64) -> u64 {
        let end = self.until.map_or(tick, |until| tick.min(until + 1));
        let span = end.saturating_sub(self.at);
        self.every.map_or(span.min(1), |every| span.div_ceil(every.get()))
    }

    pub fn is_due(&self, tick: u64) -> bool {
        self.next_from(tick) == Some(tick)
    }

    /// `None` for a key that it does not have.
    pub fn get<T>(&self, key: &Setting<T>) -> Option<T> {
        self.action.iter().find(|it| it.slot.parameter.name == key.name()).map(|it| key.decoded(&it.value))
    }

    pub fn apply_to(&self, parameters: &mut Parameters) {
        self.set.iter().for_each(|it| parameters.put_in(it.slot, it.value.clone()));
    }

    pub fn assignments(&self) -> impl Iterator<Item = &Assignment> {
        self.set.iter().chain(&self.action)
    }
}

impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        let are_alike = |ours: &[Assignment], theirs: &[Assignment]| {
            let is_theirs = |our: &Assignment| theirs.iter().any(|it| (it.slot, &it.value) == (our.slot, &our.value));
            ours.len() == theirs.len() && ours.iter().all(is_theirs)
        };
        (self.at, self.every, self.until) == (other.at, other.every, other.until)
            && are_alike(&self.set, &other.set)
            && are_alike(&self.action, &other.action)
    }
}

/// Ticks stop here so that R and JSON keep every digit of them.
pub const LAST_TICK: u64 = 1 << 53;
