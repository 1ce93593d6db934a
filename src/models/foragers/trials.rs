//! Worlds whose digests are known, and the speeds to aim for.

use crate::model::{Aim, Target, Trial};
use crate::world::Edges;

pub const TRIALS: &[Trial] = &[Trial {
    name: "a boom up to the limit",
    edges: Edges::Torus,
    scale: 1,
    settings: |size| format!("max_agents={} max_physical=10 child_physical=8 food_density=0.5", size.area() / 10),
    with_events: Ok,
    digests: Some([0x67d2_f579_c474_adc3, 0xe0b1_e78f_c058_4366, 0xdcb5_909a_0ead_3839, 0x4a92_d666_3106_ecfa]),
}];

pub const TARGETS: &[Target] = &[Target { side: 8192, settings: "", aim: Aim::SitesPerSecond(10e9) }];
