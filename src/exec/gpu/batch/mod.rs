//! Many small worlds in each dispatch.
//!
//! Each world still has a thread and ordinary code of its own. Whatever it asks of the device becomes an errand, and
//! it waits. Once all are waiting, the last to arrive does their errands, those that are alike in one dispatch.

mod errand;
mod hall;
mod shelf;

use std::sync::{Arc, Mutex, PoisonError};

pub use self::errand::{Bag, Errand};
use self::hall::Hall;
pub use self::hall::Member;
pub use self::shelf::Berth;
use self::shelf::Shelf;
use super::form::Form;
use super::storage::Storage;
use super::{Gpu, stacking};
use crate::model::{Program, Scenario, Setup};
use crate::world::Stream;
use crate::{Error, Result};

/// What the threads of one job share. A world that is built on [`Self::gpu`] is part of it.
pub struct Batch {
    hall: Hall,
    /// The most worlds at once.
    worlds: usize,
    /// What its shelves may take in all. Worlds of several sizes leave berths empty, so it has room to spare.
    budget: u64,
    shelves: Mutex<Vec<Arc<Shelf>>>,
}

impl Batch {
    pub const MOST_WORLDS: usize = stacking::MOST_SEATS;
    /// The budget, in worlds, for each world.
    pub const ROOM: u64 = 2;

    /// For so many worlds of up to so many bytes.
    pub fn new(worlds: usize, bytes: u64) -> Arc<Self> {
        Arc::new(Self {
            hall: Hall::new(),
            worlds,
            budget: Self::ROOM * worlds as u64 * bytes,
            shelves: Mutex::default(),
        })
    }

    /// How many of `wanted` such worlds the device has room for now. It is 1 for worlds too large to share a binding.
    pub fn fitting(gpu: &Gpu, scenario: &Scenario, wanted: usize) -> Result<usize> {
        let program = scenario.model.program(scenario.size(), &scenario.parameters)?;
        let rooms = Storage::rooms(&program, scenario.size().height());
        let (bytes, limit) = (Self::ROOM * rooms.iter().map(|(_, bytes)| bytes).sum::<u64>(), gpu.binding_limit());
        let fits = |worlds: &usize| {
            let all = *worlds as u64 * bytes;
            let pieces = (0..all).step_by(limit as usize).map(|start| gpu.storage("room", limit.min(all - start)));
            pieces.collect::<Result<Vec<_>>>().is_ok()
        };
        let mut halved =
            std::iter::successors(Some(wanted), |worlds| Some(worlds / 2)).take_while(|worlds| *worlds > 1);
        Ok(halved.find(|worlds| Shelf::most_berths(gpu, &rooms) > 1 && fits(worlds)).unwrap_or(1))
    }

    pub fn gpu(self: &Arc<Self>, gpu: &Gpu) -> Gpu {
        gpu.with_batch(Some(Arc::clone(self)))
    }

    /// Every thread that will build a world needs one, and nothing runs until each has asked for something or left.
    pub fn member(&self) -> Member<'_> {
        self.hall.member()
    }

    /// Finds a world a place, with its planes zeroed.
    pub(super) fn berth(
        self: &Arc<Self>,
        gpu: &Gpu,
        setup: &Setup<'_>,
        streams: Vec<Stream>,
        program: &Program,
    ) -> Result<Berth> {
        let rooms = Storage::rooms(program, setup.grid.size.height());
        let mut shelves = self.shelves.lock().unwrap_or_else(PoisonError::into_inner);
        let mut suitable = shelves.iter().filter(|shelf| (shelf.storage.grid, &shelf.rooms) == (setup.grid, &rooms));
        if let Some(berth) = suitable.find_map(|shelf| shelf.berth(self, program)) {
            return Ok(berth);
        }
        shelves.retain(|shelf| shelf.held() > 0);
        let (held, taken): (usize, u64) =
            (shelves.iter().map(|it| it.held()).sum(), shelves.iter().map(|it| it.bytes()).sum());
        let affordable = self.budget.saturating_sub(taken) / Self::ROOM / rooms.iter().map(|(_, it)| it).sum::<u64>();
        // Shelves of one size each get their share, so that none is left with a few worlds.
        let wanted = self.worlds.saturating_sub(held).min(affordable as usize).max(1);
        let berths = wanted.div_ceil(wanted.div_ceil(Shelf::most_berths(gpu, &rooms).max(1)));
        let shelf = Arc::new(Shelf::new(&gpu.with_batch(None), setup, streams, program, berths)?);
        shelves.push(Arc::clone(&shelf));
        shelf.berth(self, program).ok_or_else(|| Error::too_large("a batch has no room"))
    }
}

impl Gpu {
    /// A clone on which one world at a time has this form, so that a small world can try a large one's shaders.
    #[must_use]
    pub fn in_form(&self, form: Form) -> Self {
        let mut gpu = self.with_batch((form == Form::Stacked).then(|| Batch::new(1, 0)));
        gpu.forced_form = Some(form);
        gpu
    }

    fn with_batch(&self, batch: Option<Arc<Batch>>) -> Self {
        Self { batch, ..self.clone() }
    }
}
