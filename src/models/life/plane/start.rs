//! Putting a pattern or a soup on the plane, a tile at a time, since a pattern may be mostly gaps.

use std::collections::BTreeMap;

use super::sparse::TILE_BYTES;
use super::tile::{Position, SIDE, Tile, mask_of, tiles_under};
use crate::Result;
use crate::machine::memory;
use crate::model::{Cells, Edit, Parameters, Pieces, Setup};
use crate::models::life::pattern::{Frame, Pattern, Run};
use crate::models::life::settings::{self, PATTERN, SOUP};
use crate::world::{Chance, Key, Rect, Site, Size};

pub fn pieces(setup: &Setup<'_>) -> Result<Pieces> {
    let in_words = |(position, tile): (Position, Tile)| (position.sites().in_words(), tile.0.to_vec());
    if let Some(pattern) = Pattern::from_parameter(&setup.parameters.get(&PATTERN))? {
        let placed = pattern.frame.place_in(Size::PLANE)?;
        return Ok(Box::new(tiles_of(pattern, placed).map(in_words)));
    }
    let key = Key::new(setup.seed, 0, SOUP);
    let soup = settings::soup(setup.parameters).map(|density| soup(setup.start_size, key, density));
    Ok(Box::new(soup.into_iter().flatten().map(in_words)))
}

/// About the memory that the start takes.
pub fn bytes(start_size: Size, parameters: &Parameters) -> Result<u64> {
    let tiles = match Pattern::from_parameter(&parameters.get(&PATTERN))? {
        Some(pattern) => pattern.frame.place_in(Size::PLANE).map(|placed| count_tiles(pattern, placed))?,
        None => {
            settings::soup(parameters).map_or(0, |_| tiles_under(Size::PLANE.centred(start_size).in_words()).area())
        }
    };
    Ok(tiles * TILE_BYTES)
}

/// Adds a pattern's living cells, with its middle at `site`.
pub fn stamp(pattern: Pattern, site: Site) -> Result<Vec<Edit>> {
    let (centred, middle) = (pattern.frame.centred(), Size::PLANE.coordinates(site));
    let placed =
        Frame { corner: [0, 1].map(|axis| middle[axis] + centred.corner[axis]), ..centred }.place_in(Size::PLANE)?;
    // Each tile is held once as an edit, and once on the plane.
    memory::check_room("the pattern", 2 * TILE_BYTES * count_tiles(pattern.clone(), placed))?;
    let edit = |(position, tile): (Position, Tile)| {
        let change = move |cells: &mut Cells| {
            for (site, record) in cells.rect().sites().zip(cells.records_mut()) {
                record[0] |= u8::from(tile.is_alive(site));
            }
        };
        Edit { rect: position.sites(), change: Box::new(change) }
    };
    Ok(tiles_of(pattern, placed).map(edit).collect())
}

/// The columns of the tiles that a run lies in.
fn columns_of(run: &Run) -> std::ops::Range<u32> {
    run.x / SIDE..(run.x + run.length).div_ceil(SIDE)
}

fn tiles_of(pattern: Pattern, placed: Rect) -> impl Iterator<Item = (Position, Tile)> {
    pattern.into_strips(placed, SIDE).flat_map(|runs| {
        let mut tiles = BTreeMap::new();
        for run in runs {
            for x in columns_of(&run) {
                let west = SIDE * x;
                let columns = run.x.saturating_sub(west)..(run.x + run.length - west).min(SIDE);
                let tile = tiles.entry(Position { y: run.y / SIDE, x }).or_insert(Tile::EMPTY);
                tile.0[(run.y % SIDE) as usize] |= mask_of(columns);
            }
        }
        tiles
    })
}

/// This takes time for the runs alone, so a short file of very long ones is refused at once.
fn count_tiles(pattern: Pattern, placed: Rect) -> u64 {
    let of_strip = |mut runs: Vec<Run>| {
        runs.sort_unstable_by_key(|run| run.x);
        let (mut count, mut end) = (0, 0);
        for columns in runs.iter().map(columns_of) {
            count += u64::from(columns.end.saturating_sub(columns.start.max(end)));
            end = end.max(columns.end);
        }
        count
    };
    pattern.into_strips(placed, SIDE).map(of_strip).sum()
}

/// The cells that a bounded world of this size starts with.
fn soup(size: Size, key: Key, density: Chance) -> impl Iterator<Item = (Position, Tile)> {
    let filled = Size::PLANE.centred(size);
    tiles_under(filled.in_words()).sites().map(move |Site { x, y }| {
        let (position, mut tile) = (Position { y, x }, Tile::EMPTY);
        for site in position.sites().intersection(filled).into_iter().flat_map(Rect::sites) {
            if density.happens(key.draw(Site::new(site.x - filled.x, site.y - filled.y), 0)[0]) {
                tile.set_alive(site);
            }
        }
        (position, tile)
    })
}
