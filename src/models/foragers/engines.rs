//! The start, and handing the three versions of the rules to the shared engines.

use super::settings::{self, ACT, AGENTS, FIELD, REGROW, Rules};
use super::{Foragers, Plot, cpu, looks, reference};
use crate::Result;
use crate::engine::dense::{self, Dense, Moment, Patch, Shaders, Start};
use crate::engine::{Counts, Parameters, Setup};
use crate::gpu::shader::{Declarations, THREADS, wgsl};
use crate::gpu::{DeviceWorld, Extras, Shader, Step};
use crate::world::{Chance, Key, Shading, Size, threefry};

fn declarations() -> Declarations {
    let constants = [
        ("ACT", ACT.0.into()),
        ("REGROW", REGROW.0.into()),
        ("ALIVE", Plot::ALIVE.into()),
        ("DEAD", Plot::DEAD.into()),
        ("POPULATION", looks::POPULATION as u32),
        ("CORPSES", looks::CORPSES as u32),
        ("FOOD", looks::FOOD as u32),
        ("PHYSICAL", looks::PHYSICAL as u32),
        ("MENTAL", looks::MENTAL as u32),
        ("BY_MENTAL", looks::BY_MENTAL),
        ("FOOD_ALONE", looks::FOOD_ALONE),
        ("DEAD_SHADE", looks::DEAD_SHADE),
        ("FIRST_AGENT_SHADE", looks::FIRST_AGENT_SHADE),
    ];
    dense::declarations::<Foragers>(&constants, Rules::shared())
}

pub const PASSES: [Shader; 2] = [
    Shader {
        name: "forage",
        declarations,
        files: &[wgsl!("common/tally"), wgsl!("dense/span"), wgsl!("foragers/record"), wgsl!("foragers/tick")],
    },
    Shader { name: "regrow", declarations, files: &[wgsl!("foragers/regrow")] },
];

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

impl Dense for Foragers {
    type Record = Plot;
    type Rules = Rules;

    const EVENTS: usize = 3;
    const SUMS: usize = looks::SUMS;
    const SHADERS: Shaders = dense::shaders!(declarations, "foragers/record", "foragers/count", "foragers/shade");

    fn rules(size: Size, parameters: &Parameters) -> Result<Rules> {
        Rules::new(size, parameters)
    }

    fn start(setup: &Setup<'_>) -> Result<Start<Plot>> {
        let (size, parameters) = (setup.grid.size, setup.parameters);
        let (rules, fertile) = (Rules::new(size, parameters)?, Chance::new(parameters.number("food_density")));
        if rules.max_agents == 0 && rules.child_physical > rules.split_level {
            (setup.warn)(
                "with no max_agents and a child_physical above the split level, agents multiply without food"
                    .to_owned(),
            );
        }
        let agents = scatter(
            settings::count(parameters, "agents", 1, size).into(),
            size.area(),
            Key::new(setup.seed, 0, AGENTS),
        );
        let key = Key::new(setup.seed, 0, FIELD);
        Ok(Box::new(move |site| {
            let ([has_food, amount], index) = (key.draw(site, 0), size.index(site));
            let plot =
                Plot::with_food(if fertile.happens(has_food) { 1 + (amount % rules.max_food) as u16 } else { 0 });
            if agents[index / 64] >> (index % 64) & 1 == 0 {
                plot
            } else {
                plot.with_agent(rules.max_physical as u16, rules.max_mental as u16)
            }
        }))
    }

    fn reference_tick(moment: &Moment<'_, Rules>, sites: &[Plot]) -> (Vec<Plot>, Counts) {
        reference::tick(moment, sites)
    }

    fn band_tick(moment: &Moment<'_, Rules>, patch: &Patch<'_, Plot>, next: &mut [Plot]) -> Counts {
        cpu::tick(moment, patch, next)
    }

    fn finish_tick(moment: &Moment<'_, Rules>, sites: &mut [Plot]) {
        cpu::regrow(moment, sites);
    }

    fn passes(world: &DeviceWorld, rules: &Rules, extras: Extras<'_>) -> Result<Vec<Step>> {
        let regrowing = rules.regrowth.div_ceil(THREADS);
        let forage = world.pass(&PASSES[0], extras, |band| world.tiles(band))?;
        Ok(forage.into_iter().chain(world.pass(&PASSES[1], extras, |_| [regrowing, 1])?).collect())
    }

    fn needs_population(rules: &Rules) -> bool {
        rules.max_agents != 0
    }

    fn count(plot: &Plot, sums: &mut [u64]) {
        looks::count(plot, sums);
    }

    fn shade(plot: &Plot, shading: &Shading) -> u32 {
        looks::shade(plot, shading)
    }

    fn cleared(_: Plot) -> Plot {
        Plot::with_food(0)
    }
}
