//! What one band stores.

use bytemuck::Zeroable;

use crate::Result;
use crate::machine::Block;
use crate::models::competition::cell::{Cell, Labels, Ruleset};
use crate::models::competition::founders::Founders;
use crate::models::competition::host::Seen;
use crate::world::{Band, Edges, Grid, Rect, Site};

pub const NO_SLOT: u32 = u32::MAX;
/// Rows of padding above and below: a divider two rows out may aim one row further.
pub const MARGIN: i32 = 3;

/// Positions in a band's padded arrays, which have a column more on each side and [`MARGIN`] rows.
#[derive(Clone, Copy)]
pub struct Padded {
    pub grid: Grid,
    pub band: Band,
    pub stride: usize,
}

impl Padded {
    /// The position of column 0 in a row counted from the band's first.
    #[inline]
    pub fn row_start(self, row: i32) -> usize {
        (row + MARGIN) as usize * self.stride + 1
    }

    #[inline]
    pub fn index(self, site: Site) -> usize {
        self.row_start((site.y - self.band.first_row) as i32) + site.x as usize
    }

    pub fn len(self) -> usize {
        (self.band.rows as usize + 2 * MARGIN as usize) * self.stride
    }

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
    pub rules: Block<Ruleset>,
    pub labels: Vec<Labels>,
    /// A stack with room for one more than it can ever hold, so that pushing needs no branch.
    pub free: Vec<u32>,
    pub free_count: usize,
}

impl CpuBand {
    pub fn new(grid: Grid, band: Band, founders: Option<&Founders<'_>>) -> Result<Self> {
        let padded = Padded { grid, band, stride: grid.size.width() as usize + 2 };
        let sites = Rect::new(0, band.first_row, grid.size.width(), band.rows);
        let count = sites.area() as usize;
        let mut this = Self {
            padded,
            energy: vec![0; padded.len()],
            slots: vec![NO_SLOT; padded.len()],
            rules: Block::zeroed(count)?,
            labels: vec![Labels::zeroed(); count],
            // Low slots go first, so the part of the pool that is never needed is never touched.
            free: (0..count as u32).rev().chain([NO_SLOT]).collect(),
            free_count: count,
        };
        for site in sites.sites() {
            if let Some(founder) = founders.and_then(|founders| founders.at(site)) {
                this.put(site, Some(&founder));
            }
        }
        Ok(this)
    }

    pub fn bytes(&self) -> usize {
        let arrays = size_of_val(&self.energy[..]) + size_of_val(&self.slots[..]) + size_of_val(&self.free[..]);
        arrays + size_of_val(&self.rules[..]) + size_of_val(&self.labels[..])
    }

    #[inline]
    pub fn take_slot(&mut self) -> u32 {
        self.free_count -= 1;
        self.free[self.free_count]
    }

    /// Frees `slot` if `really`, without a branch that could not be predicted.
    #[inline]
    pub fn free_slot(&mut self, slot: u32, really: bool) {
        self.free[self.free_count] = slot;
        self.free_count += usize::from(really);
    }

    pub fn energy_at(&self, site: Site) -> u16 {
        self.energy[self.padded.index(site)]
    }

    pub fn set_energy(&mut self, x: u32, row: i32, energy: u16) {
        self.energy[self.padded.row_start(row) + x as usize] = energy;
        self.pad_row(row);
    }

    /// Makes a row's two padding columns show what lies beyond its ends.
    #[inline]
    pub fn pad_row(&mut self, row: i32) {
        let (first, width) = (self.padded.row_start(row), self.padded.width());
        let wraps = u16::from(self.padded.grid.edges == Edges::Torus);
        self.energy[first - 1] = self.energy[first + width - 1] * wraps;
        self.energy[first + width] = self.energy[first] * wraps;
    }

    #[inline]
    pub fn look(&self, site: Site) -> Option<Seen<'_>> {
        let index = self.padded.index(site);
        let slot = self.slots[index] as usize;
        Some(Seen { energy: self.energy[index], labels: self.labels.get(slot)?, rules: self.rules.get(slot)? })
    }

    #[inline]
    pub fn neighbourhood(&self, site: Site) -> u8 {
        let (west, stride) = (self.padded.index(site) - 1, self.padded.stride);
        let [above, level, below] = [west - stride, west, west + stride].map(|start| &self.energy[start..start + 3]);
        neighbourhood_at(0, above, level, below)
    }

    pub fn put(&mut self, site: Site, cell: Option<&Cell>) {
        let index = self.padded.index(site);
        let old = std::mem::replace(&mut self.slots[index], NO_SLOT);
        self.free_slot(old, old != NO_SLOT);
        if let Some(cell) = cell {
            let slot = self.take_slot();
            self.slots[index] = slot;
            self.rules[slot as usize] = *cell.rules();
            self.labels[slot as usize] = cell.labels();
        }
        self.set_energy(site.x, (site.y - self.padded.band.first_row) as i32, cell.map_or(0, Cell::energy));
    }
}

/// The rows start with their western padding, so the site in column `x` is at `x + 1`.
#[inline(always)]
pub fn neighbourhood_at(x: usize, above: &[u16], level: &[u16], below: &[u16]) -> u8 {
    let bit = |energy: u16, direction: u16| u16::from(energy != 0) << direction;
    (bit(above[x + 1], 0)
        | bit(above[x + 2], 1)
        | bit(level[x + 2], 2)
        | bit(below[x + 2], 3)
        | bit(below[x + 1], 4)
        | bit(below[x], 5)
        | bit(level[x], 6)
        | bit(above[x], 7)) as u8
}
