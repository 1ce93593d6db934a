//! A world from NumPy arrays: one for each field of the model's records.

use std::path::{Path, PathBuf};

use super::npy::{self, Array};
use super::overlay::Overlay;
use crate::error::refuse;
use crate::model::{About, Arrival, Cells, Field, Scenario, Species};
use crate::sim::Simulation;
use crate::world::{Fingerprint, Site, Size};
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
                Err(Error::Input(format!("its arrays make a {} world, not {}", self.size, scenario.size())))
            }
            Some(importer) => importer.check(&scenario.parameters, &missing),
            None if missing.is_empty() => Ok(()),
            None => Err(Error::Input(format!(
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
        let mut arrival =
            Arrival { scenario, missing, is_start: true, added: 0, species: Species::default(), warnings: Vec::new() };
        for chunk in Cells::chunks(scenario.model, self.size.rect()) {
            let mut cells = Cells::empty(scenario.model, chunk);
            self.overlay.lay(&mut arrival, &mut cells)?;
            world.write_chunk(&cells)?;
        }
        let warnings = world.history_mut().admit(arrival);
        Ok(warnings.iter().map(|warning| format!("{}: {warning}", self.path.display())).collect())
    }
}

/// Those of `fields` that a folder or an `.npz` has, in their order.
fn open_all(path: &Path, fields: &'static [Field]) -> Result<Vec<(&'static Field, Array<'static>)>> {
    #[cfg(native)]
    if super::npz::is_one(path) {
        let mut archive = super::npz::Archive::open(path)?;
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

/// An `.npy`, or from an `.npz` its only array or the one called `name`. `None` for a file of another kind.
pub fn open_one(path: &Path, name: &str) -> Option<Result<Array<'static>>> {
    #[cfg(native)]
    if super::npz::is_one(path) {
        return Some(super::npz::Archive::open(path).and_then(|mut archive| match &archive.names()[..] {
            [only] => archive.array(only),
            all if all.iter().any(|it| it == name) => archive.array(name),
            all => Err(Error::in_file(path, format!("it has {} arrays, and none is called {name}", all.len()))),
        }));
    }
    #[cfg(not(native))]
    if super::paths::extension(path).as_deref() == Some("npz") {
        return Some(Err(Error::in_file(path, format!("a page cannot read an .npz. Save the {name} with numpy.save"))));
    }
    let is_named_so = super::paths::extension(path).is_some_and(|ending| ending == "npy" || ending == "npz");
    (npy::is_one(path) || is_named_so).then(|| Array::open(path))
}

/// The world that an array with a value for each site stands for.
pub fn size_of(array: &Array<'_>) -> Result<Size> {
    let read = || match array.shape[..] {
        [height, width] => format!("{width}x{height}").parse(),
        _ => refuse!("its shape must be (height, width), not {}", npy::spelt(&array.shape)),
    };
    read().map_err(|error| error.of_file(&array.path))
}

/// `corner` is the site of the array's first value.
pub fn bad_value(path: &Path, site: Site, corner: Site, fault: &str) -> Error {
    let [row, column] = [site.y - corner.y, site.x - corner.x];
    Error::in_file(path, format!("at the site {site}, which is [{row}, {column}] in NumPy, {fault}"))
}
