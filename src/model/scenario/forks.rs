//! How scenarios differ, and which differences a world that has started can take on.

use std::sync::Arc;

use super::Scenario;
use crate::error::refuse;
use crate::{Result, text};

impl Scenario {
    /// This scenario, as a world has it at `tick`, with the seed, the live parameters and the further events of
    /// `wanted`, which must not differ in anything else.
    pub(crate) fn forked(&self, wanted: &Self, tick: u64) -> Result<Self> {
        let mut fork = Self { seed: wanted.seed.or(self.seed), origins: wanted.origins.clone(), ..self.clone() };
        if wanted.about().is_same_as(self.about()) {
            for slot in self.parameters.differences(&wanted.parameters).filter(|slot| slot.parameter.live) {
                fork.parameters.put_in(slot, wanted.parameters.held(slot));
            }
            if wanted.events.starts_with(&self.events) {
                fork.events = Arc::clone(&wanted.events);
            }
        }
        fork.check_is(wanted)?;
        fork.check_from(tick)?;
        match fork.events[self.events.len()..].iter().find(|event| event.next_from(tick).is_none()) {
            Some(late) => refuse!("it is too late for an event at {}: the world is at tick {tick}", late.at),
            None => Ok(fork),
        }
    }

    /// Refuses any difference from `wanted`, as something that is fixed once a world has started.
    pub(crate) fn check_is(&self, wanted: &Self) -> Result<()> {
        let Some(Difference { what, ours, theirs }) = self.difference(wanted) else { return Ok(()) };
        let hint = if what == "seed" { ". --reseed gives it another future" } else { "" };
        refuse!("{what} is fixed once a world has started: it is {ours}, and cannot become {theirs}{hint}")
    }

    /// The first thing in which `other` differs. An open seed matches any.
    pub(crate) fn difference(&self, other: &Self) -> Option<Difference> {
        fn compare<T: PartialEq + ToString>(what: impl ToString, ours: T, theirs: T) -> Option<Difference> {
            (ours != theirs).then(|| Difference::new(what, &ours.to_string(), &theirs.to_string()))
        }
        let of_parameters = || {
            let slot = self.parameters.differences(&other.parameters).next()?;
            compare(slot, self.parameters.held(slot), other.parameters.held(slot))
        };
        let of_events = || {
            let mut pairs = self.events.iter().zip(other.events.iter()).zip(1..);
            let ((ours, theirs), number) = pairs.find(|((ours, theirs), _)| ours != theirs)?;
            let [ours, theirs] =
                [("one", ours), ("another", theirs)].map(|(it, event)| format!("{it} at {}", event.at));
            Some(Difference { what: format!("event number {number}"), ours, theirs })
        };
        (!self.about().is_same_as(other.about()))
            .then(|| Difference::new("model", self.model(), other.model()))
            .or_else(|| compare("size", self.size(), other.size()))
            .or_else(|| compare("edges", self.edges(), other.edges()))
            .or_else(|| compare("size", self.given_size()?, other.given_size()?))
            .or_else(|| compare("seed", self.seed?, other.seed?))
            .or_else(of_parameters)
            .or_else(|| compare("number of events", self.events.len(), other.events.len()))
            .or_else(of_events)
    }
}

/// Something in which two scenarios differ, with both values ready for a message.
pub struct Difference {
    pub what: String,
    pub ours: String,
    pub theirs: String,
}

impl Difference {
    /// Files may differ though their names do not.
    fn new(what: impl ToString, ours: &str, theirs: &str) -> Self {
        let [ours, theirs] = [ours, theirs].map(text::quoted);
        let theirs = if ours == theirs { format!("{theirs} with other content") } else { theirs };
        Self { what: what.to_string(), ours, theirs }
    }
}
