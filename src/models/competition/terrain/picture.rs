//! Terrain from a picture.
//!
//! Where an edge has been smoothed or compressed, its pixels mix the colours on both sides, and a mixture may lie
//! nearest to a third zone's colour. So only pixels that are sure take their nearest colour, and the rest choose among
//! those.

use std::path::Path;

use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use rayon::prelude::*;

use super::Ground;
use crate::Result;
use crate::error::refuse;
use crate::files::image_file;
use crate::model::{ParseNotes, Raster, Zone};

/// With two greys, the soft edge of a black line does not become a zone.
const GREYS: [(i32, Ground); 4] = [(255, Ground::PLAIN), (160, Ground::PLAIN), (95, Ground::ROCK), (0, Ground::ROCK)];
/// Any picture may have these, even in lines that are too thin to show it.
const WHITE_AND_BLACK: Entries = 0b1001;
/// A pixel further than this from every colour of the palette was hardly drawn with it in mind.
const FAR: i32 = 64;
/// How far a colour may lie from another, or from a mixture, and still be that.
const NEAR: i32 = 24;
/// Sure colours are looked for in squares of this many pixels, and in up to so many rings of those.
const SQUARE: u32 = 4;
const RINGS: [u32; 3] = [1, 2, 4];

/// How much noise a format adds.
#[derive(Clone, Copy, PartialEq)]
struct Noise {
    /// How far a channel may vary within a patch of one colour.
    in_patches: i32,
    /// How far a pixel on an edge may be from the true mixture of its two sides.
    at_edges: i32,
}

impl Noise {
    const LOSSLESS: Self = Self { in_patches: 6, at_edges: NEAR };
    /// JPEG keeps colour far less well than brightness.
    const JPEG: Self = Self { in_patches: 20, at_edges: 96 };
}

type Color = [i32; 3];
/// A bit for each entry of the palette.
type Entries = u32;

pub fn read(path: &Path, notes: &mut ParseNotes) -> Result<Raster> {
    let (image, format) = image_file::read_as_stored(path, "terrain")?;
    let (width, height, is_jpeg) = (image.width(), image.height(), format == ImageFormat::Jpeg);

    let numbers = if is_jpeg { Ok(None) } else { class_numbers(&image) };
    let points = numbers.map_err(|error| error.of_file(path))?.unwrap_or_else(|| {
        let picture = Picture::new(image.into_rgba8());
        let entries = picture.unmixed(if is_jpeg { Noise::JPEG } else { Noise::LOSSLESS });
        notes.warnings.extend(picture.find_warning(&entries).map(|warning| format!("{}: {warning}", path.display())));
        picture.grounds(&entries)
    });
    Raster::new(width, height, points).map_err(|error| error.of_file(path))
}

