//! Running a model: its program on a GPU, or one of its engines on the host.
//!
//! Whatever has to wait for a device is `async`, and has submitted its work by the time that it first yields.

mod backend;
mod canvas;
pub mod gpu;

use std::ops::Range;

pub use backend::{Backend, Options, Processor, check_drivers_are_ours, shared_adapters};
pub use canvas::{Canvas, Texels};
pub use gpu::Commands;

use self::gpu::GpuWorld;
use crate::Result;
use crate::model::{Call, Engine, Model, Pace, Parameters, Setup, Totals};
use crate::world::{DigestSum, Rect, Shading, Timings, View};

/// One world where it lives. Records are packed as the model packs them, and arguments have been checked.
pub enum Executor {
    Gpu(Box<GpuWorld>),
    Host(Processor, Box<dyn Engine>),
}

impl Executor {
    pub async fn new(model: &'static dyn Model, setup: &Setup<'_>, processor: &Processor) -> Result<Self> {
        // Before any large allocation, since it may refuse.
        let pieces = processor.install(|| setup.populate.then(|| model.start(setup)).transpose())?;
        let on_host = |pace| Ok(Self::Host(processor.clone(), processor.install(|| model.host_engine(setup, pace))?));
        let mut executor = match processor {
            Processor::Gpu(gpu) => Ok(Self::Gpu(Box::new(GpuWorld::new(gpu, model, setup).await?))),
            Processor::Cpu(_) => on_host(Pace::Fast),
            Processor::Reference => on_host(Pace::Reference),
        }?;
        if let Some(mut pieces) = pieces {
            while let Some((rect, words)) = processor.install(|| pieces.next()) {
                executor.write(rect, bytemuck::cast_slice(&words)).await?;
            }
        }
        Ok(executor)
    }

    /// Runs at least one tick, and returns the events of the last.
    pub async fn advance(&mut self, ticks: Range<u64>, timings: Option<&mut Timings>) -> Result<Totals> {
        match self {
            Self::Gpu(world) => world.advance(ticks, timings).await,
            Self::Host(threads, engine) => Ok(threads.install_ticks(|| engine.advance(ticks, timings))),
        }
    }

    /// Takes on parameters that differ from the present ones only where they are live.
    pub fn set_parameters(&mut self, parameters: &Parameters) -> Result<()> {
        match self {
            Self::Gpu(world) => world.set_parameters(parameters),
            Self::Host(_, engine) => engine.set_parameters(parameters),
        }
    }

    pub fn set_seed(&mut self, seed: u64) {
        match self {
            Self::Gpu(world) => world.storage.seed = seed,
            Self::Host(_, engine) => engine.set_seed(seed),
        }
    }

    pub async fn census(&mut self) -> Result<Totals> {
        match self {
            Self::Gpu(world) => world.census().await,
            Self::Host(threads, engine) => Ok(threads.install(move || engine.census())),
        }
    }

    pub async fn digest(&mut self) -> Result<DigestSum> {
        match self {
            Self::Gpu(world) => world.digest().await,
            Self::Host(threads, engine) => Ok(threads.install(move || engine.digest())),
        }
    }

    /// Fills zeroed `records`.
    pub async fn read(&mut self, rect: Rect, records: &mut [u8]) -> Result<()> {
        match self {
            Self::Gpu(world) => world.read(rect, records).await?,
            Self::Host(_, engine) => engine.read(rect, records),
        }
        Ok(())
    }

    pub async fn write(&mut self, rect: Rect, records: &[u8]) -> Result<()> {
        match self {
            Self::Gpu(world) => world.write(rect, records).await?,
            Self::Host(_, engine) => engine.write(rect, records),
        }
        Ok(())
    }

    pub async fn clear(&mut self) -> Result<()> {
        match self {
            Self::Gpu(world) => world.clear().await?,
            Self::Host(threads, engine) => threads.install(|| engine.clear()),
        }
        Ok(())
    }

    pub async fn paint(&mut self, view: View, shading: &Shading) -> Result<Texels> {
        Ok(match self {
            Self::Gpu(world) => Texels::Device(world.gpu().clone(), world.paint(view, shading).await?),
            Self::Host(threads, engine) => Texels::Host(threads.install(move || engine.paint(view, shading))),
        })
    }

    /// Fills a zeroed `answer`.
    pub async fn probe(&mut self, call: &Call, answer: &mut [u8]) -> Result<()> {
        match self {
            Self::Gpu(world) => world.probe(call, answer).await?,
            Self::Host(threads, engine) => threads.install(|| engine.probe(call, answer)),
        }
        Ok(())
    }

    /// The memory that the world takes, where it lives.
    pub fn bytes(&self) -> u64 {
        match self {
            Self::Gpu(world) => world.storage.bytes(),
            Self::Host(_, engine) => engine.bytes(),
        }
    }

    pub fn band_count(&self) -> usize {
        match self {
            Self::Gpu(world) => world.storage.bands.count(),
            Self::Host(_, engine) => engine.band_count(),
        }
    }

    /// What all ticks so far have asked of a GPU.
    pub fn commands(&self) -> Option<Commands> {
        if let Self::Gpu(world) = self { Some(world.commands) } else { None }
    }
}
