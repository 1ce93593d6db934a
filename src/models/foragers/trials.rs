//! Worlds whose digests are known, and the speeds to aim for.

use crate::model::{Goal, Target, Trial};
use crate::world::Edges;

pub const TRIALS: &[Trial] = &[Trial {
    name: "a boom up to the limit",
    edges: Edges::Torus,
    scale: 1,
    settings: |size| format!("max_agents={} max_physical=10 child_physical=8 food_density=0.5", size.area() / 10),
    // The last ticks leave no room at all.
    with_events: |scenario| scenario.with_event("at = 57, set = { max_agents = 9 }"),
    digests: Some([0x91b0_cbe8_212f_3ac4, 0xda05_f9c6_9020_860d, 0x4d7a_1e1d_8ca8_7157, 0x27c9_e2ca_0fba_c5da]),
}];

pub const TARGETS: &[Target] = &[Target { side: 8192, settings: "", goal: Goal::SitesPerSecond(10e9) }];
