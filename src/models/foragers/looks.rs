//! Statistics and colours.

use super::settings::{MAX_FOOD, MAX_MENTAL, MAX_PHYSICAL};
use super::{Foragers, Plot};
use crate::model::Statistic::{Count, Ratio};
use crate::model::{Chart, Looks, Named, Opening, Parameters, Scenario, Statistics};
use crate::world::{Arrows, Rgb, Shading};

pub const POPULATION: usize = 0;
pub const CORPSES: usize = 1;
pub const FOOD: usize = 2;
pub const PHYSICAL: usize = 3;
pub const MENTAL: usize = 4;
pub const SUMS: usize = 5;

pub const BY_MENTAL: u32 = 1;
pub const FOOD_ALONE: u32 = 2;
/// After the food's ramp.
pub const DEAD_SHADE: u32 = Shading::STEPS;
pub const FIRST_AGENT_SHADE: u32 = DEAD_SHADE + 1;

pub const MODES: &[Named] = &[
    Named { name: "physical", help: "Agents by physical health, on the food" },
    Named { name: "mental", help: "Agents by mental health, on the food" },
    Named { name: "field", help: "The food alone" },
];

#[inline]
pub fn count(plot: &Plot, sums: &mut [u64]) {
    sums[POPULATION] += u64::from(plot.agent == Plot::ALIVE);
    sums[CORPSES] += u64::from(plot.agent == Plot::DEAD);
    sums[FOOD] += u64::from(plot.food);
    sums[PHYSICAL] += u64::from(plot.physical);
    sums[MENTAL] += u64::from(plot.mental);
}

pub fn statistics(sums: &[u64], events: &[u64]) -> Statistics {
    Statistics(vec![
        ("population", Count(sums[POPULATION])),
        ("births", Count(events[0])),
        ("deaths", Count(events[1])),
        ("eaten", Count(events[2])),
        ("food", Count(sums[FOOD])),
        ("mean_physical", Ratio(sums[PHYSICAL], sums[POPULATION])),
        ("mean_mental", Ratio(sums[MENTAL], sums[POPULATION])),
        ("total_physical", Count(sums[PHYSICAL])),
        ("dead", Count(sums[CORPSES])),
    ])
}

impl Looks for Foragers {
    fn charts(&self, _: &Parameters) -> Vec<Chart> {
        vec![
            Chart::of("Population", &["population"]),
            Chart::of("Food on the field", &["food"]),
            Chart::of("Health", &["mean_physical", "mean_mental"]),
            Chart::of("Events in a tick", &["births", "deaths", "eaten"]),
        ]
    }

    fn opening(&self, scenario: &Scenario) -> Opening {
        let size = scenario.size();
        Opening { sites: size.rect(), ticks_per_second: if size.area() <= 100 * 100 { 5.0 } else { 120.0 } }
    }

    /// The first ramp is the food's, and the second the agents' health.
    fn shading(&self, mode: u32, parameters: &Parameters, _: Option<&Statistics>) -> Shading {
        let most = parameters.get(&MAX_FOOD);
        let full = parameters.get(if mode == BY_MENTAL { &MAX_MENTAL } else { &MAX_PHYSICAL });
        let mut shading = Shading::strip(mode, [0, most], ["no food".to_owned(), format!("{most} food")], Rgb::on_ramp);
        // Red to white, neither of which is on the food's ramp.
        let health = |share: f32| Rgb::from_oklch(0.60 + 0.40 * share, 0.23 * (1.0 - share), 0.08);
        shading.second_high = full;
        shading.palette.remove(0);
        shading.palette.push(Rgb::EMPTY);
        shading.palette.extend((0..Shading::STEPS).map(|step| health(step as f32 / (Shading::STEPS - 1) as f32)));
        if mode != FOOD_ALONE {
            let swatches =
                [(health(1.0), "agent in full health"), (health(0.0), "agent with none"), (Rgb::EMPTY, "dead agent")];
            shading.legend.swatches = swatches.map(|(color, words)| (color, words.to_owned())).into();
        }
        shading
    }
}

#[inline]
pub fn shade(plot: &Plot, shading: &Shading) -> u32 {
    let (mode, full) = (shading.mode, shading.second_high);
    match plot.agent {
        _ if plot.agent == 0 || mode == FOOD_ALONE => shading.ramp_step(plot.food.into()),
        Plot::DEAD => DEAD_SHADE,
        _ => {
            FIRST_AGENT_SHADE
                + full.min(if mode == BY_MENTAL { plot.mental } else { plot.physical }.into()) * 255 / full
        }
    }
}

pub fn token(plot: &Plot, shading: &Shading) -> Arrows {
    if plot.agent == 0 || shading.mode == FOOD_ALONE { Arrows::NONE } else { Arrows::TOKEN }
}
