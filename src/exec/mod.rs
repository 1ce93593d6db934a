//! The backends: choosing one, and building an [`Executor`] on it.

mod backend;
mod canvas;
pub mod distributed;
pub mod gpu;
pub mod group;
mod options;
mod processor;
pub mod requests;
mod slice;

pub use backend::Backend;
pub use canvas::{Canvas, Texels};
pub use options::{Options, check_drivers_are_ours, shared_adapters};
pub use processor::Processor;
pub use slice::Slice;

use self::distributed::DistributedExecutor;
use self::gpu::GpuWorld;
use crate::Result;
use crate::machine::tasks;
use crate::model::{Executor, HostBackend, Model, Setup};

/// Builds a world on `processor`, with its first cells if `setup` asks for them.
pub fn start(model: &'static dyn Model, setup: &Setup<'_>, processor: &Processor) -> Result<Box<dyn Executor>> {
    if let Processor::Group(group) = processor {
        return Ok(Box::new(DistributedExecutor::new(group, model, setup)?));
    }
    // The model may refuse its start, so it is asked before any large allocation.
    let pieces = processor.install(|| setup.populate.then(|| model.start(setup)).transpose())?;
    let mut executor: Box<dyn Executor> = match processor {
        Processor::Gpu(gpu) => Box::new(GpuWorld::new(gpu, model, setup)?),
        Processor::Reference => processor.install(|| model.host_engine(setup, HostBackend::Reference))?,
        _ => processor.install(|| model.host_engine(setup, HostBackend::Cpu))?,
    };
    if let Some(mut pieces) = pieces {
        while let Some((rect, words)) = processor.install(|| pieces.next()) {
            executor.write(rect, bytemuck::cast_slice(&words))?;
            tasks::yield_now();
        }
    }
    Ok(executor)
}
