//! Land and water: continents from the seed, or the user's own picture.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use rayon::prelude::*;

use super::settings::TERRAIN;
use crate::io::input;
use crate::world::{Chance, Key, Site, Size};
use crate::{Error, Result, text};

/// Generated maps have no more points than this along a side, and larger worlds interpolate between them.
const FINEST: u32 = 1024;
const LARGEST_FILE: u64 = 512 << 20;
const LARGEST_IMAGE: u64 = 1 << 30;
/// Positions between points are in this many parts.
const ONE: i64 = 1 << 12;

/// Heights above the sea, on a grid of their own that is stretched over the world.
pub struct Map {
    world: Size,
    width: u32,
    height: u32,
    /// Water below zero.
    heights: Vec<i16>,
    /// A picture keeps its pixels square-edged.
    is_smooth: bool,
}

fn between(from: i64, to: i64, part: i64) -> i64 {
    from + (to - from) * part / ONE
}

impl Map {
    /// A main continent in the middle, with islands around it. `land` is the share of it that is dry.
    pub fn generate(world: Size, seed: u64, land: Chance) -> Self {
        let (width, height, key) = (world.width().min(FINEST), world.height().min(FINEST), Key::new(seed, 0, TERRAIN));
        let longer = i64::from(world.width().max(world.height()));
        let height_at = |index: u32| {
            let shares = [(index % width, width), (index / width, height)]
                .map(|(at, side)| (2 * i64::from(at) + 1) * ONE * 128 / i64::from(side));
            // Noise is measured along the longer side, so that a wide world has more coast and not a stretched one.
            let [x, y] = [shares[0] * i64::from(world.width()), shares[1] * i64::from(world.height())]
                .map(|along| along / longer);
            let rough: i64 = [(5, 900), (11, 640), (23, 330), (47, 160), (97, 80), (199, 40)]
                .into_iter()
                .zip(0..)
                .map(|((cells, amplitude), octave)| {
                    noise(key, octave, x * cells / 256, y * cells / 256) * amplitude / ONE
                })
                .sum();
            let [east, south] = shares.map(|share| share / 128 - ONE);
            let (from_middle, from_rim) = ((east * east + south * south) / ONE, ONE - east.abs().max(south.abs()));
            rough + 2200 * (ONE * 2 / 3 - from_middle).max(0) / ONE - 8000 * (ONE / 8 - from_rim).max(0) / ONE
        };
        let raw: Vec<i64> = (0..width * height).into_par_iter().map(height_at).collect();
        let wet = raw.len() - ((raw.len() as u64 * land.share()) >> 32) as usize;
        let sea_level =
            if wet == raw.len() { i64::from(i16::MAX) / 2 } else { *raw.clone().select_nth_unstable(wet).1 };
        Self {
            world,
            width,
            height,
            heights: raw.into_iter().map(|height| (height - sea_level) as i16).collect(),
            is_smooth: true,
        }
    }

    /// A pixel is water where its blue exceeds both its red and its green.
    pub fn from_image(world: Size, path: &Path) -> Result<Self> {
        let bytes = input::read_bytes(path, LARGEST_FILE)?;
        let pixels = decode(&bytes)
            .map_err(|cause| Error::in_file(path, format!("cannot use it as a map: {cause}")))?
            .into_rgb8();
        let heights =
            pixels.pixels().map(|&image::Rgb([red, green, blue])| -i16::from(blue > red && blue > green)).collect();
        Ok(Self { world, width: pixels.width(), height: pixels.height(), heights, is_smooth: false })
    }

    pub fn is_water(&self, site: Site) -> bool {
        let along =
            |at: u32, points: u32, side: u32| (2 * i64::from(at) + 1) * i64::from(points) * ONE / (2 * i64::from(side));
        let (x, y) = (along(site.x, self.width, self.world.width()), along(site.y, self.height, self.world.height()));
        let point = |x: i64, y: i64| {
            let (x, y) = (x.clamp(0, i64::from(self.width) - 1), y.clamp(0, i64::from(self.height) - 1));
            i64::from(self.heights[(y * i64::from(self.width) + x) as usize]) * ONE
        };
        if !self.is_smooth {
            return point(x / ONE, y / ONE) < 0;
        }
        let [(west, across), (north, down)] =
            [x, y].map(|at| ((at - ONE / 2).div_euclid(ONE), (at - ONE / 2).rem_euclid(ONE)));
        let row = |y| between(point(west, y), point(west + 1, y), across);
        between(row(north), row(north + 1), down) < 0
    }
}

/// Gradient noise from about -ONE to ONE, at a position counted in parts of its cells.
fn noise(key: Key, octave: u32, x: i64, y: i64) -> i64 {
    let (across, down) = (x % ONE, y % ONE);
    let corner = |dx: i64, dy: i64| {
        let slope = key
            .draw(Site::new((x / ONE + dx) as u32, (y / ONE + dy) as u32), octave)
            .map(|word| i64::from(word >> 19) - ONE);
        2 * (slope[0] * (across - dx * ONE) + slope[1] * (down - dy * ONE)) / ONE
    };
    let eased = |part: i64| part * part * (3 * ONE - 2 * part) / (ONE * ONE);
    let row = |dy| between(corner(0, dy), corner(1, dy), eased(across));
    between(row(0), row(1), eased(down))
}

fn decode(bytes: &[u8]) -> Result<DynamicImage, Box<dyn std::error::Error>> {
    let format =
        image::guess_format(bytes).ok().filter(|format| matches!(format, ImageFormat::Png | ImageFormat::Jpeg));
    let format = format.ok_or("it is neither a PNG nor a JPEG")?;
    let damaged = |cause: image::ImageError| format!("the image is damaged: {cause}");
    // The JPEG decoder would fill a missing end with grey, which is land.
    let last = |marker: u8| bytes.windows(2).rposition(|pair| pair == [0xFF, marker]);
    if format == ImageFormat::Jpeg && last(0xD9) < last(0xDA) && last(0xDA).is_some() {
        return Err("the image is damaged: it ends too soon".into());
    }
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged)?;
    if decoder.total_bytes() > LARGEST_IMAGE {
        return Err(format!("its pixels take more than {}", text::bytes(LARGEST_IMAGE)).into());
    }
    let orientation = decoder.orientation().map_err(damaged)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation);
    Ok(image)
}
