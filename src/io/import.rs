//! A world from NumPy arrays: one for each field of the model's records.

use std::path::{Path, PathBuf};

use super::overlay::Overlay;
use crate::files::arrays::size_of;
use crate::files::npy::Array;
use crate::model::{About, Cells, Field, ImportContext, Scenario, Species};
use crate::sim::Simulation;
use crate::world::{Fingerprint, Size};
use crate::{Error, Result, text};

pub fn file_name(field: &Field) -> String {
    format!("{}.npy", field.name)
}

/// A folder or an `.npz` of arrays whose shapes fit a model and one another.
#[derive(Debug)]
pub struct Import {
    path: PathBuf,
    overlay: Overlay<'static>,
    pub size: Size,
    pub fingerprint: Fingerprint,
}

impl Import {
    pub fn open(path: &Path, about: &'static About) -> Result<Self> {
        let arrays = open_all(path, about.fields)?;
        let Some(first) = about.fields.first().filter(|first| arrays.iter().any(|(it, _)| it.name == first.name))
        else {
            let names: Vec<String> = about.fields.iter().map(file_name).collect();
            let cause = format!("the model {} takes {}, and needs the first", about.name, names.join(", "));
            return Err(Error::in_file(path, cause));
        };
        let size = size_of(&arrays[0].1)?;
        let mut overlay = Overlay { arrays, rect: size.rect(), folder: Some(path.to_owned()) };
        overlay.check_shapes(&format!("beside {}", file_name(first)))?;
        let mut contents = String::new();
        for (field, array) in &mut overlay.arrays {
            contents += &format!("{} {} ", field.name, array.checksum()?);
        }
        Ok(Self { path: path.to_owned(), overlay, size, fingerprint: Fingerprint::of(&[contents.as_bytes()]) })
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.overlay.arrays.iter().map(|(_, array)| if self.path.is_dir() { array.path.as_path() } else { &self.path })
    }

    pub fn check(&self, scenario: &Scenario) -> Result<()> {
        let missing = self.overlay.missing(scenario.about());
        let outcome = match scenario.about().importer {
            _ if scenario.size() != self.size => {
                Err(Error::input(format!("its arrays make a {} world, not {}", self.size, scenario.size())))
            }
            Some(importer) => importer.check(&scenario.parameters, &missing),
            None if missing.is_empty() => Ok(()),
            None => Err(Error::input(format!(
                "it has no array for {}, and the model {} needs all. For zeros, save `numpy.zeros_like` of another",
                text::alternatives(&missing),
                scenario.model()
            ))),
        };
        outcome.map_err(|error| error.of_file(&self.path))
    }

    /// Writes the cells into an empty world. Returns what the user should hear.
    pub fn fill(&mut self, world: &mut Simulation) -> Result<Vec<String>> {
        let scenario = &world.scenario().clone();
        let missing = &self.overlay.missing(scenario.about());
        let mut import = ImportContext {
            scenario,
            missing,
            is_start: true,
            added: 0,
            species: Species::default(),
            warnings: Vec::new(),
        };
        for chunk in Cells::chunks(scenario.model, self.size.rect()) {
            let mut cells = Cells::empty(scenario.model, chunk);
            self.overlay.lay(&mut import, &mut cells)?;
            world.import_chunk(&cells, self.fingerprint)?;
        }
        let warnings = world.admit(import)?;
        Ok(warnings.iter().map(|warning| format!("{}: {warning}", self.path.display())).collect())
    }
}

/// Those of `fields` that a folder or an `.npz` has, in their order.
fn open_all(path: &Path, fields: &'static [Field]) -> Result<Vec<(&'static Field, Array<'static>)>> {
    #[cfg(native)]
    if crate::files::npz::is_one(path) {
        let mut archive = crate::files::npz::Archive::open(path)?;
        let names = archive.names();
        let there = fields.iter().filter(|field| names.iter().any(|name| name == field.name));
        return there.map(|field| Ok((field, archive.array(field.name)?))).collect();
    }
    if !path.is_dir() {
        return Err(Error::in_file(path, "this is not a folder of arrays or an .npz, such as --export writes"));
    }
    let there = fields.iter().filter(|field| path.join(file_name(field)).exists());
    there.map(|field| Ok((field, Array::open(&path.join(file_name(field)))?))).collect()
}
