//! One partition of a world on one device, doing what its program says.

mod census;
mod faults;
mod ticks;

use std::ops::Range;
use std::sync::Arc;

use wgpu::Buffer;

use super::batch::{ArenaSlot, ArgumentBuffer, BatchRequest};
use super::commands::{Binder, Purpose};
use super::schedule::Rounds;
use super::stepper::{Round, Stepper};
use super::storage::{Storage, Tallies};
use super::{Gpu, PooledBuffer};
use crate::Result;
use crate::exec::slice::Slice;
use crate::model::shader::Painting;
use crate::model::{
    Answer, Call, Cells, Census, Clearing, Counting, Executor, Fault, GpuWork, Groups, Model, Parameters, Program,
    Reduction, Seams, Setup, Step, Tally, Totals, Usage,
};
use crate::world::{DigestSum, Light, Painted, Rect, Shading, Timings, View};

const RECORDS: &str = "records";
/// The pooled buffer for a probe's question or its answer, whichever is smaller. The larger borrows the buffer for
/// records.
const BRIEF: &str = "brief";

pub struct GpuWorld {
    pub storage: Arc<Storage>,
    /// Set if the world shares its storage with the rest of a batch.
    pub slot: Option<ArenaSlot>,
    pub seed: u64,
    /// The ticks completed, as far as it has been told.
    tick: u64,
    /// Where the last ticks began, and whether it was flipped then, until its faults have been taken.
    last_ticks: Option<(u64, bool)>,
    /// Whether the two alternating buffers have each other's names now.
    is_flipped: bool,
    model: &'static dyn Model,
    program: Program,
    /// The commands of each of the program's strides, built when first needed.
    strides: Vec<Option<Round>>,
    stepper: Stepper,
    /// Above every value of a field whose distinct values are counted.
    distinct_limit: u64,
    /// What all ticks so far have asked of the device.
    pub commands: GpuWork,
}

fn combined(bands: &[Tallies], tallies: impl Iterator<Item = Tally>) -> Totals {
    let over_bands = |(at, tally): (usize, Tally)| bands.iter().fold(0, |total, band| tally.combine(total, band[at]));
    tallies.enumerate().map(over_bands).collect()
}

impl GpuWorld {
    pub fn new(gpu: &Gpu, model: &'static dyn Model, setup: &Setup<'_>) -> Result<Self> {
        let program = model.program(setup.grid.size, setup.parameters)?;
        let streams = model.about().streams.iter().map(|(_, stream)| *stream).collect();
        let (storage, slot) = match &gpu.batch {
            Some(batch) => batch.slot(gpu, setup, streams, &program).map(|slot| (slot.storage(), Some(slot)))?,
            None => (Arc::new(Storage::new(gpu, setup, streams, &program)?), None),
        };
        let world = Self {
            storage,
            slot,
            seed: setup.seed,
            tick: 0,
            last_ticks: None,
            is_flipped: false,
            model,
            strides: program.strides.iter().map(|_| None).collect(),
            stepper: Stepper::default(),
            program,
            distinct_limit: setup.grid.size.area() + 1,
            commands: GpuWork::default(),
        };
        // Reserved now, so that the world can still be counted and saved once other programs have taken all the memory.
        world.storage.buffer_pool.lend(RECORDS, world.storage.bytes().min(Cells::CHUNK_BYTES as u64))?;
        world.storage.buffer_pool.lend(BRIEF, 1 << 12)?;
        if world.slot.is_none() {
            world.storage.transfer(setup.grid.size.rect())?;
            world.seen()?;
        }
        let steps = match &world.program.clearing {
            _ if setup.populate => &world.program.start[..],
            Clearing::Steps(steps) => steps,
            Clearing::EachRecord(_) => &[],
        };
        world.run(steps, Purpose::Once, &[])?;
        Ok(world)
    }

    /// In a batch, how many ticks to run at a time so as to stay in step with the other worlds.
    pub fn batch_slice(&self) -> Option<Slice> {
        self.slot.as_ref().map(ArenaSlot::slice)
    }

    pub fn gpu(&self) -> &Gpu {
        &self.storage.gpu
    }

    /// One round, on the world as it is now.
    fn once(&self) -> Rounds {
        Rounds::once(self.seed, self.tick, self.is_flipped.into())
    }

    /// Runs steps that are no part of a tick.
    fn run(&self, steps: &[Step], purpose: Purpose, extras: &[(&str, &Buffer)]) -> Result<Vec<Tallies>> {
        let (storage, flipped) = (&*self.storage, self.is_flipped);
        if let Some(slot) = self.slot.as_ref().filter(|_| !steps.is_empty()) {
            let request = BatchRequest::new(steps, purpose, self.once(), []);
            return Ok(if extras.is_empty() { slot.together(request) } else { slot.alone(request, extras) }?.tallies());
        }
        let commands = Binder { storage, purpose, extras, flipped, stack: None }.commands(steps)?;
        if commands.is_empty() {
            return Ok(Vec::new());
        }
        Round::new(vec![commands]).run(storage, Rounds { first_phase: 0, ..self.once() }, &mut GpuWork::default())
    }

