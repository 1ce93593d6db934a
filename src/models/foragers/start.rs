//! The world at tick 0.

use super::Plot;
use super::settings::{self, AGENTS, FIELD, FOOD_DENSITY, Rules, SCATTER};
use crate::Result;
use crate::model::{Setup, Start};
use crate::world::{Chance, Key, threefry};

/// A bit for each site, set on exactly `count` of them, by Floyd's way of sampling.
fn scatter(count: u64, sites: u64, key: Key) -> Vec<u64> {
    let mut bits = vec![0u64; sites.div_ceil(64) as usize];
    for last in sites - count..sites {
        let [low, high] = threefry(key.0, [last as u32, 0]);
        let drawn = (u64::from(high) << 32 | u64::from(low)) % (last + 1);
        let chosen = if bits[drawn as usize / 64] >> (drawn % 64) & 1 == 0 { drawn } else { last };
        bits[chosen as usize / 64] |= 1 << (chosen % 64);
    }
    bits
}

pub fn start(setup: &Setup<'_>) -> Result<Start<Plot>> {
    let (size, parameters) = (setup.grid.size, setup.parameters);
    let (rules, fertile) = (Rules::new(size, parameters)?, Chance::new(parameters.get(&FOOD_DENSITY)));
    if rules.max_agents == 0 && rules.child_physical > rules.split_level {
        (setup.warn)(
            "with no max_agents and a child_physical above the split level, agents multiply without food".to_owned(),
        );
    }
    let agents =
        scatter(settings::count(parameters, &AGENTS, 1, size).into(), size.area(), Key::new(setup.seed, 0, SCATTER));
    let key = Key::new(setup.seed, 0, FIELD);
    Ok(Box::new(move |site| {
        let ([has_food, amount], index) = (key.draw(site, 0), size.index(site));
        let plot = Plot::with_food(if fertile.happens(has_food) { 1 + (amount % rules.max_food) as u16 } else { 0 });
        if agents[index / 64] >> (index % 64) & 1 == 0 {
            plot
        } else {
            plot.with_agent(rules.max_physical as u16, rules.max_mental as u16)
        }
    }))
}
