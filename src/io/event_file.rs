//! Reading events, from a scenario file or from one line.

use std::num::NonZeroU64;
use std::path::Path;

use toml::de::{DeTable, DeValue};

use super::scenario_file::{Document, plain, whole_number};
use crate::error::refuse;
use crate::model::{Assignment, Event, Scenario, Slot};
use crate::sim::Simulation;
use crate::{Error, Result, text};

const KEYS: [&str; 4] = ["at", "every", "name", "set"];

impl Document<'_> {
    /// Puts its events after any that `scenario` has.
    pub fn add_events(&self, scenario: &mut Scenario) -> Result<()> {
        let Some(entry) = self.entry("events") else { return Ok(()) };
        let misshapen = || Error::Input("each event starts with a line `[[events]]`".to_owned());
        let items = entry.1.get_ref().as_array().ok_or_else(|| misshapen().of_position(&self.position(entry.0)))?;
        for item in items.iter() {
            let position = self.position(item);
            let table = item.get_ref().as_table().ok_or_else(|| misshapen().of_position(&position))?;
            let (event, has_tick) = self.event(table, scenario)?;
            let added = check(&event, has_tick, scenario).and_then(|()| scenario.add_event(event, position.clone()));
            added.map_err(|error| error.of_position(&position))?;
        }
        Ok(())
    }

    /// With whether it says when it happens.
    fn event(&self, table: &DeTable<'_>, scenario: &Scenario) -> Result<(Event, bool)> {
        let own_keys = scenario.about().deeds.map_or(&[][..], |deeds| deeds.keys());
        let keys: Vec<&str> = KEYS.into_iter().chain(own_keys.iter().map(|key| key.name)).collect();
        let mut event = Event { at: 0, every: None, name: None, set: Vec::new(), deed: Vec::new() };
        let mut at = None;
        for (key, entry) in self.named(table)? {
            let index = self.at(entry, |_, _| match text::choose("key of an event", &key, &keys) {
                Err(_) if scenario.parameters.slot(&key).is_ok() => {
                    refuse!("{} is a parameter, so an event changes it as `set = {{ {key} = … }}`", text::quoted(&key))
                }
                found => found,
            })?;
            if let ("set", DeValue::Table(settings)) = (keys[index], entry.1.get_ref()) {
                for (name, entry) in self.named(settings)? {
                    event.set.push(self.at(entry, |_, value| self.live_value(&name, value, scenario))?);
                }
                continue;
            }
            self.at(entry, |_, value| {
                let given = || plain(&key, value);
                match keys[index] {
                    "at" => at = Some(tick("at", &given()?, 0)?),
                    "every" => event.every = NonZeroU64::new(tick("every", &given()?, 1)?),
                    "name" => event.name = Some(given()?).filter(|name| !name.trim().is_empty()),
                    "set" => refuse!("set takes a table, such as `set = {{ NAME = VALUE }}`"),
                    _ => {
                        let slot = Slot { parameter: &own_keys[index - KEYS.len()], zone: None };
                        event.deed.push(Assignment::read(slot, &given()?, &self.whence)?);
                    }
                }
                Ok(())
            })?;
        }
        let at = at.or(event.every.map(NonZeroU64::get));
        let name = event.name.take().or_else(|| event.deed.iter().find_map(|it| it.remarks.species.first().cloned()));
        Ok((Event { at: at.unwrap_or(0), name, ..event }, at.is_some()))
    }

    fn live_value(&self, name: &str, value: &DeValue<'_>, scenario: &Scenario) -> Result<Assignment> {
        let slot = scenario.parameters.slot(name)?;
        if !slot.parameter.live {
            refuse!("{slot} is fixed once a world has started, so no event can set it");
        }
        scenario.parameters.read(name, &plain(name, value)?, &self.whence)
    }
}

fn tick(name: &str, given: &str, least: u64) -> Result<u64> {
    let found = whole_number(name, given).ok().filter(|tick| (least..=Simulation::LAST_TICK).contains(tick));
    found.ok_or_else(|| {
        let (most, given) = (text::grouped(Simulation::LAST_TICK), text::quoted(given));
        Error::Input(format!("{name} must be a whole number from {least} to {most}, not {given}"))
    })
}

fn check(event: &Event, has_tick: bool, scenario: &Scenario) -> Result<()> {
    if !has_tick {
        refuse!("this event needs a tick: give it `at`, `every` or both");
    }
    if event.assignments().next().is_none() {
        refuse!("this event does nothing");
    }
    scenario.about().deeds.map_or(Ok(()), |deeds| deeds.check(event))
}

impl Scenario {
    /// The same with one more event, written as `--event` takes it: `at = 500, set = { NAME = VALUE }`.
    ///
    /// # Errors
    /// With whatever is wrong in it.
    pub fn with_event(mut self, event: &str) -> Result<Self> {
        let keys = event.trim().strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(event);
        let text = format!("events = [{{ {keys} }}]");
        let mut document = Document::parse(&text, Path::new("")).map_err(|_| {
            let form = "keys with commas between, and any text in quotes, as in `at = 500, set = { NAME = \"TEXT\" }`";
            Error::Input(format!("an event is {form}, not {}", text::quoted(event)))
        })?;
        document.forget_lines();
        let blame = |cause| Error::Input(format!("the event {}: {cause}", text::quoted(event)));
        document.add_events(&mut self).map_err(blame)?;
        Ok(self)
    }
}
