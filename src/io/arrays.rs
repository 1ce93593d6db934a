//! A world as NumPy arrays: one `.npy` file for each field of the model's records.

use std::io::Write;

use super::output::Output;
use crate::model::{About, Field};
use crate::sim::Simulation;
use crate::world::Size;
use crate::{Error, Result};

pub fn file_names(about: &About) -> impl Iterator<Item = String> + use<> {
    about.fields.iter().map(|field| format!("{}.npy", field.name))
}

/// Format 1.0: a magic string, a length, and a Python dictionary padded so that the data starts aligned.
// Records are already little-endian bytes, so an array library would add only a call for each of billions of numbers.
fn header(field: &Field, size: Size) -> Vec<u8> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    let last_axis = if field.count == 1 { String::new() } else { format!(", {}", field.count) };
    let (bytes, height, width) = (field.bytes, size.height(), size.width());
    let dictionary =
        format!("{{'descr': '<u{bytes}', 'fortran_order': False, 'shape': ({height}, {width}{last_axis}), }}");
    let length = (MAGIC.len() + 2 + dictionary.len() + 1).next_multiple_of(64) - MAGIC.len() - 2;
    [MAGIC, &(length as u16).to_le_bytes(), format!("{dictionary:<0$}\n", length - 1).as_bytes()].concat()
}

/// `outputs` are in the order of [`file_names`].
pub fn export(world: &mut Simulation, outputs: &[Output]) -> Result<()> {
    let (fields, size) = (world.scenario().model.about().fields, world.scenario().size());
    let mut arrays = Vec::new();
    for (field, output) in fields.iter().zip(outputs) {
        let (path, mut file) = (output.path(), output.replacement()?);
        file.write_all(&header(field, size)).map_err(Error::writing(path))?;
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
