//! The table `[vary]` of a sweep file.

use std::sync::Arc;

use toml::de::DeValue;

use crate::error::refuse;
use crate::io::legacy::{self, FormatVersion};
use crate::model::event_keys::{self, EventKey};
use crate::model::scenario_file::{parse_seed, plain};
use crate::model::{Assignment, LoadContext, Scenario, Zone};
use crate::world::{Edges, Fingerprint, Size};
use crate::{Result, text};

const MOST_VALUES: usize = 10_000;

/// A setting with the values that it takes.
pub struct Varied {
    pub name: String,
    /// As the results spell them.
    pub values: Vec<String>,
    changes: Vec<Change>,
}

/// One of those values, with any file already read.
enum Change {
    Size(Size),
    Edges(Edges),
    Parameter(Assignment),
    /// Of the events at these positions.
    Event(Vec<usize>, EventKey),
}

impl Change {
    fn assignment(&self) -> Option<&Assignment> {
        match self {
            Self::Parameter(it) | Self::Event(_, EventKey::Set(it) | EventKey::Action(it)) => Some(it),
            _ => None,
        }
    }

    /// How the results spell a value that was `given` so.
    fn label(&self, given: &str) -> String {
        let usual = match self {
            Self::Event(_, EventKey::At(tick) | EventKey::Until(tick)) => Some(tick.to_string()),
            Self::Event(_, EventKey::Every(ticks)) => Some(ticks.to_string()),
            _ => self.assignment().map(|assignment| assignment.value.to_string()),
        };
        match usual {
            _ if self.assignment().is_some_and(|it| !it.notes.files.is_empty()) => without_folders(given),
            // A short value has its usual spelling, so that `1e-3` and `0.001` are one group.
            Some(usual) if text::same_name(given, &usual) || given.parse::<f64>().is_ok() => usual,
            _ => given.to_owned(),
        }
    }
}

/// Paths with semicolons between, each cut down to its file's own name.
pub fn without_folders(paths: &str) -> String {
    paths.split(';').map(text::own_name).collect::<Vec<_>>().join(";")
}

fn listed<'a>(name: &str, values: &'a DeValue<'a>) -> Result<impl Iterator<Item = &'a DeValue<'a>>> {
    match values.as_array() {
        Some(values) if values.len() > MOST_VALUES => {
            refuse!("{name} has more than {} values", text::grouped(MOST_VALUES as u64))
        }
        Some(values) if !values.is_empty() => Ok(values.iter().map(|value| value.get_ref())),
        _ => refuse!("{name} takes a list of one value or more, in square brackets"),
    }
}

pub fn read_seeds(values: &DeValue<'_>) -> Result<Vec<u64>> {
    let mut seeds = Vec::new();
    for value in listed("seed", values)? {
        let seed = parse_seed(&plain("seed", value)?)?;
        if seeds.contains(&seed) {
            refuse!("seed has the value {seed} twice, which would give the same run twice");
        }
        seeds.push(seed);
    }
    Ok(seeds)
}

/// For `NAME.KEY`, the positions of the events of that name, and the key.
fn events_named<'a>(name: &'a str, base: &Scenario) -> Option<(Vec<usize>, &'a str)> {
    let key_in = |position: usize| name.strip_prefix(base.events[position].name.as_deref()?)?.strip_prefix('.');
    let key = (0..base.events.len()).filter_map(key_in).min_by_key(|key| key.len())?;
    Some(((0..base.events.len()).filter(|position| key_in(*position) == Some(key)).collect(), key))
}

