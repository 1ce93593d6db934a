//! The commands that fill halos and deliver outboxes: between a slab's own bands, and across its seams.

use wgpu::Buffer;

use super::border::{Border, Cargo, HEAD};
use super::commands::{Binder, Command, RangeCopy};
use super::kernel::Dispatch;
use super::storage::Storage;
use crate::Result;
use crate::model::shader::{THREADS, wgsl};
use crate::model::{Extent, Shader, Step};
use crate::world::Band;

pub const PACK: Shader = Shader::of_no_model("pack", &[wgsl!("common/pack")]);
pub const UNPACK: Shader = Shader::of_no_model("unpack", &[wgsl!("common/unpack")]);

/// A plane with a halo, in all bands.
struct Rows<'a> {
    storage: &'a Storage,
    planes: Vec<&'a Buffer>,
    bytes: u64,
}

impl Rows<'_> {
    /// Where `band` keeps a row of the world, which has not been wrapped.
    fn in_band(&self, band: Band, y: i32) -> (&Buffer, u64) {
        (self.planes[band.index], (y - band.first_row as i32 + self.storage.layout.halo as i32) as u64 * self.bytes)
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
        let bytes = self.storage.layout.planes.iter().find(|plane| plane.name == name).map_or(0, |it| it.row_bytes);
        Ok(Rows { storage: self.storage, planes: self.planes(name)?, bytes })
    }

    /// The part of a step that stays on the device, where a band reads its neighbours' outboxes as they lie.
    pub(super) fn exchange(&self, step: Step) -> Result<Option<Command>> {
        let Step::Exchange(name) = step else { return Ok(None) };
        let (rows, Storage { grid, bands, .. }) = (self.rows(name)?, self.storage);
        Ok(RangeCopy::together(rows.halos().filter_map(|(band, y)| {
            let wrapped = grid.row(y)?;
            // Shaders read a band's own rows in place, even where they wrap into its halo.
            (bands.owner(wrapped)? != band)
                .then(|| RangeCopy::new(rows.at_home(wrapped), rows.in_band(band, y), rows.bytes))
        })))
    }

    /// The rest of it: what sends the letters, and what takes in the answers.
    pub(super) fn crossing(&self, border: &Border, step: Step) -> Result<[Vec<Command>; 2]> {
        let (cargo, mut departure, arrival) =
            if let Step::Exchange(name) = step { self.halos(border, name)? } else { self.parcels(border)? };
        departure.push(Command::Depart(cargo));
        Ok([departure, std::iter::once(Command::Arrive).chain(arrival).collect()])
    }

    fn halos(&self, border: &Border, name: &str) -> Result<(Cargo, Vec<Command>, Vec<Command>)> {
        let (rows, slab, halo) = (&self.rows(name)?, self.storage.bands.slab, self.storage.layout.halo);
        let in_letter = |row: u32| HEAD + u64::from(row) * rows.bytes;
        let sent = border.open_sides().flat_map(|side| {
            let (first, letter) = ([slab.first_row, slab.end() - halo][side], &border.gates[side].outgoing);
            (0..halo).map(move |row| RangeCopy::new(rows.at_home(first + row), (letter, in_letter(row)), rows.bytes))
        });
        let received = border.open_sides().flat_map(|side| {
            let first = [slab.first_row as i32 - halo as i32, slab.end() as i32][side];
            let beyond = rows.halos().filter(move |(_, y)| (first..first + halo as i32).contains(y));
            beyond.map(move |(band, y)| {
                let from = (&border.gates[side].incoming, in_letter((y - first) as u32));
                RangeCopy::new(from, rows.in_band(band, y), rows.bytes)
            })
        });
        let [sent, received] = [RangeCopy::together(sent), RangeCopy::together(received)].map(Vec::from_iter);
        Ok((Cargo::Rows(u64::from(halo) * rows.bytes), sent, received))
    }

    fn parcels(&self, border: &Border) -> Result<(Cargo, Vec<Command>, Vec<Command>)> {
        let Storage { gpu, bands, layout, .. } = self.storage;
        let at_seam = |shader: Shader, side: usize, plane: &str, letter: &Buffer| -> Result<Command> {
            let (band, kernel) = (bands.get(side * (bands.count() - 1)), gpu.kernel(shader.name, shader.source(None))?);
            let buffers = kernel.bind(gpu, |name| match name {
                "letter" => Some(letter),
                "parcels" => self.storage.buffer(band, plane, false),
                _ => self.storage.buffer(band, name, false),
            })?;
            let dispatch = Dispatch { kernel, buffers, groups: [layout.columns.div_ceil(THREADS), 1] };
            Ok(Command::Dispatch { dispatch, step: usize::MAX, totals: None })
        };
        let (mut each, mut packing, mut unpacking) = (0, Vec::new(), Vec::new());
        for plane in &layout.planes {
            let Extent::Outbox { towards, seen_as } = plane.extent else { continue };
            each = plane.row_bytes / u64::from(layout.columns);
            for side in border.open_sides() {
                if (side == 1) == (towards > 0) {
                    packing.push(at_seam(PACK, side, plane.name, &border.gates[side].outgoing)?);
                } else {
                    unpacking.push(at_seam(UNPACK, side, seen_as, &border.gates[side].incoming)?);
                }
            }
        }
        Ok((Cargo::Parcels(each), packing, unpacking))
    }
}
