//! The game's parameters, and the integers that the engines make of them.

use std::sync::Arc;

use super::cell::{Rule, Ruleset};
use super::ecology::{CROWDING, DEATH, DIVISION_COST, Ecology, FERTILITY, NEUTRAL};
use super::genome;
use super::mix::{Mix, SHARES};
use super::terrain::TERRAIN;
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
pub const COSTS: Stream = Stream(19);
pub const KILL: Stream = Stream(20);
pub const RELEASE: Stream = Stream(21);
pub const LANDSCAPE: Stream = Stream(22);
/// Those that shaders draw from.
pub const STREAMS: &[(&str, Stream)] =
    &[("PLACE", PLACE), ("GENOME", GENOME), ("LOTTERY", LOTTERY), ("MUTATE", MUTATE), ("HUE", HUE), ("COSTS", COSTS)];

const THRESHOLDS: [u32; 2] = [1, Rule::MAX_THRESHOLD as u32];

pub const VICTORY: Setting<Victory> = Setting::choice(
    "victory",
    "standard",
    "What a fight's winner is left with: its own energy, that less the losers', or that plus the losers'",
)
.live_and_zoned();
pub const MUTATION: Setting<f64> =
    Setting::share("mutation", "0.01", "Chance for each of a child's 256 rules to mutate").live_and_zoned();
const DENSITY: Setting<f64> = Setting::share("density", "0.1", "Chance for each site to hold a founder");
pub const ENERGY: Setting<u32> = Setting::integer("energy", [1, u16::MAX as u32], "1", "A founder's energy");
pub const THRESHOLD_MIN: Setting<u32> =
    Setting::integer("threshold_min", THRESHOLDS, "2", "The founders' lowest threshold");
pub const THRESHOLD_MAX: Setting<u32> =
    Setting::integer("threshold_max", THRESHOLDS, "14", "The founders' highest threshold");
pub const GENOMES: Setting<Arc<str>> = Setting::files(
    "genomes",
    "genome files or `threshold:N`, with semicolons between",
    genome::embed,
    "The founders' rulesets. Without any, each founder's is random",
);

pub const PARAMETERS: &[Parameter] = &[
    VICTORY.parameter(),
    MUTATION.parameter(),
    DENSITY.parameter(),
    ENERGY.parameter(),
    THRESHOLD_MIN.parameter(),
    THRESHOLD_MAX.parameter(),
    GENOMES.parameter(),
    SHARES.parameter(),
    DEATH.parameter(),
    FERTILITY.parameter(),
    CROWDING.parameter(),
    DIVISION_COST.parameter(),
    TERRAIN.parameter(),
    NEUTRAL.parameter(),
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
    pub ecology: Ecology,
    pub density: Chance,
    pub energy: u16,
    pub threshold_min: u16,
    pub threshold_max: u16,
    pub genomes: Vec<Ruleset>,
    pub mix: Mix,
}

impl Settings {
    pub fn new(parameters: &Parameters) -> Self {
        let genomes = genome::embedded(&parameters.get(&GENOMES));
        Self {
            ecology: Ecology::new(parameters),
            density: Chance::new(parameters.get(&DENSITY)),
            energy: parameters.get(&ENERGY) as u16,
            threshold_min: parameters.get(&THRESHOLD_MIN) as u16,
            threshold_max: parameters.get(&THRESHOLD_MAX) as u16,
            mix: Mix::new(genomes.len(), parameters),
            genomes,
        }
    }
}
