//! How the CPU keeps a world: a plane for each word of a cell, with a margin as wide as the reach all round.
//!
//! A neighbour then lies a fixed distance away in memory, so a run of sites reads its neighbours in place. Such a run
//! goes straight on through the margins from one row to the next, and whatever it works out there is thrown away.

use std::ops::Range;

use crate::world::{Band, Edges, Grid, Partition, Site, Size};

/// The sites that each instruction covers. Fewer pay more for dispatch, and more leave a core's first cache.
pub const LANES: usize = 1024;

#[derive(Clone, Copy)]
pub struct Shape {
    pub grid: Grid,
    pub partition: Partition,
    pub margin: usize,
    pub words: usize,
}

impl Shape {
    pub fn width(self) -> usize {
        self.grid.size.width() as usize
    }

    /// From one row to the next.
    pub fn stride(self) -> usize {
        self.width() + 2 * self.margin
    }

    /// From one plane to the next. There is room at the end for a whole run that starts at the last site.
    pub fn plane(self) -> usize {
        (self.partition.rows as usize + 2 * self.margin) * self.stride() + LANES
    }

    /// Where a site lies in the first plane.
    pub fn position(self, site: Site) -> usize {
        ((site.y - self.partition.first_row) as usize + self.margin) * self.stride() + self.margin + site.x as usize
    }

    /// Where a band's first site lies. Its own arrays count from there, and have room for a whole run at their end.
    pub fn origin(self, band: Band) -> usize {
        self.position(Site::new(0, band.first_row))
    }

    pub fn band_length(self, band: Band) -> usize {
        band.rows as usize * self.stride() + LANES
    }

    /// From a site's position to one word of the cell at an offset.
    #[inline(always)]
    pub fn distance(self, word: u32, dx: u32, dy: u32) -> isize {
        let rows = (dy as i32 as isize).wrapping_mul(self.stride() as isize);
        (word as isize * self.plane() as isize).wrapping_add(rows).wrapping_add(dx as i32 as isize)
    }

    /// The partition's own rows within a plane, with their margins.
    pub fn own(self) -> Range<usize> {
        self.margin * self.stride()..(self.margin + self.partition.rows as usize) * self.stride()
    }

    /// The runs that cover all sites from `first` to `last`, in row order.
    pub fn runs(self, first: Site, last: Site) -> impl Iterator<Item = Run> {
        let end = self.position(last) + 1;
        (self.position(first)..end).step_by(LANES).map(move |start| Run {
            shape: self,
            start,
            lanes: LANES.min(end - start),
        })
    }

    /// Fills the margins at both ends of some whole rows.
    #[inline(always)]
    pub fn fill_margins(self, rows: &mut [u32]) {
        let (margin, width, is_torus) = (self.margin, self.width(), self.grid.edges == Edges::Torus);
        for row in rows.chunks_exact_mut(self.stride()) {
            // Going outwards, a margin that is wider than the world copies from itself.
            for step in 0..margin {
                let (west, east) = (margin - 1 - step, margin + width + step);
                (row[west], row[east]) = if is_torus { (row[west + width], row[east - width]) } else { (0, 0) };
            }
        }
    }

    /// Fills the rows above and below a whole torus.
    pub fn wrap_rows(self, planes: &mut [u32]) {
        let (stride, own) = (self.stride(), self.own());
        for plane in planes.chunks_exact_mut(self.plane()).filter(|_| self.grid.edges == Edges::Torus) {
            for step in 0..self.margin {
                let (north, south) = (own.start - (step + 1) * stride, own.end + step * stride);
                plane.copy_within(north + own.len()..north + own.len() + stride, north);
                plane.copy_within(south - own.len()..south - own.len() + stride, south);
            }
        }
    }

    /// The rows that the northern and the southern neighbour need.
    pub fn edges(self, planes: &[u32]) -> [Vec<u8>; 2] {
        let (own, length) = (self.own(), self.margin * self.stride());
        [own.start, own.end - length].map(|start| {
            let rows = planes.chunks_exact(self.plane()).map(|plane| bytemuck::cast_slice(&plane[start..][..length]));
            rows.collect::<Vec<&[u8]>>().concat()
        })
    }

    /// Takes in what those gave. Nothing comes from beyond a wall.
    pub fn fill_halos(self, planes: &mut [u32], edges: &[Vec<u8>; 2]) {
        let length = self.margin * self.stride();
        for (start, edge) in [0, self.own().end].into_iter().zip(edges) {
            for (plane, rows) in planes.chunks_exact_mut(self.plane()).zip(edge.chunks_exact(4 * length)) {
                bytemuck::cast_slice_mut(&mut plane[start..][..length]).copy_from_slice(rows);
            }
        }
    }
}

/// Up to [`LANES`] positions in a row, of which some may be in the margins.
#[derive(Clone, Copy)]
pub struct Run {
    pub shape: Shape,
    pub start: usize,
    pub lanes: usize,
}

impl Run {
    /// For a list of so many items. Each lane is a site of one row, whose column is the item's position.
    pub fn of_list(lanes: usize) -> Self {
        let grid = Grid { size: Size::fixed(LANES as u32, Size::MIN_SIDE), edges: Edges::Walls };
        Self { shape: Shape { grid, partition: Partition::whole(grid.size), margin: 0, words: 0 }, start: 0, lanes }
    }

    /// The lanes that are sites, a row at a time, each with its first site.
    #[inline(always)]
    pub fn rows(self) -> impl Iterator<Item = (Range<usize>, Site)> {
        let (shape, end) = (self.shape, self.start + self.lanes);
        (self.start / shape.stride()..=(end - 1) / shape.stride()).filter_map(move |row| {
            let first = row * shape.stride() + shape.margin;
            let (from, to) = (first.max(self.start), end.min(first + shape.width()));
            let site = Site::new((from - first) as u32, shape.partition.first_row + (row - shape.margin) as u32);
            (from < to).then(|| (from - self.start..to - self.start, site))
        })
    }
}
