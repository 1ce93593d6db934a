//! Worlds whose digests are known, and the speeds to aim for.

use crate::model::{Aim, Target, Trial};
use crate::world::Edges;

pub const TRIALS: &[Trial] = &[Trial {
    name: "a boom up to the limit",
    edges: Edges::Torus,
    scale: 1,
    settings: |size| format!("max_agents={} max_physical=10 child_physical=8 food_density=0.5", size.area() / 10),
    with_events: Ok,
    digests: Some([0x6c36_6bd9_fa5b_b726, 0x2fc5_3fe2_a46d_435f, 0x3077_0858_2622_9e9b, 0xa90e_1f69_8666_80cd]),
}];

pub const TARGETS: &[Target] = &[Target { side: 8192, settings: "", aim: Aim::SitesPerSecond(10e9) }];
