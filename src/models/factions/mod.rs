//! Factions: coloured peoples spread over a map of land and water, fall ill, mutate and fight.

pub mod config;
pub mod cpu;
pub mod looks;
pub mod map;
pub mod plot;
pub mod reference;
pub mod roster;
pub mod settings;
pub mod start;
pub mod tools;
pub mod trials;
pub mod water;

pub use plot::Plot;

use self::settings::{ACT, Rules, UNIT_FACTOR};
use crate::Result;
use crate::model::shader::{Declarations, wgsl};
use crate::model::{
    About, BandTick, Format, Lattice, Moment, Parameters, Pass, Setup, Start, Statistics, Totals, Wgsl, preset,
};
use crate::world::{Arrows, Edges, Shading, Size};

pub const NAME: &str = "factions";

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
    const SUMS: usize = looks::FIRST_FACTION_SUM + looks::SUMS_PER_FACTION * plot::MOST_FACTIONS;
    const WGSL: Wgsl = Wgsl {
        declarations,
        ..Wgsl::new(wgsl!("factions/record"), "", wgsl!("factions/count"), wgsl!("factions/shade"))
    }
    .with_arrows(wgsl!("factions/arrows"));
    const BAND_TICK: Option<BandTick<Plot, Rules>> = Some(cpu::tick);

    fn passes(_: Size, _: &Rules) -> Vec<Pass> {
        vec![Pass::on_tiles::<Self>("tick_factions", TICK)]
    }

    fn arrows(plot: &Plot, _: &Shading) -> Arrows {
        if plot.faction != 0 && plot.water != 0 { Arrows::one(plot.direction()) } else { Arrows::NONE }
    }

    fn rules(size: Size, parameters: &Parameters) -> Result<Rules> {
        for (faction, number) in looks::factions(parameters).iter().zip(1..) {
            settings::home_on_map(faction, number, size)?;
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
