//! Painting the ground.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Ground, TERRAIN, Terrain};
use crate::Result;
use crate::model::{Attachment, Raster, Scenario, Stroke, Value};
use crate::world::{Rect, Site, Size};

/// Each stroke packs the whole terrain again, so a larger world is painted at a coarser grain.
const MOST_POINTS: u64 = 1 << 22;

/// The point of one grid that lies under the middle of a point of another.
pub fn under(at: u32, points: u32, side: u32) -> u32 {
    ((2 * u64::from(at) + 1) * u64::from(points) / (2 * u64::from(side))) as u32
}

/// The same scenario with `ground` under the stroke.
pub fn painted(scenario: &Scenario, stroke: &Stroke, ground: Ground) -> Result<Scenario> {
    let (size, terrain) = (scenario.size(), Terrain::of(&scenario.parameters, scenario.size()));
    let grain = (1..).find(|grain: &u32| size.area() <= MOST_POINTS * u64::from(*grain).pow(2)).unwrap_or(1);
    let mut sides = [size.width(), size.height()].map(|side| side.div_ceil(grain));
    if let Terrain::Drawn(raster, _) = &terrain {
        sides = [sides[0].max(raster.width.min(size.width())), sides[1].max(raster.height.min(size.height()))];
    }
    let [width, height] = sides;
    let patches: Vec<Rect> = stroke.patches(size).collect();
    let mut points = vec![0; width as usize * height as usize];
    points.par_chunks_mut(width as usize).zip(0..height).for_each(|(row, y)| {
        let y = under(y, size.height(), height);
        let patch = patches.iter().find(|patch| patch.rows().contains(&y));
        for (point, x) in row.iter_mut().zip(0..) {
            let site = Site::new(under(x, size.width(), width), y);
            let is_covered = patch.is_some_and(|patch| patch.contains(site) && stroke.covers(site));
            *point = if is_covered { ground } else { terrain.at(site) }.0;
        }
    });
    let raster = Some(Arc::new(Raster::new(width, height, points)?));
    let mut painted = scenario.clone();
    painted.parameters.put(TERRAIN.name(), Value::File(Attachment { name: "painted".into(), path: None, raster }));
    Ok(painted)
}

/// Whole rows, outside which two terrains are sure to agree.
pub fn changed_rows(before: &Terrain, after: &Terrain, size: Size) -> Rect {
    let (Terrain::Drawn(old, _), Terrain::Drawn(new, _)) = (before, after) else { return size.rect() };
    if (old.width, old.height) != (new.width, new.height) {
        return size.rect();
    }
    let differs = |y: &u32| {
        let (start, width) = (under(*y, new.height, size.height()) as usize * new.width as usize, new.width as usize);
        old.points[start..][..width] != new.points[start..][..width]
    };
    let (first, last) = ((0..size.height()).find(differs), (0..size.height()).rfind(differs));
    first.zip(last).map_or(Rect::new(0, 0, 0, 0), |(first, last)| Rect::new(0, first, size.width(), last + 1 - first))
}
