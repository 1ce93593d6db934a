//! Laying arrays over a world's cells.

use std::path::{Path, PathBuf};

use crate::files::arrays::bad_value;
use crate::files::npy::{self, Array, Stored};
use crate::model::{About, Cells, Field, ImportContext, NumberKind};
use crate::sim::{Simulation, Values};
use crate::world::{Rect, Site, Size};
use crate::{Error, Result, text};

/// Arrays for some of a model's fields, which all cover one rectangle.
#[derive(Debug)]
pub struct Overlay<'a> {
    pub arrays: Vec<(&'static Field, Array<'a>)>,
    pub rect: Rect,
    /// Where they lie, if on a disk.
    pub folder: Option<PathBuf>,
}

impl Overlay<'_> {
    /// The fields that have no array.
    pub fn missing(&self, about: &About) -> Vec<&'static str> {
        let names = about.fields.iter().map(|field| field.name);
        names.filter(|name| self.arrays.iter().all(|(field, _)| field.name != *name)).collect()
    }

    /// `reason` says what decides the shape.
    pub fn check_shapes(&self, reason: &str) -> Result<()> {
        let Some((field, array)) = self.arrays.iter().find(|(field, array)| array.shape != field.shape(self.rect))
        else {
            return Ok(());
        };
        let [found, wanted] = [&array.shape, &field.shape(self.rect)].map(|shape| npy::spelt(shape));
        Err(Error::in_file(&array.path, format!("its shape is {found}, and {reason} it must be {wanted}")))
    }

    /// Changes a piece of the rectangle, or refuses to.
    pub fn lay(&mut self, import: &mut ImportContext<'_>, cells: &mut Cells) -> Result<()> {
        let (model, before) = (import.scenario.model, cells.clone());
        let (world, corner) = (import.scenario.size(), self.rect.corner());
        self.arrays.iter_mut().try_for_each(|(field, array)| read_field(field, array, world, corner, cells))?;
        let is_living = |record: &[u8]| !Cells::is_empty_record(&record[model.about().fields[0].span()]);
        for (record, old) in cells.records_mut().zip(before.records()) {
            if is_living(old) && !is_living(record) && model.about().code.is_none() {
                model.vacate(record);
            }
        }
        if let Some(importer) = model.about().importer {
            importer.complete(import, &before, cells).map_err(|(name, site, fault)| {
                let array = self.arrays.iter().find(|(field, _)| field.name == name);
                bad_value(array.map_or(Path::new(name), |(_, array)| &array.path), world, [site, corner], &fault)
            })?;
        }
        let Some((site, record, fault)) = cells.first_fault() else { return Ok(()) };
        let value = |(field, array): &(&Field, Array<'_>)| {
            Some(format!(
                "{} has {}",
                array.path.file_name()?.display(),
                field.kind.spell(field.values(record).next()?)
            ))
        };
        let values: Vec<String> = self.arrays.iter().filter_map(value).collect();
        let refusal = Error::input(format!("the cell at {} {fault}: {}", world.name_site(site), values.join(", ")));
        Err(self.folder.iter().fold(refusal, |refusal, folder| refusal.of_file(folder)))
    }

    /// Changes all of a world's rectangle or none of it. Fields with no array stay as they are. Unless the model is
    /// a file, a cell whose first field becomes 0 goes. Returns what the user should hear.
    pub fn write(mut self, world: &mut Simulation) -> Result<Vec<String>> {
        let (scenario, rect) = (&world.scenario().clone(), self.rect);
        world.check_can_cover(rect)?;
        self.check_shapes(&format!("for {}x{} sites", rect.width, rect.height))?;
        let mut import = ImportContext {
            scenario,
            missing: &self.missing(scenario.about()),
            is_start: world.tick() == scenario.first_tick()
                && scenario.about().importer.is_some()
                && world.statistics()?.population() == 0,
            added: world.history().added,
            species: world.history().species.clone(),
            warnings: Vec::new(),
        };
        let mut trial = import.clone();
        Cells::chunks(scenario.model, rect)
            .try_for_each(|chunk| self.lay(&mut trial, &mut world.read_chunk(chunk)?))?;
        world.edit(rect, |cells| self.lay(&mut import, cells))?;
        world.admit(import)
    }
}

impl Simulation {
    /// Replaces one of the model's [fields](About::fields) for the sites of `rect`, as [`Self::array`] gives it. The
    /// values may be of any type that fits.
    ///
    /// # Errors
    /// For an unknown name, the wrong number of values, or a value that the field cannot hold. Nothing then changes.
    pub fn write_array(&mut self, name: &str, rect: Rect, values: &Values) -> Result<()> {
        let (field, (kind, bytes)) = (self.scenario().about().field(name)?, values.as_bytes());
        let arrays = vec![(field, Array::in_memory(name, kind, field.shape(rect), bytes)?)];
        let warnings = Overlay { arrays, rect, folder: None }.write(self)?;
        self.warnings.extend(warnings);
        Ok(())
    }
}

/// `corner` is the site of the array's first value.
fn read_field(field: &Field, array: &mut Array<'_>, world: Size, corner: Site, cells: &mut Cells) -> Result<()> {
    let (chunk, path) = (cells.rect(), array.path.clone());
    let record_bytes = cells.bytes.len() / chunk.area() as usize;
    let mut put = |position: usize, word: Result<u32, String>| {
        let (record, within) = (position / field.count, position % field.count);
        let site = || Site::new(chunk.x + record as u32 % chunk.width, chunk.y + record as u32 / chunk.width);
        let word = word.map_err(|fault| bad_value(&path, world, [site(), corner], &fault))?;
        let start = record * record_bytes + field.span().start + within * field.bytes;
        cells.bytes[start..start + field.bytes].copy_from_slice(&word.to_le_bytes()[..field.bytes]);
        Ok(())
    };
    let in_array = Rect { x: chunk.x - corner.x, y: chunk.y - corner.y, ..chunk };
    let (least, most) = match field.kind {
        NumberKind::Float => return array.read_stored(in_array, |position, value| put(position, float_word(value))),
        NumberKind::Unsigned => (0, (1 << (8 * field.bytes)) - 1),
        NumberKind::Signed => (i32::MIN.into(), i32::MAX.into()),
        NumberKind::Bool => (0, 1),
    };
    let refusal = |value| format!("{value} is not from {} to {}", text::signed(least), text::signed(most));
    let fits = |value: i128| (least.into()..=most.into()).contains(&value);
    array.read(in_array, |position, value| {
        put(position, fits(value).then_some(value as u32).ok_or_else(|| refusal(value)))
    })
}

fn float_word(value: Stored) -> Result<u32, String> {
    match value {
        Stored::Integer(whole) => Ok((whole as f32).to_bits()),
        Stored::Float(double) => {
            NumberKind::float_word(double).ok_or_else(|| format!("{double:e} is too large for an f32"))
        }
    }
}
