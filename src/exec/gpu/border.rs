//! The seams of a slab on a GPU. Devices cannot reach one another's memory, so letters go by way of the host.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use wgpu::{Buffer, BufferUsages, CommandEncoder, SubmissionIndex};

use super::Gpu;
use crate::Result;
use crate::model::{Extent, Layout, Letters, Plane, Reduction, Seams};

/// What comes first in a letter: room for the count of its parcels, and before each of those for its column.
pub const HEAD: u64 = 16;

/// What the letters of one crossing hold.
#[derive(Clone, Copy)]
pub enum Cargo {
    /// Rows for halos, of this many bytes in all.
    Rows(u64),
    /// As many as `common/pack` found, of this many bytes each.
    Parcels(u64),
    /// Words of this many bytes in all, to be added up over all slabs. They use the northern gate.
    Sum(u64),
}

/// The buffers of one seam.
pub struct Gate {
    pub outgoing: Buffer,
    pub incoming: Buffer,
    /// Apart from the device's own staging, whose copies would queue behind the interior's work.
    readable: Buffer,
    /// How much to fetch of a letter of parcels before its length is known.
    likely_bytes: AtomicU64,
}

pub struct Border {
    pub seams: Seams,
    /// North and south.
    pub gates: [Gate; 2],
}

/// Letters that are on their way to the host.
pub struct Departure {
    cargo: Cargo,
    /// For each gate that is in use.
    bytes: [Option<u64>; 2],
    submission: SubmissionIndex,
}

impl Border {
    pub fn new(gpu: &Gpu, layout: &Layout, seams: Seams) -> Result<Self> {
        let bytes = Self::longest_letter(layout);
        let gate = || -> Result<Gate> {
            Ok(Gate {
                outgoing: gpu.storage("a seam", bytes)?,
                incoming: gpu.storage("a seam", bytes)?,
                readable: gpu.buffer("a seam", bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?,
                likely_bytes: bytes.into(),
            })
        };
        Ok(Self { seams, gates: [gate()?, gate()?] })
    }

    fn longest_letter(layout: &Layout) -> u64 {
        let of_plane = |plane: &Plane| match plane.extent {
            Extent::RowsWithHalo => u64::from(layout.halo) * plane.row_bytes,
            Extent::Outbox { .. } => plane.row_bytes + HEAD * u64::from(layout.columns),
            Extent::Small => plane.row_bytes,
            Extent::Rows { .. } => 0,
        };
        HEAD + layout.planes.iter().map(of_plane).max().unwrap_or(0)
    }

    /// Those of the two that are not at a wall.
    pub fn open_sides(&self) -> impl Iterator<Item = usize> {
        (0..2).filter(|side| self.seams.neighbours[*side].is_some())
    }

    /// Submits `encoder`, which has filled the outgoing buffers.
    pub fn depart(&self, gpu: &Gpu, mut encoder: CommandEncoder, cargo: Cargo) -> Result<Departure> {
        let bytes = [0, 1].map(|side| match (cargo, self.seams.neighbours[side]) {
            (Cargo::Sum(bytes), _) => (side == 0).then_some(HEAD + bytes),
            (_, None) => None,
            (Cargo::Rows(bytes), _) => Some(HEAD + bytes),
            (Cargo::Parcels(_), _) => Some(self.gates[side].likely_bytes.load(Relaxed)),
        });
        for (gate, bytes) in self.gates.iter().zip(bytes).filter_map(|(gate, bytes)| Some((gate, bytes?))) {
            encoder.copy_buffer_to_buffer(&gate.outgoing, 0, &gate.readable, 0, bytes);
            encoder.clear_buffer(&gate.outgoing, 0, Some(HEAD));
        }
        Ok(Departure { cargo, bytes, submission: gpu.submit(encoder)? })
    }

    /// Passes those letters on, and queues the neighbours' for the incoming buffers.
    pub fn arrive(&self, gpu: &Gpu, departure: Departure) -> Result<()> {
        let ours = [self.fetch(gpu, &departure, 0)?, self.fetch(gpu, &departure, 1)?];
        let theirs =
            if let Cargo::Sum(_) = departure.cargo { self.summed(&ours[0])? } else { self.seams.swap(ours, || {})? };
        self.gates.iter().zip(theirs).try_for_each(|(gate, letter)| gpu.write(&gate.incoming, &letter))
    }

    fn fetch(&self, gpu: &Gpu, departure: &Departure, side: usize) -> Result<Vec<u8>> {
        let (gate, Some(bytes)) = (&self.gates[side], departure.bytes[side]) else { return Ok(Vec::new()) };
        let mut letter = vec![0; bytes as usize];
        gpu.read_back(&gate.readable, departure.submission.clone(), &mut letter)?;
        if let Cargo::Parcels(each) = departure.cargo {
            let count = u64::from(bytemuck::pod_read_unaligned::<u32>(&letter[..4]));
            let length = |count: u64| (HEAD + count * (HEAD + each)).min(gate.outgoing.size());
            gate.likely_bytes.store(length(2 * count + 16), Relaxed);
            letter.resize(length(count) as usize, 0);
            if length(count) > bytes {
                gpu.download(gpu.encoder(), &gate.outgoing, &mut letter)?;
                letter[..4].copy_from_slice(&(count as u32).to_ne_bytes());
            }
        }
        Ok(letter)
    }

    fn summed(&self, letter: &[u8]) -> Result<Letters> {
        let (head, part) = letter.split_at(HEAD as usize);
        let words = part.as_chunks().0.iter().map(|word| u64::from(u32::from_ne_bytes(*word)));
        let whole = self.seams.reduce(Reduction::Sum, Vec::from_iter(words))?;
        let whole = whole.into_iter().flat_map(|sum| (sum as u32).to_ne_bytes());
        Ok([head.iter().copied().chain(whole).collect(), Vec::new()])
    }
}
