//! Many small worlds in each dispatch.
//!
//! Each world still has a thread and ordinary code of its own. Whatever it asks of the device becomes a request, and
//! it waits. Once all are waiting, the last to arrive does their requests, those that are alike in one dispatch.

mod arena;
mod request;
mod scheduler;

use std::sync::{Arc, Mutex, PoisonError};

use self::arena::Arena;
pub use self::arena::ArenaSlot;
pub use self::request::{ArgumentBuffer, BatchRequest};
pub use self::scheduler::BatchThread;
use self::scheduler::Scheduler;
use super::storage::Storage;
use super::variant::ShaderVariant;
use super::{Gpu, stacking};
use crate::model::{Program, Scenario, Setup};
use crate::world::Stream;
use crate::{Error, Result};

/// What the threads of one job share. A world that is built on [`Self::gpu`] is part of it.
pub struct Batch {
    scheduler: Scheduler,
    /// The most worlds at once.
    worlds: usize,
    /// What its arenas may take in all. Worlds of several sizes leave slots empty, so it has room to spare.
    budget: u64,
    arenas: Mutex<Vec<Arc<Arena>>>,
}

impl Batch {
    pub const MOST_WORLDS: usize = stacking::MOST_INSTANCES;
    /// The budget, in worlds, for each world.
    pub const ROOM: u64 = 2;

    /// A batch of up to `worlds` worlds, each of up to `bytes`.
    pub fn new(worlds: usize, bytes: u64) -> Arc<Self> {
        Arc::new(Self {
            scheduler: Scheduler::new(),
            worlds,
            budget: Self::ROOM * worlds as u64 * bytes,
            arenas: Mutex::default(),
        })
    }

    /// How many of `wanted` such worlds the device has room for now. It is 1 for worlds too large to share a binding.
    pub fn fitting(gpu: &Gpu, scenario: &Scenario, wanted: usize) -> Result<usize> {
        let program = scenario.model.program(scenario.size(), &scenario.parameters)?;
        let sizes = Storage::sizes(&program, scenario.size().height());
        let (bytes, limit) = (Self::ROOM * sizes.iter().map(|(_, bytes)| bytes).sum::<u64>(), gpu.binding_limit());
        let fits = |worlds: &usize| {
            let all = *worlds as u64 * bytes;
            let pieces = (0..all).step_by(limit as usize).map(|start| gpu.storage("room", limit.min(all - start)));
            pieces.collect::<Result<Vec<_>>>().is_ok()
        };
        let mut halved =
            std::iter::successors(Some(wanted), |worlds| Some(worlds / 2)).take_while(|worlds| *worlds > 1);
        Ok(halved.find(|worlds| Arena::most_slots(gpu, &sizes) > 1 && fits(worlds)).unwrap_or(1))
    }

    pub fn gpu(self: &Arc<Self>, gpu: &Gpu) -> Gpu {
        gpu.with_batch(Some(Arc::clone(self)))
    }

    /// Every thread that will build a world needs one, and nothing runs until each has asked for something or left.
    pub fn member(&self) -> BatchThread<'_> {
        self.scheduler.member()
    }

    /// Finds a slot for a world, with its buffers zeroed.
    pub(super) fn slot(
        self: &Arc<Self>,
        gpu: &Gpu,
        setup: &Setup<'_>,
        streams: Vec<Stream>,
        program: &Program,
    ) -> Result<ArenaSlot> {
        let sizes = Storage::sizes(program, setup.grid.size.height());
        let mut arenas = self.arenas.lock().unwrap_or_else(PoisonError::into_inner);
        let mut suitable = arenas.iter().filter(|arena| (arena.storage.grid, &arena.sizes) == (setup.grid, &sizes));
        if let Some(slot) = suitable.find_map(|arena| arena.slot(self, program)) {
            return Ok(slot);
        }
        arenas.retain(|arena| arena.held() > 0);
        let (held, taken): (usize, u64) =
            (arenas.iter().map(|it| it.held()).sum(), arenas.iter().map(|it| it.bytes()).sum());
        let affordable = self.budget.saturating_sub(taken) / Self::ROOM / sizes.iter().map(|(_, it)| it).sum::<u64>();
        // Arenas of one size each get their share, so that none is left with a few worlds.
        let wanted = self.worlds.saturating_sub(held).min(affordable as usize).max(1);
        let slots = wanted.div_ceil(wanted.div_ceil(Arena::most_slots(gpu, &sizes).max(1)));
        let arena = Arc::new(Arena::new(&gpu.with_batch(None), setup, streams, program, slots)?);
        arenas.push(Arc::clone(&arena));
        arena.slot(self, program).ok_or_else(|| Error::too_large("a batch has no room"))
    }
}

impl Gpu {
    /// A clone that compiles this variant for any world, so that a small world can try a large one's shaders.
    #[must_use]
    pub fn in_variant(&self, variant: ShaderVariant) -> Self {
        let mut gpu = self.with_batch((variant == ShaderVariant::Stacked).then(|| Batch::new(1, 0)));
        gpu.forced_variant = Some(variant);
        gpu
    }

    fn with_batch(&self, batch: Option<Arc<Batch>>) -> Self {
        Self { batch, ..self.clone() }
    }
}
