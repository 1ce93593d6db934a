//! Everything that is known about the files of earlier releases. The rest of the crate has only today's rules, and
//! asks here what an older file meant.

mod aim;
mod commands;
mod maps;
mod parameters;
mod plane;
mod results;

pub use self::aim::{aim_all_as_before, aim_as_before};
pub use self::commands::AnyCommand;
pub use self::maps::{read_map_again, read_maps_again, read_maps_of_picture};
pub use self::parameters::{defaults, keep_former_rules};
pub use self::plane::{StandIn, former_digest, keep_pattern_in_middle, rect_on_plane, sized_for};
pub use self::results::{first_sweep_checksum, sweep_output, with_six_decimals};
use crate::sim::Branch;
use crate::{Error, Result, text};

/// The version of a saved world's header, or of a sweep's folder. The two go up together.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum FormatVersion {
    /// As version 2, but a map is saved only by name, and a world does not say which edits it has had.
    V1 = 1,
    /// A row counts the events of its last tick only, a picture of terrain is read pixel by pixel, and
    /// `threshold:N` has another aim.
    V2,
    Current,
}

impl FormatVersion {
    pub fn of_number(number: u64) -> Result<Self> {
        let found = [Self::V1, Self::V2, Self::Current].into_iter().find(|known| *known as u64 == number);
        found.ok_or_else(|| Error::input(text::newer_than_this(number as u32, Self::Current as u32)))
    }
}

/// Version 1 says only that a world was edited, so its cells have to stand for its edits.
pub fn stand_in_branch(tick: u64, digest: &str) -> Branch {
    Branch::TRUNK.turned(tick, digest.as_bytes())
}

/// The branch to take for a world that has only [a stand-in](stand_in_branch), when a job on `wanted` resumes it. It
/// may be on any branch but the trunk.
pub fn resumed_branch(stand_in: Branch, wanted: Branch) -> Branch {
    if wanted == Branch::TRUNK { stand_in } else { wanted }
}