    /// Runs the steps with the rest of the batch. `None` if the world is in no batch, or if its `longest` argument
    /// buffer is too long.
    fn run_with_arguments(
        &self,
        steps: &[Step],
        purpose: Purpose,
        longest: usize,
        arguments: impl FnOnce() -> Vec<ArgumentBuffer>,
    ) -> Result<Option<BatchRequest>> {
        let request = || BatchRequest::new(steps, purpose, self.once(), arguments());
        self.slot
            .as_ref()
            .filter(|_| longest <= ArgumentBuffer::MOST_BYTES)
            .map(|slot| slot.together(request()))
            .transpose()
    }

    fn transfer(&self, steps: &[Step], rect: Rect, records: &Buffer) -> Result<()> {
        let transfer = self.storage.transfer(rect)?;
        self.run(steps, Purpose::Transfer(rect), &[("transfer", &transfer), (RECORDS, records)]).map(drop)
    }

    /// Makes room to count the values in records that are about to arrive.
    fn admit(&mut self, records: &[u8]) {
        let about = self.model.about();
        for tally in about.census {
            if let Tally::Distinct(field) = tally {
                let values = records.chunks_exact(about.record_bytes).flat_map(|record| field.values(record));
                self.distinct_limit = values.fold(self.distinct_limit, |limit, value| limit.max(u64::from(value) + 1));
            }
        }
    }

    /// Leaves the texels on the device, for a window to draw.
    pub fn paint_on_device(&self, view: View, shading: &Shading) -> Result<PooledBuffer> {
        self.paint_and_carry(view, shading).map(|[texels, _]| texels)
    }

    fn paint_and_carry(&self, view: View, shading: &Shading) -> Result<[PooledBuffer; 2]> {
        let buffer_pool = &self.storage.buffer_pool;
        let blocks = view.blocks;
        let painting = Painting {
            first_block: [blocks.x, blocks.y],
            blocks: [blocks.width, blocks.height],
            block: view.block,
            stride: view.stride,
            arrows: view.arrows.into(),
            mode: shading.mode,
            low: shading.low,
            high: shading.high,
            second_high: shading.second_high,
            first_row: self.storage.bands.partition.first_row,
            solid: shading.is_solid.into(),
            highlight: if shading.highlight.is_empty() { 0 } else { shading.palette.len() as u32 },
            unused: [0; 2],
        };
        let colors = shading.palette.iter().map(|color| color.packed());
        let palette: Vec<u32> = colors.chain(shading.highlight.iter().copied()).collect();
        let palette = buffer_pool.holding("palette", bytemuck::cast_slice(&palette))?;
        let painting = buffer_pool.holding("painting", bytemuck::bytes_of(&painting))?;
        let carried = buffer_pool.zeroed("carried", 3 * u64::from(blocks.width) * size_of::<Light>() as u64)?;
        let texels = buffer_pool.lend("the picture", blocks.area() * 4)?;
        let extras = [("painting", &*painting), ("palette", &palette), ("carried", &carried), ("texels", &texels)];
        let shader = self.program.paint[shading.mode as usize % self.program.paint.len()];
        self.run(&[Step::Pass(shader, Groups::Texels)], Purpose::Painting(view), &extras)?;
        Ok([texels, carried])
    }

    /// One buffer of each band, as words.
    #[cfg(test)]
    pub fn buffers(&self, name: &str) -> Vec<Vec<u32>> {
        let of_band = |band| {
            let band_buffer = self.storage.buffer(band, name, self.is_flipped).unwrap();
            let mut words = vec![0u32; band_buffer.size() as usize / 4];
            self.gpu().download(self.gpu().encoder(), band_buffer, bytemuck::cast_slice_mut(&mut words)).unwrap();
            words
        };
        self.storage.bands.iter().map(of_band).collect()
    }
}

impl Executor for GpuWorld {
    fn set_parameters(&mut self, parameters: &Parameters) -> Result<()> {
        let program = self.model.program(self.storage.grid.size, parameters)?;
        match &self.slot {
            Some(slot) => slot.set_constants(&program),
            None => self.storage.set_constants(&program)?,
        }
        self.strides = program.strides.iter().map(|_| None).collect();
        // The same steps may now be far slower.
        self.stepper = Stepper::default();
        self.program = program;
        Ok(())
    }

    fn sync_halos(&mut self, seams: &Seams) -> Result<()> {
        [self.distinct_limit] = seams.reduce(Reduction::Greatest, [self.distinct_limit])?;
        let steps: Vec<Step> =
            self.program.write.iter().copied().filter(|it| matches!(it, Step::Exchange(_))).collect();
        self.run(&steps, Purpose::Together, &[]).map(drop)
    }

    fn digest(&mut self) -> Result<DigestSum> {
        let bands = self.run(&[Step::Pass(self.program.digest, Groups::Tiles)], Purpose::Once, &[])?;
        Ok(bands
            .iter()
            .map(|band| DigestSum([band[0] as u32, band[1] as u32]))
            .fold(DigestSum::default(), DigestSum::plus))
    }

