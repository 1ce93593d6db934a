//! The parameters, and the integers that the engines make of them.

use crate::Result;
use crate::engine::{Kind, Parameter, Parameters};
use crate::error::refuse;
use crate::gpu::shader::shared_struct;
use crate::world::{Size, Stream};

pub const ACT: Stream = Stream(14);
pub const REGROW: Stream = Stream(15);
pub const FIELD: Stream = Stream(16);
pub const AGENTS: Stream = Stream(17);

pub const CLASSIC: Size = Size::fixed(25, 25);
/// Beyond this, every site is at its most food after every tick anyway.
pub const MOST_REGROWTH_PER_SITE: u64 = 64;

const AMOUNT: Kind = Kind::Integer { min: 1, max: u16::MAX as u32 };
const COUNT: Kind = Kind::IntegerOrAuto { min: 0, max: 1 << 31 };

pub const PARAMETERS: &[Parameter] = &[
    Parameter::live("max_food", AMOUNT, "5", "The most food on a site"),
    Parameter::at_start("food_density", Kind::Share, "0.1", "The share of sites that start with food"),
    Parameter::live("regrowth", COUNT, "auto", "Random sites that grow food each tick; auto is 2 for every 625 sites"),
    Parameter::at_start("agents", COUNT, "auto", "Agents at the start; auto is 1 for every 625 sites"),
    Parameter::live(
        "max_agents",
        COUNT,
        "auto",
        "With this many alive, none splits; 0 for no limit; auto is 8 for every 625 sites",
    ),
    Parameter::live("max_physical", AMOUNT, "30", "Full physical health"),
    Parameter::live("max_mental", AMOUNT, "15", "Full mental health, which is never renewed"),
    Parameter::live(
        "move_cost",
        Kind::Integer { min: 0, max: u16::MAX as u32 },
        "1",
        "The mental health that a move costs",
    ),
    Parameter::live(
        "split",
        Kind::Share,
        "0.8",
        "The share of max_physical above which an agent splits, and which that costs",
    ),
    Parameter::live(
        "child_physical",
        Kind::IntegerOrAuto { min: 0, max: u16::MAX as u32 },
        "auto",
        "A child's physical health; auto is max_physical",
    ),
    Parameter::live(
        "dead_ticks",
        Kind::Integer { min: 0, max: u8::MAX as u32 },
        "3",
        "Ticks for which a dead agent blocks its site",
    ),
];

/// A count as it was given, or else the classic world's grown with the area.
pub fn count(parameters: &Parameters, name: &str, classic: u64, size: Size) -> u32 {
    let scaled = ((classic * size.area() + CLASSIC.area() / 2) / CLASSIC.area()).max(1);
    parameters.chosen_integer(name).unwrap_or(scaled as u32)
}

shared_struct! {
    pub struct Rules {
        pub max_food: u32,
        pub regrowth: u32,
        pub max_agents: u32,
        pub max_physical: u32,
        pub max_mental: u32,
        pub move_cost: u32,
        pub split_level: u32,
        pub child_physical: u32,
        pub dead_ticks: u32,
    }
}

impl Rules {
    pub fn new(size: Size, parameters: &Parameters) -> Result<Self> {
        let max_physical = parameters.integer("max_physical");
        let rules = Self {
            max_food: parameters.integer("max_food"),
            regrowth: count(parameters, "regrowth", 2, size),
            max_agents: count(parameters, "max_agents", 8, size),
            max_physical,
            max_mental: parameters.integer("max_mental"),
            move_cost: parameters.integer("move_cost"),
            split_level: (parameters.number("split") * f64::from(max_physical)).round() as u32,
            child_physical: parameters.chosen_integer("child_physical").unwrap_or(max_physical),
            dead_ticks: parameters.integer("dead_ticks"),
        };
        let agents = count(parameters, "agents", 1, size);
        if u64::from(agents) > size.area() {
            refuse!("agents ({agents}) must not be above the {} sites of a {size} world", size.area());
        }
        if rules.child_physical > max_physical {
            refuse!("child_physical ({}) must not be above max_physical ({max_physical})", rules.child_physical);
        }
        if u64::from(rules.regrowth) > MOST_REGROWTH_PER_SITE * size.area() {
            refuse!(
                "regrowth ({}) must not be above {MOST_REGROWTH_PER_SITE} for each site of a {size} world",
                rules.regrowth
            );
        }
        Ok(rules)
    }
}
