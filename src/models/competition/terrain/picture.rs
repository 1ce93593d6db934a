//! Terrain from a picture.
//!
//! Where an edge has been smoothed or compressed, its pixels mix the colours on both sides, and a mixture may lie nearest
//! to a third zone's colour. So only pixels that are sure take their nearest colour, and the rest choose among those.

use std::path::Path;

use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use rayon::prelude::*;

use super::Ground;
use crate::Result;
use crate::error::refuse;
use crate::io::image_file;
use crate::model::{Edition, Raster, Remarks, Zone};

/// With two greys, the soft edge of a black line does not become a zone.
const GREYS: [(i32, Ground); 4] = [(255, Ground::PLAIN), (160, Ground::PLAIN), (95, Ground::ROCK), (0, Ground::ROCK)];
/// A pixel further than this from every colour of the palette was hardly drawn with it in mind.
const FAR: i32 = 64;
/// How far a channel may vary among nine pixels of one colour.
const FLAT: i32 = 6;
/// How far a pixel may lie from a mixture and still be one. JPEG keeps colour far less well than brightness.
const NEAR: i32 = 24;
const NEAR_IN_A_JPEG: i32 = 96;
/// Sure colours are looked for in squares of this many pixels, and in up to so many rings of those.
const SQUARE: u32 = 4;
const RINGS: [u32; 3] = [1, 2, 4];

type Color = [i32; 3];
/// A bit for each entry of the palette.
type Entries = u32;

pub fn read(path: &Path, edition: Edition, remarks: &mut Remarks) -> Result<Raster> {
    let (image, format) = image_file::read_as_stored(path, "terrain")?;
    let (width, height, is_jpeg) = (image.width(), image.height(), format == ImageFormat::Jpeg);
    let is_present = edition == Edition::Present;
    let numbers = if is_present && !is_jpeg { class_numbers(&image) } else { Ok(None) };
    let points = numbers.map_err(|error| error.of_file(path))?.unwrap_or_else(|| {
        let picture = Picture::new(image.into_rgba8());
        let entries = if is_present {
            picture.unmixed(if is_jpeg { NEAR_IN_A_JPEG } else { NEAR })
        } else {
            picture.nearest.clone()
        };
        remarks.warnings.extend(picture.doubt(&entries).map(|doubt| format!("{}: {doubt}", path.display())));
        entries.into_iter().map(|entry| picture.palette[usize::from(entry)].1.0).collect()
    });
    Raster::new(width, height, points).map_err(|error| error.of_file(path))
}

/// The numbers in a grey picture that holds classes, as an array does. As colours they would all be black.
fn class_numbers(image: &DynamicImage) -> Result<Option<Vec<u8>>> {
    const ROCK: u16 = Ground::ROCK.0 as u16;
    let grey = |pixel: &[u16], opaque| (pixel[..3] == [pixel[0]; 3] && pixel[3] == opaque).then_some(pixel[0]);
    let is_class = |number: &u16| *number < FAR as u16 || *number == ROCK;
    let numbers: Option<Vec<u16>> = if image.color().bytes_per_pixel() == image.color().channel_count() {
        let pixels = image::GenericImageView::pixels(image);
        pixels.map(|(.., pixel)| grey(&pixel.0.map(u16::from), 255).filter(is_class)).collect()
    } else {
        image.to_rgba16().pixels().map(|pixel| grey(&pixel.0, u16::MAX).filter(is_class)).collect()
    };
    let Some(numbers) = numbers else { return Ok(None) };
    let greatest = numbers.iter().copied().filter(|number| *number != ROCK).max().unwrap_or(0);
    let is_one_grey = numbers.iter().all(|number| *number == greatest || *number == ROCK);
    match greatest {
        // One dark grey, with or without white, is a drawing of rock.
        0 => Ok(None),
        _ if greatest <= Zone::LAST.into() => Ok(Some(numbers.into_iter().map(|number| number as u8).collect())),
        _ if is_one_grey => Ok(None),
        _ => refuse!(
            "its greys look like class numbers, and {greatest} is not 0 for plain ground, 1 to {} for a zone, or 255 for rock",
            Zone::LAST
        ),
    }
}

fn on_white(&Rgba([red, green, blue, alpha]): &Rgba<u8>) -> Color {
    [red, green, blue].map(|channel| 255 - i32::from(255 - channel) * i32::from(alpha) / 255)
}

fn minus(a: Color, b: Color) -> Color {
    [0, 1, 2].map(|channel| a[channel] - b[channel])
}

fn dot(a: Color, b: Color) -> i64 {
    (0..3).map(|channel| i64::from(a[channel] * b[channel])).sum()
}

fn distance_squared(a: Color, b: Color) -> i64 {
    dot(minus(a, b), minus(a, b))
}

/// The square of how far `color` is from the nearest mixture of two others, and whether that has more of the second.
fn mixture(color: Color, first: Color, second: Color) -> (i64, bool) {
    let (along, length) = (dot(minus(color, first), minus(second, first)), distance_squared(first, second));
    let apart = match () {
        () if along <= 0 => distance_squared(color, first),
        () if along >= length => distance_squared(color, second),
        () => distance_squared(color, first) - along * along / length,
    };
    (apart, 2 * along > length)
}

fn each(entries: Entries) -> impl Iterator<Item = usize> + Clone {
    (0..Entries::BITS as usize).filter(move |entry| entries >> entry & 1 != 0)
}

