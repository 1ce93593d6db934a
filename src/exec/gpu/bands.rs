//! The bands that fit a device.

use super::Gpu;
use crate::model::shader::TILE;
use crate::model::{BandBuffer, Extent, Layout};
use crate::world::{Bands, Partition, Size};
use crate::{Error, Result, text};

/// Each band costs several allocations, and drivers allow only so many.
const MOST_BANDS: usize = 4096;
/// A partition with this many elements has work to do while messages cross its seams, and gets the bands to do it in.
const INTERIOR_FROM: u64 = 1 << 22;
const BANDS_WITH_AN_INTERIOR: u32 = 8;

impl Layout {
    /// The most rows that a band can have if no buffer is to pass `limit`.
    fn most_rows(&self, limit: u64) -> u32 {
        let of_buffer = |band_buffer: &BandBuffer| match (
            limit.checked_sub(self.buffer_bytes(*band_buffer, 0)),
            band_buffer.extent,
        ) {
            (None, _) => 0,
            (Some(_), Extent::Small | Extent::Outbox { .. }) => u64::MAX,
            (Some(room), Extent::Pool { slots_per_site }) => room / band_buffer.row_bytes / u64::from(slots_per_site),
            (Some(room), _) => room / band_buffer.row_bytes,
        };
        self.buffers.iter().map(of_buffer).fold(Size::MAX_SIDE.into(), u64::min) as u32
    }

    /// Bands of `wanted_rows`, or by default as few as the device allows. Never more rows than one binding holds.
    pub fn bands(&self, gpu: &Gpu, size: Size, partition: Partition, wanted_rows: Option<u32>) -> Bands {
        let (height, most) = (partition.rows, self.most_rows(gpu.binding_limit()).max(1));
        let has_interior =
            partition != Partition::whole(size) && u64::from(height) * u64::from(self.columns) >= INTERIOR_FROM;
        let fewest = if has_interior { BANDS_WITH_AN_INTERIOR } else { 1 };
        let even = height.div_ceil(height.div_ceil(most).max(fewest));
        // Whole tiles leave no workgroup half idle.
        let tiled = Some(even.next_multiple_of(TILE)).filter(|rows| *rows <= most).unwrap_or(even);
        Bands::with_rows(partition, wanted_rows.map_or(tiled, |rows| rows.min(most)))
    }

    /// Refuses bands that the device cannot bind.
    pub fn check(&self, gpu: &Gpu, size: Size, bands: Bands) -> Result<()> {
        let limit = gpu.binding_limit();
        if self.most_rows(limit) == 0 {
            let row = self.buffers.iter().map(|band_buffer| self.buffer_bytes(*band_buffer, 1)).max().unwrap_or(0);
            return Err(Error::too_large(format!(
                "a width of {} is too wide for {}: one row needs {}, and one binding holds {} \
                 (max_storage_buffer_binding_size). Use a narrower world, or the cpu backend",
                text::grouped(size.width()),
                gpu.info.name,
                text::bytes(row),
                text::bytes(limit)
            )));
        }
        if bands.count() > MOST_BANDS {
            return Err(Error::too_large(format!(
                "a {size} world in bands of {} rows has {} bands, and a GPU takes at most {MOST_BANDS}",
                bands.get(0).rows,
                bands.count()
            )));
        }
        Ok(())
    }
}
