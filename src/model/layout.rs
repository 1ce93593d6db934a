//! The buffers that a model wants for each band.

use crate::world::{Band, Bands};

/// One buffer in each band, under the name by which shaders bind it.
#[derive(Clone, Copy)]
pub struct BandBuffer {
    pub(crate) name: &'static str,
    pub(crate) row_bytes: u64,
    pub(crate) extent: Extent,
}

#[derive(Clone, Copy)]
pub enum Extent {
    /// The band's rows, after a header of this many bytes.
    Rows { header: u64 },
    /// The band's rows, between copies of its neighbours' nearest rows.
    RowsWithHalo,
    /// So many rows of slots for each of the band's, after four runs of as many rows as a halo has: the northern
    /// halo, the northern edge, the southern edge and the southern halo. An exchange copies edges to halos.
    Pool { slots_per_site: u32 },
    /// A few words, whatever the band's size.
    Small,
    /// One row for things that leave the band. The band `towards` it (−1 or 1) binds it as `seen_as`.
    /// Each column's parcel is a multiple of 16 bytes, and its first word is never 0.
    Outbox { towards: isize, seen_as: &'static str },
}

impl BandBuffer {
    /// `row_bytes` for each of the band's rows, after a `header` of so many bytes.
    pub const fn rows(name: &'static str, row_bytes: u64, header: u64) -> Self {
        Self { name, row_bytes, extent: Extent::Rows { header } }
    }

    pub(crate) const fn with_halo(name: &'static str, row_bytes: u64) -> Self {
        Self { name, row_bytes, extent: Extent::RowsWithHalo }
    }

    pub(crate) const fn pool(name: &'static str, row_bytes: u64, slots_per_site: u32) -> Self {
        Self { name, row_bytes, extent: Extent::Pool { slots_per_site } }
    }

    /// So many bytes, whatever the band's size.
    pub const fn small(name: &'static str, bytes: u64) -> Self {
        Self { name, row_bytes: bytes, extent: Extent::Small }
    }

    pub(crate) const fn outbox(name: &'static str, row_bytes: u64, towards: isize, seen_as: &'static str) -> Self {
        Self { name, row_bytes, extent: Extent::Outbox { towards, seen_as } }
    }
}

/// All of a model's buffers for one width of world.
#[derive(Clone)]
pub struct Layout {
    /// Rows of halo on each side of a band.
    pub halo: u32,
    /// Elements in a row of the buffers: sites, unless they are packed.
    pub columns: u32,
    pub buffers: Vec<BandBuffer>,
}

impl Layout {
    pub fn buffer_bytes(&self, band_buffer: BandBuffer, rows: u32) -> u64 {
        match band_buffer.extent {
            Extent::Rows { header } => header + u64::from(rows) * band_buffer.row_bytes,
            Extent::RowsWithHalo => u64::from(rows + 2 * self.halo) * band_buffer.row_bytes,
            Extent::Pool { slots_per_site } => u64::from(4 * self.halo + rows * slots_per_site) * band_buffer.row_bytes,
            Extent::Small | Extent::Outbox { .. } => band_buffer.row_bytes,
        }
    }

    /// The bytes of its largest small buffer, rounded up as buffers are.
    pub fn longest_sum(&self) -> u64 {
        let small = self.buffers.iter().filter(|band_buffer| matches!(band_buffer.extent, Extent::Small));
        small.map(|band_buffer| band_buffer.row_bytes).fold(1, u64::max).next_multiple_of(16)
    }

    /// The names by which bands read their neighbours' outboxes.
    pub fn inboxes(&self) -> impl Iterator<Item = &'static str> {
        let seen_as = |band_buffer: &BandBuffer| {
            if let Extent::Outbox { seen_as, .. } = band_buffer.extent { Some(seen_as) } else { None }
        };
        self.buffers.iter().filter_map(seen_as)
    }

    /// The device memory that a world in these bands takes.
    pub fn bytes(&self, bands: Bands) -> u64 {
        let of_band =
            |band: Band| self.buffers.iter().map(|band_buffer| self.buffer_bytes(*band_buffer, band.rows)).sum::<u64>();
        bands.iter().map(of_band).sum()
    }
}
