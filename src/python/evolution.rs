//! What all models with individuals have: champions, species, trees and tournaments. A genome crosses as its spelling.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use super::calls;
use super::values::{self, Columns, Engine, Keywords};
use super::world::{Followed, World};
use crate::evolution::{self, ChampionKind, Individual, Phylogeny, Tournament};
use crate::experiment::Source;
use crate::experiment::evolution::cells;
use crate::files::output::Output;
use crate::files::{input, paths};
use crate::model::individuals::genomes::MUTATION;
use crate::model::individuals::saved;
use crate::{Registry, Scenario, Simulation, text};

/// An individual's fields, genes, note and model.
type Parts = (BTreeMap<String, Vec<f64>>, Vec<u16>, String, Option<(String, String)>);

fn individual((cell, genes, note, model): Parts) -> Individual {
    Individual { cell, genes, note, model }
}

/// Whether a spelling or a path is an individual's, and not a ruleset's.
#[pyfunction]
pub fn is_individual(given: &str) -> bool {
    let path = Path::new(given);
    let text = input::open(path).and_then(|file| input::read_text(file, path, "a genome"));
    given.trim().starts_with(saved::SPELT) || text.is_ok_and(|text| saved::is_individual(&text))
}

/// With any name.
#[pyfunction]
pub fn load_individual(py: Python<'_>, given: &str) -> PyResult<(Parts, Option<String>)> {
    let (name, Individual { cell, genes, note, model }) =
        calls::short(py, || Individual::named(given, Some(Path::new("")), &mut Vec::new()))?;
    Ok(((cell, genes, note, model), name))
}

#[pyfunction]
pub fn save_individual(py: Python<'_>, parts: Parts, path: PathBuf) -> PyResult<()> {
    calls::short(py, || {
        paths::Content::JSON.check_name(&path)?;
        Output::hold(&path)?.write_text(&individual(parts).to_json())
    })
}

#[pyfunction]
pub fn spell_individual(parts: Parts) -> String {
    individual(parts).to_string()
}

#[pyfunction]
pub fn place(
    py: Python<'_>,
    world: &World,
    mask: PyReadonlyArray1<'_, u8>,
    spelt: &str,
    energy: Option<u16>,
    name: &str,
) -> PyResult<()> {
    let mask = mask.as_slice()?;
    world.with(py, |followed| followed.edit(|world| cells::place(world, mask, spelt, energy.map(u32::from), name)))
}

/// Its spelling, its note, and for a model file, that file's text.
#[pyfunction]
pub fn champion(py: Python<'_>, world: &World, kind: &str) -> PyResult<(String, String, Option<&'static str>)> {
    world.with(py, |Followed { world, .. }| {
        let (genome, note) = ChampionKind::named(kind)?.find(world)?;
        Ok((world.scenario().heredity()?.spell(&genome), note, world.scenario().about().code.map(|code| code.text())))
    })
}

#[pyfunction]
pub fn species(py: Python<'_>, world: &World) -> PyResult<Vec<(String, u64)>> {
    world.with(py, |followed| evolution::species(&mut followed.world))
}

/// With no interval, it stops.
#[pyfunction]
pub fn trace(py: Python<'_>, world: &World, every: Option<NonZeroU64>, genomes: bool) -> PyResult<()> {
    world.with(py, |Followed { world, tree, .. }| {
        *tree = every.map(|every| Phylogeny::begin_with(world, every, genomes)).transpose()?;
        Ok(())
    })
}

/// The tree that is being kept. Failing that, one is found by running the world's history again, or else begun now.
#[pyfunction]
pub fn phylogeny(
    py: Python<'_>,
    world: &World,
    sample: u64,
    every: NonZeroU64,
    report: Py<PyAny>,
) -> PyResult<Columns> {
    let found = world.with(py, |Followed { world, options, tree, warnings }| {
        let tree = match tree {
            Some(tree) => tree,
            None if let Some(timeline) = &world.history().timeline => {
                world.scenario().heredity()?;
                return Ok(Err((Arc::clone(timeline), world.tick(), options.clone())));
            }
            None => {
                let tree = tree.insert(Phylogeny::begin(world, every)?);
                warnings.push(format!(
                    "the family tree starts only now, at tick {}, as this world cannot be run again: its edits are too \
                     large to carry, or it came from a snapshot with no log of them. Call trace() before step()",
                    text::grouped(world.tick())
                ));
                tree
            }
        };
        tree.table_so_far(world, sample).map(Ok)
    })?;
    let table = found.or_else(|(timeline, end, options)| {
        calls::long(py, &report, |watcher| {
            let mut again = Simulation::new(&timeline.origin, &options)?;
            let tree = Phylogeny::along(&timeline, &mut again, end, every, |tick| watcher.runs_done(tick, end))?;
            tree.into_table(&mut again, sample)
        })
    })?;
    values::columns(py, &table)
}

/// A model file's name and text, or else what a world could start from.
#[derive(FromPyObject)]
pub enum Arena {
    Text(String, String),
    Source(PathBuf),
}

impl Arena {
    fn scenario(&self) -> crate::Result<Scenario> {
        match self {
            Self::Text(name, text) => Scenario::from_wgsl(name, text),
            Self::Source(path) => Ok(Source::open(&Registry::built_in(), Some(path))?.scenario),
        }
    }
}

/// Whether a model has the parameter `mutation`. One with no individuals is refused.
#[pyfunction]
pub fn mutates(py: Python<'_>, arena: Arena) -> PyResult<bool> {
    calls::short(py, || {
        let scenario = arena.scenario()?;
        scenario.heredity().map(|_| scenario.parameters.value(MUTATION).is_some())
    })
}

#[pyfunction]
pub fn tournament(
    py: Python<'_>,
    arena: Arena,
    players: Vec<(String, String)>,
    keywords: Keywords,
    length: [u64; 2],
    engine: Engine,
    report: Py<PyAny>,
) -> PyResult<calls::Stoppable> {
    calls::table(py, &report, |watcher| {
        let [ticks, seeds] = length;
        let usual = Tournament::of(arena.scenario()?, players)?;
        let tournament = Tournament { scenario: keywords.laid_over(usual.scenario)?, ticks, seeds, ..usual };
        tournament.scenario.check()?;
        tournament.scenario.find_warnings().iter().for_each(|warning| watcher.warn(warning));
        tournament.check()?;
        Ok(tournament.play_watched(&engine.options()?, None, watcher)?.results.table())
    })
}
