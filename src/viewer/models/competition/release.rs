//! Where a creature is set loose.

use crate::Result;
use crate::error::refuse;
use crate::model::individuals::labels::first_outsider;
use crate::models::competition::terrain::{Ground, Terrain};
use crate::models::competition::tools;
use crate::sim::Simulation;
use crate::world::{Rect, Site};

/// Places are tried up to so many discs from the middle of the view.
const REACH: i64 = 8;
/// A place is judged by about so many of its rows and columns.
const SAMPLES: u32 = 16;

/// The nearest place to the middle of `view` that is mostly open ground, and has no creature that was released before.
/// Failing that it is the nearest with any open ground, and last the nearest with a creature.
pub fn find_room(world: &mut Simulation, view: Rect, width: u32) -> Result<Site> {
    let size = world.scenario().size();
    let terrain = Terrain::of(&world.scenario().parameters, size);
    let middle = Site::new(view.x + view.width / 2, view.y + view.height / 2);
    let moved = |from: u32, discs: i64| u32::try_from(i64::from(from) + discs * i64::from(width + 1)).ok();
    let offsets = (-REACH..=REACH).flat_map(|down| (-REACH..=REACH).map(move |across| [across, down]));
    let mut places = Vec::new();
    for [across, down] in offsets {
        let Some(site) = moved(middle.x, across).zip(moved(middle.y, down)).map(|(x, y)| Site::new(x, y)) else {
            continue;
        };
        if !size.rect().contains(site) {
            continue;
        }
        // This square lies inside the disc.
        let core = Rect::from(site).grown(width / 3, size);
        let sampled = spread(core.rows()).flat_map(|y| spread(core.columns()).map(move |x| Site::new(x, y)));
        let (rock, open): (Vec<Site>, Vec<Site>) = sampled.partition(|site| terrain.at(*site) == Ground::ROCK);
        if !open.is_empty() {
            places.push(((rock.len() > open.len(), !view.contains(site), across.pow(2) + down.pow(2)), site));
        }
    }
    places.sort_by_key(|(rank, _)| *rank);
    for (_, site) in &places {
        if !has_creature(world, Rect::from(*site).grown(width / 2, size))? {
            return Ok(*site);
        }
    }
    let Some((_, nearest)) = places.first() else {
        refuse!("nothing was released, since there is only rock here. Paint some of it plain, or look elsewhere")
    };
    Ok(*nearest)
}

fn spread(range: std::ops::Range<u32>) -> impl Iterator<Item = u32> {
    let step = (range.end - range.start).div_ceil(SAMPLES);
    range.step_by(step as usize)
}

fn has_creature(world: &mut Simulation, place: Rect) -> Result<bool> {
    let first_outsider = first_outsider(world.scenario().size());
    for y in spread(place.rows()) {
        let row = world.read_chunk(Rect { y, height: 1, ..place })?;
        let mut cells = row.bytes.chunks(world.scenario().about().record_bytes).filter_map(tools::living);
        if cells.any(|cell| cell.founder() >= first_outsider) {
            return Ok(true);
        }
    }
    Ok(false)
}
