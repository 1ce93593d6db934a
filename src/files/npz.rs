//! NumPy's `.npz`, which is a zip file of `.npy` files.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::input;
use super::npy::Array;
use crate::{Error, Result};

/// Whether the file starts as a zip file does.
pub fn is_one(path: &Path) -> bool {
    input::starts_with(path, b"PK")
}

pub struct Archive {
    path: PathBuf,
    zip: ZipArchive<File>,
}

fn damaged(path: &Path, cause: zip::result::ZipError) -> Error {
    Error::in_file(path, format!("the .npz is truncated or damaged: {cause}"))
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            zip: ZipArchive::new(input::open(path)?).map_err(|cause| damaged(path, cause))?,
        })
    }

    /// The names of its arrays.
    pub fn names(&self) -> Vec<String> {
        self.zip.file_names().filter_map(|name| Some(name.ok()?.strip_suffix(".npy")?.to_owned())).collect()
    }

    /// An array may be compressed, so all of it is read into memory.
    pub fn array(&mut self, name: &str) -> Result<Array<'static>> {
        let name = format!("{name}.npy");
        let entry = self.zip.by_name(&name).map_err(|cause| damaged(&self.path, cause))?;
        Array::read_whole(entry, &self.path.join(name))
    }
}

/// Uncompressed, as `numpy.savez` leaves it. `array` writes the `.npy` of the name at a position. `path` is for errors.
pub fn write(
    file: impl Write + Seek,
    path: &Path,
    names: &[&str],
    mut array: impl FnMut(usize, &mut dyn Write) -> Result<()>,
) -> Result<()> {
    let mut zip = ZipWriter::new(file);
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    for (position, name) in names.iter().enumerate() {
        zip.start_file(format!("{name}.npy"), options).map_err(Error::writing(path))?;
        array(position, &mut zip)?;
    }
    zip.finish().map(drop).map_err(Error::writing(path))
}
