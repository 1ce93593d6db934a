//! Moving bytes to and from a device without allocating.
//!
//! wgpu's own `write_buffer` allocates each time, and loses the device if other programs have meanwhile taken the
//! memory. These buffers are made once, with the device, and take turns.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};

use wgpu::{Buffer, BufferUsages, CommandEncoder, MapMode, SubmissionIndex};

use super::Gpu;
use crate::Result;

/// Longer transfers go piece by piece.
const PIECE_BYTES: usize = 512 << 10;
/// Enough that neither the submissions in flight nor a sweep's threads wait for one.
const RING_LENGTH: usize = 8;

struct Carrier {
    buffer: Buffer,
    last_use: SubmissionIndex,
}

struct Ring {
    carriers: [Mutex<Carrier>; RING_LENGTH],
    turn: AtomicUsize,
}

impl Ring {
    fn new(device: &wgpu::Device, usage: BufferUsages, start: &SubmissionIndex) -> Self {
        let descriptor = wgpu::BufferDescriptor {
            label: Some("staging"),
            size: PIECE_BYTES as u64,
            usage,
            mapped_at_creation: false,
        };
        let carrier = |_| Mutex::new(Carrier { buffer: device.create_buffer(&descriptor), last_use: start.clone() });
        Self { carriers: std::array::from_fn(carrier), turn: AtomicUsize::new(0) }
    }

    fn next(&self) -> MutexGuard<'_, Carrier> {
        let turn = self.turn.fetch_add(1, Ordering::Relaxed);
        self.carriers[turn % RING_LENGTH].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Staging {
    to_device: Ring,
    to_host: Ring,
}

impl Staging {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let start = queue.submit([]);
        Self {
            to_device: Ring::new(device, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC, &start),
            to_host: Ring::new(device, BufferUsages::MAP_READ | BufferUsages::COPY_DST, &start),
        }
    }
}

impl Gpu {
    /// Puts `contents`, a whole number of words, at the start of `target`, ahead of whatever is submitted next.
    pub fn write(&self, target: &Buffer, contents: &[u8]) -> Result<()> {
        for (piece, offset) in contents.chunks(PIECE_BYTES).zip((0..).step_by(PIECE_BYTES)) {
            let mut carrier = self.staging.to_device.next();
            let bytes = piece.len() as u64;
            self.map(&carrier, MapMode::Write, bytes)?;
            let view = carrier.buffer.get_mapped_range_mut(..bytes);
            view.map_err(|_| self.unmappable())?.copy_from_slice(piece);
            carrier.buffer.unmap();
            let mut encoder = self.encoder();
            encoder.copy_buffer_to_buffer(&carrier.buffer, 0, target, offset, bytes);
            carrier.last_use = self.submit(encoder)?;
        }
        Ok(())
    }

    /// Runs `encoder`, then fills `into`, a whole number of words, from the start of `source`.
    pub fn download(&self, encoder: CommandEncoder, source: &Buffer, into: &mut [u8]) -> Result<()> {
        let mut waiting = Some(encoder);
        for (piece, offset) in into.chunks_mut(PIECE_BYTES).zip((0..).step_by(PIECE_BYTES)) {
            let mut carrier = self.staging.to_host.next();
            let bytes = piece.len() as u64;
            let mut encoder = waiting.take().unwrap_or_else(|| self.encoder());
            encoder.copy_buffer_to_buffer(source, offset, &carrier.buffer, 0, bytes);
            carrier.last_use = self.submit(encoder)?;
            self.map(&carrier, MapMode::Read, bytes)?;
            piece.copy_from_slice(&carrier.buffer.get_mapped_range(..bytes).map_err(|_| self.unmappable())?);
            carrier.buffer.unmap();
        }
        waiting.map_or(Ok(()), |encoder| self.finish(encoder))
    }

    fn map(&self, carrier: &Carrier, mode: MapMode, bytes: u64) -> Result<()> {
        self.check()?;
        let (sender, mapped) = mpsc::channel();
        carrier.buffer.map_async(mode, ..bytes, move |outcome| drop(sender.send(outcome)));
        self.wait(carrier.last_use.clone())?;
        // Another thread's poll may be the one that runs the callback, a moment later.
        if let Ok(Ok(())) = mapped.recv() { Ok(()) } else { Err(self.unmappable()) }
    }

    fn unmappable(&self) -> crate::Error {
        self.check().err().unwrap_or_else(|| self.failure("did not hand back a buffer"))
    }
}
