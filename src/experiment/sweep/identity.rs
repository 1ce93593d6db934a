//! What a folder records of the sweep that it belongs to, and whether a plan is that sweep.

use serde_json::{Map, Value, json};

use super::Plan;
use crate::experiment::Source;
use crate::io::{newer_than_this, scenario_file};
use crate::model::{self, Registry, Scenario};
use crate::{Error, Result};

const FORMAT: u32 = 2;

pub fn of(plan: &Plan) -> Result<Value> {
    let vary: Map<_, _> = plan.varied.iter().map(|varied| (varied.name.clone(), json!(varied.values))).collect();
    let contents = plan.varied.iter().map(|varied| (varied.name.clone(), json!(Vec::from_iter(varied.fingerprints()))));
    let outputs: Vec<&str> = plan.outputs.iter().map(|keepsake| keepsake.name).collect();
    Ok(json!({
        "format": FORMAT,
        "scenario": plan.base.to_toml(),
        "ticks": plan.ticks,
        "every": plan.every,
        "replicates": plan.replicates,
        "source": plan.source.as_ref().and_then(Source::identity),
        "paired_seeds": plan.pairs_seeds.then_some(true),
        "outputs": (!outputs.is_empty()).then_some(outputs),
        "vary": vary,
        "contents": Map::from_iter(contents),
        "columns": plan.columns.join(","),
        "checksum": plan.checksum(|scenario| format!("{} {}", scenario.size(), scenario.edges()))?,
    }))
}

pub fn is_first_edition(recorded: &Value) -> bool {
    recorded["format"] == 1
}

/// The first thing in which `plan` is not the `recorded` sweep. Scenarios are compared by what they mean, since a later
/// program spells out more parameters.
pub fn difference(registry: &Registry, plan: &Plan, recorded: &Value) -> Result<Option<String>> {
    if let Some(format) = recorded["format"].as_u64().filter(|format| *format > FORMAT.into()) {
        return Err(Error::Input(newer_than_this(format as u32, FORMAT)));
    }
    let text = recorded["scenario"].as_str().unwrap_or_default();
    let seeded = |scenario: &Scenario| scenario.clone().with_seed(scenario.seed().unwrap_or(0));
    let base = seeded(&scenario_file::parse_record(registry, text)?);
    if let Some(model::Difference { what, ours: found, theirs: wanted }) = base.difference(&seeded(&plan.base)) {
        return Ok(Some(format!("its {what} is {found}, and this one's is {wanted}")));
    }
    let mut ours = of(plan)?;
    if is_first_edition(recorded) {
        ours["contents"] = Value::Null;
        ours["checksum"] =
            first_edition_checksum(plan, text)?.map_or_else(|| recorded["checksum"].clone(), Value::from);
    }
    // As text, since the order of the settings decides the order of the runs.
    let differs = |key: &&str| Value::to_string(&ours[key]) != Value::to_string(&recorded[key]);
    let keys = "source ticks every replicates paired_seeds outputs vary contents columns checksum";
    let key = keys.split(' ').find(differs);
    let mut values =
        plan.varied.iter().flat_map(|varied| varied.values.iter().enumerate().map(move |it| (&varied.name, it)));
    let changed = values.find(|(name, (at, _))| ours["contents"][name][at] != recorded["contents"][name][at]);
    Ok(match (key, changed) {
        (Some("contents"), Some((name, (_, value)))) => Some(format!("`{name} = {value}` had other content then")),
        _ => key.map(|key| format!("`{key}` differs")),
    })
}

/// It covered each combination's text, with the parameters of that time. `None` where that text has paths, which may
/// be spelt otherwise now.
fn first_edition_checksum(plan: &Plan, scenario: &str) -> Result<Option<u32>> {
    let is_file = |(_, value): (_, &model::Value)| matches!(value, model::Value::File(_));
    if plan.largest.parameters.iter().any(is_file) {
        return Ok(None);
    }
    let known: toml::Table = scenario.parse().unwrap_or_default();
    let was_known = |name: &str| known.get("parameters").is_some_and(|parameters| parameters.get(name).is_some());
    plan.checksum(|scenario| scenario.toml_with(was_known, 0)).map(Some)
}
