//! The model files that come with the program, for `new` to copy and for `certify` to try.

use crate::model::{Goal, Target};

pub struct Example {
    pub name: &'static str,
    pub text: &'static str,
    pub targets: &'static [Target],
}

const fn at_16384(sites_per_second: f64) -> Target {
    Target { side: 16_384, settings: "", goal: Goal::SitesPerSecond(sites_per_second) }
}

/// The first is the one to learn from.
pub const EXAMPLES: [Example; 7] = [
    Example { name: "forest-fire", text: include_str!("../../../models/forest-fire.wgsl"), targets: &[] },
    Example { name: "brain", text: include_str!("../../../models/brain.wgsl"), targets: &[at_16384(150e9)] },
    Example { name: "dilemma", text: include_str!("../../../models/dilemma.wgsl"), targets: &[] },
    Example { name: "gray-scott", text: include_str!("../../../models/gray-scott.wgsl"), targets: &[at_16384(10e9)] },
    Example { name: "walkers", text: include_str!("../../../models/walkers.wgsl"), targets: &[] },
    Example { name: "traffic", text: include_str!("../../../models/traffic.wgsl"), targets: &[] },
    Example {
        name: "open-competition",
        text: include_str!("../../../models/open-competition.wgsl"),
        targets: &[Target { side: 4096, settings: "", goal: Goal::SitesPerSecond(8.4e9) }],
    },
];
