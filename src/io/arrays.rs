//! A world as NumPy arrays: one `.npy` file for each field of the model's records.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::npy::{self, Array};
use super::output::Output;
use super::overlay::Overlay;
use crate::error::refuse;
use crate::model::{About, Arrival, Cells, Field, Scenario, Species};
use crate::sim::Simulation;
use crate::world::{Fingerprint, Site, Size};
use crate::{Error, Result, text};

pub fn file_name(field: &Field) -> String {
    format!("{}.npy", field.name)
}

/// `outputs` are in the order of `fields`.
pub fn export(world: &mut Simulation, fields: &[Field], outputs: &[Output]) -> Result<()> {
    let size = world.scenario().size();
    let mut arrays = Vec::new();
    for (field, output) in fields.iter().zip(outputs) {
        let (path, mut file) = (output.path(), output.replacement()?);
        file.write_all(&npy::header(field.bytes, &field.shape(size.rect()))).map_err(Error::writing(path))?;
        arrays.push((field, path, file));
    }
    let mut column = Vec::new();
    world.read_fields(size.rect(), fields, |records| {
        arrays.iter_mut().try_for_each(|(field, path, file)| {
            column.clear();
            records.clone().for_each(|record| column.extend_from_slice(&record[field.span()]));
            file.write_all(&column).map_err(Error::writing(path))
        })
    })?;
    arrays.into_iter().try_for_each(|(.., file)| file.commit())
}

/// A folder of arrays whose shapes fit a model and one another.
#[derive(Debug)]
pub struct Import {
    folder: PathBuf,
    overlay: Overlay<'static>,
    pub size: Size,
    pub fingerprint: Fingerprint,
}

impl Import {
    /// The model's first field must be there.
    pub fn open(folder: &Path, about: &'static About) -> Result<Self> {
        if !folder.is_dir() {
            return Err(Error::in_file(folder, "this is not a folder of arrays, such as --export writes"));
        }
        let is_there = |field: &&Field| folder.join(file_name(field)).exists();
        let Some(first) = about.fields.first().filter(is_there) else {
            let names: Vec<String> = about.fields.iter().map(file_name).collect();
            let cause = format!("the model {} takes {}, and needs the first", about.name, names.join(", "));
            return Err(Error::in_file(folder, cause));
        };
        let open = |field| Ok((field, Array::open(&folder.join(file_name(field)))?));
        let arrays: Vec<(&Field, Array)> = about.fields.iter().filter(is_there).map(open).collect::<Result<_>>()?;
        let size = size_of(&arrays[0].1)?;
        let mut overlay = Overlay { arrays, rect: size.rect(), folder: Some(folder.to_owned()) };
        overlay.check_shapes(&format!("beside {}", file_name(first)))?;
        let mut contents = String::new();
        for (field, array) in &mut overlay.arrays {
            contents += &format!("{} {} ", field.name, array.checksum()?);
        }
        Ok(Self { folder: folder.to_owned(), overlay, size, fingerprint: Fingerprint::of(&[contents.as_bytes()]) })
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.overlay.arrays.iter().map(|(_, array)| array.path.as_path())
    }

    pub fn check(&self, scenario: &Scenario) -> Result<()> {
        let outcome = match scenario.about().importer {
            _ if scenario.size() != self.size => {
                Err(Error::Input(format!("its arrays make a {} world, not {}", self.size, scenario.size())))
            }
            Some(importer) => importer.check(&scenario.parameters, &self.overlay.missing(scenario.about())),
            None => Ok(()),
        };
        outcome.map_err(|error| error.of_file(&self.folder))
    }

    /// Writes the cells into an empty world. Returns what the user should hear.
    pub fn fill(&mut self, world: &mut Simulation) -> Result<Vec<String>> {
        let scenario = &world.scenario().clone();
        let missing = &self.overlay.missing(scenario.about());
        let mut arrival =
            Arrival { scenario, missing, is_start: true, added: 0, species: Species::default(), warnings: Vec::new() };
        if scenario.about().importer.is_none() && !missing.is_empty() {
            arrival.warnings.push(format!("it has no array for {}, so that is 0", text::alternatives(missing)));
        }
        for chunk in Cells::chunks(scenario.model, self.size.rect()) {
            let mut cells = Cells::empty(scenario.model, chunk);
            self.overlay.lay(&mut arrival, &mut cells)?;
            world.write_chunk(&cells)?;
        }
        let warnings = world.history_mut().admit(arrival);
        Ok(warnings.iter().map(|warning| format!("{}: {warning}", self.folder.display())).collect())
    }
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
