//! The seams of a partition on a GPU. Devices cannot reach one another's memory, so messages go by way of the host.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use wgpu::{Buffer, BufferUsages, CommandEncoder, SubmissionIndex};

use super::Gpu;
use crate::Result;
use crate::model::{BandBuffer, Extent, HaloMessages, Layout, Reduction, Seams};

/// What comes first in a message: room for the count of its parcels, and before each of those for its column.
pub const HEAD: u64 = 16;

/// What the messages of one crossing hold.
#[derive(Clone, Copy)]
pub enum Payload {
    /// Rows for halos, of this many bytes in all.
    Rows(u64),
    /// The parcels that `common/pack` found, each of this many bytes.
    Parcels(u64),
    /// Words of this many bytes in all, to be added up over all partitions. They use the northern seam.
    Sum(u64),
}

/// The buffers of one seam.
pub struct SeamBuffers {
    pub outgoing: Buffer,
    pub incoming: Buffer,
    /// Apart from the device's own staging, whose copies would queue behind the interior's work.
    readable: Buffer,
    /// How much to fetch of a message of parcels before its length is known.
    likely_bytes: AtomicU64,
}

pub struct SeamExchange {
    pub seams: Seams,
    /// North and south.
    pub buffers: [SeamBuffers; 2],
}

/// Messages that are on their way to the host.
pub struct PendingSend {
    payload: Payload,
    /// How many bytes are being fetched for each seam. `None` for one that is not in use.
    bytes: [Option<u64>; 2],
    submission: SubmissionIndex,
}

impl SeamExchange {
    pub fn new(gpu: &Gpu, layout: &Layout, seams: Seams) -> Result<Self> {
        let bytes = Self::longest_message(layout);
        let seam = || -> Result<SeamBuffers> {
            Ok(SeamBuffers {
                outgoing: gpu.storage("a seam", bytes)?,
                incoming: gpu.storage("a seam", bytes)?,
                readable: gpu.buffer("a seam", bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?,
                likely_bytes: bytes.into(),
            })
        };
        Ok(Self { seams, buffers: [seam()?, seam()?] })
    }

    fn longest_message(layout: &Layout) -> u64 {
        let of_buffer = |band_buffer: &BandBuffer| match band_buffer.extent {
            Extent::RowsWithHalo | Extent::Pool { .. } => u64::from(layout.halo) * band_buffer.row_bytes,
            Extent::Outbox { .. } => band_buffer.row_bytes + HEAD * u64::from(layout.columns),
            Extent::Small => band_buffer.row_bytes,
            Extent::Rows { .. } => 0,
        };
        HEAD + layout.buffers.iter().map(of_buffer).max().unwrap_or(0)
    }

    /// The sides that have a neighbour and not a wall: 0 for north and 1 for south.
    pub fn open_sides(&self) -> impl Iterator<Item = usize> {
        (0..2).filter(|side| self.seams.neighbours[*side].is_some())
    }

    /// Submits `encoder`, which has filled the outgoing buffers.
    pub fn send(&self, gpu: &Gpu, mut encoder: CommandEncoder, payload: Payload) -> Result<PendingSend> {
        let bytes = [0, 1].map(|side| match (payload, self.seams.neighbours[side]) {
            (Payload::Sum(bytes), _) => (side == 0).then_some(HEAD + bytes),
            (_, None) => None,
            (Payload::Rows(bytes), _) => Some(HEAD + bytes),
            (Payload::Parcels(_), _) => Some(self.buffers[side].likely_bytes.load(Relaxed)),
        });
        for (seam, bytes) in self.buffers.iter().zip(bytes).filter_map(|(seam, bytes)| Some((seam, bytes?))) {
            encoder.copy_buffer_to_buffer(&seam.outgoing, 0, &seam.readable, 0, bytes);
            encoder.clear_buffer(&seam.outgoing, 0, Some(HEAD));
        }
        Ok(PendingSend { payload, bytes, submission: gpu.submit(encoder)? })
    }

    /// Passes those messages on, and queues the neighbours' for the incoming buffers.
    pub fn receive(&self, gpu: &Gpu, sending: PendingSend) -> Result<()> {
        let ours = [self.fetch(gpu, &sending, 0)?, self.fetch(gpu, &sending, 1)?];
        let theirs = if let Payload::Sum(_) = sending.payload {
            self.summed(&ours[0])?
        } else {
            self.seams.swap(ours, || {})?
        };
        self.buffers.iter().zip(theirs).try_for_each(|(seam, message)| gpu.write(&seam.incoming, &message))
    }

    fn fetch(&self, gpu: &Gpu, sending: &PendingSend, side: usize) -> Result<Vec<u8>> {
        let (seam, Some(bytes)) = (&self.buffers[side], sending.bytes[side]) else { return Ok(Vec::new()) };
        let mut message = vec![0; bytes as usize];
        gpu.read_back(&seam.readable, sending.submission.clone(), &mut message)?;
        if let Payload::Parcels(each) = sending.payload {
            let count = u64::from(bytemuck::pod_read_unaligned::<u32>(&message[..4]));
            let length = |count: u64| (HEAD + count * (HEAD + each)).min(seam.outgoing.size());
            seam.likely_bytes.store(length(2 * count + 16), Relaxed);
            message.resize(length(count) as usize, 0);
            if length(count) > bytes {
                gpu.download(gpu.encoder(), &seam.outgoing, &mut message)?;
                message[..4].copy_from_slice(&(count as u32).to_ne_bytes());
            }
        }
        Ok(message)
    }

    fn summed(&self, message: &[u8]) -> Result<HaloMessages> {
        let (head, part) = message.split_at(HEAD as usize);
        let words = part.as_chunks().0.iter().map(|word| u64::from(u32::from_ne_bytes(*word)));
        let whole = self.seams.reduce(Reduction::Sum, Vec::from_iter(words))?;
        let whole = whole.into_iter().flat_map(|sum| (sum as u32).to_ne_bytes());
        Ok([head.iter().copied().chain(whole).collect(), Vec::new()])
    }
}