/// Gives each pixel the ground of the nearest colour, whatever its neighbours are.
pub fn read_pixel_by_pixel(path: &Path) -> Result<Raster> {
    let image = image_file::read(path, "terrain")?;
    let (width, height, picture) = (image.width(), image.height(), Picture::new(image));
    Raster::new(width, height, picture.grounds(&picture.nearest)).map_err(|error| error.of_file(path))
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
        0 => Ok(None),
        _ if greatest <= Zone::LAST.into() => Ok(Some(numbers.into_iter().map(|number| number as u8).collect())),
        // One dark grey, with or without white, is a drawing of rock.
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

fn is_within(a: Color, b: Color, distance: i32) -> bool {
    distance_squared(a, b) <= i64::from(distance).pow(2)
}

/// The positions, in a grid of this size, of the places up to `reach` from one.
fn square_around([x, y]: [u32; 2], reach: u32, [width, height]: [u32; 2]) -> impl Iterator<Item = usize> {
    let span = move |middle: u32, side: u32| middle.saturating_sub(reach)..(middle + reach + 1).min(side);
    span(y, height).flat_map(move |row| span(x, width).map(move |column| (row * width + column) as usize))
}

/// Where a picture is sure to have each entry of the palette, and in what colour.
struct SureColors {
    /// In squares.
    size: [u32; 2],
    squares: Vec<Entries>,
    anywhere: Entries,
    /// As they were drawn, which need only be near the palette's.
    colors: Vec<Color>,
}

impl SureColors {
    fn of(picture: &Picture, are_sure: &[bool]) -> Self {
        let size = <[u32; 2]>::from(picture.image.dimensions()).map(|side| side.div_ceil(SQUARE));
        let mut squares: Vec<Entries> = vec![0; (size[0] * size[1]) as usize];
        let mut sums = vec![([0i64; 3], 0); picture.palette.len()];
        for index in (0..are_sure.len()).filter(|index| are_sure[*index]) {
            let ([x, y], entry) = (picture.place(index), usize::from(picture.nearest[index]));
            squares[(y / SQUARE * size[0] + x / SQUARE) as usize] |= 1 << entry;
            let (sum, count) = &mut sums[entry];
            sum.iter_mut().zip(picture.color(index)).for_each(|(sum, channel)| *sum += i64::from(channel));
            *count += 1;
        }
        let mean = |((sum, count), (pure, _)): (([i64; 3], i64), &(Color, Ground))| {
            if count == 0 { *pure } else { sum.map(|sum| (sum / count) as i32) }
        };
        let colors = sums.into_iter().zip(&picture.palette).map(mean).collect();
        Self { size, anywhere: squares.iter().fold(WHITE_AND_BLACK, |all, square| all | square), squares, colors }
    }

    fn within(&self, pixel: [u32; 2], rings: u32) -> Entries {
        square_around(pixel.map(|at| at / SQUARE), rings, self.size).fold(0, |all, square| all | self.squares[square])
    }

    fn nearest(&self, color: Color, among: Entries) -> Option<u8> {
        each(among).min_by_key(|entry| distance_squared(color, self.colors[*entry])).map(|entry| entry as u8)
    }

    /// If `color` is within `distance` of a mixture of one entry from each set, returns the entry that it has more of.
    fn greater_part(&self, color: Color, [firsts, seconds]: [Entries; 2], distance: i32) -> Option<u8> {
        let pairs = each(firsts).flat_map(|first| each(seconds).map(move |second| (first, second)));
        let fit = |(first, second): (usize, usize)| {
            let (apart, is_second) = mixture(color, self.colors[first], self.colors[second]);
            (apart, if is_second { second } else { first } as u8)
        };
        pairs.map(fit).min().filter(|(apart, _)| *apart <= i64::from(distance).pow(2)).map(|(_, entry)| entry)
    }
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

    fn grounds(&self, entries: &[u8]) -> Vec<u8> {
        entries.iter().map(|entry| self.palette[usize::from(*entry)].1.0).collect()
    }

    fn place(&self, index: usize) -> [u32; 2] {
        [index as u32 % self.image.width(), index as u32 / self.image.width()]
    }

    fn color(&self, index: usize) -> Color {
        let [x, y] = self.place(index);
        on_white(self.image.get_pixel(x, y))
    }

    /// The pixels up to `reach` from one, across and down.
    fn around(&self, index: usize, reach: u32) -> impl Iterator<Item = usize> {
        square_around(self.place(index), reach, self.image.dimensions().into())
    }

    /// Whether a pixel's colour is surely meant. That holds near a corner of the colour cube, which no mixture reaches;
    /// in a patch of one colour; and in a larger, rough patch whose pixels all have the same nearest entry.
    fn is_sure(&self, index: usize, noise: Noise) -> bool {
        let (color, entry) = (self.color(index), self.nearest[index]);
        let (pure, _) = self.palette[usize::from(entry)];
        let is_alike = |other| minus(self.color(other), color).iter().all(|apart| apart.abs() <= noise.in_patches);
        pure.iter().all(|channel| [0, 255].contains(channel)) && is_within(color, pure, FAR)
            || self.around(index, 2).all(is_alike)
            || self.around(index, 4).all(|other| self.nearest[other] == entry)
    }

    /// An entry for each pixel. One that is not sure takes a sure colour from around it.
    fn unmixed(&self, noise: Noise) -> Vec<u8> {
        // Greys mix only to greys.
        if self.nearest.iter().all(|entry| usize::from(*entry) < GREYS.len()) {
            return self.nearest.clone();
        }
        let all = || (0..self.nearest.len()).into_par_iter();
        let are_sure: Vec<bool> = all().map(|index| self.is_sure(index, noise)).collect();
        let sure = SureColors::of(self, &are_sure);
        let in_mixture = |index: usize| {
            let mut nearby = RINGS.into_iter().map(|rings| sure.within(self.place(index), rings));
            nearby.find_map(|found| sure.greater_part(self.color(index), [found, found], noise.at_edges))
        };
        let is_mixed = |index: usize| {
            let is_apart = |entry: u8| !is_within(self.color(index), sure.colors[usize::from(entry)], NEAR);
            let is_exact = self.color(index) == self.palette[usize::from(self.nearest[index])].0;
            !are_sure[index] && !is_exact && in_mixture(index).is_some_and(is_apart)
        };
        // With hard edges, even a single pixel is meant as it is.
        if noise == Noise::LOSSLESS && !all().any(is_mixed) {
            return self.nearest.clone();
        }
        let entry_of = |index: usize| {
            let (color, place, nearest) = (self.color(index), self.place(index), self.nearest[index]);
            let close = sure.within(place, RINGS[0]);
            let is_pure = noise == Noise::LOSSLESS && is_within(color, self.palette[usize::from(nearest)].0, NEAR / 2);
            // A line may be too thin to have a sure pixel, so its colour is also looked for further afield.
            in_mixture(index)
                .or_else(|| sure.greater_part(color, [close, sure.anywhere], NEAR))
                .or(is_pure.then_some(nearest))
                .or_else(|| RINGS.into_iter().find_map(|rings| sure.nearest(color, sure.within(place, rings))))
                .unwrap_or(nearest)
        };
        all().map(|index| if are_sure[index] { self.nearest[index] } else { entry_of(index) }).collect()
    }

    /// What to say of a picture that was not drawn with the palette.
    fn find_warning(&self, entries: &[u8]) -> Option<String> {
        let is_far = |(index, entry): &(usize, &u8)| {
            let color = self.palette[usize::from(self.nearest[*index])].0;
            usize::from(**entry) >= GREYS.len() && !is_within(self.color(*index), color, FAR)
        };
        let far = entries.iter().enumerate().filter(is_far).count();
        let share = 100 * far / entries.len();
        (far > entries.len() / 20)
            .then(|| format!("{share}% of it is far from every colour of terrain, and takes the nearest zone"))
    }
}
