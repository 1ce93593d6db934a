//! A timeline as snapshots, pictures and links keep it: JSON, in base64 of zlib.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::legacy;
use super::record::parse_record_within;
use crate::error::refuse;
use crate::model::scenario_file::Document;
use crate::model::{LAST_TICK, Raster, Registry};
use crate::sim::{Command, Entry, Id, Timeline};
use crate::zipped::{self, Fault};
use crate::{Error, Result, text};

/// How large a record of a world may grow as it is unpacked.
#[derive(Clone, Copy)]
pub struct UnpackLimits {
    /// The most bytes of the timeline, as JSON.
    pub timeline_bytes: usize,
    /// The most points in a scenario's maps, and again in the timeline's.
    pub points: u64,
}

impl UnpackLimits {
    pub const OF_FILES: Self = Self { timeline_bytes: Timeline::MOST_BYTES, points: u64::MAX };
}

#[derive(Serialize, Deserialize)]
struct Stored<C> {
    /// A scenario file.
    origin: String,
    /// Each command after its tick.
    changes: Vec<(u64, C)>,
}

/// `None` for one that is too long to keep.
pub fn pack(timeline: &Timeline) -> Option<String> {
    let changes = timeline.entries().iter().map(|entry| (entry.tick, &entry.command)).collect();
    let json = serde_json::to_vec(&Stored { origin: timeline.origin.to_toml(), changes }).ok();
    let json = json.filter(|json| json.len() <= UnpackLimits::OF_FILES.timeline_bytes)?;
    Some(BASE64_STANDARD.encode(zipped::pack(&json).ok()?))
}

/// Refuses a timeline that goes past tick `end`.
pub fn unpack(packed: &str, registry: &Registry, end: u64, limits: UnpackLimits) -> Result<Timeline> {
    let timeline = unpack_with_future(packed, registry, end, limits)?;
    let last_tick = timeline.entries().last().map_or(timeline.origin.first_tick(), |entry| entry.tick);
    if last_tick <= end { Ok(timeline) } else { Err(damaged()) }
}

fn damaged() -> Error {
    Error::input("its timeline is damaged")
}

/// For a world that has run up to the tick `reached`, and may have commands still to come.
pub fn unpack_with_future(packed: &str, registry: &Registry, reached: u64, limits: UnpackLimits) -> Result<Timeline> {
    let json = match zipped::unpack(&BASE64_STANDARD.decode(packed).map_err(|_| damaged())?, limits.timeline_bytes) {
        Err(Fault::TooLong) => refuse!("its timeline takes more than {}", text::bytes(limits.timeline_bytes as u64)),
        unpacked => unpacked.map_err(|_| damaged())?,
    };
    let Stored::<legacy::AnyCommand> { origin, changes } = serde_json::from_slice(&json).map_err(|_| damaged())?;
    let mut timeline = Timeline::new(parse_record_within(registry, &origin, limits.points)?);
    let (mut last_tick, mut gesture, mut maps) = (timeline.origin.first_tick(), Id::fresh(), Vec::new());
    for (tick, command) in changes {
        if !(last_tick..=LAST_TICK).contains(&tick) {
            return Err(damaged());
        }
        // A file does not say where a gesture ended, so the commands of one tick count as one.
        if std::mem::replace(&mut last_tick, tick) != tick {
            gesture = Id::fresh();
        }
        let command = command.upgraded();
        if let Command::Configure { toml, .. } = &command {
            maps.extend(Document::attached_spellings(toml));
        }
        timeline.push(Entry::new(tick, command, gesture));
    }
    Raster::check_points(maps.iter().map(String::as_str), limits.points)?;
    Ok(match legacy::StandIn::of(&origin, &timeline.origin)? {
        Some(stand_in) => stand_in.settle(timeline, reached.max(last_tick)),
        None => timeline,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Scenario;
    use crate::world::Size;
    use crate::{Backend, Simulation};

    #[test]
    fn a_timeline_comes_back_whole_and_a_damaged_one_is_refused() {
        let scenario = Scenario::new("foragers").unwrap().with_size(Size::fixed(9, 9));
        let mut world = Simulation::new(&scenario, &Backend::Cpu.into()).unwrap();
        world.advance(5).and_then(|()| world.reseed(1)).and_then(|()| world.apply(Command::Clear)).unwrap();
        let timeline = world.history().timeline.clone().unwrap();
        let (packed, registry) = (pack(&timeline).unwrap(), Registry::built_in());
        let unpacked = unpack(&packed, &registry, 5, UnpackLimits::OF_FILES).unwrap();
        let commands = Vec::from_iter(unpacked.entries().iter().map(|entry| (entry.tick, entry.command.clone())));
        assert_eq!(commands, [(5, Command::reseed(1)), (5, Command::Clear)]);
        for (packed, tick) in [(&packed[..], 4), (&packed[..packed.len() - 16], 5), ("?", 5)] {
            assert_eq!(
                unpack(packed, &registry, tick, UnpackLimits::OF_FILES).unwrap_err().to_string(),
                "its timeline is damaged"
            );
        }
    }
}