impl Varied {
    pub fn read(name: &str, values: &DeValue<'_>, base: &Scenario, context: &LoadContext) -> Result<Self> {
        let events = events_named(name, base).filter(|_| base.parameters.slot(name).is_err());
        let mut names: Vec<&str> = base.parameters.iter().map(|(parameter, _)| parameter.name).collect();
        names.extend(["size", "edges", "seed"]);
        let name = match name.split_once('.') {
            _ if events.is_some() => name.to_owned(),
            _ if Zone::split(name)?.0.is_some() => base.parameters.slot(name)?.to_string(),
            Some((event, _)) => refuse!("no event has the name {}. Give it one with `name`", text::quoted(event)),
            None => names[text::choose("setting to vary", name, &names)?].to_owned(),
        };
        let (mut labels, mut changes) = (Vec::<String>::new(), Vec::<Change>::new());
        for value in listed(&name, values)? {
            let given = plain(&name, value)?;
            let change = match (&events, &*name) {
                (Some((positions, key)), _) => match EventKey::read(key, value, base, context)? {
                    EventKey::Name(_) => refuse!("an event's name changes no result, so it cannot be varied"),
                    key => Change::Event(positions.clone(), key),
                },
                (_, "size") => Change::Size(given.parse()?),
                (_, "edges") => Change::Edges(given.parse()?),
                _ => Change::Parameter(base.parameters.read(&name, &given, context)?),
            };
            let label = change.label(&given);
            // Files in two folders may have one name.
            let files = |change: &Change| change.assignment().map(|it| it.notes.files.clone());
            if labels.iter().zip(&changes).any(|(taken, other)| *taken == label && files(other) == files(&change)) {
                refuse!("{name} has the value {} twice. Use `replicates` to repeat runs", text::quoted(&label));
            }
            labels.push(text::unlike(&label, |label| labels.iter().any(|taken| taken == label)));
            changes.push(change);
        }
        Ok(Self { name, values: labels, changes })
    }

    pub fn assignments(&self) -> impl Iterator<Item = &Assignment> {
        self.changes.iter().filter_map(Change::assignment)
    }

    /// A fingerprint of each value's content, so that changing a file which the sweep names makes it a different sweep.
    pub fn fingerprints(&self) -> impl Iterator<Item = Fingerprint> {
        self.assignments().map(|assignment| assignment.value.fingerprint())
    }

    /// Gives each value the meaning that it had in an earlier version.
    pub fn go_back_to(&mut self, version: FormatVersion) -> Result<()> {
        for change in &mut self.changes {
            if let Change::Parameter(it) = change {
                legacy::aim_as_before(&mut it.value);
                legacy::read_map_again(it.slot.parameter.name, &mut it.value, version)?;
            }
        }
        Ok(())
    }

    /// `scenario` with the value at `position`.
    pub fn applied(&self, position: usize, mut scenario: Scenario) -> Scenario {
        match &self.changes[position] {
            Change::Size(size) => return scenario.with_size(*size),
            Change::Edges(edges) => return scenario.with_edges(*edges),
            Change::Parameter(assignment) => scenario.assign(assignment),
            Change::Event(events, key) => {
                events.iter().for_each(|event| key.clone().put_in(&mut Arc::make_mut(&mut scenario.events)[*event]));
            }
        }
        scenario
    }

    /// Refuses a run from `tick` on that would not have the value at `position`, although its rows would say so.
    pub fn check_holds(&self, position: usize, scenario: &Scenario, tick: u64) -> Result<()> {
        let name = &self.name;
        match &self.changes[position] {
            Change::Size(size) if Some(*size) != scenario.given_size() => {
                refuse!("another setting overrides the varied {name}")
            }
            Change::Edges(edges) if *edges != scenario.edges() => {
                refuse!("another setting overrides the varied {name}")
            }
            Change::Parameter(Assignment { slot, .. }) if !slot.parameter.shapes_start => {
                let mut set_at_once =
                    scenario.events.iter().filter(|event| event.is_due(tick)).flat_map(|event| &event.set);
                if set_at_once.any(|it| it.slot == *slot) {
                    refuse!(
                        "an event sets {name} before the first tick, so varying it would do nothing. Name the event, and \
                         vary `\"NAME.set.{name}\"`"
                    );
                }
                Ok(())
            }
            Change::Event(events, _) => {
                events.iter().try_for_each(|event| event_keys::check(&scenario.events[*event], scenario))
            }
            _ => Ok(()),
        }
    }
}
