//! A world's history as a scenario file, so far as one can hold it.

use std::sync::Arc;

use super::{Command, History, Simulation, Timeline};
use crate::model::scenario_file::Document;
use crate::model::{Assignment, Event, ParseNotes, Scenario, Value};
use crate::{Result, text};

/// A scenario that grows by the commands of a timeline.
struct Retelling {
    /// Its events are only those that the world has, so that each keeps its position and with that its draws.
    scenario: Scenario,
    /// An event for each later change of parameters.
    changes: Vec<Event>,
    /// The tick of the first command that no scenario can repeat.
    parting: Option<u64>,
}

impl Retelling {
    fn of(timeline: &Timeline) -> Result<Self> {
        let mut this = Self { scenario: timeline.origin.clone(), changes: Vec::new(), parting: None };
        for entry in timeline.entries() {
            match &entry.command {
                Command::Configure { toml, .. } => this.configure(toml, entry.tick)?,
                // Later settings are those of another model.
                Command::Rewrite { .. } => {
                    this.part_at(entry.tick);
                    break;
                }
                _ => this.part_at(entry.tick),
            }
        }
        Ok(this)
    }

    fn part_at(&mut self, tick: u64) {
        self.parting.get_or_insert(tick);
    }

    /// The scenario as the world had it just before the events of `tick`.
    fn as_at(&self, tick: u64) -> Scenario {
        // A change at a tick comes before the world's own events of that tick.
        let changes = self.changes.iter().map(|change| (change.at, change));
        let last_time = |event: &Event| {
            let repeats = event.times_before(tick).checked_sub(1)?;
            Some(event.at + repeats * event.every.map_or(0, u64::from))
        };
        let happened = self.scenario.events.iter().filter_map(|event| Some((last_time(event)?, event)));
        let mut in_order = Vec::from_iter(changes.chain(happened));
        in_order.sort_by_key(|(tick, _)| *tick);
        let mut scenario = self.scenario.clone();
        in_order.iter().for_each(|(_, event)| event.apply_to(&mut scenario.parameters));
        scenario
    }

    fn configure(&mut self, toml: &str, tick: u64) -> Result<()> {
        let before = self.as_at(tick);
        let after = Document::parse_saved(toml, u64::MAX)?.laid_over(before.clone(), &[])?;
        if after.seed.is_some_and(|seed| Some(seed) != before.seed) {
            self.part_at(tick);
        }
        for event in &after.events[before.events.len()..] {
            let at = event.next_from(tick).unwrap_or(event.at);
            Arc::make_mut(&mut self.scenario.events).push(Event { at, ..event.clone() });
        }
        let mut change = Event { at: tick, is_at_given: true, ..Event::blank() };
        for slot in before.parameters.differences(&after.parameters) {
            let value = after.parameters.held(slot);
            if tick == before.first_tick() && !slot.parameter.shapes_start {
                self.scenario.parameters.put_in(slot, value);
            } else {
                change.set.push(Assignment { slot, value, grid: None, notes: ParseNotes::default() });
            }
        }
        self.changes.push(change);
        Ok(())
    }

    /// Puts the changes after the world's own events. Each was made before those of its tick, so it must now leave
    /// alone what they set.
    fn joined(mut self) -> (Scenario, Option<u64>) {
        let own = Arc::clone(&self.scenario.events);
        for mut change in self.changes {
            let due = Vec::from_iter(own.iter().filter(|event| event.is_due(change.at)));
            let lays_ground = change.set.iter().any(|it| matches!(it.value, Value::File(_)));
            let events = Arc::make_mut(&mut self.scenario.events);
            change.set.retain(|it| due.iter().flat_map(|event| &event.set).all(|set| set.slot != it.slot));
            if lays_ground && !due.is_empty() || events.len() == Event::MOST {
                self.parting = self.parting.into_iter().chain([change.at]).min();
            }
            if !change.set.is_empty() && events.len() < Event::MOST {
                events.push(change);
            }
        }
        (self.scenario, self.parting)
    }
}

impl Simulation {
    /// The text of a scenario file that makes this world again: its start, with an event for each later change of
    /// parameters. If the world has also been edited or reseeded, a comment says from when it differs.
    ///
    /// # Errors
    /// If the world came from a snapshot whose log of changes is damaged.
    pub fn scenario_file(&self) -> Result<String> {
        self.history.scenario_file()
    }
}

impl History {
    /// As [`Simulation::scenario_file`], once a world whose scenario is `from` has taken on `to`.
    pub fn scenario_file_of_fork(mut self, from: &Scenario, to: &Scenario) -> Result<String> {
        self.fork(from, to);
        Command::between(from, to).into_iter().for_each(|command| self.record_now(command));
        self.scenario_file()
    }

    fn scenario_file(&self) -> Result<String> {
        let Some(timeline) = &self.timeline else {
            let caveat = "# The world has had changes that this file lacks. Only a snapshot holds it.";
            return Ok(format!("{caveat}\n{}", self.start.to_toml()));
        };
        let (scenario, parting) = Retelling::of(timeline)?.joined();
        let caveat = |tick: u64| {
            let tick = text::grouped(tick);
            format!("# At tick {tick} the world was edited or reseeded, which only a snapshot or a picture repeats.\n")
        };
        let rewrite = timeline.entries().iter().find(|entry| matches!(entry.command, Command::Rewrite { .. }));
        let of_rules = rewrite.map(|entry| {
            format!("# At tick {} its rules were changed. This file has the first ones.\n", text::grouped(entry.tick))
        });
        Ok(String::from_iter(parting.map(caveat).into_iter().chain(of_rules).chain([scenario.to_toml()])))
    }
}
