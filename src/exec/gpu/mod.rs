//! A model's program on a GPU: the device, banded buffers, and commands cut into submissions.

mod adapters;
mod bands;
mod bandwidth;
mod batch;
mod buffer_pool;
mod commands;
mod crossings;
mod device;
pub mod drivers;
mod kernel;
mod schedule;
mod seam_exchange;
mod stacking;
mod staging;
mod stepper;
mod stopwatch;
mod storage;
#[cfg(test)]
pub mod tests;
mod variant;
mod visible;
mod world;

pub use adapters::{Adapters, INSTALL_ADVICE, is_software};
pub use batch::{Batch, BatchThread};

pub use buffer_pool::{BufferPool, PooledBuffer};
pub use variant::ShaderVariant;
pub use world::GpuWorld;

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::Mutex;
use std::sync::OnceLock;

use self::kernel::Kernels;
use self::staging::Staging;

/// A device and its queue. Clones share them.
#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: Arc<wgpu::AdapterInfo>,
    /// The first error that nothing caught. After it, no result can be trusted.
    fault: Arc<OnceLock<String>>,
    submitting: Arc<Mutex<()>>,
    kernels: Arc<Mutex<Kernels>>,
    staging: Arc<Staging>,
    submission_groups: RangeInclusive<u64>,
    /// The batch that a world joins if it is built on this clone.
    batch: Option<Arc<Batch>>,
    /// The variant that worlds on this clone have, whatever their size.
    forced_variant: Option<ShaderVariant>,
    #[cfg(test)]
    requests: Arc<Mutex<tests::Requests>>,
}
