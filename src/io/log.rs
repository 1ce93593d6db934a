//! A world's log, as a snapshot or a picture keeps it: JSON, in base64 of zlib.

use std::io::{Read, Write};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::scenario_file::parse_record;
use crate::model::Registry;
use crate::sim::{Branch, Change, Log};
use crate::{Error, Result};

/// As JSON.
const LONGEST: usize = 64 << 20;

#[derive(Serialize, Deserialize)]
struct Stored<Entry> {
    /// A scenario file.
    origin: String,
    changes: Vec<Entry>,
}

/// `None` for one that is too long to keep.
pub fn pack(log: &Log) -> Option<String> {
    let stored = Stored { origin: log.origin.to_toml(), changes: log.entries.iter().map(Arc::as_ref).collect() };
    let json = serde_json::to_vec(&stored).ok().filter(|json| json.len() <= LONGEST)?;
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    Some(BASE64_STANDARD.encode(packer.write_all(&json).and_then(|()| packer.finish()).ok()?))
}

/// For a world that is on `branch` at `tick`.
pub fn unpack(packed: &str, registry: &Registry, branch: Branch, tick: u64) -> Result<Log> {
    let read = || {
        let (bytes, mut json) = (BASE64_STANDARD.decode(packed).ok()?, Vec::new());
        flate2::read::ZlibDecoder::new(&bytes[..]).take(LONGEST as u64).read_to_end(&mut json).ok()?;
        let stored: Stored<(u64, Change)> = serde_json::from_slice(&json).ok()?;
        stored.changes.iter().map(|(at, _)| *at).chain([tick]).is_sorted().then_some(stored)
    };
    let Stored { origin, changes } = read().ok_or_else(|| Error::Input("its log of edits is damaged".to_owned()))?;
    Ok(Log { origin: parse_record(registry, &origin)?, entries: changes.into_iter().map(Arc::new).collect(), branch })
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
        assert_eq!(unpack(&packed, &registry, log.branch, 5).unwrap().entries, log.entries);
        for (packed, tick) in [(&packed[..], 4), (&packed[..packed.len() - 16], 5), ("?", 5)] {
            assert_eq!(
                unpack(packed, &registry, log.branch, tick).unwrap_err().to_string(),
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
