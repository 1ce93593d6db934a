//! What all models with individuals have: champions, species and tournaments. A genome crosses as its spelling.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use serde_json::json;

use super::calls;
use super::values::{Engine, Keywords};
use super::world::{Followed, World};
use crate::evolution::{self, ChampionKind, Individual, Tournament};
use crate::experiment::Source;
use crate::experiment::evolution::cells::Placing;
use crate::files::output::Output;
use crate::files::{input, paths};
use crate::model::individuals::events::Founders;
use crate::model::individuals::genomes::MUTATION;
use crate::model::individuals::saved;
use crate::{Registry, Scenario};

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
    has_founder_each: bool,
) -> PyResult<()> {
    let founders = if has_founder_each { Founders::Each } else { Founders::One };
    let placing =
        Placing { mask: mask.as_slice()?, genome: spelt, first_word: energy.map(u32::from), species: name, founders };
    world.with(py, |followed| followed.edit(|world| placing.carry_out(world)))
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
    length: (u64, Option<u64>, u64),
    engine: Engine,
    report: Py<PyAny>,
) -> PyResult<calls::Stoppable> {
    calls::table(py, &report, |watcher| {
        let (ticks, stagger, seeds) = length;
        let usual = Tournament::of(arena.scenario()?, players)?;
        let tournament = Tournament { scenario: keywords.laid_over(usual.scenario)?, ticks, stagger, seeds, ..usual };
        tournament.scenario.check()?;
        tournament.scenario.find_warnings().iter().for_each(|warning| watcher.warn(warning));
        tournament.check()?;
        let table = tournament.play_watched(&engine.options()?, None, watcher)?.results.table();
        let stagger = tournament.stagger();
        let genomes = serde_json::Map::from_iter(tournament.genomes.into_iter().map(|(name, it)| (name, it.into())));
        let scenario = tournament.scenario.to_toml();
        Ok((
            table,
            json!({ "scenario": scenario, "ticks": ticks, "stagger": stagger, "seeds": seeds, "genomes": genomes }),
        ))
    })
}
