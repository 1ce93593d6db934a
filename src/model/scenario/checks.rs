//! Refusing a scenario whose parts do not go together.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Scenario;
use super::dry_run::dry_run;
use crate::error::{Subject, refuse};
use crate::model::{Event, Parameters, Raster, Value};
use crate::world::{Edges, Size};
use crate::{Error, Result, text};

impl Scenario {
    pub(crate) fn check(&self) -> Result<()> {
        self.check_from(self.first_tick())
    }

    /// Refuses values that do not go together, at `tick` or after the events to come, with the position of the first
    /// that a file gave.
    pub(crate) fn check_from(&self, tick: u64) -> Result<()> {
        let size = self.size();
        if self.edges() == Edges::Plane && !self.is_endless() {
            refuse!("the model {} cannot run on the endless plane. Its edges are torus or walls", self.model());
        }
        self.check_values(size, &self.parameters).map_err(|error| {
            let subjects = if let Error::Input(why) | Error::TooLarge(why) = &error {
                why.subjects().to_vec()
            } else {
                Vec::new()
            };
            self.located(error, &subjects)
        })?;
        let setting = self.events.iter().enumerate().filter(|(_, event)| !event.set.is_empty());
        // The last tick is not known here, so only two rounds of each event are tried. `check_events` tries all of a
        // run's.
        let rounds = setting.flat_map(|(position, event)| {
            let ticks = std::iter::successors(event.next_from(tick), |at| event.next_from(at + 1));
            ticks.take(2).map(move |at| (at, position))
        });
        let mut parameters = self.parameters.clone();
        for (at, position) in BTreeSet::from_iter(rounds) {
            if self.apply_event(position, at, size, &mut parameters).is_err() {
                // A round that was left out may have kept those values apart.
                dry_run(self, tick..at + 1)?;
                break;
            }
        }

        let of_events = self.events.iter().flat_map(Event::assignments).map(|assignment| &assignment.value);
        let rasters = self.parameters.slots().map(|(_, value)| value).chain(of_events).filter_map(Value::raster);
        let lengths = BTreeSet::from_iter(rasters.map(|it| (it.fingerprint.bytes(), it.spelling.len())));
        if lengths.iter().map(|(_, length)| length).sum::<usize>() > Raster::LONGEST_SPELLING {
            refuse!("packed, its files take more than {}", text::bytes(Raster::LONGEST_SPELLING as u64));
        }
        Ok(())
    }

    /// Refuses values that the events of `ticks` would bring together, for a world that is at the first of those.
    pub(crate) fn check_events(&self, ticks: Range<u64>) -> Result<()> {
        let setting = || self.events.iter().filter(|event| !event.set.is_empty());
        // With one event, or none that repeats, `check_from` has already seen every combination of values.
        let can_meet_late = setting().count() > 1 && setting().any(|event| event.every.is_some());
        if can_meet_late { dry_run(self, ticks) } else { Ok(()) }
    }

    fn of_event(&self, position: usize, tick: u64, cause: Error) -> Error {
        let error =
            cause.context(format_args!("the event at tick {}", text::grouped(tick))).about(Subject::Event(position));
        self.located(error, &[Subject::Event(position)])
    }

    /// Makes an event's changes, and refuses what they lead to if no world could run with that.
    pub(crate) fn apply_event(&self, position: usize, tick: u64, size: Size, to: &mut Parameters) -> Result<()> {
        let event = &self.events[position];
        event.apply_to(to);
        let outcome = match event.set.iter().find(|it| it.grid.is_some_and(|grid| grid != self.grid())) {
            _ if event.set.is_empty() => Ok(()),
            Some(it) => Err(Error::input(format!("its {} belongs to a world of another size or edges", it.slot))),
            None => self.check_values(size, to),
        };
        outcome.map_err(|cause| self.of_event(position, tick, cause))
    }

    fn check_values(&self, size: Size, parameters: &Parameters) -> Result<()> {
        for (parameter, value) in parameters.iter() {
            if let Some(Raster { width, height, is_exact: true, .. }) = value.raster()
                && (*width, *height) != (size.width(), size.height())
            {
                let refusal = format!(
                    "{} {value} has the shape ({height}, {width}), and a {size} world needs ({}, {})",
                    parameter.name,
                    size.height(),
                    size.width()
                );
                return Err(Error::input(refusal).about(parameter.subject()));
            }
        }
        self.model.check(size, parameters)
    }

    /// Adds the file and the line at which the first of `subjects` was written.
    fn located(&self, error: Error, subjects: &[Subject]) -> Error {
        match self.origins.iter().find(|(given, _)| subjects.iter().any(|subject| given.covers(*subject))) {
            Some((_, position)) => error.of_position(position),
            None => error,
        }
    }
}
