//! Worlds whose digests are known, and the speeds to aim for.

use crate::model::{Goal, Target, Trial};
use crate::world::Edges;

/// One for each way of advancing.
pub const TRIALS: &[Trial] = &[
    Trial {
        name: "Conway's rule",
        edges: Edges::Torus,
        scale: 4,
        settings: |_| "rule=B3/S23".to_owned(),
        with_events: Ok,
        digests: Some([0x71c0_ec20_54ac_e47d, 0x99d2_830a_af23_b9aa, 0x4eec_75ef_6414_fd62, 0xabc0_29e3_6077_8755]),
    },
    Trial {
        name: "a counting rule",
        edges: Edges::Walls,
        scale: 4,
        settings: |_| "rule=B3678/S34678 density=0.5".to_owned(),
        with_events: Ok,
        digests: Some([0x1bac_0b99_9fe0_cf48, 0x6130_0a82_d379_caaf, 0xb169_fd8b_7dc0_ea00, 0x52f0_e29c_0e22_aebb]),
    },
    Trial {
        name: "a rule by table",
        edges: Edges::Torus,
        scale: 2,
        settings: |_| "rule=B3/S2-i34q".to_owned(),
        with_events: Ok,
        digests: Some([0x89df_a018_8e88_6b92, 0x6190_d7a9_af85_c649, 0x7261_aa43_d8d6_9a23, 0xe12d_dfea_294a_cd69]),
    },
];

pub const TARGETS: &[Target] = &[Target { side: 65_536, settings: "", goal: Goal::SitesPerSecond(15e12) }];
