//! What a world keeps when the text of its model file is changed.

use std::ops::Range;

use super::scenario::partial_toml;
use super::scenario_file::Document;
use super::{About, Cells, Field, LoadContext, Scenario, file};
use crate::Result;
use crate::error::refuse;

/// A scenario under a changed text.
pub struct Rewritten {
    /// With all that still applies of the earlier one.
    pub scenario: Scenario,
    /// How a running world's cells carry over, or else why it has to restart.
    pub cells: Result<FieldMap, String>,
}

/// For each field that stays, its bytes in an old record and in a new one.
pub struct FieldMap(Vec<[Range<usize>; 2]>);

impl FieldMap {
    /// Fields are known by their names. One that is added starts at 0, and one that is removed is dropped.
    fn between(old: &About, new: &About) -> Result<Self, String> {
        let find = |about: &About, field: &Field| about.fields.iter().find(|it| it.name == field.name);
        let genes = |about: &About| about.heredity.map(|heredity| heredity.layout().genes);
        match (genes(old), genes(new)) {
            (Some(before), Some(after)) if before != after => return Err("`GENES` has changed".to_owned()),
            (Some(_), None) | (None, Some(_)) => return Err("only one of the two has individuals".to_owned()),
            _ => {}
        }
        if old.fields[0].name != new.fields[0].name {
            return Err(format!("the first field is no longer `{}`", old.fields[0].name));
        }
        // That may be one field under a new name, which zeros would not stand for.
        let removed = old.fields.iter().find(|field| find(new, field).is_none());
        if let Some((removed, added)) = removed.zip(new.fields.iter().find(|field| find(old, field).is_none())) {
            return Err(format!("the field `{}` has gone, and `{}` has come", removed.name, added.name));
        }
        let kept = new.fields.iter().filter_map(|after| Some((find(old, after)?, after)));
        let spans = |(before, after): (&Field, &Field)| match (before.kind, before.count) == (after.kind, after.count) {
            true => Ok([before.span(), after.span()]),
            false => Err(format!("the field `{}` has another type", after.name)),
        };
        kept.map(spans).collect::<Result<_, _>>().map(Self)
    }

    /// Both are of one rectangle, and `to` is empty.
    pub fn copy(&self, from: &Cells, to: &mut Cells) {
        for (old, new) in from.records().zip(to.records_mut()) {
            self.0.iter().for_each(|[before, after]| new[after.clone()].copy_from_slice(&old[before.clone()]));
        }
    }
}

impl Scenario {
    /// This scenario with `text` as its model file. A parameter, the size and the edges keep their values, unless the
    /// text has changed their defaults or no longer allows them.
    pub(crate) fn rewritten(&self, text: &str) -> Result<Rewritten> {
        if self.about().code.is_none() {
            refuse!("the rules of {} are built in, and have no text to change", self.model());
        }
        let mut scenario = Self::of(file::load(self.model(), text)?)?;
        let (old, new) = (self.about(), scenario.about());
        if old.size == new.size {
            scenario = scenario.with_size(self.size().rounded_up_to(new.multiple));
        }
        if old.edges == new.edges {
            scenario = scenario.with_edges(self.edges());
        }
        scenario.take_parameters_of(self);
        let events = partial_toml(None, &[], &self.events);
        let mut events = Document::parse_saved(&events, u64::MAX)?;
        events.forget_lines();
        let cells = match events.laid_over(scenario.clone(), &[]) {
            Ok(with_events) => {
                scenario = with_events;
                FieldMap::between(old, new)
            }
            Err(cause) => Err(format!("the events no longer fit, and will be left out: {cause}")),
        };
        let cells = cells.and_then(|map| match scenario.grid() == self.grid() {
            true => Ok(map),
            false => Err(format!("the world is to be {} with edges {}", scenario.size(), scenario.edges())),
        });
        Ok(Rewritten { scenario: Self { seed: self.seed, ..scenario }, cells })
    }

    fn take_parameters_of(&mut self, old: &Self) {
        let context = LoadContext { is_record: true, ..LoadContext::default() };
        for (parameter, value) in old.parameters.iter() {
            let Ok(assignment) = self.parameters.read(parameter.name, &value.to_string(), &context) else { continue };
            let mut changed = self.clone();
            changed.assign(&assignment);
            if assignment.slot.parameter.default == parameter.default
                && changed.model.check(changed.size(), &changed.parameters).is_ok()
            {
                *self = changed;
            }
        }
        if self.species().len() == old.species().len() {
            self.species.clone_from(&old.species);
        }
    }
}

/// Words for where two texts first differ.
pub fn first_change(old: &str, new: &str) -> String {
    let alike = old.lines().zip(new.lines()).take_while(|(before, after)| before == after).count();
    format!("line {} changed", alike + 1)
}
