//! Worlds of one shape, end to end in the same buffers.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wgpu::Buffer;

use super::{Batch, BatchRequest};
use crate::Result;
use crate::exec::Slice;
use crate::exec::gpu::commands::{Binder, Purpose};
use crate::exec::gpu::schedule::Rounds;
use crate::exec::gpu::stacking::{Compiled, INSTANCES, Instance, MOST_INSTANCES, Stack};
use crate::exec::gpu::stepper::Round;
use crate::exec::gpu::storage::{BufferSizes, Storage};
use crate::exec::gpu::{Gpu, PooledBuffer};
use crate::model::{Counting, GpuWork, Program, Setup};
use crate::world::Stream;

#[derive(Default)]
struct ArenaState {
    free: BTreeSet<u32>,
    /// What is to be done before anything next runs, when neighbouring slots can be dealt with at once.
    to_zero: BTreeSet<u32>,
    to_write: BTreeMap<u32, Vec<(&'static str, Vec<u8>)>>,
    compiled: Compiled,
}

pub struct Arena {
    pub storage: Arc<Storage>,
    pub sizes: BufferSizes,
    slots: usize,
    instances: Buffer,
    /// Held while anything runs.
    state: Mutex<ArenaState>,
}

impl Arena {
    pub fn most_slots(gpu: &Gpu, sizes: &BufferSizes) -> usize {
        sizes.iter().map(|(_, bytes)| (gpu.binding_limit() / bytes) as usize).fold(MOST_INSTANCES, usize::min)
    }

    pub fn new(gpu: &Gpu, setup: &Setup<'_>, streams: Vec<Stream>, program: &Program, slots: usize) -> Result<Self> {
        Ok(Self {
            storage: Arc::new(Storage::for_several(gpu, setup, streams, program, slots as u64)?),
            sizes: Storage::sizes(program, setup.grid.size.height()),
            slots,
            instances: gpu.storage(INSTANCES, size_of::<[Instance; MOST_INSTANCES]>() as u64)?,
            state: Mutex::new(ArenaState { free: (0..slots as u32).collect(), ..ArenaState::default() }),
        })
    }

    fn state(&self) -> MutexGuard<'_, ArenaState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn held(&self) -> usize {
        self.slots - self.state().free.len()
    }

    pub fn bytes(&self) -> u64 {
        self.slots as u64 * self.sizes.iter().map(|(_, bytes)| bytes).sum::<u64>()
    }

    pub fn slot(self: &Arc<Self>, batch: &Arc<Batch>, program: &Program) -> Option<ArenaSlot> {
        let mut state = self.state();
        let number = state.free.pop_first()?;
        state.to_zero.insert(number);
        state.to_write.insert(number, program.constants.clone());
        Some(ArenaSlot { batch: Arc::clone(batch), arena: Arc::clone(self), number })
    }

    fn prepare_slots(&self, state: &mut ArenaState) -> Result<()> {
        let (gpu, band) = (&self.storage.gpu, self.storage.bands.get(0));
        let (to_zero, to_write) =
            (Vec::from_iter(std::mem::take(&mut state.to_zero)), std::mem::take(&mut state.to_write));
        if to_write.is_empty() {
            return Ok(());
        }
        let buffers =
            self.sizes.iter().filter_map(|(name, room)| Some((name, *room, self.storage.buffer(band, name, false)?)));
        let mut encoder = gpu.encoder();
        for (_, room, buffer) in buffers.clone() {
            Stack::stretches(&to_zero, room)
                .for_each(|it| encoder.clear_buffer(buffer, it.start, Some(it.end - it.start)));
        }
        gpu.submit(encoder)?;
        for (name, room, buffer) in buffers {
            let of_slot = |(slot, all): (&u32, &'_ Vec<(&str, Vec<u8>)>)| {
                all.iter().find(|(known, _)| known == name).map(|(_, bytes)| (*slot, bytes.clone()))
            };
            let changed: Vec<(u32, Vec<u8>)> = to_write.iter().filter_map(of_slot).collect();
            for run in changed.chunk_by(|(slot, _), (next, _)| slot + 1 == *next) {
                let contents = end_to_end(run.iter().map(|(_, bytes)| &bytes[..]), room as usize);
                gpu.write_at(buffer, u64::from(run[0].0) * room, &contents)?;
            }
        }
        Ok(())
    }