    fn read(&mut self, rect: Rect, into: &mut [u8]) -> Result<()> {
        let records = self.storage.buffer_pool.zeroed(RECORDS, into.len() as u64)?;
        self.transfer(&[Step::Pass(self.program.read, Groups::Records)], rect, &records)?;
        self.gpu().download(self.gpu().encoder(), &records, into)
    }

    fn write(&mut self, rect: Rect, records: &[u8]) -> Result<()> {
        self.admit(records);
        let records = self.storage.buffer_pool.holding(RECORDS, records)?;
        self.transfer(&self.program.write, rect, &records)
    }

    fn clear(&mut self) -> Result<()> {
        let clear = match &self.program.clearing {
            Clearing::Steps(steps) => return self.run(steps, Purpose::Once, &[]).map(drop),
            Clearing::EachRecord(clear) => *clear,
        };
        for chunk in Cells::chunks(self.model, self.storage.bands.partition.rect(self.storage.grid.size)) {
            let mut cells = Cells::empty(self.model, chunk);
            self.read(chunk, &mut cells.bytes)?;
            clear(&mut cells.bytes);
            self.write(chunk, &cells.bytes)?;
        }
        Ok(())
    }

    fn paint(&mut self, view: View, shading: &Shading) -> Result<Painted> {
        let (gpu, Storage { grid, bands, .. }, width) = (self.gpu(), &*self.storage, view.blocks.width as usize);
        let [on_device, carried] = self.paint_and_carry(view, shading)?;
        let (mut texels, mut lights) = (vec![0; view.blocks.area() as usize], vec![Light::default(); 3 * width]);
        gpu.download(gpu.encoder(), &on_device, bytemuck::cast_slice_mut(&mut texels))?;
        gpu.download(gpu.encoder(), &carried, bytemuck::cast_slice_mut(&mut lights))?;
        let thirds = view.cut_by(bands.partition, grid.size).into_iter().zip([2, (bands.count() - 1) % 2]);
        let unfinished =
            thirds.filter(|(row, _)| row.is_some()).flat_map(|(_, third)| &lights[third * width..][..width]);
        Ok(Painted { texels, unfinished: unfinished.copied().collect() })
    }

    fn probe(&mut self, Call { probe, rect, question, record }: &Call, answer: &mut [u8]) -> Result<()> {
        self.admit(record);
        let found = self.program.probes.iter().find(|(name, _)| *name == probe.name);
        let (_, steps) = found.ok_or_else(|| self.gpu().failure(&format!("has no probe `{}`", probe.name)))?;
        let (purpose, longest) = (Purpose::Transfer(*rect), question.len().max(answer.len()));
        let arguments = || {
            let question = ArgumentBuffer { names: &["question"], contents: question.clone(), is_returned: false };
            vec![
                question,
                ArgumentBuffer { names: &[RECORDS, "entries"], contents: answer.to_vec(), is_returned: true },
            ]
        };
        let bands = if let Some(done) = self.run_with_arguments(steps, purpose, longest, arguments)? {
            answer.copy_from_slice(&done.arguments[2].contents);
            done.tallies()
        } else {
            let transfer = self.storage.transfer(*rect)?;
            let [for_question, for_answer] =
                if question.len() > answer.len() { [RECORDS, BRIEF] } else { [BRIEF, RECORDS] };
            let question = self.storage.buffer_pool.holding(for_question, question)?;
            let room = self.storage.buffer_pool.zeroed(for_answer, answer.len() as u64)?;
            let extras = [("transfer", &*transfer), ("question", &question), (RECORDS, &room), ("entries", &room)];
            let bands = self.run(steps, purpose, &extras)?;
            if matches!(probe.answer, Answer::Sums(_) | Answer::Words(_)) {
                self.gpu().download(self.gpu().encoder(), &room, answer)?;
            }
            bands
        };
        if let Answer::Counts(count) | Answer::Greatest(count) = probe.answer {
            let tallies = std::iter::repeat_n(probe.answer.tally(), count);
            answer.copy_from_slice(bytemuck::cast_slice(&combined(&bands, tallies)));
        }
        Ok(())
    }

    fn advance(&mut self, ticks: Range<u64>, counting: Counting, timings: Option<&mut Timings>) -> Result<Totals> {
        self.last_ticks = Some((ticks.start, self.is_flipped));
        self.run_ticks(ticks, counting, timings)
    }

    fn set_seed(&mut self, seed: u64) {
        self.seed = seed;
    }

    fn set_tick(&mut self, tick: u64) {
        self.tick = tick;
    }

    fn take_fault(&mut self) -> Result<Option<Fault>> {
        self.first_fault()
    }

    fn census(&mut self) -> Result<Census> {
        self.take_census()
    }

    fn usage(&self) -> Usage {
        Usage { bytes: self.storage.bytes(), bands: self.storage.bands.count(), gpu_work: Some(self.commands) }
    }
}
