//! The buffers that a model wants for each band, and the bands that fit a device.

use super::Gpu;
use super::shader::TILE;
use crate::world::{Band, Bands, Size};
use crate::{Error, Result, text};

/// Each band costs several allocations, and drivers allow only so many.
const MOST_BANDS: usize = 4096;

/// One buffer in each band, under the name by which shaders bind it.
#[derive(Clone, Copy)]
pub struct Plane {
    pub name: &'static str,
    pub row_bytes: u64,
    pub extent: Extent,
}

#[derive(Clone, Copy)]
pub enum Extent {
    /// The band's rows, after a header of this many bytes.
    Rows { header: u64 },
    /// The band's rows, between copies of its neighbours' nearest rows.
    RowsWithHalo,
    /// One row for things that leave the band. The band `towards` it (−1 or 1) binds it as `seen_as`.
    Outbox { towards: isize, seen_as: &'static str },
}

impl Plane {
    pub const fn rows(name: &'static str, row_bytes: u64, header: u64) -> Self {
        Self { name, row_bytes, extent: Extent::Rows { header } }
    }

    pub const fn with_halo(name: &'static str, row_bytes: u64) -> Self {
        Self { name, row_bytes, extent: Extent::RowsWithHalo }
    }

    pub const fn outbox(name: &'static str, row_bytes: u64, towards: isize, seen_as: &'static str) -> Self {
        Self { name, row_bytes, extent: Extent::Outbox { towards, seen_as } }
    }
}

/// All of a model's planes for one width of world.
pub struct Layout {
    /// Rows of halo on each side of a band.
    pub halo: u32,
    /// Elements in a row of the planes: sites, unless they are packed.
    pub columns: u32,
    pub planes: Vec<Plane>,
}

impl Layout {
    pub fn plane_bytes(&self, plane: Plane, rows: u32) -> u64 {
        match plane.extent {
            Extent::Rows { header } => header + u64::from(rows) * plane.row_bytes,
            Extent::RowsWithHalo => u64::from(rows + 2 * self.halo) * plane.row_bytes,
            Extent::Outbox { .. } => plane.row_bytes,
        }
    }

    /// The device memory that a world in these bands takes.
    pub fn bytes(&self, bands: Bands) -> u64 {
        let of_band = |band: Band| self.planes.iter().map(|plane| self.plane_bytes(*plane, band.rows)).sum::<u64>();
        bands.iter().map(of_band).sum()
    }

    /// The most rows that a band can have if no buffer is to pass `limit`.
    fn most_rows(&self, limit: u64) -> u32 {
        let of_plane = |plane: &Plane| match (limit.checked_sub(self.plane_bytes(*plane, 0)), plane.extent) {
            (None, _) => 0,
            (Some(_), Extent::Outbox { .. }) => u64::MAX,
            (Some(room), _) => room / plane.row_bytes,
        };
        self.planes.iter().map(of_plane).fold(Size::MAX_SIDE.into(), u64::min) as u32
    }

    /// Bands of `wanted_rows`, or by default as few as the device allows. Never more rows than one binding holds.
    pub fn bands(&self, gpu: &Gpu, size: Size, wanted_rows: Option<u32>) -> Bands {
        let (height, most) = (size.height(), self.most_rows(gpu.binding_limit()).max(1));
        let even = height.div_ceil(height.div_ceil(most));
        // Whole tiles leave no workgroup half idle.
        let tiled = Some(even.next_multiple_of(TILE)).filter(|rows| *rows <= most).unwrap_or(even);
        Bands::with_rows(height, wanted_rows.map_or(tiled, |rows| rows.min(most)))
    }

    /// Refuses bands that the device cannot bind.
    pub fn check(&self, gpu: &Gpu, size: Size, bands: Bands) -> Result<()> {
        let limit = gpu.binding_limit();
        if self.most_rows(limit) == 0 {
            let row = self.planes.iter().map(|plane| self.plane_bytes(*plane, 1)).max().unwrap_or(0);
            return Err(Error::TooLarge(format!(
                "a width of {} is too wide for {}: one row needs {}, and one binding holds {} \
                 (max_storage_buffer_binding_size). Use a narrower world, or the cpu backend",
                text::grouped(size.width()),
                gpu.info.name,
                text::bytes(row),
                text::bytes(limit)
            )));
        }
        if bands.count() > MOST_BANDS {
            return Err(Error::TooLarge(format!(
                "a {size} world in bands of {} rows has {} bands, and a GPU takes at most {MOST_BANDS}",
                bands.get(0).rows,
                bands.count()
            )));
        }
        Ok(())
    }
}
