//! Parameters that came later than their model, with a default that changed its rules.

use crate::Result;
use crate::model::{Model, Scenario};

/// A model, a parameter, and the value that gives the earlier rules.
const FORMER_VALUES: [[&str; 3]; 1] = [["foragers", "overshoot", "on"]];

fn former_values(scenario: &Scenario) -> Vec<[&'static str; 2]> {
    let applies = |[model, name, _]: &[&str; 3]| *model == scenario.model() && scenario.parameter(name).is_some();
    FORMER_VALUES.into_iter().filter(applies).map(|[_, name, value]| [name, value]).collect()
}

/// What a saved scenario starts from. It spells out every parameter that its program had, so one that it lacks did
/// not exist yet.
pub fn defaults(model: &'static dyn Model) -> Result<Scenario> {
    let scenario = Scenario::of(model)?;
    former_values(&scenario).into_iter().try_fold(scenario, |scenario, [name, value]| scenario.with(name, value))
}

/// Gives `wanted` each earlier rule that `saved` has, so that a job goes on as it began. Returns a note for each.
pub fn keep_former_rules(wanted: &mut Scenario, saved: &Scenario) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    if saved.has_outgrown_plane && wanted.is_endless() {
        (wanted.bounds, wanted.size_is_chosen) = (saved.bounds, true);
    }
    for [name, value] in former_values(wanted) {
        let has_it = |scenario: &Scenario| scenario.parameter(name).as_deref() == Some(value);
        if has_it(saved) && !has_it(wanted) {
            wanted.set(name, value)?;
            notes.push(format!("It began with {name} = {value}, and keeps that."));
        }
    }
    Ok(notes)
}
