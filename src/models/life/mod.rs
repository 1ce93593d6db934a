//! Life: any two-state rule on the 3×3 neighbourhood, and a game for two players.

mod cpu;
pub mod duel;
mod files;
mod gpu;
mod logic;
mod packed;
mod pattern;
mod reference;
mod rule;
mod tools;
mod trials;

use std::io::Write;
use std::path::Path;

use self::packed::LifeEngine;
use self::pattern::{Frame, Pattern};
use self::rule::Rule;
use crate::engine::Statistic::{Count, Ratio};
use crate::engine::{
    About, Brush, Cells, Chart, Dab, Engine, Field, Inspection, Kind, Model, Named, Parameter, Parameters, Place, Role,
    Scenario, Setup, Simulation, Statistics, preset,
};
use crate::error::refuse;
use crate::gpu::Layout;
use crate::world::{Edges, Grid, Rect, Rgb, Shading, Site, Size};
use crate::{Result, text};

const NAME: &str = "life";
const ALIVE: Rgb = Rgb([232, 240, 214]);

/// Whether the cell on `site` is alive.
pub fn is_alive(cells: &Cells, site: Site) -> Result<bool> {
    Ok(cells.get::<u8>(NAME, site)? != 0)
}

/// Makes the cell on `site` alive or dead.
pub fn set_alive(cells: &mut Cells, site: Site, alive: bool) -> Result<()> {
    cells.put(NAME, site, &u8::from(alive))
}

static ABOUT: About = About {
    name: NAME,
    help: "Conway's Game of Life, and any other two-state rule on the 3x3 neighbourhood",
    size: Size::fixed(512, 512),
    edges: Edges::Torus,
    most_sites: u64::MAX,
    parameters: &[
        Parameter::live(
            "rule",
            Kind::Text {
                form: "a rule such as B36/S23, B2/S34H, B3/S2-i34q or MAP…",
                read: |given| Ok(Rule::parse(given)?.0.name),
            },
            "B3/S23",
            "Which neighbourhoods give a living cell. A suffix :Tw,h or :Pw,h also sets the world",
        ),
        Parameter::at_start("density", Kind::Share, "0.2", "Chance for each cell of a soup to be alive"),
        Parameter::at_start(
            "pattern",
            Kind::Text {
                form: "soup, glider, small-exploder, exploder, lightweight-spaceship, tumbler, gosper-gun, pentadecathlon, r-pentomino, or RLE",
                read: Pattern::spelling,
            },
            pattern::SOUP,
            "What the world starts with",
        ),
    ],
    presets: &[preset!("glider-gun"), preset!("day-and-night"), preset!("maze")],
    record_bytes: 1,
    fields: &[Field::single("alive", 0, 1)],
    events: 2,
    colors: &[Named { name: "alive", help: "Living cells are light" }],

    first_brush: Some((0, 1)),
    stamps: &pattern::NAMES,
    products: &["--pattern-out"],
    trials: trials::TRIALS,
    targets: trials::TARGETS,
};

fn frame(parameters: &Parameters) -> Option<Frame> {
    Pattern::frame_from_parameter(parameters.text("pattern"))
}

pub(crate) struct Life;

impl Model for Life {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn check(&self, size: Size, parameters: &Parameters) -> Result<()> {
        frame(parameters).map_or(Ok(()), |frame| frame.place_in(size).map(drop))
    }

    fn layout(&self, size: Size) -> Layout {
        gpu::layout(size)
    }

    fn shaders(&self) -> Vec<crate::gpu::Shader> {
        gpu::shaders()
    }

    fn host_bytes(&self, size: Size, place: &Place) -> u64 {
        if let Place::Reference = place { 2 * size.area() } else { cpu::Cpu::most_bytes(size) }
    }

    fn engine(&self, setup: &Setup<'_>) -> Result<Box<dyn Engine>> {
        Ok(match setup.place {
            Place::Gpu(gpu) => Box::new(LifeEngine::new(gpu::GpuStore::new(gpu, setup)?, setup)?),
            Place::Cpu(_) => Box::new(LifeEngine::new(cpu::Cpu::new(setup)?, setup)?),
            Place::Reference => Box::new(LifeEngine::new(reference::Reference::new(setup), setup)?),
        })
    }

    fn statistics(&self, _: &Parameters, census: &[u64], events: &[u64]) -> Statistics {
        let [population, births, deaths] = [census[0], events[0], events[1]].map(Count);
        Statistics(vec![
            ("population", population),
            ("births", births),
            ("deaths", deaths),
            ("density", Ratio(census[0], census[1])),
        ])
    }

