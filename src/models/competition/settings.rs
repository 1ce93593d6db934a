//! The game's parameters, and the integers that the engines make of them.

use std::sync::Arc;

use super::cell::{RULES, Rule, Ruleset};
use super::genome;
use crate::model::{Choice, Parameter, Parameters, Setting};
use crate::world::{Chance, Stream};

pub const PLACE: Stream = Stream(0);
pub const GENOME: Stream = Stream(1);
pub const LOTTERY: Stream = Stream(2);
pub const MUTATE: Stream = Stream(3);
pub const HUE: Stream = Stream(4);
pub const BRUSH_PLACE: Stream = Stream(5);
pub const BRUSH_GENOME: Stream = Stream(6);
pub const BRUSH_HUE: Stream = Stream(7);
pub const TREE_SAMPLE: Stream = Stream(18);
/// Those that shaders draw from.
pub const STREAMS: &[(&str, Stream)] =
    &[("PLACE", PLACE), ("GENOME", GENOME), ("LOTTERY", LOTTERY), ("MUTATE", MUTATE), ("HUE", HUE)];

const THRESHOLDS: [u32; 2] = [1, Rule::MAX_THRESHOLD as u32];

pub const VICTORY: Setting<Victory> = Setting::choice(
    "victory",
    "standard",
    "What a fight's winner is left with: its own energy, that less the losers', or that plus the losers'",
)
.live();
pub const MUTATION: Setting<f64> =
    Setting::share("mutation", "0.01", "Chance for each of a child's 256 rules to mutate").live();
const DENSITY: Setting<f64> = Setting::share("density", "0.1", "Chance for each site to hold a founder");
const ENERGY: Setting<u32> = Setting::integer("energy", [1, u16::MAX as u32], "1", "A founder's energy");
pub const THRESHOLD_MIN: Setting<u32> =
    Setting::integer("threshold_min", THRESHOLDS, "2", "The founders' lowest threshold");
pub const THRESHOLD_MAX: Setting<u32> =
    Setting::integer("threshold_max", THRESHOLDS, "14", "The founders' highest threshold");
pub const GENOMES: Setting<Arc<str>> = Setting::files(
    "genomes",
    "genome files, with semicolons between",
    genome::embed,
    "The founders' rulesets, mixed evenly. Without any, each founder's is random",
);

pub const PARAMETERS: &[Parameter] = &[
    VICTORY.parameter(),
    MUTATION.parameter(),
    DENSITY.parameter(),
    ENERGY.parameter(),
    THRESHOLD_MIN.parameter(),
    THRESHOLD_MAX.parameter(),
    GENOMES.parameter(),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Victory {
    Standard,
    Costly,
    Conquest,
}

impl Choice for Victory {
    const ALL: &[Self] = &[Self::Standard, Self::Costly, Self::Conquest];
    const NAMES: &[&str] = &["standard", "costly", "conquest"];
}

impl std::fmt::Display for Victory {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub victory: Victory,
    /// Entry k is the chance that k + 1 rules in a row are left alone, as a share of 2³².
    /// `None` without mutation, where every entry would be 2³² itself.
    pub spared: Option<[u32; RULES]>,
    pub density: Chance,
    pub energy: u16,
    pub threshold_min: u16,
    pub threshold_max: u16,
    pub genomes: Vec<Ruleset>,
}

impl Settings {
    pub fn new(parameters: &Parameters) -> Self {
        let mutation = Chance::new(parameters.get(&MUTATION)).share();
        let mut chance = Chance::CERTAIN;
        let one_more_spared = |_| {
            chance = (chance * (Chance::CERTAIN - mutation)) >> 32;
            chance as u32
        };
        Self {
            victory: parameters.get(&VICTORY),
            spared: (mutation != 0).then(|| std::array::from_fn(one_more_spared)),
            density: Chance::new(parameters.get(&DENSITY)),
            energy: parameters.get(&ENERGY) as u16,
            threshold_min: parameters.get(&THRESHOLD_MIN) as u16,
            threshold_max: parameters.get(&THRESHOLD_MAX) as u16,
            genomes: genome::embedded(&parameters.get(&GENOMES)),
        }
    }
}
