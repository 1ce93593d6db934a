//! Reading events, from a scenario file or from one line.

use std::num::NonZeroU64;
use std::path::Path;

use toml::de::{DeTable, DeValue};

use super::events::LAST_TICK;
use super::scenario_file::{Document, plain, whole_number};
use super::{Assignment, Event, LoadContext, Scenario, Slot};
use crate::error::refuse;
use crate::{Error, Result, text};

const KEYS: [&str; 5] = ["at", "every", "until", "name", "set"];

impl Document<'_> {
    /// Puts its events after any that `scenario` has.
    pub fn add_events(&self, scenario: &mut Scenario) -> Result<()> {
        let Some(entry) = self.entry("events") else { return Ok(()) };
        let misshapen = || Error::input("each event starts with a line `[[events]]`");
        let items = entry.1.get_ref().as_array().ok_or_else(|| misshapen().of_position(&self.position(entry.0)))?;
        for item in items.iter() {
            let position = self.position(item);
            let table = item.get_ref().as_table().ok_or_else(|| misshapen().of_position(&position))?;
            let event = self.event(table, scenario)?;
            let added = check(&event, scenario).and_then(|()| scenario.add_event(event, position.clone()));
            added.map_err(|error| error.of_position(&position))?;
        }
        Ok(())
    }

    fn event(&self, table: &DeTable<'_>, scenario: &Scenario) -> Result<Event> {
        let mut event = Event::blank();
        for (key, entry) in self.named(table)? {
            let entries = match entry.1.get_ref() {
                DeValue::Table(settings) if text::same_name(&key, "set") => {
                    self.named(settings)?.into_iter().map(|(name, entry)| (format!("set.{name}"), entry)).collect()
                }
                _ => vec![(key, entry)],
            };
            for (key, entry) in entries {
                self.at(entry, |_, value| EventKey::read(&key, value, scenario, &self.context))?.put_in(&mut event);
            }
        }
        let name = event.name.take().or_else(|| event.action.iter().find_map(|it| it.notes.species.first().cloned()));
        Ok(Event { name, ..event })
    }
}

/// One key of an event, with its value.
#[derive(Clone)]
pub enum EventKey {
    At(u64),
    Every(NonZeroU64),
    Until(u64),
    Name(String),
    Set(Assignment),
    Action(Assignment),
}

impl EventKey {
    /// A parameter's key is `set.NAME`.
    pub fn read(key: &str, value: &DeValue<'_>, scenario: &Scenario, context: &LoadContext) -> Result<Self> {
        if let Some((_, name)) = key.split_once('.').filter(|(set, _)| text::same_name(set, "set")) {
            let slot = scenario.parameters.slot(name)?;
            if !slot.parameter.live {
                refuse!("{slot} is fixed once a world has started, so no event can set it");
            }
            return scenario.parameters.read(name, &plain(name, value)?, context).map(Self::Set);
        }
        let own_keys = scenario.about().event_actions.map_or(&[][..], |event_actions| event_actions.keys());
        let keys: Vec<&str> = KEYS.into_iter().chain(own_keys.iter().map(|key| key.name)).collect();
        let index = match text::choose("key of an event", key, &keys) {
            Err(_) if scenario.parameters.slot(key).is_ok() => {
                refuse!("{} is a parameter, so an event changes it as `set = {{ {key} = … }}`", text::quoted(key))
            }
            found => found?,
        };
        let given = || plain(key, value);
        Ok(match keys[index] {
            "at" => Self::At(tick("at", &given()?, 0)?),
            "every" => Self::Every(NonZeroU64::new(tick("every", &given()?, 1)?).unwrap_or(NonZeroU64::MIN)),
            "until" => Self::Until(tick("until", &given()?, 0)?),
            "name" => Self::Name(given()?),
            "set" => refuse!("set takes a table, such as `set = {{ NAME = VALUE }}`"),
            _ => {
                let slot = Slot { parameter: &own_keys[index - KEYS.len()], zone: None };
                Self::Action(Assignment::read(slot, &given()?, context)?)
            }
        })
    }

    /// Gives the event this value, replacing any that it had for the key.
    pub fn put_in(self, event: &mut Event) {
        let put = |all: &mut Vec<Assignment>, new: Assignment| match all.iter_mut().find(|it| it.slot == new.slot) {
            Some(old) => *old = new,
            None => all.push(new),
        };
        match self {
            Self::At(at) => (event.at, event.is_at_given) = (at, true),
            Self::Every(every) => {
                (event.every, event.at) = (Some(every), if event.is_at_given { event.at } else { every.get() })
            }
            Self::Until(until) => event.until = Some(until),
            Self::Name(name) => event.name = Some(name).filter(|name| !name.trim().is_empty()),
            Self::Set(assignment) => put(&mut event.set, assignment),
            Self::Action(assignment) => put(&mut event.action, assignment),
        }
    }
}

fn tick(name: &str, given: &str, least: u64) -> Result<u64> {
    let found = whole_number(name, given).ok().filter(|tick| (least..=LAST_TICK).contains(tick));
    found.ok_or_else(|| {
        let (most, given) = (text::grouped(LAST_TICK), text::quoted(given));
        Error::input(format!("{name} must be a whole number from {least} to {most}, not {given}"))
    })
}

/// Refuses keys that do not make an event.
pub fn check(event: &Event, scenario: &Scenario) -> Result<()> {
    if !event.is_at_given && event.every.is_none() {
        refuse!("this event needs a tick: give it `at`, `every` or both");
    }
    match event.until {
        Some(_) if event.every.is_none() => refuse!(
            "until ends an event's repeats, so it needs `every`, which may be 1. To undo a `set`, add a second event"
        ),
        Some(until) if until < event.at => {
            refuse!("until is {until}, which is before this event's first tick, {}", event.at)
        }
        _ => {}
    }
    if event.assignments().next().is_none() {
        refuse!("this event does nothing");
    }
    scenario.about().event_actions.map_or(Ok(()), |event_actions| event_actions.check(event, scenario))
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
            Error::input(format!("an event is {form}, not {}", text::quoted(event)))
        })?;
        document.forget_lines();
        document
            .add_events(&mut self)
            .map_err(|cause| cause.context(format_args!("the event {}", text::quoted(event))))?;
        Ok(self)
    }
}
