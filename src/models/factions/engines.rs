//! Hands the three versions of the rules to the shared engines.

use super::settings::{ACT, Rules, UNIT_FACTOR};
use super::{Factions, Plot, cpu, looks, reference, roster, start};
use crate::Result;
use crate::engine::dense::{self, Dense, Moment, Patch, Shaders, Start};
use crate::engine::{Counts, Parameters, Setup};
use crate::gpu::shader::{Declarations, wgsl};
use crate::gpu::{DeviceWorld, Extras, Shader, Step};
use crate::world::{Arrows, Shading, Size};

fn declarations() -> Declarations {
    let constants = [
        ("ACT", ACT.0.into()),
        ("UNIT_FACTOR", UNIT_FACTOR),
        ("POPULATION", looks::POPULATION as u32),
        ("AFLOAT", looks::AFLOAT as u32),
        ("FIRST_FACTION_SUM", looks::FIRST_FACTION_SUM as u32),
        ("SUMS_PER_FACTION", looks::SUMS_PER_FACTION as u32),
        ("BY_FACTION", looks::BY_FACTION),
        ("BY_STRENGTH", looks::BY_STRENGTH),
        ("BY_AGE", looks::BY_AGE),
        ("FIRST_CELL_SHADE", looks::FIRST_CELL_SHADE),
    ];
    dense::declarations::<Factions>(&constants, Rules::shared())
}

pub const TICK: Shader = Shader {
    name: "tick_factions",
    declarations,
    files: &[
        wgsl!("common/tally"),
        wgsl!("dense/span"),
        wgsl!("factions/record"),
        wgsl!("factions/intent"),
        wgsl!("factions/tick"),
    ],
};

impl Dense for Factions {
    type Record = Plot;
    type Rules = Rules;

    const EVENTS: usize = 3;
    const SUMS: usize = looks::FIRST_FACTION_SUM + looks::SUMS_PER_FACTION * roster::MOST_FACTIONS;
    const SHADERS: Shaders = dense::shaders!(declarations, "factions/record", "factions/count", "factions/shade");

    fn rules(_: Size, parameters: &Parameters) -> Result<Rules> {
        Rules::new(parameters)
    }

    fn start(setup: &Setup<'_>) -> Result<Start<Plot>> {
        start::start(setup)
    }

    fn reference_tick(moment: &Moment<'_, Rules>, sites: &[Plot]) -> (Vec<Plot>, Counts) {
        reference::tick(moment, sites)
    }

    fn band_tick(moment: &Moment<'_, Rules>, patch: &Patch<'_, Plot>, next: &mut [Plot]) -> Counts {
        cpu::tick(moment, patch, next)
    }

    fn passes(world: &DeviceWorld, _: &Rules, extras: Extras<'_>) -> Result<Vec<Step>> {
        world.pass(&TICK, extras, |band| world.tiles(band))
    }

    fn count(plot: &Plot, sums: &mut [u64]) {
        looks::count(plot, sums);
    }

    fn shade(plot: &Plot, shading: &Shading) -> u32 {
        looks::shade(plot, shading)
    }

    fn arrows(plot: &Plot) -> Arrows {
        if plot.faction != 0 && plot.water != 0 { Arrows::one(plot.direction()) } else { Arrows::default() }
    }

    fn cleared(plot: Plot) -> Plot {
        plot.vacated()
    }
}
