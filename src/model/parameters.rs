//! The values that a scenario gives a model's parameters, in the world and in its zones.

use std::collections::BTreeMap;

use super::{Assignment, LoadContext, Parameter, ParseNotes, Slot, Value, Zone};
use crate::error::refuse;
use crate::{Result, text};

/// A value for each of a model's parameters.
#[derive(Clone, Debug)]
pub struct Parameters {
    table: &'static [Parameter],
    values: Vec<Value>,
    /// Values that zones have set, by zone and by the parameter's position in the table. For any other, a zone follows
    /// the world.
    in_zones: BTreeMap<(Zone, usize), Value>,
}

impl PartialEq for Parameters {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values && self.in_zones == other.in_zones
    }
}

impl Parameters {
    pub(crate) fn defaults(table: &'static [Parameter]) -> Result<Self> {
        let values = table.iter().map(Parameter::default_value).collect::<Result<_>>()?;
        Ok(Self { table, values, in_zones: BTreeMap::new() })
    }

    /// The world's own.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&'static Parameter, &Value)> {
        self.table.iter().zip(&self.values)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (&'static Parameter, &mut Value)> {
        self.table.iter().zip(&mut self.values)
    }

    /// The world's own, and then what zones have set.
    pub(crate) fn slots(&self) -> impl Iterator<Item = (Slot, &Value)> {
        let in_zones = self.in_zones.iter().map(|((zone, index), value)| (&self.table[*index], Some(*zone), value));
        let all = self.iter().map(|(parameter, value)| (parameter, None, value)).chain(in_zones);
        all.map(|(parameter, zone, value)| (Slot { parameter, zone }, value))
    }

    pub(crate) fn to_json(&self) -> serde_json::Value {
        self.slots().map(|(slot, value)| (slot.to_string(), value)).collect()
    }

    pub(crate) fn slot(&self, name: &str) -> Result<Slot> {
        let names = |is_wanted: fn(&&Parameter) -> bool| -> Vec<&str> {
            self.table.iter().filter(is_wanted).map(|parameter| parameter.name).collect()
        };
        let zoned = names(|parameter| parameter.is_zoned);
        let (zone, rest) = if zoned.is_empty() { (None, name) } else { Zone::split(name)? };
        if zone.is_some() && !zoned.iter().any(|known| text::same_name(rest, known)) {
            let (hint, allowed) = (text::suggestion(rest, &zoned), text::alternatives(&zoned));
            refuse!("{} cannot be set{hint}: a zone has its own {allowed}", text::quoted(name));
        }
        Ok(Slot { parameter: &self.table[text::choose("parameter", rest, &names(|_| true))?], zone })
    }

    pub(crate) fn read(&self, name: &str, given: &str, context: &LoadContext) -> Result<Assignment> {
        let slot = self.slot(name)?;
        if slot.zone.is_some() && (given.trim().is_empty() || text::same_name(given, Zone::UNSET)) {
            return Ok(Assignment { slot, value: unset(), grid: None, notes: ParseNotes::default() });
        }
        Assignment::read(slot, given, context)
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.table.iter().position(|parameter| parameter.name == name)
    }

    /// `value` must be one that the parameter's kind allows.
    pub(crate) fn put(&mut self, name: &str, value: Value) {
        if let Some(index) = self.position(name) {
            self.values[index] = value;
        }
    }

    /// As [`Self::put`]. A zone's may also be unset.
    pub(crate) fn put_in(&mut self, Slot { parameter, zone }: Slot, value: Value) {
        match zone.zip(self.position(parameter.name)) {
            Some(key) if value == unset() => _ = self.in_zones.remove(&key),
            Some(key) => _ = self.in_zones.insert(key, value),
            None => self.put(parameter.name, value),
        }
    }

    pub(crate) fn value(&self, name: &str) -> Option<&Value> {
        Some(&self.values[self.position(name)?])
    }

    /// `None` for what a zone leaves unset.
    pub(crate) fn value_in(&self, name: &str, zone: Option<Zone>) -> Option<&Value> {
        zone.map_or_else(|| self.value(name), |zone| self.in_zones.get(&(zone, self.position(name)?)))
    }

    /// The slot's own value, which is `unset` where a zone follows the world.
    pub(crate) fn held(&self, Slot { parameter, zone }: Slot) -> Value {
        self.value_in(parameter.name, zone).cloned().unwrap_or_else(unset)
    }

    /// The slots in which `other`, of the same model, has another value.
    pub(crate) fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Slot> + 'a {
        let only_theirs = other.slots().filter(|(slot, _)| self.value_in(slot.parameter.name, slot.zone).is_none());
        self.slots().chain(only_theirs).map(|(slot, _)| slot).filter(|slot| self.held(*slot) != other.held(*slot))
    }
}

fn unset() -> Value {
    Value::Text(Zone::UNSET.into())
}
