//! Terrain from an array or a picture.

use std::path::Path;

use image::Rgba;

use super::Ground;
use super::generate::Shape;
use crate::io::{arrays, image_file, npy};
use crate::machine::memory;
use crate::model::{Edition, Raster, Remarks, Zone};
use crate::world::Site;
use crate::{Error, Result, text};

/// A pixel further than this from every colour of the palette was hardly drawn with it in mind.
const FAR: u32 = 64;
const CHUNK_SITES: u32 = 1 << 20;

pub fn read(path: &Path, _: Edition, remarks: &mut Remarks) -> Result<Raster> {
    if !path.exists() && path.extension().is_none() {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        text::choose("terrain", name.split(',').next().unwrap_or_default(), &Shape::NAMES)?;
    }
    remarks.files.push(path.to_owned());
    let is_array = npy::is_one(path) || path.extension().is_some_and(|ending| ending == "npy" || ending == "npz");
    if is_array { read_array(npy::Array::open(path)?) } else { read_picture(path, remarks) }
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
                return Err(arrays::bad_value(path, site, Site::new(0, 0), &fault));
            }
            points[index] = value as u8;
            Ok(())
        })?;
    }
    Ok(Raster::new(size.width(), size.height(), points).map_err(|error| error.of_file(path))?.exact())
}

fn read_picture(path: &Path, remarks: &mut Remarks) -> Result<Raster> {
    let image = image_file::read(path, "terrain")?;
    // With two greys, the soft edge of a black line does not become a zone.
    let greys = [(255, Ground::PLAIN), (160, Ground::PLAIN), (95, Ground::ROCK), (0, Ground::ROCK)];
    let zones = Zone::all().map(|zone| (Ground::color_of(zone).0, zone.into()));
    let palette: Vec<([u8; 3], Ground)> =
        greys.map(|(grey, ground)| ([grey; 3], ground)).into_iter().chain(zones).collect();
    let mut far = 0;
    let nearest = |&Rgba([red, green, blue, alpha]): &Rgba<u8>| {
        let on_white = [red, green, blue].map(|channel| 255 - u32::from(255 - channel) * u32::from(alpha) / 255);
        let distance = |color: &[u8; 3]| (0..3).map(|at| on_white[at].abs_diff(color[at].into()).pow(2)).sum::<u32>();
        let distances = palette.iter().map(|(color, ground)| (distance(color), *ground));
        let (least, ground) = distances.min_by_key(|(distance, _)| *distance).unwrap_or((0, Ground::PLAIN));
        far += usize::from(least > FAR * FAR && ![Ground::PLAIN, Ground::ROCK].contains(&ground));
        ground.0
    };
    let points: Vec<u8> = image.pixels().map(nearest).collect();
    if far > points.len() / 20 {
        remarks.warnings.push(format!(
            "{}: {}% of it is far from every colour of terrain, and takes the nearest zone",
            path.display(),
            100 * far / points.len()
        ));
    }
    Raster::new(image.width(), image.height(), points).map_err(|error| error.of_file(path))
}
