//! The rows of a world that one device or one rank holds.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Rect, Size};

/// One run of whole rows: all of them, unless the world is shared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Partition {
    pub first_row: u32,
    pub rows: u32,
}

impl Partition {
    /// A partition has this many, or as many as its model's reach, so it needs no rows from beyond its two neighbours.
    pub const FEWEST_ROWS: u32 = 4;

    pub const fn whole(size: Size) -> Self {
        Self { first_row: 0, rows: size.height() }
    }

    pub const fn end(self) -> u32 {
        self.first_row + self.rows
    }

    pub const fn row_range(self) -> Range<u32> {
        self.first_row..self.end()
    }

    pub const fn rect(self, world: Size) -> Rect {
        Rect::new(0, self.first_row, world.width(), self.rows)
    }

    pub const fn size(self, world: Size) -> Size {
        Size::fixed(world.width(), self.rows)
    }

    /// As much of `rect` as lies in it, which may be no rows.
    pub fn clip(self, rect: Rect) -> Rect {
        let [north, south] = [rect.y, rect.rows().end].map(|row| row.clamp(self.first_row, self.end()));
        Rect::new(rect.x, north, rect.width, south - north)
    }

    /// A whole world needs no halo.
    pub fn with_halo(self, world: Size, depth: u32) -> Haloed {
        Haloed { partition: self, halo: if self.rows == world.height() { 0 } else { depth }, height: world.height() }
    }
}

/// The rows of an array on the host: a partition's, between copies of its neighbours' nearest.
#[derive(Clone, Copy, Debug)]
pub struct Haloed {
    pub partition: Partition,
    halo: u32,
    height: u32,
}

impl Haloed {
    pub const fn rows(self) -> usize {
        (self.partition.rows + 2 * self.halo) as usize
    }

    /// Where a row of the world lies, which may have come round the torus.
    #[inline]
    pub fn position(self, y: u32) -> usize {
        let plain = (y + self.halo) as i32 - self.partition.first_row as i32;
        match plain {
            _ if (plain as usize) < self.rows() => plain as usize,
            ..0 => (plain + self.height as i32) as usize,
            _ => (plain - self.height as i32) as usize,
        }
    }

    /// The partition's own items, in an array with `stride` to a row.
    pub const fn own(self, stride: usize) -> Range<usize> {
        self.halo as usize * stride..(self.halo + self.partition.rows) as usize * stride
    }

    /// The bytes that the northern and the southern neighbour need for their halos.
    pub fn edges<T: bytemuck::Pod>(self, array: &[T]) -> [Vec<u8>; 2] {
        let stride = array.len() / self.rows();
        let (own, length) = (&array[self.own(stride)], self.halo as usize * stride);
        [&own[..length], &own[own.len() - length..]].map(|edge| bytemuck::cast_slice(edge).to_vec())
    }

    /// Takes in what those gave. Nothing comes from beyond a wall.
    pub fn fill_halos<T: bytemuck::Pod>(self, array: &mut [T], edges: &[Vec<u8>; 2]) {
        for (start, edge) in [0, self.own(array.len() / self.rows()).end].into_iter().zip(edges) {
            bytemuck::cast_slice_mut(&mut array[start..])[..edge.len()].copy_from_slice(edge);
        }
    }
}