    /// Does `count` rounds of requests that are alike, each for the world in its slot. All share the `extras`.
    pub fn run(&self, requests: &mut [(u32, &mut BatchRequest)], count: u64, extras: &[(&str, &Buffer)]) -> Result<()> {
        let (storage, gpu, mut state) = (&*self.storage, &self.storage.gpu, self.state());
        self.prepare_slots(&mut state)?;
        let instances: Vec<Instance> =
            requests.iter().map(|(slot, request)| Instance::new(*slot, request.rounds)).collect();
        gpu.write(&self.instances, bytemuck::cast_slice(&instances))?;
        let first = &*requests[0].1;
        let pack = |position: usize| {
            let contents = requests.iter().map(|(_, request)| &request.arguments[position].contents[..]);
            storage
                .buffer_pool
                .holding(first.arguments[position].names[0], &end_to_end(contents, first.arguments[position].room()))
        };
        let arguments: Vec<PooledBuffer> = (0..first.arguments.len()).map(pack).collect::<Result<_>>()?;
        let transfer = if let Purpose::Transfer(rect) = first.purpose { Some(storage.transfer(rect)?) } else { None };

        let named = first
            .arguments
            .iter()
            .zip(&arguments)
            .flat_map(|(argument, buffer)| argument.names.iter().map(move |name| (*name, argument, buffer)));
        let mut extras = extras.to_vec();
        extras.extend(named.clone().map(|(name, _, buffer)| (name, &**buffer)));
        extras.extend(transfer.as_deref().map(|buffer| ("transfer", buffer)));
        // Inboxes are never read, but must be bound.
        extras.extend(storage.layout.inboxes().chain([INSTANCES]).map(|name| (name, &self.instances)));
        let stack = Stack {
            slots: &requests.iter().map(|(slot, _)| *slot).collect::<Vec<_>>(),
            sizes: &self.sizes,
            arguments: &named.map(|(name, argument, _)| (name, argument.room() as u64)).collect(),
            compiled: &state.compiled,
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

        for (_, request) in requests.iter_mut() {
            request.rounds.pass(count, phase_count);
            request.asked += asked;
        }
        arguments.iter().enumerate().try_for_each(|(position, argument)| self.unpack(requests, position, argument))
    }

    /// Reads one argument buffer back for each request. A request that counts only its last tick keeps that result only
    /// when it has finished.
    fn unpack(&self, requests: &mut [(u32, &mut BatchRequest)], position: usize, arguments: &Buffer) -> Result<()> {
        let (gpu, first) = (&self.storage.gpu, &requests[0].1.arguments[position]);
        let (room, mut all) = (first.room(), vec![0; requests.len() * first.room()]);
        if first.is_returned {
            gpu.download(gpu.encoder(), arguments, &mut all)?;
            for ((_, request), argument) in requests
                .iter_mut()
                .zip(all.chunks(room))
                .filter(|((_, it), _)| it.rounds.count == 0 || it.rounds.counting == Counting::AllTicks)
            {
                let contents = &mut request.arguments[position].contents;
                let length = contents.len();
                contents.copy_from_slice(&argument[..length]);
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

/// A world's slot in an arena.
pub struct ArenaSlot {
    batch: Arc<Batch>,
    arena: Arc<Arena>,
    number: u32,
}

impl ArenaSlot {
    pub fn storage(&self) -> Arc<Storage> {
        Arc::clone(&self.arena.storage)
    }

    pub fn set_constants(&self, program: &Program) {
        self.arena.state().to_write.insert(self.number, program.constants.clone());
    }

    pub fn slice(&self) -> Slice {
        self.batch.scheduler.slice()
    }

    /// Blocks until the batch's other worlds have asked for something too.
    pub fn together(&self, request: BatchRequest) -> Result<BatchRequest> {
        self.batch.scheduler.submit(&self.arena, self.number, request)
    }

    /// Runs a request at once, without the rest of the batch, because it binds buffers of its own.
    pub fn alone(&self, mut request: BatchRequest, extras: &[(&str, &Buffer)]) -> Result<BatchRequest> {
        self.arena.run(&mut [(self.number, &mut request)], 1, extras).map(|()| request)
    }
}

impl Drop for ArenaSlot {
    fn drop(&mut self) {
        self.arena.state().free.insert(self.number);
    }
}
