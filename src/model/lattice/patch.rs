//! A band with a margin all round, so that a CPU tick finds any neighbour by adding to an index.

use super::REACH;
use crate::world::{Band, Direction, Grid, Haloed, Site};

/// A band of rows with a margin all round, in which any neighbour is found by adding to an index.
pub struct Patch<'a, Record> {
    grid: Grid,
    band: Band,
    held: Haloed,
    records: &'a [Record],
}

impl<'a, Record> Patch<'a, Record> {
    pub(super) fn new(grid: Grid, band: Band, held: Haloed, records: &'a [Record]) -> Self {
        Self { grid, band, held, records }
    }

    #[inline]
    fn row(&self, y: u32) -> &'a [Record] {
        let width = self.grid.size.width() as usize;
        &self.records[self.held.position(y) * width..][..width]
    }

    /// One more than the reach, so that a step from the outermost site still lands on the patch.
    const MARGIN: i32 = REACH as i32 + 1;

    #[inline]
    fn stride(&self) -> isize {
        self.grid.size.width() as isize + 2 * Self::MARGIN as isize
    }

    /// An array with an item for each place on the patch.
    pub fn filled<T: Clone>(&self, item: T) -> Vec<T> {
        vec![item; self.stride() as usize * (self.band.rows as usize + 2 * Self::MARGIN as usize)]
    }

    /// The index one step away.
    #[inline]
    pub fn towards(&self, index: usize, direction: Direction) -> usize {
        let (dx, dy) = direction.offset();
        index.wrapping_add_signed(dy as isize * self.stride() + dx as isize)
    }

    /// Visits the band's sites and those up to `reach` (at most [`REACH`]) outside it, in row order, each with its
    /// index on the patch. Places beyond a wall are left out.
    #[inline]
    pub fn for_each(&self, reach: u32, mut visit: impl FnMut(usize, Site, &'a Record)) {
        let (reach, width) = (reach as i32, self.grid.size.width() as i32);
        for row in -reach..self.band.rows as i32 + reach {
            let Some(y) = self.grid.row(self.band.first_row as i32 + row) else { continue };
            let (records, start) = (self.row(y), (row + Self::MARGIN) as isize * self.stride());
            for column in -reach..width + reach {
                if let Some(x) = self.grid.column(column) {
                    visit((start + (column + Self::MARGIN) as isize) as usize, Site::new(x, y), &records[x as usize]);
                }
            }
        }
    }

    /// The record next to a site, which must not be beyond a wall.
    #[inline]
    pub fn neighbour(&self, site: Site, direction: Direction) -> (Site, &'a Record) {
        let site = self.grid.neighbour(site, direction).unwrap_or(site);
        (site, &self.row(site.y)[site.x as usize])
    }

    /// Where one of the band's own sites lies in its output.
    #[inline]
    pub fn position(&self, site: Site) -> usize {
        self.grid.size.index(Site::new(site.x, site.y - self.band.first_row))
    }
}
