//! Tables and sweep folders that an earlier version began, which are finished as they began.

use super::FormatVersion;
use crate::io::table::Datum;
use crate::model::{Scenario, Value};

/// Before version 3, every mean had six decimals.
pub fn with_six_decimals(datum: Datum) -> Datum {
    match datum {
        Datum::Number(number) => format!("{number:.6}").parse().ok().into(),
        other => other,
    }
}

/// The output whose content a folder of this version keeps under `name`.
pub fn sweep_output(name: &str, version: FormatVersion) -> &str {
    if name == "champion" && version < FormatVersion::Current { "consensus" } else { name }
}

/// In version 1, a sweep's checksum covered the text of each combination, with the parameters that `recorded` has.
/// `None` where that text has paths, which may be spelt otherwise now.
pub fn first_sweep_checksum(recorded: &str, combinations: impl Iterator<Item = Scenario>) -> Option<u32> {
    let known: toml::Table = recorded.parse().unwrap_or_default();
    let was_known = |name: &str| known.get("parameters").is_some_and(|parameters| parameters.get(name).is_some());
    let mut checksum = crc32fast::Hasher::new();
    for scenario in combinations {
        if scenario.parameters.iter().any(|(_, value)| matches!(value, Value::File(_))) {
            return None;
        }
        checksum.update(scenario.toml_with(was_known, 0).as_bytes());
    }
    Some(checksum.finalize())
}
