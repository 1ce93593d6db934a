//! Life: any two-state rule on the 3×3 neighbourhood, and a game for two players.

pub mod cpu;
pub mod duel;
pub mod files;
pub mod logic;
pub mod looks;
pub mod packed;
pub mod pattern;
pub mod pattern_names;
pub mod plane;
pub mod program;
pub mod reference;
pub mod rule;
pub mod settings;
pub mod tools;
pub mod trials;

use self::packed::LifeEngine;
use self::pattern::Pattern;
use self::settings::{PATTERN, RULE, frame};
use crate::Result;
use crate::error::refuse;
use crate::model::Statistic::{Count, Ratio};
use crate::model::{
    About, Cells, EndlessPlane, Executor, Field, Format, HostBackend, Model, Packing, Parameters, Pieces, Program,
    Scenario, Setup, Statistics, Tally, Value, preset,
};
use crate::world::{Grid, Site, Size};

pub const NAME: &str = "life";

/// Whether the cell on `site` is alive.
pub fn is_alive(cells: &Cells, site: Site) -> Result<bool> {
    Ok(cells.get::<u8>(NAME, site)? != 0)
}

/// Makes the cell on `site` alive or dead.
pub fn set_alive(cells: &mut Cells, site: Site, alive: bool) -> Result<()> {
    cells.put(NAME, site, &u8::from(alive))
}

static ABOUT: About = About {
    parameters: settings::PARAMETERS,
    presets: &[preset!("glider-gun"), preset!("day-and-night"), preset!("maze")],
    record_bytes: 1,
    packing: Packing::Bits,
    streams: &[("SOUP", settings::SOUP)],
    ticks_draw: false,
    events: 2,
    census: &[Tally::Sum],
    trials: trials::TRIALS,
    targets: trials::TARGETS,
    tools: &Life,
    stamps: Some(&Life),
    format: Some(Format { kind: "a Life pattern", read: as_scenario }),
    endless_plane: Some(&Life),
    ..About::new(
        NAME,
        "Conway's Game of Life, and any other two-state rule on the 3x3 neighbourhood",
        &[Field::single("alive", 0, 1)],
        looks::MODES,
        &Life,
    )
};

pub(crate) struct Life;

impl Model for Life {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn check(&self, size: Size, parameters: &Parameters) -> Result<()> {
        if size == Size::PLANE && !settings::rule(parameters)?.keeps_empty_space() {
            refuse!(
                "the rule {} brings empty space to life, so it cannot run on the endless plane. Choose a torus or \
                 walls, with --size",
                parameters.get(&RULE)
            );
        }
        frame(parameters)
            .map_or(Ok(()), |frame| frame.start_in(size).map(drop))
            .map_err(|error| PATTERN.as_cause_of(error))
    }

    fn check_record(&self, record: &[u8]) -> Result<(), &'static str> {
        if record == [1] { Ok(()) } else { Err("is neither alive nor dead") }
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Pieces> {
        if setup.grid == Grid::PLANE {
            return plane::start::pieces(setup);
        }
        match Pattern::from_parameter(&setup.parameters.get(&PATTERN))? {
            Some(pattern) => packed::pieces(pattern, setup.grid.size, setup.partition),
            None => Ok(Box::new(std::iter::empty())),
        }
    }

    fn program(&self, size: Size, parameters: &Parameters) -> Result<Program> {
        Ok(program::program(size, &settings::rule(parameters)?, settings::soup(parameters)))
    }

    fn host_engine(&self, setup: &Setup<'_>, backend: HostBackend) -> Result<Box<dyn Executor>> {
        if setup.grid == Grid::PLANE {
            return plane::engine(setup, backend);
        }
        Ok(match backend {
            HostBackend::Cpu => Box::new(LifeEngine::new(cpu::Cpu::new(setup)?, setup)?),
            HostBackend::Reference => Box::new(LifeEngine::new(reference::Reference::new(setup), setup)?),
        })
    }

    fn host_bytes(&self, size: Size, backend: HostBackend) -> u64 {
        if backend == HostBackend::Reference { 2 * size.area() } else { cpu::Cpu::most_bytes(size) }
    }

    fn statistics(&self, scenario: &Scenario, census: &[u64], events: &[u64]) -> Statistics {
        Statistics::new([
            ("population", Count(census[0])),
            ("births", Count(events[0])),
            ("deaths", Count(events[1])),
            ("density", Ratio(census[0], if scenario.is_endless() { 0 } else { scenario.size().area() })),
        ])
    }

    /// A bit read and a bit written. The GPU beats this limit by advancing several generations in a pass.
    fn traffic(&self, scenario: &Scenario, _: u64, _: &[u64]) -> f64 {
        scenario.size().area() as f64 / 4.0
    }
}

impl EndlessPlane for Life {
    fn first_tick(&self, parameters: &Parameters) -> u64 {
        frame(parameters).map_or(0, |frame| frame.generation)
    }

    fn is_assumed(&self, parameters: &Parameters) -> bool {
        *parameters.get(&PATTERN) != *pattern_names::SOUP
    }

    fn first_bytes(&self, start_size: Size, parameters: &Parameters) -> Result<u64> {
        plane::start::bytes(start_size, parameters)
    }
}

fn as_scenario(text: &str) -> Option<Result<Scenario>> {
    Some(files::read(text)?.and_then(|file| {
        let rule = file.rule_to_run();
        let mut scenario = Scenario::of(&Life)?;
        scenario.parameters.put(PATTERN.name(), Value::Text(file.pattern.into_parameter().into()));
        scenario.warnings.extend(file.warnings.into_iter().map(|warning| (PATTERN.subject(None), warning)));
        if let Some(rule) = rule {
            scenario.parameters.put(RULE.name(), Value::Text(rule.name.into()));
        }
        Ok(match file.bounds {
            Some(grid) => scenario.with_size(grid.size).with_edges(grid.edges),
            None => scenario,
        })
    }))
}
