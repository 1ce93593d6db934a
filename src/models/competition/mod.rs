//! The cell competition game: each cell has an energy and 256 mutating rules, and divides, fights and evolves.

pub mod aim;
pub mod atlas;
pub mod cell;

pub mod colors;
pub mod counts;
pub mod cpu;
pub mod ecology;
pub mod event_actions;
pub mod founders;
pub mod genome;
pub mod host;
pub mod import;

pub mod parameters;
pub mod program;
pub mod reference;
pub mod settings;
pub mod terrain;
#[cfg(test)]
mod tests;
pub mod tools;

pub mod trials;

pub use atlas::Atlas;
pub use cell::{Cell, Rule, Ruleset};
pub use genome::Genome;

use self::counts::event;
use self::genome::GENOMES;
use self::settings::{MUTATION, THRESHOLD_MAX, THRESHOLD_MIN};
use crate::error::refuse;
use crate::model::individuals::{labels, mix};
use crate::model::{
    About, Executor, Format, HostBackend, Model, Parameters, Program, Scenario, Setup, Statistics, preset,
};
use crate::world::Size;
use crate::{Error, Result};

pub const NAME: &str = "competition";

static ABOUT: About = About {
    most_sites: labels::MOST_SITES,
    parameters: parameters::PARAMETERS,
    presets: &[
        preset!("colonies"),
        preset!("empires"),
        preset!("blooms"),
        preset!("attrition"),
        preset!("drift"),
        preset!("turmoil"),
        preset!("mosaic"),
        preset!("islands"),
        preset!("frontier"),
        preset!("disasters"),
        preset!("coexistence"),
        preset!("labyrinth"),
    ],
    record_bytes: size_of::<Cell>(),
    streams: settings::STREAMS,
    events: event::COUNT,
    census: &counts::census::TALLIES,
    trials: trials::TRIALS,
    targets: trials::TARGETS,
    tools: &Competition,
    heredity: Some(&Competition),
    cell_files: Some(&Competition),
    event_actions: Some(&Competition),
    importer: Some(&Competition),
    format: Some(Format { kind: "a genome", read: genome::as_scenario }),
    ..About::new(
        NAME,
        "Cells with their own mutating rules divide, fight and evolve",
        cell::FIELDS,
        colors::MODES,
        &Competition,
    )
};

pub(crate) struct Competition;

/// Refuses a world of another model, which the public calls may be given.
pub(crate) fn check_model(scenario: &Scenario) -> Result<()> {
    if scenario.model() != NAME {
        refuse!("this is for worlds of the model {NAME}, not {}", scenario.model());
    }
    Ok(())
}

impl Model for Competition {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn check(&self, _: Size, parameters: &Parameters) -> Result<()> {
        let [min, max] = [THRESHOLD_MIN, THRESHOLD_MAX].map(|setting| parameters.get(&setting));
        if min > max {
            let refusal = Error::input(format!("threshold_min ({min}) must not be above threshold_max ({max})"));
            return Err(THRESHOLD_MAX.as_cause_of(THRESHOLD_MIN.as_cause_of(refusal)));
        }
        mix::check_shares(parameters, parameters.get(&GENOMES).split_terminator(';').count())?;
        terrain::Terrain::check(parameters).map_err(|error| terrain::TERRAIN.as_cause_of(error))
    }

    fn check_record(&self, record: &[u8]) -> Result<(), &'static str> {
        bytemuck::pod_read_unaligned::<Cell>(record).check()
    }

    fn program(&self, size: Size, parameters: &Parameters) -> Result<Program> {
        Ok(program::program(size, parameters))
    }

    fn host_engine(&self, setup: &Setup<'_>, backend: HostBackend) -> Result<Box<dyn Executor>> {
        Ok(match backend {
            HostBackend::Cpu => Box::new(host::HostEngine::new(cpu::Cpu::new(setup)?, setup)),
            HostBackend::Reference => Box::new(host::HostEngine::new(reference::Reference::new(setup), setup)),
        })
    }

    fn host_bytes(&self, size: Size, backend: HostBackend) -> u64 {
        match backend {
            HostBackend::Cpu => cpu::Cpu::most_bytes(size),
            HostBackend::Reference => reference::Reference::most_bytes(size),
        }
    }

    fn statistics(&self, scenario: &Scenario, census: &[u64], events: &[u64]) -> Statistics {
        counts::statistics(census, events, event_actions::releases_any(scenario))
    }

    fn traffic(&self, scenario: &Scenario, population: u64, events: &[u64]) -> f64 {
        // Memory moves in sectors of 32 bytes, and a ruleset is 16 of them.
        const SECTOR: f64 = 32.0;
        let [cells, births, copies] = [population, events[event::BIRTHS], events[event::TWINS]].map(|it| it as f64);
        let mutated_sectors = 16.0 * (1.0 - (1.0 - scenario.parameters.get(&MUTATION)).powi(16));
        let grid_passes = 32.0 * scenario.size().area() as f64;
        grid_passes + SECTOR * (cells + 2.0 * births * (1.0 + mutated_sectors) + 2.0 * 16.0 * copies)
    }
}
