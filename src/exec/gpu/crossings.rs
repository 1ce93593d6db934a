//! The commands that fill halos and deliver outboxes: between a partition's own bands, and across its seams.

use wgpu::Buffer;

use super::commands::{Binder, GpuCommand, RangeCopy};
use super::kernel::Dispatch;
use super::seam_exchange::{HEAD, Payload, SeamExchange};
use super::storage::Storage;
use crate::Result;
use crate::model::shader::{THREADS, wgsl};
use crate::model::{Extent, Shader, Step};
use crate::world::Band;

pub const PACK: Shader = Shader::of_no_model("pack", &[wgsl!("common/pack")]);
pub const UNPACK: Shader = Shader::of_no_model("unpack", &[wgsl!("common/unpack")]);

/// A buffer with a halo, in all bands.
struct Rows<'a> {
    storage: &'a Storage,
    buffers: Vec<&'a Buffer>,
    bytes: u64,
    /// Whether it has only the rows at the edges of a band, as [`Extent::Pool`] lays them out.
    is_pool: bool,
}

impl Rows<'_> {
    /// The buffer and the offset at which `band` keeps row `y`, which may lie beyond the world's edge.
    fn in_band(&self, band: Band, y: i32) -> (&Buffer, u64) {
        let (row, halo) = (y - band.first_row as i32, self.storage.layout.halo as i32);
        let stored = if self.is_pool && row >= halo.min(band.rows as i32) {
            row - band.rows as i32 + 3 * halo
        } else {
            row + halo
        };
        (self.buffers[band.index], stored as u64 * self.bytes)
    }

    fn at_home(&self, y: u32) -> (&Buffer, u64) {
        self.in_band(self.storage.bands.holding(y), y as i32)
    }

    /// Each band with each row of its halo, unwrapped.
    fn halos(&self) -> impl Iterator<Item = (Band, i32)> {
        let halo = self.storage.layout.halo as i32;
        self.storage.bands.iter().flat_map(move |band| {
            let (first, end) = (band.first_row as i32, band.row_range().end as i32);
            (first - halo..first).chain(end..end + halo).map(move |y| (band, y))
        })
    }
}

impl Binder<'_> {
    fn rows(&self, name: &str) -> Result<Rows<'_>> {
        let found = self.storage.layout.buffers.iter().find(|band_buffer| band_buffer.name == name);
        let (bytes, is_pool) = found.map_or((0, false), |it| (it.row_bytes, matches!(it.extent, Extent::Pool { .. })));
        Ok(Rows { storage: self.storage, buffers: self.buffers(name)?, bytes, is_pool })
    }

    /// The part of a step that stays on the device, where a band reads its neighbours' outboxes as they lie.
    pub(super) fn exchange(&self, step: Step) -> Result<Option<GpuCommand>> {
        let Step::Exchange(name) = step else { return Ok(None) };
        let (rows, Storage { grid, bands, .. }) = (self.rows(name)?, self.storage);
        Ok(RangeCopy::together(rows.halos().filter_map(|(band, y)| {
            let wrapped = grid.row(y)?;
            // Shaders read a band's own rows in place, even where they wrap into its halo.
            (bands.owner(wrapped)? != band)
                .then(|| RangeCopy::new(rows.at_home(wrapped), rows.in_band(band, y), rows.bytes))
        })))
    }

    /// The part of a step that crosses the seams: the commands that send messages, and the commands that receive them.
    pub(super) fn crossing(&self, seam_exchange: &SeamExchange, step: Step) -> Result<[Vec<GpuCommand>; 2]> {
        let (payload, mut sending, receiving) = if let Step::Exchange(name) = step {
            self.halos(seam_exchange, name)?
        } else {
            self.parcels(seam_exchange)?
        };
        sending.push(GpuCommand::Send(payload));
        Ok([sending, std::iter::once(GpuCommand::Receive).chain(receiving).collect()])
    }

    fn halos(&self, seam_exchange: &SeamExchange, name: &str) -> Result<(Payload, Vec<GpuCommand>, Vec<GpuCommand>)> {
        let (rows, partition, halo) = (&self.rows(name)?, self.storage.bands.partition, self.storage.layout.halo);
        let in_message = |row: u32| HEAD + u64::from(row) * rows.bytes;
        let sent = seam_exchange.open_sides().flat_map(|side| {
            let (first, message) =
                ([partition.first_row, partition.end() - halo][side], &seam_exchange.buffers[side].outgoing);
            (0..halo).map(move |row| RangeCopy::new(rows.at_home(first + row), (message, in_message(row)), rows.bytes))
        });
        let received = seam_exchange.open_sides().flat_map(|side| {
            let first = [partition.first_row as i32 - halo as i32, partition.end() as i32][side];
            let beyond = rows.halos().filter(move |(_, y)| (first..first + halo as i32).contains(y));
            beyond.map(move |(band, y)| {
                let from = (&seam_exchange.buffers[side].incoming, in_message((y - first) as u32));
                RangeCopy::new(from, rows.in_band(band, y), rows.bytes)
            })
        });
        let [sent, received] = [RangeCopy::together(sent), RangeCopy::together(received)].map(Vec::from_iter);
        Ok((Payload::Rows(u64::from(halo) * rows.bytes), sent, received))
    }

    fn parcels(&self, seam_exchange: &SeamExchange) -> Result<(Payload, Vec<GpuCommand>, Vec<GpuCommand>)> {
        let Storage { gpu, bands, layout, .. } = self.storage;
        let at_seam = |shader: Shader, side: usize, band_buffer: &str, message: &Buffer| -> Result<GpuCommand> {
            let (band, kernel) = (bands.get(side * (bands.count() - 1)), gpu.kernel(shader.name, shader.source(None))?);
            let buffers = kernel.bind(gpu, |name| match name {
                "message" => Some(message),
                "parcels" => self.storage.buffer(band, band_buffer, false),
                _ => self.storage.buffer(band, name, false),
            })?;
            let dispatch = Dispatch { kernel, buffers, groups: [layout.columns.div_ceil(THREADS), 1] };
            Ok(GpuCommand::Dispatch { dispatch, step: usize::MAX, totals: None })
        };
        let (mut each, mut packing, mut unpacking) = (0, Vec::new(), Vec::new());
        for band_buffer in &layout.buffers {
            let Extent::Outbox { towards, seen_as } = band_buffer.extent else { continue };
            each = band_buffer.row_bytes / u64::from(layout.columns);
            for side in seam_exchange.open_sides() {
                if (side == 1) == (towards > 0) {
                    packing.push(at_seam(PACK, side, band_buffer.name, &seam_exchange.buffers[side].outgoing)?);
                } else {
                    unpacking.push(at_seam(UNPACK, side, seen_as, &seam_exchange.buffers[side].incoming)?);
                }
            }
        }
        Ok((Payload::Parcels(each), packing, unpacking))
    }
}
