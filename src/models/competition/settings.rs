//! The game's parameters, and the integers that the engines make of them.

use super::cell::{RULES, Rule, Ruleset};
use super::genome;
use crate::engine::{Kind, Parameter, Parameters};
use crate::world::{Chance, Stream};

pub const PLACE: Stream = Stream(0);
pub const GENOME: Stream = Stream(1);
pub const LOTTERY: Stream = Stream(2);
pub const MUTATE: Stream = Stream(3);
pub const HUE: Stream = Stream(4);
pub const BRUSH_PLACE: Stream = Stream(5);
pub const BRUSH_GENOME: Stream = Stream(6);
pub const BRUSH_HUE: Stream = Stream(7);

const THRESHOLD: Kind = Kind::Integer { min: 1, max: Rule::MAX_THRESHOLD as u32 };

pub const PARAMETERS: &[Parameter] = &[
    Parameter::live(
        "victory",
        Kind::Choice(&["standard", "costly", "conquest"]),
        "standard",
        "What a fight's winner is left with: its own energy, that less the losers', or that plus the losers'",
    ),
    Parameter::live("mutation", Kind::Share, "0.01", "Chance for each of a child's 256 rules to mutate"),
    Parameter::at_start("density", Kind::Share, "0.1", "Chance for each site to hold a founder"),
    Parameter::at_start("energy", Kind::Integer { min: 1, max: u16::MAX as u32 }, "1", "A founder's energy"),
    Parameter::at_start("threshold_min", THRESHOLD, "2", "The founders' lowest threshold"),
    Parameter::at_start("threshold_max", THRESHOLD, "14", "The founders' highest threshold"),
    Parameter::at_start(
        "genomes",
        Kind::Files { form: "genome files, with semicolons between", read: genome::embed },
        "",
        "The founders' rulesets, mixed evenly. Without any, each founder's is random",
    ),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Victory {
    Standard,
    Costly,
    Conquest,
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
        let mutation = Chance::new(parameters.number("mutation")).share();
        let mut chance = Chance::CERTAIN;
        let one_more_spared = |_| {
            chance = (chance * (Chance::CERTAIN - mutation)) >> 32;
            chance as u32
        };
        Self {
            victory: match parameters.text("victory") {
                "costly" => Victory::Costly,
                "conquest" => Victory::Conquest,
                _ => Victory::Standard,
            },
            spared: (mutation != 0).then(|| std::array::from_fn(one_more_spared)),
            density: Chance::new(parameters.number("density")),
            energy: parameters.integer("energy") as u16,
            threshold_min: parameters.integer("threshold_min") as u16,
            threshold_max: parameters.integer("threshold_max") as u16,
            genomes: genome::embedded(parameters.text("genomes")),
        }
    }
}
