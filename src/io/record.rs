//! Reading the scenario that a snapshot, a picture, a link or a sweep's folder has recorded.

use crate::Result;
use crate::model::scenario_file::Document;
use crate::model::{Registry, Scenario};

/// Such text may come from anyone, so it opens no file.
pub fn parse_record(registry: &Registry, text: &str) -> Result<Scenario> {
    parse_record_within(registry, text, u64::MAX)
}

/// As [`parse_record`], but its maps may have only up to `most_points` together.
pub fn parse_record_within(registry: &Registry, text: &str, most_points: u64) -> Result<Scenario> {
    let document = Document::parse_saved(text, most_points)?;
    document.check_is_not_empty()?;
    document.laid_over(super::legacy::defaults(document.model(registry)?)?, &[])
}
