//! Worlds whose digests are known, and the speeds to aim for.

use crate::model::{Goal, Target, Trial};
use crate::world::Edges;

/// Conquest is first, as it has the most births.
pub const TRIALS: &[Trial] = &[
    Trial {
        name: "conquest victory",
        edges: Edges::Torus,
        scale: 1,
        settings: |_| "victory=conquest density=0.3 energy=8".to_owned(),
        with_events: Ok,
        digests: Some([0x77d7_8227_6c22_0663, 0x24ff_41f2_a78f_4a2d, 0x1aa1_5e70_2b42_0d3b, 0x389d_5f5d_6960_e019]),
    },
    Trial {
        name: "standard victory",
        edges: Edges::Torus,
        scale: 1,
        settings: |_| "victory=standard density=0.3 energy=8".to_owned(),
        with_events: Ok,
        digests: Some([0xc83b_876e_295c_f1af, 0xdf38_fed8_aee9_093d, 0x9a7f_039e_8999_eeee, 0x8798_260a_434f_fea3]),
    },
    Trial {
        name: "costly victory",
        edges: Edges::Walls,
        scale: 1,
        settings: |_| "victory=costly density=0.3 energy=8".to_owned(),
        with_events: Ok,
        digests: Some([0x3a50_8d1b_486c_5206, 0xb7bc_63ba_d834_6105, 0x87d9_5e57_05e9_2832, 0x4773_04bb_b2de_69e6]),
    },
    Trial {
        name: "costs, terrain and events",
        edges: Edges::Torus,
        scale: 1,
        settings: |_| {
            "density=0.3 energy=8 death=0.02 crowding=0.3 division_cost=1 terrain=islands,zones=3 \
             zone1.victory=conquest zone1.mutation=0.03 zone2.victory=costly zone3.mutation=0 zone3.fertility=0.7"
                .to_owned()
        },
        with_events: |scenario| {
            let killing = scenario.with_event("every = 20, kill = 0.6, zone = 1")?;
            let releasing = killing.with_event("at = 35, every = 25, release = 'threshold:4', density = 0.2")?;
            let converting = releasing
                .with_event("at = 50, release = 'threshold:6', density = 0.3, keep = 'energy', founders = 'each'")?;
            converting.with_event("at = 45, set = { terrain = 'islands,zones=3,seed=1' }")
        },
        digests: Some([0xbc72_4d73_8c46_dfba, 0xc6db_874b_09a1_e9f1, 0x0a2c_bc66_e70e_930a, 0x5635_29df_4705_10a4]),
    },
];

pub const TARGETS: &[Target] = &[
    Target { side: 4096, settings: "", goal: Goal::SitesPerSecond(14e9) },
    Target { side: 4096, settings: "victory=conquest", goal: Goal::SitesPerSecond(4.5e9) },
    Target { side: 11_520, settings: "", goal: Goal::TicksPerSecondWithin(60.0, 1 << 30) },
    Target { side: 256, settings: "", goal: Goal::TicksPerSecond(25_000.0) },
    Target { side: 128, settings: "", goal: Goal::SitesPerSecondOf(1024, 9e9) },
    Target { side: 4096, settings: "", goal: Goal::StatisticsCost(100, 0.03) },
    Target { side: 8192, settings: "", goal: Goal::FrameSeconds(0.016) },
];
