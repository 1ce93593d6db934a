//! What only the competition has: rulesets, terrain and the atlas.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;

use super::calls;
use super::values::{self, Columns, Numbers};
use super::world::World;
use crate::Result;
use crate::competition::{Atlas, Genome, Rule, Ruleset};
use crate::files::output::Output;
use crate::files::paths::Content;
use crate::models::competition::genome;
use crate::models::competition::terrain::{ground_of, read_array};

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
pub fn atlas(py: Python<'_>, world: &World) -> PyResult<Columns> {
    values::columns(py, &world.with(py, |followed| Ok(Atlas::of(&mut followed.world)?.table()))?)
}
