//! Terrain from a file.

use std::path::Path;

use super::generate::Shape;
use super::{Ground, picture};
use crate::files::{arrays, npy};
use crate::machine::memory;
use crate::model::{ParseNotes, Raster, Zone};
use crate::world::Site;
use crate::{Error, Result, text};

const CHUNK_SITES: u32 = 1 << 20;

pub fn read(path: &Path, notes: &mut ParseNotes) -> Result<Raster> {
    if !path.exists() && path.extension().is_none() {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        text::choose("terrain", name.split(',').next().unwrap_or_default(), &Shape::NAMES)?;
    }
    notes.files.push(path.to_owned());
    match arrays::open_one(path, "terrain") {
        Some(array) => read_array(array?),
        None => picture::read(path, notes),
    }
}

pub fn read_array(mut array: npy::Array<'_>) -> Result<Raster> {
    let path = &array.path.clone();
    let size = arrays::size_of(&array)?;
    if size.area() > Raster::MOST_POINTS {
        return Err(Error::in_file(path, format!("a terrain has up to {} sites", text::grouped(Raster::MOST_POINTS))));
    }
    let mut points = memory::zeroed(size.area() as usize)?;
    for chunk in size.rect().chunks(CHUNK_SITES) {
        let first = size.index(Site::new(chunk.x, chunk.y));
        array.read(chunk, |position, value| {
            let index = first + position;
            if !(0..=Zone::LAST.into()).contains(&value) && value != i128::from(Ground::ROCK.0) {
                let site = Site::new(index as u32 % size.width(), index as u32 / size.width());
                let fault =
                    format!("{value} is not 0 for plain ground, 1 to {} for a zone, or 255 for rock", Zone::LAST);
                return Err(arrays::bad_value(path, size, [site, Site::new(0, 0)], &fault));
            }
            points[index] = value as u8;
            Ok(())
        })?;
    }
    Ok(Raster::new(size.width(), size.height(), points).map_err(|error| error.of_file(path))?.exact())
}
