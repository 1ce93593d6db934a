//! Worlds of one shape, end to end in the same buffers.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wgpu::Buffer;

use super::{Batch, Errand};
use crate::Result;
use crate::exec::Slice;
use crate::exec::gpu::commands::{Binder, Purpose};
use crate::exec::gpu::schedule::Rounds;
use crate::exec::gpu::stacking::{Compiled, MOST_SEATS, SEATS, Seat, Stack};
use crate::exec::gpu::stepper::Round;
use crate::exec::gpu::storage::{Rooms, Storage};
use crate::exec::gpu::{Gpu, Loan};
use crate::model::{Counting, GpuWork, Program, Setup};
use crate::world::Stream;

#[derive(Default)]
struct Ledger {
    free: BTreeSet<u32>,
    /// What is to be done before anything next runs, when neighbouring berths can be dealt with at once.
    to_zero: BTreeSet<u32>,
    to_write: BTreeMap<u32, Vec<(&'static str, Vec<u8>)>>,
    compiled: Compiled,
}

pub struct Shelf {
    pub storage: Arc<Storage>,
    pub rooms: Rooms,
    berths: usize,
    seats: Buffer,
    /// Held while anything runs.
    ledger: Mutex<Ledger>,
}

impl Shelf {
    pub fn most_berths(gpu: &Gpu, rooms: &Rooms) -> usize {
        rooms.iter().map(|(_, bytes)| (gpu.binding_limit() / bytes) as usize).fold(MOST_SEATS, usize::min)
    }

