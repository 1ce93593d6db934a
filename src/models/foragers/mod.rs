//! Foragers: agents walk a field of food, eat and split.

mod cpu;
mod engines;
mod looks;
mod plot;
mod reference;
mod settings;
mod trials;

pub use plot::Plot;

use self::settings::Rules;
use crate::engine::dense::{self, Dense};
use crate::engine::{
    About, Brush, Cells, Chart, Dab, Engine, Inspection, Model, Parameters, Place, Role, Scenario, Setup, Simulation,
    Statistics, preset,
};
use crate::gpu::Layout;
use crate::world::{Edges, Rect, Shading, Site, Size};
use crate::{Result, text};

const NAME: &str = "foragers";

static ABOUT: About = About {
    name: NAME,
    help: "Agents walk a field of food, eat and split",
    size: settings::CLASSIC,
    edges: Edges::Torus,
    // The device counts the living in 32 bits.
    most_sites: u32::MAX as u64,
    parameters: settings::PARAMETERS,
    presets: &[preset!("booms")],
    record_bytes: size_of::<Plot>(),
    fields: plot::FIELDS,
    events: Foragers::EVENTS,
    colors: looks::MODES,
    first_brush: None,
    stamps: &[],
    products: &[],
    trials: trials::TRIALS,
    targets: trials::TARGETS,
};

const FOOD_BRUSH: usize = 0;
const AGENT_BRUSH: usize = 1;
const BRUSHES: &[Brush] = &[
    Brush { name: "Food", help: "Fill sites with food", role: Role::Paint },
    Brush { name: "Agents", help: "Add agents in full health", role: Role::Paint },
    Brush { name: "Erase", help: "Remove agents and food", role: Role::Erase },
];

pub(crate) struct Foragers;

impl Model for Foragers {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn check(&self, size: Size, parameters: &Parameters) -> Result<()> {
        Rules::new(size, parameters).map(drop)
    }

    fn layout(&self, size: Size) -> Layout {
        dense::layout::<Self>(size)
    }

    fn shaders(&self) -> Vec<crate::gpu::Shader> {
        Self::SHADERS.with(&engines::PASSES)
    }

    fn host_bytes(&self, size: Size, place: &Place) -> u64 {
        dense::host_bytes::<Self>(size, place)
    }

    fn engine(&self, setup: &Setup<'_>) -> Result<Box<dyn Engine>> {
        dense::engine::<Self>(setup)
    }

    fn statistics(&self, _: &Parameters, census: &[u64], events: &[u64]) -> Statistics {
        looks::statistics(census, events)
    }

    fn check_record(&self, record: &[u8]) -> Result<(), &'static str> {
        bytemuck::pod_read_unaligned::<Plot>(record).check()
    }

    fn shading(&self, mode: usize, world: &mut Simulation) -> Result<Shading> {
        Ok(looks::shading(mode as u32, &world.scenario().parameters))
    }

    fn brushes(&self, _: &Parameters) -> &'static [Brush] {
        BRUSHES
    }

    fn charts(&self, _: &Parameters) -> Vec<Chart> {
        vec![
            Chart::of("Population", &["population"]),
            Chart::of("Food on the field", &["food"]),
            Chart::of("Health", &["mean_physical", "mean_mental"]),
            Chart::of("Events in a tick", &["births", "deaths", "eaten"]),
        ]
    }

    fn inspect(&self, site: Site, world: &mut Simulation) -> Result<Inspection> {
        let plot = Plot::get(&world.read_chunk(site.into())?, site)?;
        let mut facts = vec![("Food here", text::grouped(plot.food))];
        match plot.agent {
            Plot::ALIVE => facts.extend([
                ("Physical health", text::grouped(plot.physical)),
                ("Mental health", text::grouped(plot.mental)),
            ]),
            Plot::DEAD => facts.push(("Dead agent, gone in", format!("{} ticks", plot.lingers))),
            _ => {}
        }
        Ok(Inspection { facts, rules: None })
    }

    fn dab(&self, dab: &mut Dab<'_>, cells: &mut Cells) -> Result<()> {
        let rules = Rules::new(dab.size, dab.parameters)?;
        dab.sites(cells).into_iter().try_for_each(|site| {
            let painted = match (dab.stroke.brush, Plot::get(cells, site)?) {
                (FOOD_BRUSH, plot) => Plot { food: rules.max_food as u16, ..plot },
                (AGENT_BRUSH, plot) => plot.with_agent(rules.max_physical as u16, rules.max_mental as u16),
                _ => Plot::with_food(0),
            };
            painted.put(cells, site)
        })
    }

    fn opening(&self, scenario: &Scenario) -> (Rect, f64) {
        (scenario.size().rect(), if scenario.size().area() <= 100 * 100 { 5.0 } else { 120.0 })
    }
}
