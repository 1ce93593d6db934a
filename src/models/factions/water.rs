//! Telling water from land in a user's picture.

use std::path::Path;

use image::{Rgba, RgbaImage};

use crate::Result;
use crate::files::image_file;
use crate::model::{ParseNotes, Raster};

/// How blue a pixel may be and still count as grey: at the least, and at the most.
const GREY: [u8; 2] = [8, 36];

/// 1 for water, and 0 for land.
pub fn read(path: &Path, notes: &mut ParseNotes) -> Result<Raster> {
    let image = image_file::read(notes.files.push_mut(path.to_owned()), "a map")?;
    let grey = grey_level(&image);
    let raster = raster_of(&image, path, |pixel| pixel[3] < 128 || blueness(pixel) > grey)?;
    if !raster.has(1) {
        let advice = "Water is blue, cyan or transparent, and all else is land";
        notes.warnings.push(format!("{}: the map has no water. {advice}", path.display()));
    }
    Ok(raster)
}

/// Takes any bluish pixel for water. That is what a map means which a saved world names but does not hold.
pub fn read_named(path: &Path) -> Result<Raster> {
    raster_of(&image_file::read(path, "a map")?, path, |&Rgba([red, green, blue, _])| blue > red && blue > green)
}

fn raster_of(image: &RgbaImage, path: &Path, is_water: impl Fn(&Rgba<u8>) -> bool) -> Result<Raster> {
    let points = image.pixels().map(|pixel| u8::from(is_water(pixel))).collect();
    Raster::new(image.width(), image.height(), points).map_err(|error| error.of_file(path))
}

/// How far from grey a pixel is, if its hue is from 170° (turquoise) to just below 300° (purple). Otherwise 0.
fn blueness(&Rgba([red, green, blue, _]): &Rgba<u8>) -> u8 {
    let above_red = |channel: u8| i32::from(channel) - i32::from(red);
    if blue > red && 6 * above_red(blue) >= 5 * above_red(green) { blue.max(green) - red.min(green) } else { 0 }
}

/// A JPEG tints the land beside a strong blue, while a pale map has only a tint for its sea. So the level is a third of
/// the blueness that a hundredth of the picture reaches.
fn grey_level(image: &RgbaImage) -> u8 {
    let mut counts = [0u64; 256];
    image.pixels().for_each(|pixel| counts[usize::from(blueness(pixel))] += 1);
    let mut as_blue = 0;
    let strong = (0..=u8::MAX).rev().find(|level| {
        as_blue += counts[usize::from(*level)];
        100 * as_blue >= image.pixels().len() as u64
    });
    (strong.unwrap_or(0) / 3).clamp(GREY[0], GREY[1])
}
