//! Worlds whose digests are known, and the speeds to aim for.

use crate::model::{Goal, Target, Trial};
use crate::world::Edges;

pub const TRIALS: &[Trial] = &[Trial {
    name: "crowded coasts",
    edges: Edges::Walls,
    scale: 1,
    settings: |size| format!("founders={} water_travel=0.1", size.area() / 10),
    with_events: Ok,
    digests: Some([0xe81a_7d68_1b4c_7358, 0x06c1_e779_0b84_e052, 0x1543_43be_c023_4834, 0x200f_fdaa_44c6_3cf2]),
}];

pub const TARGETS: &[Target] = &[Target { side: 8192, settings: "founders=4000000", goal: Goal::SitesPerSecond(10e9) }];
