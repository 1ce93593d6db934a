//! Factions: coloured peoples spread over a map of land and water, fall ill, mutate and fight.

mod config;
mod cpu;
mod engines;
mod looks;
mod map;
mod plot;
mod reference;
mod roster;
mod settings;
mod start;
mod tools;
mod trials;

pub use plot::Plot;

use self::roster::Faction;
use crate::engine::dense::{self, Dense};
use crate::engine::{
    About, Brush, Cells, Chart, Dab, Engine, Inspection, Model, Parameters, Place, Scenario, Setup, Simulation,
    Statistics, preset,
};
use crate::gpu::Layout;
use crate::world::{Edges, Rgb, Shading, Site, Size};
use crate::{Error, Result};

const NAME: &str = "factions";

static ABOUT: About = About {
    name: NAME,
    help: "Coloured factions spread over land and water, fall ill, mutate and fight",
    size: Size::fixed(600, 480),
    edges: Edges::Walls,
    most_sites: u64::MAX,
    parameters: settings::PARAMETERS,
    presets: &[preset!("seafarers")],
    record_bytes: size_of::<Plot>(),
    fields: plot::FIELDS,
    events: Factions::EVENTS,
    colors: looks::MODES,
    first_brush: None,
    stamps: &[],
    products: &[],
    trials: trials::TRIALS,
    targets: trials::TARGETS,
};

/// How a complaint about a home begins, by which `config.txt` finds the line to blame.
fn home_of(number: usize) -> String {
    format!("factions: the home of faction {number}")
}

fn home_on_map(faction: &Faction, number: usize, size: Size) -> Result<Site> {
    faction.home(size).map_err(|[x, y]| Error::Input(format!("{}, ({x}, {y}), is off the {size} map", home_of(number))))
}

pub(crate) struct Factions;

impl Model for Factions {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn check(&self, size: Size, parameters: &Parameters) -> Result<()> {
        looks::factions(parameters)
            .iter()
            .zip(1..)
            .try_for_each(|(faction, number)| home_on_map(faction, number, size).map(drop))
    }

    fn layout(&self, size: Size) -> Layout {
        dense::layout::<Self>(size)
    }

    fn shaders(&self) -> Vec<crate::gpu::Shader> {
        Self::SHADERS.with(&[engines::TICK])
    }

    fn host_bytes(&self, size: Size, place: &Place) -> u64 {
        dense::host_bytes::<Self>(size, place)
    }

    fn engine(&self, setup: &Setup<'_>) -> Result<Box<dyn Engine>> {
        dense::engine::<Self>(setup)
    }

    fn statistics(&self, parameters: &Parameters, census: &[u64], events: &[u64]) -> Statistics {
        looks::statistics(parameters, census, events)
    }

    fn check_record(&self, record: &[u8]) -> Result<(), &'static str> {
        bytemuck::pod_read_unaligned::<Plot>(record).check()
    }

    fn shading(&self, mode: usize, world: &mut Simulation) -> Result<Shading> {
        looks::shading(mode as u32, world)
    }

    fn brushes(&self, parameters: &Parameters) -> &'static [Brush] {
        tools::brushes(parameters)
    }

    fn charts(&self, parameters: &Parameters) -> Vec<Chart> {
        // Dark colours would not show on a plot.
        let ink = |faction: &Faction| Rgb(faction.color.0.map(|channel| 70 + (u32::from(channel) * 185 / 255) as u8));
        let each = |title, column: usize| Chart {
            title,
            lines: looks::factions(parameters)
                .iter()
                .zip(looks::COLUMNS)
                .map(|(faction, names)| (names[column], ink(faction)))
                .collect(),
        };
        vec![
            each("Populations", 0),
            each("Strength", 1),
            Chart::of("Events in a tick", &["births", "deaths", "battles"]),
            each("Period", 2),
        ]
    }

    fn inspect(&self, site: Site, world: &mut Simulation) -> Result<Inspection> {
        tools::inspect(site, world)
    }

    fn dab(&self, dab: &mut Dab<'_>, cells: &mut Cells) -> Result<()> {
        tools::dab(dab, cells)
    }

    fn read_file(&self, text: &str) -> Option<Result<Scenario>> {
        config::read(text)
    }
}
