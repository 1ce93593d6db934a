//! The parameters, and the integers that the engines make of them.

use super::roster;
use crate::engine::{Kind, Parameter, Parameters};
use crate::error::refuse;
use crate::gpu::shader::shared_struct;
use crate::world::{Chance, Stream};
use crate::{Result, text};

pub const ACT: Stream = Stream(11);
pub const FOUNDERS: Stream = Stream(12);
pub const TERRAIN: Stream = Stream(13);
/// A mutation multiplies by a whole number of these parts.
pub const UNIT_FACTOR: u32 = 1 << 15;

pub const PARAMETERS: &[Parameter] = &[
    Parameter::at_start(
        "factions",
        Kind::Text {
            form: "1 to 8 of `COLOUR MIN,MAX MIN,MAX X,Y`, with semicolons between",
            read: |given| Ok(roster::spelling(&roster::parse(given)?)),
        },
        "red 70,100 16,28 36%,38%; yellow 45,70 8,16 64%,38%; cyan 90,120 24,36 62%,64%; magenta 55,85 12,22 38%,64%",
        "Each faction's colour, range of strengths, range of periods, and home",
    ),
    Parameter::at_start(
        "founders",
        Kind::Integer { min: 0, max: 4_000_000 },
        "50",
        "Cells that each faction starts with",
    ),
    Parameter::at_start(
        "map",
        Kind::Files {
            form: "the path of a file",
            read: |given, folder| Ok(folder.join(given).to_string_lossy().into_owned()),
        },
        "",
        "A PNG or JPEG whose blue parts are water. Without one, the seed makes continents",
    ),
    Parameter::at_start("land", Kind::Share, "0.5", "The share of a generated map that is land"),
    Parameter::live(
        "move_chance",
        Kind::Share,
        "0.8",
        "Chance for a cell on land to step, in any of the eight directions",
    ),
    Parameter::live("water_travel", Kind::Share, "0", "Chance for a step at water to embark"),
    Parameter::live("mutation_chance", Kind::Share, "0.1", "Chance for a child to mutate"),
    Parameter::live(
        "mutation",
        Kind::Text {
            form: "a range LOW,HIGH within -1 to 1",
            read: |given| mutation_range(given).map(|[low, high]| format!("{low},{high}")),
        },
        "-0.03,0.03",
        "A mutation multiplies strength and period each by 1 + a number from this range",
    ),
    Parameter::live("disease", Kind::Switch, "on", "Whether cells fall sick"),
    Parameter::live("infection", Kind::Share, "0.1", "Chance for a healthy cell to fall sick in a tick"),
    Parameter::live("recovery", Kind::Share, "0.1", "Chance for a sick cell to recover in a tick"),
    Parameter::live("inherited_sickness", Kind::Share, "0.5", "Chance for a sick parent's child to be sick"),
    Parameter::live(
        "disease_cost",
        Kind::Share,
        "1/3",
        "The share of its strength that a sick cell loses, rounded down",
    ),
];

fn mutation_range(given: &str) -> Result<[f64; 2]> {
    let numbers: Option<Vec<f64>> =
        roster::tokens(given).iter().map(|token| token.parse().ok().filter(|it| (-1.0..=1.0).contains(it))).collect();
    match numbers.as_deref() {
        Some(&[low, high]) if low <= high => Ok([low, high]),
        Some(&[low, high]) => refuse!("the range of mutation runs backwards: {low} is above {high}"),
        _ => refuse!("mutation must be two numbers from -1 to 1, such as -0.1,0.1, not {}", text::quoted(given)),
    }
}

shared_struct! {
    /// Each chance is the words of a [`Chance`].
    pub struct Rules {
        pub movement: [u32; 2],
        pub water_travel: [u32; 2],
        pub mutation_chance: [u32; 2],
        pub infection: [u32; 2],
        pub recovery: [u32; 2],
        pub inherited_sickness: [u32; 2],
        /// A share of 2³², as its bits from 16 up and its lowest 16.
        pub disease_cost: [u32; 2],
        pub least_factor: u32,
        /// How many factors a mutation chooses from.
        pub factors: u32,
        pub disease: u32,
        pub unused: u32,
    }
}

/// For one of the chances in [`Rules`].
#[inline]
pub fn happens(chance: [u32; 2], word: u32) -> bool {
    Chance::from_words(chance).happens(word)
}

impl Rules {
    pub fn new(parameters: &Parameters) -> Result<Self> {
        let chance = |name| Chance::new(parameters.number(name)).words();
        let [least, most] = mutation_range(parameters.text("mutation"))?
            .map(|change| ((1.0 + change) * f64::from(UNIT_FACTOR) + 0.5) as u32);
        // Rounded up, so that a third of 3 is 1.
        let cost = (parameters.number("disease_cost") * Chance::CERTAIN as f64).ceil() as u64;
        Ok(Self {
            movement: chance("move_chance"),
            water_travel: chance("water_travel"),
            mutation_chance: chance("mutation_chance"),
            infection: chance("infection"),
            recovery: chance("recovery"),
            inherited_sickness: chance("inherited_sickness"),
            disease_cost: [(cost >> 16) as u32, cost as u32 & 0xFFFF],
            least_factor: least,
            factors: most - least + 1,
            disease: (parameters.text("disease") == "on").into(),
            unused: 0,
        })
    }

    #[inline]
    pub fn power(&self, strength: u16, sick: bool) -> u16 {
        let cost = u64::from(self.disease_cost[0]) << 16 | u64::from(self.disease_cost[1]);
        strength - if sick { ((u64::from(strength) * cost) >> 32) as u16 } else { 0 }
    }
}
