//! What only the competition has: genomes, species, terrain, trees and tournaments.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use super::calls;
use super::values::{self, Columns, Engine, Keywords, Numbers};
use super::world::{Followed, World};
use crate::competition::{self, Atlas, Genome, Phylogeny, Rule, Ruleset, Tournament};
use crate::experiment::models::competition::cells;
use crate::files::output::Output;
use crate::files::paths::Content;
use crate::models::competition::terrain::{ground_of, read_array};
use crate::models::competition::{check_model, genome};
use crate::{Result, Simulation, text};

/// A genome's rules, each as `rules.npy` has it.
#[derive(FromPyObject, IntoPyObject)]
pub struct Bits([u16; 256]);

impl Bits {
    fn of(rules: &Ruleset) -> Self {
        Self(rules.map(Rule::bits))
    }

    fn rules(&self) -> Result<Ruleset> {
        self.0.iter().try_for_each(|bits| Rule::from_bits(*bits).map(drop)).map(|()| bytemuck::cast(self.0))
    }
}

/// With its note, and any name.
#[pyfunction]
pub fn load_genome(py: Python<'_>, given: &str) -> PyResult<(Bits, String, Option<String>)> {
    let (name, genome) = calls::short(py, || genome::named(given, Some(Path::new("")), &mut Vec::new()))?;
    Ok((Bits::of(&genome.rules), genome.note, name))
}

#[pyfunction]
pub fn save_genome(py: Python<'_>, bits: Bits, note: String, path: PathBuf) -> PyResult<()> {
    calls::short(py, || {
        Content::JSON.check_name(&path)?;
        Output::hold(&path)?.write_text(&Genome { rules: bits.rules()?, note }.to_json())
    })
}

#[pyfunction]
pub fn spell_genome(py: Python<'_>, bits: Bits) -> PyResult<String> {
    calls::short(py, || Ok(genome::spelling(&[bits.rules()?])))
}

/// As `[attached]` holds it.
#[pyfunction]
pub fn read_terrain(py: Python<'_>, numbers: Numbers<'_>) -> PyResult<String> {
    let array = numbers.array()?;
    calls::short(py, || Ok(read_array(array)?.spelling))
}

#[pyfunction]
pub fn terrain(py: Python<'_>, world: &World) -> PyResult<Py<PyAny>> {
    let (ground, size) = world.with(py, |it| Ok((ground_of(it.world.scenario())?, it.world.scenario().size())))?;
    values::shaped(py, ground, vec![size.height() as usize, size.width() as usize])
}

#[pyfunction]
pub fn place(
    py: Python<'_>,
    world: &World,
    mask: PyReadonlyArray1<'_, u8>,
    bits: Bits,
    energy: Option<u16>,
    name: &str,
) -> PyResult<()> {
    let mask = mask.as_slice()?;
    world.with(py, |followed| followed.edit(|world| cells::place(world, mask, &bits.rules()?, energy, name)))
}

/// With its note.
#[pyfunction]
pub fn champion(py: Python<'_>, world: &World, kind: &str) -> PyResult<(Bits, String)> {
    let genome = world.with(py, |followed| {
        let kind = text::choose("kind of champion", kind, &["consensus", "medoid", "sample"])?;
        [competition::consensus, competition::medoid, competition::sample][kind](&mut followed.world)
    })?;
    Ok((Bits::of(&genome.rules), genome.note))
}

#[pyfunction]
pub fn species(py: Python<'_>, world: &World) -> PyResult<Vec<(String, u64)>> {
    world.with(py, |followed| competition::species(&mut followed.world))
}

#[pyfunction]
pub fn atlas(py: Python<'_>, world: &World) -> PyResult<Columns> {
    values::columns(py, &world.with(py, |followed| Ok(Atlas::of(&mut followed.world)?.table()))?)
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
                check_model(world.scenario())?;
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

#[pyfunction]
pub fn tournament(
    py: Python<'_>,
    players: Vec<(String, Bits)>,
    keywords: Keywords,
    ticks: u64,
    seeds: u64,
    engine: Engine,
    report: Py<PyAny>,
) -> PyResult<calls::Stoppable> {
    calls::table(py, &report, |watcher| {
        let genomes = players.into_iter().map(|(name, bits)| Ok((name, Genome::new(bits.rules()?))));
        let usual = Tournament::new(genomes.collect::<Result<Vec<_>>>()?)?;
        let tournament = Tournament { scenario: keywords.laid_over(usual.scenario)?, ticks, seeds, ..usual };
        tournament.scenario.check()?;
        tournament.scenario.find_warnings().iter().for_each(|warning| watcher.warn(warning));
        tournament.check()?;
        Ok(tournament.play_watched(&engine.options()?, None, watcher)?.results.table())
    })
}
