//! Buffers that a call borrows, and that are kept for the next, so that a running world allocates nothing.

use std::sync::{Arc, Mutex, PoisonError};

use wgpu::{Buffer, BufferUsages};

use super::Gpu;
use crate::Result;

/// A buffer that goes back to its [`BufferPool`] when the last clone is dropped.
pub type PooledBuffer = Arc<Buffer>;

pub struct BufferPool {
    gpu: Gpu,
    buffers: Mutex<Vec<(&'static str, PooledBuffer)>>,
}

impl BufferPool {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), buffers: Mutex::default() }
    }

    /// Lends a buffer of at least `bytes`, with whatever its last borrower left in it. To reserve a buffer for later,
    /// borrow it and drop it.
    pub fn lend(&self, purpose: &'static str, bytes: u64) -> Result<PooledBuffer> {
        // The buffer gets room to spare, since a view grows little by little.
        let roomy = bytes.next_power_of_two().min(self.gpu.binding_limit()).max(bytes);
        self.lend_or_make(purpose, bytes, || self.gpu.storage(purpose, roomy))
    }

    fn lend_or_make(
        &self,
        purpose: &'static str,
        bytes: u64,
        make: impl FnOnce() -> Result<Buffer>,
    ) -> Result<PooledBuffer> {
        let mut buffers = self.buffers.lock().unwrap_or_else(PoisonError::into_inner);
        let is_free = |(known, buffer): &(&str, PooledBuffer)| *known == purpose && Arc::strong_count(buffer) == 1;
        buffers.retain(|spare| !is_free(spare) || spare.1.size() >= bytes);
        if let Some((_, buffer)) = buffers.iter().find(|spare| is_free(spare)) {
            return Ok(Arc::clone(buffer));
        }
        let buffer = Arc::new(make()?);
        buffers.push((purpose, Arc::clone(&buffer)));
        Ok(buffer)
    }

    pub fn zeroed(&self, purpose: &'static str, bytes: u64) -> Result<PooledBuffer> {
        let buffer = self.lend(purpose, bytes)?;
        let mut encoder = self.gpu.encoder();
        encoder.clear_buffer(&buffer, 0, Some(bytes.next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT)));
        self.gpu.submit(encoder)?;
        Ok(buffer)
    }

    /// Lends a buffer that holds `value` and is only a uniform, since WebGL has no storage buffers.
    pub fn uniform<T: bytemuck::Pod>(&self, purpose: &'static str, value: &T) -> Result<PooledBuffer> {
        let (bytes, usage) = (size_of::<T>() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let buffer = self.lend_or_make(purpose, bytes, || self.gpu.buffer(purpose, bytes, usage))?;
        self.gpu.write(&buffer, bytemuck::bytes_of(value))?;
        Ok(buffer)
    }

    pub fn holding(&self, purpose: &'static str, contents: &[u8]) -> Result<PooledBuffer> {
        let buffer = self.lend(purpose, contents.len() as u64)?;
        self.gpu.write(&buffer, contents)?;
        Ok(buffer)
    }
}
