//! What one band stores.

use std::ops::Range;

use crate::Result;
use crate::machine::vectors::SLACK;
use crate::model::individuals::pool::Pool;
use crate::models::competition::cell::{Cell, CellRef, RULES, Ruleset};
use crate::models::competition::founders::Founders;
use crate::world::{Band, Direction, Edges, Grid, Rect, Site};

pub const NO_SLOT: u32 = u32::MAX;
/// Rows of padding above and below: a child that lands one row outside has rivals from two rows outside.
pub const MARGIN: i32 = 2;
/// A position in a band's buffers has so many bits, as a slot has.
pub const POSITION_BITS: u32 = 24;

/// Positions in a band's padded buffers, which have a column more on each side and [`MARGIN`] rows. A pass runs
/// straight through the padding between its rows, which is put right afterwards.
#[derive(Clone, Copy)]
pub struct Padded {
    pub grid: Grid,
    pub band: Band,
    pub stride: usize,
    /// Multiplying by the first and shifting by the second divides a position by the stride.
    reciprocal: (u32, u32),
}

impl Padded {
    fn new(grid: Grid, band: Band) -> Self {
        let stride = u64::from(grid.size.width()) + 2;
        let shift = POSITION_BITS + stride.next_power_of_two().ilog2();
        Self { grid, band, stride: stride as usize, reciprocal: ((1u64 << shift).div_ceil(stride) as u32, shift) }
    }

    /// How many whole rows lie before a position. Vectors cannot divide.
    #[inline(always)]
    pub fn rows_before(self, position: u32) -> u32 {
        ((u64::from(position) * u64::from(self.reciprocal.0)) >> self.reciprocal.1) as u32
    }

    /// The position of column 0 in a row counted from the band's first.
    #[inline]
    pub fn row_start(self, row: i32) -> usize {
        (row + MARGIN) as usize * self.stride + 1
    }

    #[inline]
    pub fn row(self, row: i32) -> Range<usize> {
        self.row_start(row)..self.row_start(row) + self.width()
    }

    /// The positions from the band's first site to its last.
    #[inline]
    pub fn own(self) -> Range<usize> {
        self.row_start(0)..self.row(self.band.rows as i32 - 1).end
    }

    /// As [`Self::own`], with one more row at each end.
    #[inline]
    pub fn contested(self) -> Range<usize> {
        self.row_start(-1)..self.row(self.band.rows as i32).end
    }

    /// The positions in the two rows next to the band, where those lie beyond a wall.
    pub fn beyond_walls(self) -> impl Iterator<Item = i32> {
        let is_beyond = move |row: &i32| self.grid.row(self.band.first_row as i32 + row).is_none();
        [-1, self.band.rows as i32].into_iter().filter(is_beyond)
    }

    #[inline]
    pub fn index(self, site: Site) -> usize {
        self.row_start((site.y - self.band.first_row) as i32) + site.x as usize
    }

    #[inline(always)]
    pub fn step(self, position: usize, direction: Direction) -> usize {
        let (dx, dy) = direction.offset();
        position.wrapping_add_signed(dy as isize * self.stride as isize + dx as isize)
    }

    /// A position's column and row.
    #[inline(always)]
    pub fn place(self, position: u32) -> (i32, i32) {
        let rows = self.rows_before(position);
        ((position - rows * self.stride as u32) as i32 - 1, rows as i32 - MARGIN)
    }

    /// The column that one of the padding's shows, or any other itself.
    #[inline(always)]
    pub fn wrapped(self, x: i32) -> u32 {
        if (x as usize) < self.width() { x as u32 } else { x.rem_euclid(self.width() as i32) as u32 }
    }

    /// The site at a position, which must not be beyond a wall.
    #[inline(always)]
    pub fn site(self, x: i32, row: i32) -> Site {
        Site::new(self.wrapped(x), self.grid.row(self.band.first_row as i32 + row).unwrap_or_default())
    }

