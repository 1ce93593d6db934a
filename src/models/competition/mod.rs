//! The cell competition game: each cell has an energy and 256 mutating rules, and divides, fights and evolves.

mod cell;
mod colors;
mod counts;
mod cpu;
mod founders;
mod genome;
mod gpu;
mod host;
mod reference;
mod settings;
#[cfg(test)]
mod tests;
mod tools;
mod trials;

pub use cell::{Cell, Rule, Ruleset};
pub(crate) use genome::cells_by_genome;

use std::io::Write;
use std::path::Path;

use crate::engine::{
    About, Brush, Cells, Chart, Dab, Engine, Inspection, Model, Parameters, Place, Scenario, Setup, Simulation,
    Statistics, preset,
};
use crate::error::refuse;
use crate::gpu::Layout;
use crate::io::atlas;
use crate::world::{Edges, Shading, Site, Size};
use crate::{Error, Result};

const NAME: &str = "competition";

static ABOUT: About = About {
    name: NAME,
    help: "Cells with their own mutating rules divide, fight and evolve",
    size: Size::fixed(512, 512),
    edges: Edges::Torus,
    // Leaves 73 million founders' numbers for brushes.
    most_sites: 1_000_000_000,

    parameters: settings::PARAMETERS,
    presets: &[
        preset!("colonies"),
        preset!("empires"),
        preset!("blooms"),
        preset!("attrition"),
        preset!("drift"),
        preset!("turmoil"),
        preset!("mosaic"),
    ],
    record_bytes: size_of::<Cell>(),
    fields: cell::FIELDS,
    events: counts::event::COUNT,
    colors: colors::MODES,

    first_brush: None,
    stamps: &[],
    products: &["--champion", "--atlas", "--phylogeny"],
    trials: trials::TRIALS,
    targets: trials::TARGETS,
};

pub(crate) struct Competition;

impl Model for Competition {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn check(&self, _: Size, parameters: &Parameters) -> Result<()> {
        let (min, max) = (parameters.integer("threshold_min"), parameters.integer("threshold_max"));
        if min > max {
            refuse!("threshold_min ({min}) must not be above threshold_max ({max})");
        }
        Ok(())
    }

    fn layout(&self, size: Size) -> Layout {
        gpu::layout(size)
    }

    fn shaders(&self) -> Vec<crate::gpu::Shader> {
        gpu::SHADERS.into()
    }

    fn host_bytes(&self, size: Size, place: &Place) -> u64 {
        match place {
            Place::Reference => reference::Reference::most_bytes(size),
            _ => cpu::Cpu::most_bytes(size),
        }
    }

    fn engine(&self, setup: &Setup<'_>) -> Result<Box<dyn Engine>> {
        Ok(match setup.place {
            Place::Gpu(gpu) => Box::new(gpu::GpuEngine::new(gpu, setup)?),
            Place::Cpu(_) => Box::new(host::HostEngine::new(cpu::Cpu::new(setup)?, setup)),
            Place::Reference => Box::new(host::HostEngine::new(reference::Reference::new(setup), setup)),
        })
    }

    fn statistics(&self, _: &Parameters, census: &[u64], events: &[u64]) -> Statistics {
        counts::statistics(census, events)
    }

    fn traffic(&self, scenario: &Scenario, statistics: &Statistics) -> f64 {
        // Memory moves in sectors of 32 bytes, and a ruleset is 16 of them.
        const SECTOR: f64 = 32.0;
        let [cells, births, divisions] =
            ["population", "births", "divisions"].map(|name| statistics.value(name).unwrap_or(0.0));
        let mutated_sectors = 16.0 * (1.0 - (1.0 - scenario.parameters.number("mutation")).powi(16));
        let (grid_passes, copies) = (32.0 * scenario.size().area() as f64, (births - divisions).max(0.0));
        grid_passes + SECTOR * (cells + 2.0 * births * (1.0 + mutated_sectors) + 2.0 * 16.0 * copies)
    }

    fn check_record(&self, record: &[u8]) -> Result<(), &'static str> {
        bytemuck::pod_read_unaligned::<Cell>(record).check()
    }

    fn shading(&self, mode: usize, world: &mut Simulation) -> Result<Shading> {
        colors::shading(mode as u32, world)
    }

    fn brushes(&self, _: &Parameters) -> &'static [Brush] {
        tools::BRUSHES
    }

    fn charts(&self, _: &Parameters) -> Vec<Chart> {
        vec![
            Chart::of("Population", &["population"]),
            Chart::of("Energy and threshold", &["mean_energy", "mean_threshold"]),
            Chart::of("Founders left", &["founders"]),
            Chart::of("Events in a tick", &["births", "deaths", "fights"]),
            Chart::of("Children aimed at cells", &["attack_share"]),
            Chart::of("Generation", &["mean_generation"]),
        ]
    }

    fn inspect(&self, site: Site, world: &mut Simulation) -> Result<Inspection> {
        tools::inspect(site, world)
    }

    fn dab(&self, dab: &mut Dab<'_>, cells: &mut Cells) -> Result<()> {
        tools::dab(dab, cells)
    }

    fn read_file(&self, text: &str) -> Option<Result<Scenario>> {
        genome::is_genome(text).then(|| Scenario::of(&Self)?.with("genomes", genome::spelling(&genome::parse(text)?)))
    }

    fn write_product(&self, name: &str, world: &mut Simulation, file: &mut dyn Write, path: &Path) -> Result<()> {
        let text = if name == "--atlas" { atlas::contents(&world.atlas()?, path)? } else { genome::champion(world)? };
        file.write_all(text.as_bytes()).map_err(Error::writing(path))
    }

    fn record_as_file(&self, record: &[u8], world: &Simulation) -> Option<String> {
        let cell: Cell = bytemuck::pod_read_unaligned(record);
        (cell.energy() != 0)
            .then(|| genome::to_json(cell.rules(), &format!("A descendant of founder {}", cell.founder()), world))
    }

    fn record_from_file(&self, text: &str) -> Option<Result<Vec<u8>>> {
        genome::is_genome(text)
            .then(|| genome::parse(text).map(|rules| bytemuck::bytes_of(&tools::outsider(&rules)).to_vec()))
    }
}
