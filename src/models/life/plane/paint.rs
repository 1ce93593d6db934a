//! Pictures of the plane. Every cell counts, since a sample of a block's sites would miss nearly all of them.

use super::Store;
use super::tile::{SIDE, mask_of};
use crate::world::{Rgb, Shading, Size, View};

/// Light is mixed in so many steps.
const FULL: u32 = 256;
/// A block with any cell has at least this much of a cell's light, so that one spaceship shows from any distance.
const LEAST: u32 = 144;
/// One texel alone would fade in the filter. Where a block is larger than a tile, the four beside it get this much.
const GLOW: u32 = 48;

pub(super) fn texels(store: &impl Store, view: View, shading: &Shading) -> Vec<u32> {
    let [dead, alive] = [shading.palette[0], shading.palette[1]];
    let mixed = |light: u32| {
        let channel = |at: usize| (FULL - light) * u32::from(dead.0[at]).pow(2) + light * u32::from(alive.0[at]).pow(2);
        Rgb([0, 1, 2].map(|at| (channel(at) / FULL).isqrt() as u8)).packed()
    };
    let colors = Vec::from_iter((0..=FULL).map(mixed));
    let area = u64::from(view.block).pow(2);
    let color = |cells: u32| match cells {
        0 => colors[0],
        _ => colors[LEAST as usize + (u64::from(cells) * u64::from(FULL - LEAST) / area) as usize],
    };
    let cells = cells_in_blocks(store, view);
    let mut texels = Vec::from_iter(cells.iter().copied().map(color));
    if view.block > SIDE {
        let width = view.blocks.width as usize;
        for at in (0..cells.len()).filter(|at| cells[*at] > 0) {
            let in_row = [at.wrapping_sub(1), at + 1].into_iter().filter(|beside| beside / width == at / width);
            for beside in in_row.chain([at.wrapping_sub(width), at + width]).filter(|it| cells.get(*it) == Some(&0)) {
                texels[beside] = colors[GLOW as usize];
            }
        }
    }
    texels
}

fn cells_in_blocks(store: &impl Store, view: View) -> Vec<u32> {
    let View { block, blocks, .. } = view;
    let (shown, mut cells) = (view.sites(Size::PLANE), vec![0u32; blocks.area() as usize]);
    store.for_each_tile(shown, |position, tile| {
        let Some(part) = position.sites().intersection(shown) else { return };
        for (row, rows) in pieces(part.y, part.height, block) {
            let words = &tile.0[rows.start as usize..rows.end as usize];
            let any = words.iter().fold(0, |any, word| any | word);
            for (column, columns) in pieces(part.x, part.width, block).take_while(|_| any != 0) {
                let mask = mask_of(columns);
                let count =
                    &mut cells[(row - blocks.y) as usize * blocks.width as usize + (column - blocks.x) as usize];
                *count = count.saturating_add(words.iter().map(|word| (word & mask).count_ones()).sum());
            }
        }
    });
    cells
}

/// Cuts some of a tile's rows or columns at the edges of blocks: each block, with the tile's own lines in it.
fn pieces(start: u32, length: u32, block: u32) -> impl Iterator<Item = (u32, std::ops::Range<u32>)> {
    let (corner, end) = (start - start % SIDE, start + length);
    (start / block..end.div_ceil(block))
        .map(move |at| (at, (at * block).max(start) - corner..(at + 1).saturating_mul(block).min(end) - corner))
}