    /// Makes a row's two padding columns show what lies beyond its ends.
    #[inline]
    pub fn pad(self, buffer: &mut [u16], row: i32) {
        let (Range { start, end }, wraps) = (self.row(row), u16::from(self.grid.edges == Edges::Torus));
        (buffer[start - 1], buffer[end]) = (buffer[end - 1] * wraps, buffer[start] * wraps);
    }

    pub fn pad_all(self, buffer: &mut [u16]) {
        (-MARGIN..self.band.rows as i32 + MARGIN).for_each(|row| self.pad(buffer, row));
    }

    pub fn len(self) -> usize {
        (self.band.rows as usize + 2 * MARGIN as usize) * self.stride
    }

    #[inline]
    pub fn width(self) -> usize {
        self.stride - 2
    }
}

pub struct CpuBand {
    pub padded: Padded,
    /// Right for one site all round the band too, so that neighbourhoods need no special cases.
    pub energy: Vec<u16>,
    /// [`NO_SLOT`] wherever there is no cell of this band.
    pub slots: Vec<u32>,
    pub pool: Pool,
}

impl CpuBand {
    pub fn new(grid: Grid, band: Band, founders: Option<&Founders<'_>>) -> Result<Self> {
        let padded = Padded::new(grid, band);
        let sites = Rect::new(0, band.first_row, grid.size.width(), band.rows);
        let mut this = Self {
            padded,
            energy: vec![0; padded.len() + SLACK],
            slots: vec![NO_SLOT; padded.len() + SLACK],
            pool: Pool::new(sites.area() as usize, RULES)?,
        };
        for site in sites.sites() {
            if let Some(founder) = founders.and_then(|founders| founders.at(site)) {
                this.put(site, Some(&founder));
            }
        }
        Ok(this)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.energy[..]) + size_of_val(&self.slots[..]) + self.pool.bytes()
    }

    #[inline(always)]
    pub fn rules_of(&self, slot: u32) -> &Ruleset {
        bytemuck::from_bytes(bytemuck::cast_slice(self.pool.genes_of(slot)))
    }

    pub fn energy_at(&self, site: Site) -> u16 {
        self.energy[self.padded.index(site)]
    }

    pub fn set_energy(&mut self, x: u32, row: i32, energy: u16) {
        self.energy[self.padded.row_start(row) + x as usize] = energy;
        self.padded.pad(&mut self.energy, row);
    }

    #[inline]
    pub fn look(&self, site: Site) -> Option<CellRef<'_>> {
        let index = self.padded.index(site);
        let slot = self.slots[index];
        Some(CellRef {
            energy: self.energy[index],
            labels: self.pool.labels.get(slot as usize)?,
            rules: self.rules_of(slot),
        })
    }

    #[inline]
    pub fn neighbourhood(&self, site: Site) -> u8 {
        let index = self.padded.index(site);
        let bit = |direction| u8::from(self.energy[self.padded.step(index, direction)] != 0) << direction as u8;
        Direction::ALL.into_iter().map(bit).sum()
    }

    pub fn put(&mut self, site: Site, cell: Option<&Cell>) {
        let index = self.padded.index(site);
        if self.slots[index] != NO_SLOT {
            self.pool.give_back(self.slots[index]);
        }
        self.slots[index] =
            cell.map_or(NO_SLOT, |cell| self.pool.admit(cell.labels(), bytemuck::bytes_of(cell.rules())));
        self.set_energy(site.x, (site.y - self.padded.band.first_row) as i32, cell.map_or(0, Cell::energy));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::Size;

    #[test]
    fn the_reciprocal_divides_exactly_on_both_sides_of_every_row() {
        for width in [3, 5, 254, 255, 1000, 65_534, 65_535, Size::MAX_SIDE] {
            let grid = Grid { size: Size::fixed(width, 3), edges: Edges::Torus };
            let padded = Padded::new(grid, Band { index: 0, first_row: 0, rows: 3 });
            for (rows, start) in (0..).zip((0..1 << POSITION_BITS).step_by(padded.stride)).skip(1) {
                assert_eq!([start - 1, start].map(|it| padded.rows_before(it)), [rows - 1, rows]);
            }
        }
    }
}
