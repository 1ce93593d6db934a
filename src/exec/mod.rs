//! Running a model: its program on a GPU, or one of its engines on the host.
//!
//! Whatever has to wait for a device is `async`, and has submitted its work by the time that it first yields.

mod backend;
mod canvas;
pub mod gpu;
mod slice;
pub mod team;

use std::ops::Range;

pub use backend::{Backend, Options, Processor, check_drivers_are_ours, shared_adapters};
pub use canvas::{Canvas, Texels};
pub use gpu::Commands;
pub use slice::Slice;

use self::gpu::GpuWorld;
use self::team::Team;
use crate::Result;
use crate::machine::tasks;
use crate::model::{Call, Census, Counting, Engine, Model, Pace, Parameters, Seams, Setup, Totals};
use crate::world::{DigestSum, Painted, Rect, Shading, Timings, View};

/// One world, or one slab of it, where it lives. Records are packed as the model packs them, and arguments have been checked.
pub enum Executor {
    Gpu(Box<GpuWorld>),
    Host(Processor, Box<dyn Engine>),
    Team(Box<Team>),
}

impl Executor {
    pub async fn new(model: &'static dyn Model, setup: &Setup<'_>, processor: &Processor) -> Result<Self> {
        if let Processor::Crew(crew) = processor {
            return Ok(Self::Team(Box::new(Team::new(crew, model, setup)?)));
        }
        // Before any large allocation, since it may refuse.
        let pieces = processor.install(|| setup.populate.then(|| model.start(setup)).transpose())?;
        let on_host = |pace| Ok(Self::Host(processor.clone(), processor.install(|| model.host_engine(setup, pace))?));
        let mut executor = match processor {
            Processor::Gpu(gpu) => Ok(Self::Gpu(Box::new(GpuWorld::new(gpu, model, setup).await?))),
            Processor::Reference => on_host(Pace::Reference),
            _ => on_host(Pace::Fast),
        }?;
        if let Some(mut pieces) = pieces {
            while let Some((rect, words)) = processor.install(|| pieces.next()) {
                executor.write(rect, bytemuck::cast_slice(&words)).await?;
                tasks::breathe();
            }
        }
        Ok(executor)
    }

    /// Runs at least one tick, and returns the events of those that are counted.
    pub async fn advance(
        &mut self,
        ticks: Range<u64>,
        counting: Counting,
        timings: Option<&mut Timings>,
    ) -> Result<Totals> {
        match self {
            Self::Gpu(world) => world.advance(ticks, counting, timings).await,
            Self::Host(threads, engine) => threads.install_ticks(|| engine.advance(ticks, counting, timings)),
            Self::Team(team) => team.advance(ticks, counting, timings),
        }
    }

    /// See [`Engine::mend`]. A team sees to that itself.
    async fn mend(&mut self, seams: &Seams) -> Result<()> {
        match self {
            Self::Gpu(world) => world.mend(seams).await,
            Self::Host(_, engine) => engine.mend(seams),
            Self::Team(_) => Ok(()),
        }
    }

    /// Takes on parameters that differ from the present ones only where they are live.
    pub fn set_parameters(&mut self, parameters: &Parameters) -> Result<()> {
        match self {
            Self::Gpu(world) => world.set_parameters(parameters),
            Self::Host(_, engine) => engine.set_parameters(parameters),
            Self::Team(team) => team.set_parameters(parameters),
        }
    }

    pub fn set_seed(&mut self, seed: u64) {
        match self {
            Self::Gpu(world) => world.seed = seed,
            Self::Host(_, engine) => engine.set_seed(seed),
            Self::Team(team) => team.scenario.seed = Some(seed),
        }
    }

    pub async fn census(&mut self) -> Result<Census> {
        match self {
            Self::Gpu(world) => world.census().await,
            Self::Host(threads, engine) => Ok(threads.install(move || engine.census())),
            Self::Team(team) => team.census().map(Census::from),
        }
    }

    pub async fn digest(&mut self) -> Result<DigestSum> {
        match self {
            Self::Gpu(world) => world.digest().await,
            Self::Host(threads, engine) => Ok(threads.install(move || engine.digest())),
            Self::Team(team) => team.digest(),
        }
    }

    /// Fills zeroed `records`.
    pub async fn read(&mut self, rect: Rect, records: &mut [u8]) -> Result<()> {
        match self {
            Self::Gpu(world) => world.read(rect, records).await?,
            Self::Host(_, engine) => engine.read(rect, records),
            Self::Team(team) => team.read(rect, records)?,
        }
        Ok(())
    }

    pub async fn write(&mut self, rect: Rect, records: &[u8]) -> Result<()> {
        match self {
            Self::Gpu(world) => world.write(rect, records).await?,
            Self::Host(_, engine) => engine.write(rect, records),
            Self::Team(team) => team.write(rect, records)?,
        }
        Ok(())
    }

    pub async fn clear(&mut self) -> Result<()> {
        match self {
            Self::Gpu(world) => world.clear().await?,
            Self::Host(threads, engine) => threads.install(|| engine.clear()),
            Self::Team(team) => team.clear()?,
        }
        Ok(())
    }

    pub async fn paint(&mut self, view: View, shading: &Shading) -> Result<Texels> {
        Ok(match self {
            Self::Gpu(world) => Texels::Device(world.gpu().clone(), world.paint(view, shading).await?),
            _ => Texels::Host(self.paint_share(view, shading).await?.texels),
        })
    }

    async fn paint_share(&mut self, view: View, shading: &Shading) -> Result<Painted> {
        match self {
            Self::Gpu(world) => world.paint_share(view, shading).await,
            Self::Host(threads, engine) => Ok(threads.install(move || engine.paint(view, shading))),
            Self::Team(team) => Ok(Painted { texels: team.paint(view, shading)?, unfinished: Vec::new() }),
        }
    }

    /// Fills a zeroed `answer`.
    pub async fn probe(&mut self, call: &Call, answer: &mut [u8]) -> Result<()> {
        match self {
            Self::Gpu(world) => world.probe(call, answer).await?,
            Self::Host(threads, engine) => threads.install(|| engine.probe(call, answer)),
            Self::Team(team) => team.probe(call, answer)?,
        }
        Ok(())
    }

    /// The memory that the world takes, where it lives.
    pub fn bytes(&self) -> u64 {
        match self {
            Self::Gpu(world) => world.storage.bytes(),
            Self::Host(_, engine) => engine.bytes(),
            Self::Team(team) => team.shares.iter().map(|share| share.standing.bytes).sum(),
        }
    }

    /// For a world that has to stay in step with the rest of its batch.
    pub fn common_slice(&self) -> Option<Slice> {
        if let Self::Gpu(world) = self { world.berth.as_ref().map(|berth| berth.slice()) } else { None }
    }

    pub fn band_count(&self) -> usize {
        match self {
            Self::Gpu(world) => world.storage.bands.count(),
            Self::Host(_, engine) => engine.band_count(),
            Self::Team(team) => team.shares.iter().map(|share| share.standing.bands).sum(),
        }
    }

    /// What all ticks so far have asked of a GPU, or of the first of several.
    pub fn commands(&self) -> Option<Commands> {
        match self {
            Self::Gpu(world) => Some(world.commands),
            Self::Host(..) => None,
            Self::Team(team) => team.shares[0].standing.commands,
        }
    }
}
