//! Brushes, stamps, and writing the world out as a pattern.

use std::io::Write;
use std::path::Path;

use super::files::RleWriter;
use super::pattern::{Frame, Pattern, Run};
use crate::engine::{Brush, Role, Simulation};
use crate::world::{Edges, Rect, Site};
use crate::{Error, Result};

pub const BRUSHES: &[Brush] = &[
    Brush { name: "Draw", help: "Make cells alive", role: Role::Paint },
    Brush { name: "Erase", help: "Kill cells", role: Role::Erase },
];

/// Adds the pattern's living cells. It wraps round a torus, and is moved clear of a wall.
pub fn stamp(given: &str, site: Site, world: &mut Simulation) -> Result<()> {
    let (pattern, grid) = (Pattern::read(given)?, world.scenario().grid);
    let Rect { width, height, .. } = pattern.frame.centred().place_in(grid.size)?;
    // Each piece is where it starts in the pattern, where it starts in the world, and its length.
    let pieces = |middle: u32, length: u32, side: u32| {
        let start = match grid.edges {
            Edges::Torus => (middle + side - length / 2) % side,
            Edges::Walls => middle.saturating_sub(length / 2).min(side - length),
        };
        let before_edge = length.min(side - start);
        [(0, start, before_edge), (before_edge, 0, length - before_edge)]
    };
    for (from_y, to_y, rows) in pieces(site.y, height, grid.size.height()) {
        for (from_x, to_x, columns) in pieces(site.x, width, grid.size.width()) {
            world.edit(Rect::new(to_x, to_y, columns, rows), |cells| {
                let chunk = cells.rect();
                let part = Rect { x: chunk.x - to_x + from_x, y: chunk.y - to_y + from_y, ..chunk };
                for site in pattern.sites_within(Rect::new(0, 0, width, height), part) {
                    cells.record_mut(Site::new(site.x - from_x + to_x, site.y - from_y + to_y))[0] = 1;
                }
                Ok(())
            })?;
        }
    }
    Ok(())
}

/// Chunks of Life hold whole rows, so no run is cut in two.
fn for_each_run(world: &mut Simulation, rect: Rect, mut visit: impl FnMut(Run) -> Result<()>) -> Result<()> {
    world.read(rect, |cells| {
        for (row, y) in cells.bytes.chunks(rect.width as usize).zip(cells.rect().y - rect.y..) {
            let mut x = 0;
            for alike in row.chunk_by(|a, b| a == b) {
                if alike[0] != 0 {
                    visit(Run { y, x, length: alike.len() as u32 })?;
                }
                x += alike.len() as u32;
            }
        }
        Ok(())
    })
}

/// Reads the world twice, first for its frame, so that memory does not grow with the pattern.
pub fn write_rle(world: &mut Simulation, file: &mut dyn Write, path: &Path) -> Result<()> {
    let scenario = world.scenario().clone();
    let (size, [mut west, mut north, mut east, mut south]) = (scenario.size(), [u32::MAX, u32::MAX, 0, 0]);
    for_each_run(world, size.rect(), |run| {
        [west, north, east, south] = [west.min(run.x), north.min(run.y), east.max(run.x + run.length), run.y + 1];
        Ok(())
    })?;
    let rect = if east == 0 {
        Rect::new(size.width() / 2, size.height() / 2, 0, 0)
    } else {
        Rect::new(west, north, east - west, south - north)
    };
    let corner = [i64::from(rect.x) - i64::from(size.width() / 2), i64::from(rect.y) - i64::from(size.height() / 2)];
    let suffix = match scenario.edges() {
        _ if scenario.horizon.is_some_and(|horizon| world.tick() <= horizon) => String::new(),
        Edges::Torus => format!(":T{},{}", size.width(), size.height()),
        Edges::Walls => format!(":P{},{}", size.width(), size.height()),
    };
    let frame = Frame { corner, width: rect.width, height: rect.height, generation: world.tick() };
    let mut writer = RleWriter::new(frame, Some(&format!("{}{suffix}", scenario.parameters.text("rule"))));
    for_each_run(world, rect, |run| {
        writer.add(run);
        let written = file.write_all(writer.text.as_bytes());
        writer.text.clear();
        written.map_err(Error::writing(path))
    })?;
    file.write_all(writer.finish().as_bytes()).map_err(Error::writing(path))
}
