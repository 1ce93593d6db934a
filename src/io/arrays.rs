//! A world as NumPy arrays: one `.npy` file for each field of the model's records.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::npy::{self, Array};
use super::output::Output;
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
        file.write_all(&npy::header(field.bytes, &shape(field, size))).map_err(Error::writing(path))?;
        arrays.push((field, path, file));
    }
    let mut column = Vec::new();
    world.read(size.rect(), |cells| {
        arrays.iter_mut().try_for_each(|(field, path, file)| {
            column.clear();
            cells.records().for_each(|record| column.extend_from_slice(&record[field.span()]));
            file.write_all(&column).map_err(Error::writing(path))
        })
    })?;
    arrays.into_iter().try_for_each(|(.., file)| file.commit())
}

fn shape(field: &Field, size: Size) -> Vec<u64> {
    let sides = [size.height(), size.width()].map(u64::from);
    sides.into_iter().chain((field.count > 1).then_some(field.count as u64)).collect()
}

/// A folder of arrays whose shapes fit a model and one another.
#[derive(Debug)]
pub struct Import {
    folder: PathBuf,
    arrays: Vec<(&'static Field, Array)>,
    missing: Vec<&'static str>,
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
        let mut arrays: Vec<(&Field, Array)> = about.fields.iter().filter(is_there).map(open).collect::<Result<_>>()?;
        let size = size_of(&arrays[0].1)?;
        let mut contents = String::new();
        for (field, array) in &mut arrays {
            if array.shape != shape(field, size) {
                let [found, wanted] = [&array.shape, &shape(field, size)].map(|shape| npy::spelt(shape));
                let cause = format!("its shape is {found}, and beside {} it must be {wanted}", file_name(first));
                return Err(Error::in_file(&array.path, cause));
            }
            contents += &format!("{} {} ", field.name, array.checksum()?);
        }
        let missing = about.fields.iter().filter(|field| !is_there(field)).map(|field| field.name).collect();
        Ok(Self {
            folder: folder.to_owned(),
            arrays,
            missing,
            size,
            fingerprint: Fingerprint::of(&[contents.as_bytes()]),
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.arrays.iter().map(|(_, array)| array.path.as_path())
    }

    pub fn check(&self, scenario: &Scenario) -> Result<()> {
        let outcome = match scenario.about().importer {
            _ if scenario.size() != self.size => {
                Err(Error::Input(format!("its arrays make a {} world, not {}", self.size, scenario.size())))
            }
            Some(importer) => importer.check(&scenario.parameters, &self.missing),
            None => Ok(()),
        };
        outcome.map_err(|error| error.of_file(&self.folder))
    }

    /// Writes the cells into an empty world. Returns what the user should hear.
    pub fn fill(&mut self, world: &mut Simulation) -> Result<Vec<String>> {
        let scenario = &world.scenario().clone();
        let missing = &self.missing.clone();
        let mut arrival = Arrival { scenario, missing, added: 0, species: Species::default(), warnings: Vec::new() };
        if scenario.about().importer.is_none() && !missing.is_empty() {
            arrival.warnings.push(format!("it has no array for {}, so that is 0", text::alternatives(missing)));
        }
        for chunk in Cells::chunks(scenario.model, self.size.rect()) {
            let mut cells = Cells::empty(scenario.model, chunk);
            self.arrays.iter_mut().try_for_each(|(field, array)| read_field(field, array, &mut cells))?;
            if let Some(importer) = scenario.about().importer {
                importer.complete(&mut arrival, &mut cells).map_err(|(field, site, fault)| {
                    bad_value(&self.folder.join(format!("{field}.npy")), site, &fault)
                })?;
            }
            if let Some((site, record, fault)) = cells.first_fault() {
                let value = |(field, _): &(&Field, _)| {
                    Some(format!("{} has {}", file_name(field), field.values(record).next()?))
                };
                let values: Vec<String> = self.arrays.iter().filter_map(value).collect();
                return Err(Error::in_file(&self.folder, format!("the cell at {site} {fault}: {}", values.join(", "))));
            }
            world.write_chunk(&cells)?;
        }
        let history = world.history_mut();
        (history.added, history.species) = (arrival.added, arrival.species);
        Ok(arrival.warnings.iter().map(|warning| format!("{}: {warning}", self.folder.display())).collect())
    }
}

/// The world that an array with a value for each site stands for.
pub fn size_of(array: &Array) -> Result<Size> {
    let read = || match array.shape[..] {
        [height, width] => format!("{width}x{height}").parse(),
        _ => refuse!("its shape must be (height, width), not {}", npy::spelt(&array.shape)),
    };
    read().map_err(|error| error.of_file(&array.path))
}

pub fn bad_value(path: &Path, site: Site, fault: &str) -> Error {
    Error::in_file(path, format!("at the site {site}, which is [{}, {}] in NumPy, {fault}", site.y, site.x))
}

fn read_field(field: &Field, array: &mut Array, cells: &mut Cells) -> Result<()> {
    let (chunk, path) = (cells.rect(), array.path.clone());
    let most = (1i128 << (8 * field.bytes)) - 1;
    let record_bytes = cells.bytes.len() / chunk.area() as usize;
    array.read(chunk, |position, value| {
        let (record, within) = (position / field.count, position % field.count);
        if !(0..=most).contains(&value) {
            let site = Site::new(chunk.x + record as u32 % chunk.width, chunk.y + record as u32 / chunk.width);
            return Err(bad_value(&path, site, &format!("{value} is not from 0 to {}", text::grouped(most as u64))));
        }
        let start = record * record_bytes + field.span().start + within * field.bytes;
        cells.bytes[start..start + field.bytes].copy_from_slice(&value.to_le_bytes()[..field.bytes]);
        Ok(())
    })
}
