//! Land and water: continents from the seed, or the user's own picture.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::settings::{LAND, MAP, TERRAIN};
use super::water;
use crate::Result;
use crate::model::{Attachment, Parameters, Raster};
use crate::world::{Chance, Key, Site, Size};

/// Generated maps have no more points than this along a side, and larger worlds interpolate between them.
const FINEST: u32 = 1024;
/// Positions between points are in this many parts.
const ONE: i64 = 1 << 12;

/// Points on a grid of their own, which is stretched over the world.
pub struct Map {
    world: Size,
    width: u32,
    height: u32,
    points: Points,
}

enum Points {
    /// Water below zero, and smooth between them.
    Heights(Vec<i16>),
    /// A picture keeps its pixels square-edged.
    Pixels(Arc<Raster>),
}

fn between(from: i64, to: i64, part: i64) -> i64 {
    from + (to - from) * part / ONE
}

impl Map {
    /// The map that a world starts on.
    pub fn of(world: Size, seed: u64, parameters: &Parameters) -> Result<Self> {
        match parameters.get(&MAP) {
            None => Ok(Self::generate(world, seed, Chance::new(parameters.get(&LAND)))),
            Some(file) => Self::from_file(world, &file),
        }
    }

    /// A main continent in the middle, with islands around it. `land` is the share of it that is dry.
    fn generate(world: Size, seed: u64, land: Chance) -> Self {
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
        let heights = raw.into_iter().map(|height| (height - sea_level) as i16).collect();
        Self { world, width, height, points: Points::Heights(heights) }
    }

    fn from_file(world: Size, file: &Attachment) -> Result<Self> {
        let raster = match &file.raster {
            Some(raster) => Arc::clone(raster),
            None => Arc::new(water::read_named(file.path.as_deref().unwrap_or(Path::new(&*file.name)))?),
        };
        Ok(Self { world, width: raster.width, height: raster.height, points: Points::Pixels(raster) })
    }

    pub fn is_water(&self, site: Site) -> bool {
        let along =
            |at: u32, points: u32, side: u32| (2 * i64::from(at) + 1) * i64::from(points) * ONE / (2 * i64::from(side));
        let (x, y) = (along(site.x, self.width, self.world.width()), along(site.y, self.height, self.world.height()));
        let index = |x: i64, y: i64| {
            let (x, y) = (x.clamp(0, i64::from(self.width) - 1), y.clamp(0, i64::from(self.height) - 1));
            (y * i64::from(self.width) + x) as usize
        };
        let heights = match &self.points {
            Points::Heights(heights) => heights,
            Points::Pixels(raster) => return raster.points[index(x / ONE, y / ONE)] != 0,
        };
        let point = |x: i64, y: i64| i64::from(heights[index(x, y)]) * ONE;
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
