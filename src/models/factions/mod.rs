//! Factions: coloured peoples spread over a map of land and water, fall ill, mutate and fight.

mod config;
mod cpu;
mod looks;
mod map;
mod plot;
mod reference;
mod roster;
mod settings;
mod start;
mod tools;
mod trials;
pub mod water;
#[cfg(window)]
pub(crate) mod window;

pub use plot::Plot;

use self::settings::{ACT, Rules, UNIT_FACTOR};
use crate::Result;
use crate::model::lattice::{Innards, program};
use crate::model::shader::{Declarations, wgsl};
use crate::model::{
    About, BandTick, Format, Groups, Lattice, Moment, Parameters, Setup, Start, Statistics, Step, Totals, Wgsl, preset,
};
use crate::world::{Arrows, Edges, Shading, Size};

const NAME: &str = "factions";

const TICK: &[&str] = &[
    wgsl!("common/tally"),
    wgsl!("common/span"),
    wgsl!("factions/record"),
    wgsl!("factions/intent"),
    wgsl!("factions/tick"),
];

fn declarations() -> Declarations {
    let constants = vec![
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
    Declarations { constants, structs: vec![Rules::shared()] }
}

pub(crate) struct Factions;

impl Lattice for Factions {
    type Record = Plot;
    type Rules = Rules;

    const ABOUT: About = About {
        parameters: settings::PARAMETERS,
        presets: &[preset!("seafarers")],
        streams: &[("ACT", ACT)],
        trials: trials::TRIALS,
        targets: trials::TARGETS,
        tools: &Self,
        format: Some(Format { kind: "a factions config.txt", read: config::read }),
        ..About::new(
            NAME,
            "Coloured factions spread over land and water, fall ill, mutate and fight",
            plot::FIELDS,
            looks::MODES,
            &Self,
        )
        .with_world(600, 480, Edges::Walls)
    };
    const EVENTS: usize = 3;
    const SUMS: usize = looks::FIRST_FACTION_SUM + looks::SUMS_PER_FACTION * roster::MOST_FACTIONS;
    const WGSL: Wgsl = Wgsl::new(wgsl!("factions/record"), "", wgsl!("factions/count"), wgsl!("factions/shade"));
    const BAND_TICK: Option<BandTick<Plot, Rules>> = Some(cpu::tick);
    const INNARDS: Innards<Self> = Innards {
        declarations,
        passes: |_, _| vec![Step::Pass(program::shader::<Self>("tick_factions", TICK), Groups::Tiles)],
        arrows: |plot, _| {
            if plot.faction != 0 && plot.water != 0 { Arrows::one(plot.direction()) } else { Arrows::NONE }
        },
        arrows_wgsl: wgsl!("factions/arrows"),
        ..Innards::PLAIN
    };

    fn rules(size: Size, parameters: &Parameters) -> Result<Rules> {
        for (faction, number) in looks::factions(parameters).iter().zip(1..) {
            roster::home_on_map(faction, number, size)?;
        }
        Rules::new(parameters)
    }

    fn check_record(plot: Plot) -> Result<(), &'static str> {
        plot.check()
    }

    fn start(setup: &Setup<'_>) -> Result<Start<Plot>> {
        start::start(setup)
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

    fn statistics(parameters: &Parameters, sums: &[u64], events: &[u64]) -> Statistics {
        looks::statistics(parameters, sums, events)
    }

    fn cleared(plot: Plot) -> Plot {
        plot.vacated()
    }
}
