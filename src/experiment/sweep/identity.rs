//! What a folder records of the sweep that it belongs to, and whether a plan is that sweep.

use serde_json::{Map, Value, json};

use super::Plan;
use super::vary::without_folders;
use crate::Result;
use crate::experiment::Source;
use crate::io::legacy::{self, FormatVersion};
use crate::io::record;
use crate::model::{self, Registry, Scenario};

pub fn of(plan: &Plan) -> Result<Value> {
    let vary: Map<_, _> = plan.varied.iter().map(|varied| (varied.name.clone(), json!(varied.values))).collect();
    let contents = plan.varied.iter().map(|varied| (varied.name.clone(), json!(Vec::from_iter(varied.fingerprints()))));
    let outputs: Vec<&str> = plan.outputs.iter().map(|spec| spec.name).collect();
    Ok(json!({
        "format": plan.version as u32,
        "scenario": plan.base.to_toml(),
        "ticks": plan.ticks,
        "every": plan.every,
        "replicates": plan.replicates,
        "source": plan.source.as_ref().and_then(Source::identity),
        "paired_seeds": plan.pairs_seeds.then_some(true),
        "seeds": plan.seeds,
        "outputs": (!outputs.is_empty()).then_some(outputs),
        "vary": vary,
        "contents": Map::from_iter(contents),
        "columns": plan.columns.join(","),
        "checksum": checksum(plan),
    }))
}

/// The first difference between `plan` and the `recorded` sweep. The plan first takes on the rules of the folder's
/// version. Scenarios are compared by what they mean, since a later program spells out more parameters.
pub fn difference(registry: &Registry, plan: &mut Plan, recorded: &Value) -> Result<Option<String>> {
    let version = FormatVersion::of_number(recorded["format"].as_u64().unwrap_or(FormatVersion::Current as u64))?;
    let text = recorded["scenario"].as_str().unwrap_or_default();
    let seeded = |scenario: &Scenario| scenario.clone().with_seed(scenario.seed().unwrap_or(0));
    let mut base = seeded(&record::parse_record(registry, text)?);
    if let Some((stand_in, source)) = legacy::StandIn::of(text, &base)?.zip(plan.source.as_ref()) {
        if plan.base.has_outgrown_plane {
            stand_in.keep(&mut base);
        } else if !stand_in.equals_plane(&base, source.tick() + plan.ticks) {
            return Ok(Some(
                "its runs had edges that their cells may have reached, and this one's have none".to_owned(),
            ));
        }
    }
    if version < FormatVersion::Current {
        plan.go_back_to(version, &base)?;
    }
    if let Some(model::Difference { what, ours: found, theirs: wanted }) = base.difference(&seeded(&plan.base)) {
        return Ok(Some(format!("its {what} is {found}, and this one's is {wanted}")));
    }
    let mut ours = of(plan)?;
    for varied in plan.varied.iter().filter(|_| version < FormatVersion::Current) {
        // Earlier versions spelt a file by its whole path.
        let then = recorded["vary"][&varied.name].as_array().filter(|values| values.len() == varied.values.len());
        let is_alike =
            |(now, then): (&String, &Value)| then.as_str().is_some_and(|it| now.starts_with(&without_folders(it)));
        let has_files = varied.assignments().any(|it| !it.notes.files.is_empty());
        if let Some(then) = then.filter(|then| has_files && varied.values.iter().zip(*then).all(is_alike)) {
            ours["vary"][&varied.name] = json!(then);
        }
    }
    if version == FormatVersion::V1 {
        ours["contents"] = Value::Null;
        ours["checksum"] = legacy::first_sweep_checksum(text, plan.first_replicates())
            .map_or_else(|| recorded["checksum"].clone(), Value::from);
    }
    // The sizes that stood for the plane follow from all else that is compared.
    if version < FormatVersion::Current && plan.first_replicates().any(|it| it.assumes_plane()) {
        ours["checksum"] = recorded["checksum"].clone();
    }
    // The values are compared as text, since the order of the settings decides the order of the runs.
    let differs = |key: &&str| Value::to_string(&ours[key]) != Value::to_string(&recorded[key]);
    let keys = "source ticks every paired_seeds outputs vary contents columns checksum seeds replicates";
    let key = keys.split(' ').find(differs);
    let mut values =
        plan.varied.iter().flat_map(|varied| varied.values.iter().enumerate().map(move |it| (&varied.name, it)));
    let changed = values.find(|(name, (at, _))| ours["contents"][name][at] != recorded["contents"][name][at]);
    Ok(match (key, changed) {
        (Some("contents"), Some((name, (_, value)))) => Some(format!("`{name} = {value}` had other content then")),
        (Some("seeds"), _) => {
            Some("its seeds differ. For more runs with no repeats, list only the new seeds".to_owned())
        }
        (Some("replicates"), _) => Some(format!(
            "it has `replicates = {}`. For more with no repeats, give the file another `seed`, ask only for the further \
             replicates, and join the two tables",
            recorded["replicates"]
        )),
        _ => key.map(|key| format!("`{key}` differs")),
    })
}

/// A CRC-32 of each combination's size and edges.
fn checksum(plan: &Plan) -> u32 {
    let grids = plan.first_replicates().map(|scenario| format!("{} {}", scenario.size(), scenario.edges()));
    crc32fast::hash(grids.collect::<String>().as_bytes())
}
