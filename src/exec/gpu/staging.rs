//! Moving bytes to and from a device without allocating.
//!
//! wgpu's own `write_buffer` allocates each time, and loses the device if other programs have meanwhile taken the
//! memory. These buffers are made with the device, and take turns.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use futures_channel::oneshot;
use wgpu::{Buffer, BufferUsages, CommandEncoder, MapMode, SubmissionIndex};

use super::Gpu;
use crate::Result;
use crate::machine::tasks::block_on;

/// Longer transfers go piece by piece.
const PIECE_BYTES: usize = 512 << 10;
/// Enough for the submissions in flight and for a sweep's threads. More callers at once get more.
pub const POOL_LENGTH: usize = 8;

struct StagingBuffer {
    buffer: Buffer,
    last_use: SubmissionIndex,
}

struct Pool {
    usage: BufferUsages,
    /// The longest idle first.
    idle: Mutex<VecDeque<StagingBuffer>>,
}

impl Pool {
    fn idle(&self) -> MutexGuard<'_, VecDeque<StagingBuffer>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn make(&self, gpu: &Gpu) -> Result<StagingBuffer> {
        Ok(StagingBuffer {
            buffer: gpu.buffer("staging", PIECE_BYTES as u64, self.usage)?,
            last_use: gpu.submit(gpu.encoder())?,
        })
    }

    fn take(&self, gpu: &Gpu) -> Result<StagingBuffer> {
        let idle = self.idle().pop_front();
        idle.map_or_else(|| self.make(gpu), Ok)
    }

    fn give_back(&self, staging: StagingBuffer) {
        self.idle().push_back(staging);
    }
}

pub struct Staging {
    to_device: Pool,
    to_host: Pool,
}

impl Staging {
    pub fn empty() -> Self {
        Self {
            to_device: Pool { usage: BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC, idle: Mutex::default() },
            to_host: Pool { usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST, idle: Mutex::default() },
        }
    }

    pub fn fill(&self, gpu: &Gpu) -> Result<()> {
        let mut pools = [&self.to_device, &self.to_host].into_iter().cycle().take(2 * POOL_LENGTH);
        pools.try_for_each(|pool| pool.make(gpu).map(|staging| pool.give_back(staging)))
    }
}

impl Gpu {
    /// Puts `contents`, a whole number of words, at the start of `target`, ahead of whatever is submitted next.
    pub fn write(&self, target: &Buffer, contents: &[u8]) -> Result<()> {
        self.write_at(target, 0, contents)
    }

    pub fn write_at(&self, target: &Buffer, start: u64, contents: &[u8]) -> Result<()> {
        if !cfg!(native) {
            #[expect(clippy::disallowed_methods, reason = "a browser does its own staging, and cannot wait for ours")]
            self.queue.write_buffer(target, start, contents);
            return self.check();
        }
        for (piece, offset) in contents.chunks(PIECE_BYTES).zip((start..).step_by(PIECE_BYTES)) {
            let mut staging = self.staging.to_device.take(self)?;
            let bytes = piece.len() as u64;
            // It was last used several submissions ago, so this hardly ever has to wait.
            self.map(&staging.buffer, staging.last_use.clone(), MapMode::Write, bytes)?;
            let view = staging.buffer.get_mapped_range_mut(..bytes);
            view.map_err(|_| self.unmappable())?.copy_from_slice(piece);
            staging.buffer.unmap();
            let mut encoder = self.encoder();
            encoder.copy_buffer_to_buffer(&staging.buffer, 0, target, offset, bytes);
            staging.last_use = self.submit(encoder)?;
            self.staging.to_device.give_back(staging);
        }
        Ok(())
    }

    /// Runs `encoder`, then fills `into`, a whole number of words, from the start of `source`.
    pub fn download(&self, encoder: CommandEncoder, source: &Buffer, into: &mut [u8]) -> Result<()> {
        let mut waiting = Some(encoder);
        for (piece, offset) in into.chunks_mut(PIECE_BYTES).zip((0..).step_by(PIECE_BYTES)) {
            let mut staging = self.staging.to_host.take(self)?;
            let bytes = piece.len() as u64;
            let mut encoder = waiting.take().unwrap_or_else(|| self.encoder());
            encoder.copy_buffer_to_buffer(source, offset, &staging.buffer, 0, bytes);
            staging.last_use = self.submit(encoder)?;
            self.read_back(&staging.buffer, staging.last_use.clone(), piece)?;
            self.staging.to_host.give_back(staging);
        }
        waiting.map_or(Ok(()), |encoder| self.submit(encoder).map(drop))
    }

    /// Fills `into` from the start of a buffer that the host can map. It waits for no work later than `filling`.
    pub(super) fn read_back(&self, buffer: &Buffer, filling: SubmissionIndex, into: &mut [u8]) -> Result<()> {
        let bytes = into.len() as u64;
        self.map(buffer, filling, MapMode::Read, bytes)?;
        into.copy_from_slice(&buffer.get_mapped_range(..bytes).map_err(|_| self.unmappable())?);
        buffer.unmap();
        Ok(())
    }

    fn map(&self, buffer: &Buffer, last_use: SubmissionIndex, mode: MapMode, bytes: u64) -> Result<()> {
        self.check()?;
        let (sender, mapped) = oneshot::channel();
        buffer.map_async(mode, ..bytes, move |outcome| drop(sender.send(outcome)));
        self.drive(last_use)?;
        if let Ok(Ok(())) = block_on(mapped) { Ok(()) } else { Err(self.unmappable()) }
    }

    fn unmappable(&self) -> crate::Error {
        self.check().err().unwrap_or_else(|| self.failure("did not hand back a buffer"))
    }
}