struct Picture {
    image: RgbaImage,
    palette: Vec<(Color, Ground)>,
    /// For each pixel, the nearest entry.
    nearest: Vec<u8>,
}

impl Picture {
    fn new(image: RgbaImage) -> Self {
        let zones = Zone::all().map(|zone| (Ground::color_of(zone).0.map(i32::from), zone.into()));
        let palette: Vec<(Color, Ground)> =
            GREYS.map(|(grey, ground)| ([grey; 3], ground)).into_iter().chain(zones).collect();
        let nearest =
            |pixel| (0..palette.len()).min_by_key(|entry| distance_squared(on_white(pixel), palette[*entry].0));
        Self { nearest: image.pixels().map(|pixel| nearest(pixel).unwrap_or(0) as u8).collect(), image, palette }
    }

    fn place(&self, index: usize) -> [u32; 2] {
        [index as u32 % self.image.width(), index as u32 / self.image.width()]
    }

    fn color(&self, index: usize) -> Color {
        let [x, y] = self.place(index);
        on_white(self.image.get_pixel(x, y))
    }

    /// Whether it has the palette's very colour, or lies in a patch of one colour.
    fn is_sure(&self, index: usize) -> bool {
        let (color, [x, y]) = (self.color(index), self.place(index));
        let around = [-1, 0, 1].into_iter().flat_map(|down| [-1, 0, 1].map(|across| (across, down)));
        let pixel =
            |(across, down)| self.image.get_pixel_checked(x.checked_add_signed(across)?, y.checked_add_signed(down)?);
        let is_alike = |other| minus(on_white(other), color).iter().all(|apart| apart.abs() <= FLAT);
        color == self.palette[usize::from(self.nearest[index])].0 || around.filter_map(pixel).all(is_alike)
    }

    /// An entry for each pixel. One that is within `near` of a mixture of sure colours takes the greater part of that.
    fn unmixed(&self, near: i32) -> Vec<u8> {
        let are_sure: Vec<bool> = (0..self.nearest.len()).into_par_iter().map(|index| self.is_sure(index)).collect();
        let [across, down] = [self.image.width(), self.image.height()].map(|side| side.div_ceil(SQUARE));
        let mut squares: Vec<Entries> = vec![0; (across * down) as usize];
        let mut sums = vec![([0i64; 3], 0); self.palette.len()];
        for index in (0..are_sure.len()).filter(|index| are_sure[*index]) {
            let ([x, y], entry) = (self.place(index), usize::from(self.nearest[index]));
            squares[(y / SQUARE * across + x / SQUARE) as usize] |= 1 << entry;
            sums[entry].0.iter_mut().zip(self.color(index)).for_each(|(sum, channel)| *sum += i64::from(channel));
            sums[entry].1 += 1;
        }
        // The colours as they were drawn, which need only be near the palette's.
        let mean = |((sum, count), (color, _)): (&([i64; 3], i64), &(Color, Ground))| {
            if *count == 0 { *color } else { sum.map(|sum| (sum / count) as i32) }
        };
        let drawn: Vec<Color> = sums.iter().zip(&self.palette).map(mean).collect();
        let anywhere = squares.iter().fold(0, |all, square| all | square);

        let entry_of = |index: usize| {
            let (color, [x, y]) = (self.color(index), self.place(index).map(|at| at / SQUARE));
            let within = |rings: u32| {
                let span = |middle: u32, side: u32| middle.saturating_sub(rings)..(middle + rings + 1).min(side);
                let rows = span(y, down).flat_map(|row| span(x, across).map(move |column| row * across + column));
                rows.fold(0, |all, square| all | squares[square as usize])
            };
            let explained = |firsts: Entries, seconds: Entries| {
                let pairs = each(firsts).flat_map(|first| each(seconds).map(move |second| (first, second)));
                let fit = |(first, second): (usize, usize)| {
                    let (apart, is_second) = mixture(color, drawn[first], drawn[second]);
                    (apart, if is_second { second } else { first } as u8)
                };
                pairs.map(fit).min().filter(|(apart, _)| *apart <= i64::from(near).pow(2)).map(|(_, entry)| entry)
            };
            // A line may be too thin to have a sure pixel, so its colour is also looked for further afield.
            let (close, palette) = (within(RINGS[0]), (1 << self.palette.len()) - 1);
            (RINGS.into_iter().map(within).find_map(|found| explained(found, found)))
                .or_else(|| explained(close, anywhere))
                .or_else(|| explained(close, palette))
        };
        let chosen = |(index, nearest): (usize, &u8)| {
            if are_sure[index] { *nearest } else { entry_of(index).unwrap_or(*nearest) }
        };
        self.nearest.par_iter().enumerate().map(chosen).collect()
    }

    /// What to say of a picture that was not drawn with the palette.
    fn doubt(&self, entries: &[u8]) -> Option<String> {
        let is_far = |(index, entry): &(usize, &u8)| {
            let color = self.palette[usize::from(self.nearest[*index])].0;
            usize::from(**entry) >= GREYS.len() && distance_squared(self.color(*index), color) > i64::from(FAR).pow(2)
        };
        let far = entries.iter().enumerate().filter(is_far).count();
        let share = 100 * far / entries.len();
        (far > entries.len() / 20)
            .then(|| format!("{share}% of it is far from every colour of terrain, and takes the nearest zone"))
    }
}