    /// A bit read and a bit written. The GPU beats this limit by advancing several generations in a pass.
    fn traffic(&self, scenario: &Scenario, _: &Statistics) -> f64 {
        scenario.size().area() as f64 / 4.0
    }

    fn check_record(&self, record: &[u8]) -> Result<(), &'static str> {
        if record == [1] { Ok(()) } else { Err("is neither alive nor dead") }
    }

    fn shading(&self, _: usize, _: &mut Simulation) -> Result<Shading> {
        Ok(Shading::plain(0, vec![Rgb::EMPTY, ALIVE], vec![(ALIVE, "alive".to_owned())]))
    }

    fn brushes(&self, _: &Parameters) -> &'static [Brush] {
        tools::BRUSHES
    }

    fn charts(&self, _: &Parameters) -> Vec<Chart> {
        vec![Chart::of("Population", &["population"]), Chart::of("Events in a tick", &["births", "deaths"])]
    }

    fn inspect(&self, site: Site, world: &mut Simulation) -> Result<Inspection> {
        let (grid, rule) = (world.scenario().grid, Rule::parse(world.scenario().parameters.text("rule"))?.0);
        let mut around = 0u32;
        for (dx, dy) in (0..9).map(|cell| (cell % 3 - 1, cell / 3 - 1)) {
            let near = grid.column(site.x as i32 + dx).zip(grid.row(site.y as i32 + dy));
            around = around << 1
                | near.map_or(Ok(0), |(x, y)| world.sample(Site::new(x, y)).map(|record| record[0].into()))?;
        }
        let state = |alive: bool| if alive { "alive" } else { "dead" }.to_owned();
        let neighbours = text::grouped((around & !rule::CENTRE).count_ones());
        let facts = vec![
            ("Now", state(around & rule::CENTRE != 0)),
            ("Living neighbours", neighbours),
            ("Next tick", state(rule.table[around as usize])),
        ];
        Ok(Inspection { facts, rules: None })
    }

    fn dab(&self, dab: &mut Dab<'_>, cells: &mut Cells) -> Result<()> {
        dab.fill(cells, (tools::BRUSHES[dab.stroke.brush].role == Role::Paint).then_some(&[1]));
        Ok(())
    }

    fn stamp(&self, pattern: &str, site: Site, world: &mut Simulation) -> Result<()> {
        tools::stamp(pattern, site, world)
    }

    fn read_file(&self, text: &str) -> Option<Result<Scenario>> {
        Some(files::read(text)?.and_then(|mut file| {
            if file.bounds.is_none() {
                file.pattern.frame = file.pattern.frame.nearby();
            }
            let mut scenario = Scenario::of(&Life)?.with("pattern", file.pattern.to_parameter()?)?;
            file.rule.iter().try_for_each(|rule| scenario.set("rule", rule))?;
            Ok(match file.bounds {
                Some(grid) => scenario.with_size(grid.size).with_edges(grid.edges),
                None => scenario,
            })
        }))
    }

    fn write_product(&self, _: &str, world: &mut Simulation, file: &mut dyn Write, path: &Path) -> Result<()> {
        tools::write_rle(world, file, path)
    }

    fn implied_grid(&self, parameter: &str, value: &str) -> Option<Grid> {
        text::same_name(parameter, "rule").then(|| Rule::parse(value).ok()?.1)?
    }

    fn first_tick(&self, parameters: &Parameters) -> u64 {
        frame(parameters).map_or(0, |frame| frame.generation)
    }

    fn room_for(&self, parameters: &Parameters, ticks: u64) -> Result<Option<Size>> {
        let Some(frame) = frame(parameters) else { return Ok(None) };
        if !Rule::parse(parameters.text("rule"))?.0.keeps_empty_space() {
            refuse!(
                "the rule {} brings empty space to life, so it cannot run on an endless plane. Choose a world with --size",
                parameters.text("rule")
            );
        }
        frame.room_for(ticks).map(Some)
    }

    fn opening(&self, scenario: &Scenario) -> (Rect, f64) {
        let (size, placed) =
            (scenario.size(), frame(&scenario.parameters).and_then(|frame| frame.place_in(scenario.size()).ok()));
        placed.map_or((size.rect(), 30.0), |rect| {
            let margin = 20 + rect.width.max(rect.height) / 4;
            let (x, y) = (rect.x.saturating_sub(margin), rect.y.saturating_sub(margin));
            let (east, south) =
                ((rect.columns().end + margin).min(size.width()), (rect.rows().end + margin).min(size.height()));
            (Rect::new(x, y, east - x, south - y), 10.0)
        })
    }
}
