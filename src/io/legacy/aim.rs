//! In version 2, `threshold:N` aimed as one random founder does. What was saved spells its rules out, so this matters
//! only where a command that names such a genome carries on a job that was begun then.

use std::sync::Arc;

use crate::model::{Scenario, Value};
use crate::models::competition::genome::{self, random_rules, with_one_threshold};
use crate::models::competition::settings::GENOME;
use crate::world::{Key, Site};

/// If `value` holds genomes, gives each `threshold:N` among them its earlier aim.
pub fn aim_as_before(value: &mut Value) {
    let Value::Text(spelt) = value else { return };
    let mut genomes = genome::embedded(spelt);
    if genomes.is_empty() || genome::spelling(&genomes) != **spelt {
        return;
    }
    for rules in &mut genomes {
        let threshold = rules[0].threshold();
        if *rules == with_one_threshold(threshold) {
            *rules = random_rules([threshold; 2], Site::new(0, 0), Key::new(0, 0, GENOME));
        }
    }
    *spelt = genome::spelling(&genomes).into();
}

/// As [`aim_as_before`], for all of a scenario's parameters and events.
pub fn aim_all_as_before(scenario: &mut Scenario) {
    scenario.parameters.iter_mut().for_each(|(_, value)| aim_as_before(value));
    for event in Arc::make_mut(&mut scenario.events) {
        event.set.iter_mut().chain(&mut event.action).for_each(|it| aim_as_before(&mut it.value));
    }
}