    pub fn new(gpu: &Gpu, setup: &Setup<'_>, streams: Vec<Stream>, program: &Program, berths: usize) -> Result<Self> {
        Ok(Self {
            storage: Arc::new(Storage::for_several(gpu, setup, streams, program, berths as u64)?),
            rooms: Storage::rooms(program, setup.grid.size.height()),
            berths,
            seats: gpu.storage(SEATS, size_of::<[Seat; MOST_SEATS]>() as u64)?,
            ledger: Mutex::new(Ledger { free: (0..berths as u32).collect(), ..Ledger::default() }),
        })
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn held(&self) -> usize {
        self.berths - self.ledger().free.len()
    }

    pub fn bytes(&self) -> u64 {
        self.berths as u64 * self.rooms.iter().map(|(_, bytes)| bytes).sum::<u64>()
    }

    pub fn berth(self: &Arc<Self>, batch: &Arc<Batch>, program: &Program) -> Option<Berth> {
        let mut ledger = self.ledger();
        let number = ledger.free.pop_first()?;
        ledger.to_zero.insert(number);
        ledger.to_write.insert(number, program.constants.clone());
        Some(Berth { batch: Arc::clone(batch), shelf: Arc::clone(self), number })
    }

    fn prepare_berths(&self, ledger: &mut Ledger) -> Result<()> {
        let (gpu, band) = (&self.storage.gpu, self.storage.bands.get(0));
        let (to_zero, to_write) =
            (Vec::from_iter(std::mem::take(&mut ledger.to_zero)), std::mem::take(&mut ledger.to_write));
        if to_write.is_empty() {
            return Ok(());
        }
        let buffers =
            self.rooms.iter().filter_map(|(name, room)| Some((name, *room, self.storage.buffer(band, name, false)?)));
        let mut encoder = gpu.encoder();
        for (_, room, buffer) in buffers.clone() {
            Stack::stretches(&to_zero, room)
                .for_each(|it| encoder.clear_buffer(buffer, it.start, Some(it.end - it.start)));
        }
        gpu.submit(encoder)?;
        for (name, room, buffer) in buffers {
            let of_berth = |(berth, all): (&u32, &'_ Vec<(&str, Vec<u8>)>)| {
                all.iter().find(|(known, _)| known == name).map(|(_, bytes)| (*berth, bytes.clone()))
            };
            let changed: Vec<(u32, Vec<u8>)> = to_write.iter().filter_map(of_berth).collect();
            for run in changed.chunk_by(|(berth, _), (next, _)| berth + 1 == *next) {
                let contents = end_to_end(run.iter().map(|(_, bytes)| &bytes[..]), room as usize);
                gpu.write_at(buffer, u64::from(run[0].0) * room, &contents)?;
            }
        }
        Ok(())
    }

    /// Does `count` rounds of errands that are alike, each for the world in its berth. All share the `extras`.
    pub fn run(&self, errands: &mut [(u32, &mut Errand)], count: u64, extras: &[(&str, &Buffer)]) -> Result<()> {
        let (storage, gpu, mut ledger) = (&*self.storage, &self.storage.gpu, self.ledger());
        self.prepare_berths(&mut ledger)?;
        let seats: Vec<Seat> = errands.iter().map(|(berth, errand)| Seat::new(*berth, errand.rounds)).collect();
        gpu.write(&self.seats, bytemuck::cast_slice(&seats))?;
        let first = &*errands[0].1;
        let pack = |position: usize| {
            let contents = errands.iter().map(|(_, errand)| &errand.bags[position].contents[..]);
            storage.spares.holding(first.bags[position].names[0], &end_to_end(contents, first.bags[position].room()))
        };
        let bags: Vec<Loan> = (0..first.bags.len()).map(pack).collect::<Result<_>>()?;
        let transfer = if let Purpose::Transfer(rect) = first.purpose { Some(storage.transfer(rect)?) } else { None };

        let named =
            first.bags.iter().zip(&bags).flat_map(|(bag, loan)| bag.names.iter().map(move |name| (*name, bag, loan)));
        let mut extras = extras.to_vec();
        extras.extend(named.clone().map(|(name, _, loan)| (name, &**loan)));
        extras.extend(transfer.as_deref().map(|buffer| ("transfer", buffer)));
        // Inboxes are never read, but must be bound.
        extras.extend(storage.layout.inboxes().chain([SEATS]).map(|name| (name, &self.seats)));
        let stack = Stack {
            berths: &errands.iter().map(|(berth, _)| *berth).collect::<Vec<_>>(),
            rooms: &self.rooms,
            bags: &named.map(|(name, bag, _)| (name, bag.room() as u64)).collect(),
            compiled: &ledger.compiled,
        };
        let phase = |flipped| {
            Binder { storage, purpose: first.purpose, extras: &extras, flipped, stack: Some(&stack) }
                .commands(&first.steps)
        };
        let phases: Vec<_> = storage.ways_round().map(phase).collect::<Result<_>>()?;
        let (rounds, phase_count, mut asked) =
            (Rounds { first_tick: 0, count, ..first.rounds }, phases.len(), GpuWork::default());
        if !phases[0].is_empty() {
            Round::new(phases).run(storage, rounds, &mut asked)?;
        }

        for (_, errand) in errands.iter_mut() {
            errand.rounds.pass(count, phase_count);
            errand.asked += asked;
        }
        bags.iter().enumerate().try_for_each(|(position, bag)| self.unpack(errands, position, bag))
    }

    /// An errand that counts all of its ticks keeps its totals from one call to the next. Any other has only its last
    /// round counted.
    fn unpack(&self, errands: &mut [(u32, &mut Errand)], position: usize, bags: &Buffer) -> Result<()> {
        let (gpu, first) = (&self.storage.gpu, &errands[0].1.bags[position]);
        let (room, mut all) = (first.room(), vec![0; errands.len() * first.room()]);
        if first.is_returned {
            gpu.download(gpu.encoder(), bags, &mut all)?;
            for ((_, errand), bag) in errands
                .iter_mut()
                .zip(all.chunks(room))
                .filter(|((_, it), _)| it.rounds.count == 0 || it.rounds.counting == Counting::AllTicks)
            {
                let contents = &mut errand.bags[position].contents;
                let length = contents.len();
                contents.copy_from_slice(&bag[..length]);
            }
        }
        Ok(())
    }
}

fn end_to_end<'a>(parts: impl Iterator<Item = &'a [u8]>, room: usize) -> Vec<u8> {
    parts.fold(Vec::new(), |mut all, part| {
        all.extend_from_slice(part);
        all.resize(all.len() + room - part.len(), 0);
        all
    })
}

/// A world's place on a shelf.
pub struct Berth {
    batch: Arc<Batch>,
    shelf: Arc<Shelf>,
    number: u32,
}

impl Berth {
    pub fn storage(&self) -> Arc<Storage> {
        Arc::clone(&self.shelf.storage)
    }

    pub fn set_constants(&self, program: &Program) {
        self.shelf.ledger().to_write.insert(self.number, program.constants.clone());
    }

    pub fn slice(&self) -> Slice {
        self.batch.hall.slice()
    }

    /// Blocks until the batch's other worlds have asked for something too.
    pub fn together(&self, errand: Errand) -> Result<Errand> {
        self.batch.hall.have_done(&self.shelf, self.number, errand)
    }

    /// For an errand with buffers of its own.
    pub fn alone(&self, mut errand: Errand, extras: &[(&str, &Buffer)]) -> Result<Errand> {
        self.shelf.run(&mut [(self.number, &mut errand)], 1, extras).map(|()| errand)
    }
}

impl Drop for Berth {
    fn drop(&mut self) {
        self.shelf.ledger().free.insert(self.number);
    }
}
