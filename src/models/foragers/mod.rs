//! Foragers: agents walk a field of food, eat and split.

pub mod cpu;
pub mod looks;
pub mod lots;
pub mod plot;
pub mod reference;
pub mod settings;
pub mod start;
pub mod tools;
pub mod trials;

pub use plot::Plot;

use std::ops::Range;

use self::settings::{ACT, CLASSIC, REGROW, Rules};
use crate::Result;
use crate::model::shader::{Declarations, wgsl};
use crate::model::{
    About, BandBuffer, BandTick, Lattice, Moment, Parameters, Pass, Setup, Start, Statistics, Survey, Totals, Wgsl,
    preset,
};
use crate::world::{Arrows, Shading, Size};

pub const NAME: &str = "foragers";

fn declarations() -> Declarations {
    let constants = vec![
        ("ALIVE", Plot::ALIVE.into()),
        ("DEAD", Plot::DEAD.into()),
        ("ABOVE_ALL_LOTS", lots::ABOVE_ALL_LOTS),
        ("STRIP_ROWS", lots::STRIP_ROWS),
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
    Declarations { constants, structs: vec![Rules::shared()] }
}

pub(crate) struct Foragers;

impl Lattice for Foragers {
    type Record = Plot;
    type Rules = Rules;

    const ABOUT: About = About {
        size: CLASSIC,
        // The device counts the living in 32 bits.
        most_sites: u32::MAX as u64,
        parameters: settings::PARAMETERS,
        presets: &[preset!("booms")],
        streams: &[("ACT", ACT), ("REGROW", REGROW)],
        trials: trials::TRIALS,
        targets: trials::TARGETS,
        tools: &Self,
        clear_takes_ground: true,
        ..About::new(NAME, "Agents walk a field of food, eat and split", plot::FIELDS, looks::MODES, &Self)
    };
    const EVENTS: usize = 3;
    const SUMS: usize = looks::SUMS;
    const WGSL: Wgsl = Wgsl {
        declarations,
        ..Wgsl::new(wgsl!("foragers/record"), "", wgsl!("foragers/count"), wgsl!("foragers/shade"))
    }
    .with_arrows(wgsl!("foragers/token"));
    const BAND_TICK: Option<BandTick<Plot, Rules>> = Some(cpu::tick);

    fn passes(size: Size, rules: &Rules) -> Vec<Pass> {
        let forage = &[
            wgsl!("common/tally"),
            wgsl!("common/span"),
            wgsl!("foragers/record"),
            wgsl!("foragers/lots"),
            wgsl!("foragers/tick"),
        ];
        let mut passes = if rules.max_agents == 0 { Vec::new() } else { lots::passes(size) };
        passes.push(Pass::on_tiles::<Self>("forage", forage));
        passes.push(Pass::on_threads::<Self>("regrow", &[wgsl!("foragers/regrow")], rules.regrowth));
        passes
    }

    fn buffers(size: Size) -> Vec<BandBuffer> {
        lots::buffers(size)
    }

    fn survey(rules: &Rules) -> Option<Survey<Plot, Rules>> {
        (rules.max_agents != 0).then_some(lots::cutoff)
    }

    fn finish_tick(moment: &Moment<'_, Rules>, rows: Range<u32>, sites: &mut [Plot]) {
        cpu::regrow(moment, rows, sites);
    }

    fn arrows(plot: &Plot, shading: &Shading) -> Arrows {
        looks::token(plot, shading)
    }

    fn rules(size: Size, parameters: &Parameters) -> Result<Rules> {
        Rules::new(size, parameters)
    }

    fn start(setup: &Setup<'_>) -> Result<Start<Plot>> {
        start::start(setup)
    }

    fn check_record(plot: Plot) -> Result<(), &'static str> {
        plot.check()
    }

    fn cleared(plot: Plot) -> Plot {
        Plot::with_food(plot.food)
    }

    fn reference_tick(moment: &Moment<'_, Rules>, sites: &[Plot]) -> (Vec<Plot>, Totals) {
        reference::tick(moment, sites)
    }

    fn count(plot: &Plot, sums: &mut [u64]) {
        looks::count(plot, sums);
    }

    fn shade(plot: &Plot, shading: &Shading) -> u32 {
        looks::shade(plot, shading)
    }

    fn statistics(_: &Parameters, sums: &[u64], events: &[u64]) -> Statistics {
        looks::statistics(sums, events)
    }
}
