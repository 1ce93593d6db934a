//! A world's log, as a snapshot or a picture keeps it: JSON, in base64 of zlib.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::scenario_file::parse_record_within;
use crate::error::refuse;
use crate::model::{Raster, Registry};
use crate::sim::{Branch, Change, Log};
use crate::zipped::{self, Fault};
use crate::{Error, Result, text};

/// How large a record of a world may grow as it is unpacked.
#[derive(Clone, Copy)]
pub struct Allowance {
    /// As JSON.
    pub log_bytes: usize,
    /// Of the maps in a scenario, and of those in the log.
    pub points: u64,
}

impl Allowance {
    pub const OF_FILES: Self = Self { log_bytes: 64 << 20, points: u64::MAX };
}

#[derive(Serialize, Deserialize)]
struct Stored<Entry> {
    /// A scenario file.
    origin: String,
    changes: Vec<Entry>,
}

/// `None` for one that is too long to keep.
pub fn pack(log: &Log) -> Option<String> {
    let stored = Stored { origin: log.origin.to_toml(), changes: log.entries.iter().map(Arc::as_ref).collect() };
    let json = serde_json::to_vec(&stored).ok().filter(|json| json.len() <= Allowance::OF_FILES.log_bytes)?;
    Some(BASE64_STANDARD.encode(zipped::pack(&json).ok()?))
}

/// For a world that is on `branch` at `tick`.
pub fn unpack(packed: &str, registry: &Registry, branch: Branch, tick: u64, allowance: Allowance) -> Result<Log> {
    let damaged = || Error::Input("its log of edits is damaged".to_owned());
    let json = match zipped::unpack(&BASE64_STANDARD.decode(packed).map_err(|_| damaged())?, allowance.log_bytes) {
        Err(Fault::TooLong) => refuse!("its log of edits takes more than {}", text::bytes(allowance.log_bytes as u64)),
        unpacked => unpacked.map_err(|_| damaged())?,
    };
    let Stored::<(u64, Change)> { origin, mut changes } = serde_json::from_slice(&json).map_err(|_| damaged())?;
    // Version 2 kept a map's whole path, which must not be handed on.
    for (_, change) in &mut changes {
        if let Change::Set { value, attached: Some(_), .. } = change
            && text::own_name(value) != value
        {
            *value = format!("./{}", text::own_name(value));
        }
    }
    let maps = changes.iter().filter_map(|(_, change)| match change {
        Change::Set { attached, .. } => attached.as_deref(),
        _ => None,
    });
    Raster::check_points(maps, allowance.points)?;
    let origin = parse_record_within(registry, &origin, allowance.points)?;
    if !std::iter::once(origin.first_tick()).chain(changes.iter().map(|(at, _)| *at)).chain([tick]).is_sorted() {
        return Err(damaged());
    }
    Ok(Log { origin, entries: changes.into_iter().map(Arc::new).collect(), branch })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Scenario;
    use crate::world::Size;
    use crate::{Backend, Simulation};

    #[test]
    fn a_damaged_log_is_refused_and_an_edit_that_is_not_in_one_ends_it() {
        let scenario = Scenario::new("foragers").unwrap().with_size(Size::fixed(9, 9));
        let mut world = Simulation::new(&scenario, &Backend::Cpu.into()).unwrap();
        world.advance(5).and_then(|()| world.change(&Change::Reseed(1))).unwrap();
        let log = world.history().whole_log().unwrap();
        let (packed, registry) = (pack(&log).unwrap(), Registry::built_in());
        assert_eq!(unpack(&packed, &registry, log.branch, 5, Allowance::OF_FILES).unwrap().entries, log.entries);
        for (packed, tick) in [(&packed[..], 4), (&packed[..packed.len() - 16], 5), ("?", 5)] {
            assert_eq!(
                unpack(packed, &registry, log.branch, tick, Allowance::OF_FILES).unwrap_err().to_string(),
                "its log of edits is damaged"
            );
        }
        let mut forked = world.copy(&Backend::Cpu.into()).unwrap();
        forked.reseed(2).and_then(|()| world.clear()).unwrap();
        for mut world in [forked, world] {
            world.change(&Change::Clear).unwrap();
            assert!(world.history().whole_log().is_none());
        }
    }
}
