//! A world as NumPy arrays: a folder with an `.npy` file for each field, or the same in one `.npz`.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::import::{CORNER, array_names, file_name};
use crate::files::npy;
use crate::files::output::Output;
use crate::files::paths::{self, Content};
use crate::files::previous::{self, Previous};
use crate::model::{About, Field};
use crate::sim::Simulation;
use crate::world::{Rect, Size};
use crate::{Error, Result};

/// An export whose files are held.
pub struct Export {
    path: PathBuf,
    fields: Vec<Field>,
    /// One for each field, or the one `.npz`.
    outputs: Vec<Output>,
}

fn is_archive(path: &Path) -> bool {
    cfg!(native) && paths::extension(path).as_deref() == Some("npz")
}

impl Export {
    pub fn hold(path: &Path, fields: Vec<Field>) -> Result<Self> {
        Content::ARRAYS.check_name(path)?;
        let outputs = match is_archive(path) {
            true => vec![Output::hold(path)?],
            false => Output::hold_in_folder(path, fields.iter().map(|field| file_name(field.name)))?,
        };
        Ok(Self { path: path.to_owned(), fields, outputs })
    }

    /// The files in a folder that an export to that folder replaces or sets aside.
    pub fn files_within(path: &Path, about: &About) -> impl Iterator<Item = PathBuf> {
        array_names(about).filter(|_| !is_archive(path)).map(|name| path.join(file_name(name)))
    }

    pub fn write(&self, world: &mut Simulation, warn: impl FnOnce(String)) -> Result<()> {
        let extent = world.extent();
        world.check_can_cover(extent).map_err(|error| error.of_file(&self.path))?;
        let corner = world.scenario().is_endless().then(|| npy::of_numbers(&Size::PLANE.coordinates(extent.corner())));
        #[cfg(native)]
        if is_archive(&self.path) {
            let mut file = self.outputs[0].replacement()?;
            let names = self.fields.iter().map(|field| field.name).chain(corner.as_ref().map(|_| CORNER));
            let array = |at: usize, to: &mut dyn Write| match self.fields.get(at) {
                Some(field) => write_arrays(world, extent, &[*field], &mut [(to, &self.path)]),
                None => to.write_all(corner.as_deref().unwrap_or_default()).map_err(Error::writing(&self.path)),
            };
            crate::files::npz::write(&mut file, &self.path, &Vec::from_iter(names), array)?;
            return file.commit();
        }
        let mut outputs = self.outputs.clone();
        outputs.extend(corner.as_ref().map(|_| Output::now(&self.path.join(file_name(CORNER)))).transpose()?);
        let mut files = outputs.iter().map(Output::replacement).collect::<Result<Vec<_>>>()?;
        let to = files.iter_mut().zip(&outputs).map(|(file, output)| (file as &mut dyn Write, output.path()));
        write_arrays(world, extent, &self.fields, &mut Vec::from_iter(to))?;
        if let Some((corner, file)) = corner.zip(files.last_mut()) {
            file.write_all(&corner).map_err(Error::writing(&self.path))?;
        }
        files.iter_mut().try_for_each(|file| file.sync().map_err(Error::writing(&self.path)))?;
        self.set_aside_all_but(&outputs, world.scenario().about(), warn)?;
        // An import needs the first array. It goes first and comes last, so that no kill leaves two exports mixed.
        if let [first, _, ..] = &outputs[..] {
            first.destination().inspect(|path| drop(std::fs::remove_file(path)));
        }
        files.into_iter().rev().try_for_each(|file| file.commit())
    }

    /// Arrays that an earlier export left would be imported as if they were of this world.
    fn set_aside_all_but(&self, ours: &[Output], about: &About, warn: impl FnOnce(String)) -> Result<()> {
        let is_stale = |path: &PathBuf| path.exists() && ours.iter().all(|output| output.path() != path);
        let stale = Self::files_within(&self.path, about).filter(is_stale).map(|path| Output::now(&path));
        let stale = stale.collect::<Result<Vec<_>>>()?;
        if !stale.is_empty() {
            warn(format!(
                "the arrays of an earlier export are set aside: {}",
                Previous::keep(&stale, previous::length)?
            ));
        }
        Ok(())
    }
}

/// Reads the world once for all of `fields`, each of which has a file, with its path for errors.
fn write_arrays(
    world: &mut Simulation,
    whole: Rect,
    fields: &[Field],
    files: &mut [(&mut dyn Write, &Path)],
) -> Result<()> {
    for (field, (file, path)) in fields.iter().zip(files.iter_mut()) {
        file.write_all(&npy::header(&field.array_type(), &field.shape(whole))).map_err(Error::writing(path))?;
    }
    let mut column = Vec::new();
    world.read_fields(whole, fields, |records| {
        fields.iter().zip(files.iter_mut()).try_for_each(|(field, (file, path))| {
            let bytes = field.count * field.array_bytes();
            column.resize(records.len() * bytes, 0);
            records
                .clone()
                .zip(column.chunks_exact_mut(bytes))
                .for_each(|(record, to)| field.copy_to_array(record, to));
            file.write_all(&column).map_err(Error::writing(path))
        })
    })
}
