//! A world on the CPU, and its passes.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::lanes::Lanes;
use super::machine::Machine;
use super::planes::{Run, Shape};
use super::program::Program;
use crate::Result;
use crate::machine::threads::{least_share, yielding};
use crate::machine::{Vectors, memory, tasks};
use crate::model::file::compile::Compiled;
use crate::model::file::engine::{self, Circumstances, FirstFault, Loaded};
use crate::model::file::interpreter::Environment;
use crate::model::file::kernel::Kernel;
use crate::model::{
    Call, Census, Counting, Executor, Fault, Parameters, Reduction, Seams, Setup, Tally, Totals, Usage,
};
use crate::world::{Band, Bands, DigestSum, Grid, Painted, Partition, Rect, Shading, Site, Size, Timings, View};

/// A band should stay in a core's own cache until its margins are filled.
const BAND_SITES: u32 = 1 << 16;

pub struct Cpu {
    circumstances: Circumstances,
    shape: Shape,
    bands: Bands,
    seams: Option<Seams>,
    vectors: Vectors,
    /// The world, and then what each pass writes. A tick that faults leaves the first as it was.
    worlds: Vec<Vec<u32>>,
    passes: Vec<Program>,
    census: Program,
    fault: FirstFault,
}

fn shape_of(compiled: &Compiled, grid: Grid, partition: Partition) -> Shape {
    Shape { grid, partition, margin: compiled.halo() as usize, words: compiled.words() }
}

impl Cpu {
    pub fn bytes(compiled: &Compiled, size: Size) -> u64 {
        let margins = 2 * u64::from(compiled.halo());
        let plane = (u64::from(size.width()) + margins) * (u64::from(size.height()) + margins);
        4 * plane * (compiled.words() * (1 + compiled.passes.len())) as u64
    }

    pub fn new(file: Loaded, setup: &Setup<'_>) -> Result<Self> {
        let (compiled, size) = (Arc::clone(&file.compiled), setup.grid.size);
        let (circumstances, shape) =
            (Circumstances::new(file, setup)?, shape_of(&compiled, setup.grid, setup.partition));
        let program = |kernel| Program::new(kernel, &circumstances.constants, shape);
        let start = compiled.start.as_ref().filter(|_| setup.populate).map(|start| program(&start.kernel));
        let mut this = Self {
            shape,
            bands: match setup.band_rows {
                Some(rows) => Bands::with_rows(setup.partition, rows),
                None => Bands::for_threads(size, setup.partition, BAND_SITES / size.width()),
            },
            seams: setup.seams.clone(),
            vectors: Vectors::new(setup.portable),
            worlds: (0..=compiled.passes.len())
                .map(|_| memory::zeroed(shape.words * shape.plane()))
                .collect::<Result<_>>()?,
            passes: compiled.passes.iter().map(|pass| program(&pass.kernel)).collect(),
            census: program(&compiled.census.kernel),
            fault: FirstFault::default(),
            circumstances,
        };
        if let Some(start) = start {
            let mut first = std::mem::take(&mut this.worlds[0]);
            this.pass(&start, 0, &[], &mut first);
            this.worlds[0] = first;
            this.wrap_rows();
        }
        Ok(this)
    }

    fn program(&self, kernel: &Kernel) -> Program {
        Program::new(kernel, &self.circumstances.constants, self.shape)
    }

    /// Shows `visit` the machine after each run of a band, as far as the first fault.
    fn visit_band(&self, mut machine: Machine<'_>, band: Band, pass: u32, mut visit: impl FnMut(&Machine<'_>, Run)) {
        let last = Site::new(self.shape.width() as u32 - 1, band.row_range().end - 1);
        for run in
            self.shape.runs(Site::new(0, band.first_row), last).take_while(|_| !self.fault.precedes(band.first_row))
        {
            tasks::yield_now();
            machine.run(run);
            if let Some((site, code)) = machine.faults(run).next() {
                return self.fault.note(Fault {
                    tick: self.circumstances.tick,
                    pass,
                    row: site.y,
                    column: site.x,
                    code,
                });
            }
            visit(&machine, run);
        }
    }

    /// Fills the partition's own rows of `to`, with their margins.
    fn pass(&self, program: &Program, pass: u32, from: &[u32], to: &mut [u32]) {
        let (shape, mut in_bands) = (self.shape, Vec::from_iter(self.bands.iter().map(|band| (band, Vec::new()))));
        for plane in to.chunks_exact_mut(shape.plane()) {
            let rows = plane[shape.own()].chunks_mut(self.bands.get(0).rows as usize * shape.stride());
            in_bands.iter_mut().zip(rows).for_each(|((_, planes), rows)| planes.push(rows));
        }
        in_bands.into_par_iter().with_min_len(least_share()).for_each(|(band, mut planes)| {
            let machine = Machine::new(program, self.circumstances.environment(), from, self.vectors);
            let first = shape.position(Site::new(0, band.first_row)) - shape.margin;
            self.visit_band(machine, band, pass, |machine, run| {
                let outputs = machine.outputs().zip(&mut planes);
                outputs.for_each(|(output, rows)| output.copy_to(&mut rows[run.start - first..][..run.lanes]));
            });
            planes.into_iter().for_each(|rows| shape.fill_margins(rows));
        });
    }

    /// Fills the rows around a whole world. Those around a partition wait for [`Executor::sync_halos`].
    fn wrap_rows(&mut self) {
        if self.seams.is_none() {
            self.shape.wrap_rows(&mut self.worlds[0]);
        }
    }

    fn fill_halos(&self, planes: &mut [u32]) -> Result<()> {
        match &self.seams {
            Some(seams) => self.shape.fill_halos(planes, &seams.swap(self.shape.edges(planes), || ())?),
            None => self.shape.wrap_rows(planes),
        }
        Ok(())
    }

    /// Returns false if any partition has faulted.
    fn step(&mut self, timings: &mut Option<&mut Timings>) -> Result<bool> {
        for (pass, name) in (0..self.passes.len()).zip(["tick", "settle"]) {
            let mut next = std::mem::take(&mut self.worlds[pass + 1]);
            Timings::measure(timings, name, || {
                self.pass(&self.passes[pass], pass as u32, &self.worlds[pass], &mut next)
            });
            let filled = self.fill_halos(&mut next);
            self.worlds[pass + 1] = next;
            let (mut faults, kernel) =
                ([self.fault.get().is_some().into()], &self.circumstances.file.compiled.passes[pass].kernel);
            if let Some(seams) = filled.map(|()| self.seams.as_ref())?.filter(|_| kernel.can_fault()) {
                faults = seams.reduce(Reduction::Greatest, faults)?;
            }
            if faults != [0] {
                return Ok(false);
            }
        }
        self.worlds.swap(0, self.passes.len());
        Ok(true)
    }

    /// Joins each output of a program over all sites.
    fn gather(&self, program: &Program, tally: Tally) -> Totals {
        let zeros = || vec![0; program.outputs.len()];
        let of_band = |band: usize| {
            let (machine, mut totals) =
                (Machine::new(program, self.circumstances.environment(), &self.worlds[0], self.vectors), zeros());
            self.visit_band(machine, self.bands.get(band), 0, |machine, run| {
                self.vectors.run(
                    #[inline(always)]
                    || add_run(&mut totals, machine, run, tally),
                );
            });
            totals
        };
        let joined = |a: Totals, b: Totals| a.into_iter().zip(b).map(|(a, b)| tally.combine(a, b)).collect();
        (0..self.bands.count()).into_par_iter().with_min_len(least_share()).map(of_band).reduce(zeros, joined)
    }

    /// One word of each site in a row of a rectangle.
    fn row(&self, rect: Rect, y: u32, word: usize) -> Range<usize> {
        let start = word * self.shape.plane() + self.shape.position(Site::new(rect.x, y));
        start..start + rect.width as usize
    }

    /// The shades of some columns in a row.
    fn shades(&self, machine: &mut Machine<'_>, y: u32, columns: &[u32]) -> Vec<u32> {
        let (mut shades, mut rest) = (Vec::with_capacity(columns.len()), columns);
        while let Some((first, last)) = rest.first().zip(rest.last()).filter(|_| !self.fault.precedes(y)) {
            let Some(run) = self.shape.runs(Site::new(*first, y), Site::new(*last, y)).next() else { break };
            let within;
            (within, rest) = rest.split_at(rest.partition_point(|x| ((x - first) as usize) < run.lanes));
            machine.run(run);
            if let Some((site, code)) = machine.faults(run).find(|(site, _)| within.contains(&site.x)) {
                self.fault.note(Fault { tick: self.circumstances.tick, pass: 0, row: y, column: site.x, code });
                break;
            }
            shades.extend(
                machine.outputs().flat_map(|shade| within.iter().map(move |x| shade.get((x - first) as usize))),
            );
        }
        shades.resize(columns.len(), 0);
        shades
    }
}

#[inline(always)]
fn add_run(totals: &mut [u64], machine: &Machine<'_>, run: Run, tally: Tally) {
    for (lanes, _) in run.rows() {
        for (total, output) in totals.iter_mut().zip(machine.outputs()) {
            let of_row = match (output, tally) {
                (Lanes::Same(word), Tally::Greatest) => word.into(),
                (Lanes::Same(word), _) => u64::from(word) * lanes.len() as u64,
                (Lanes::Each(words), Tally::Greatest) => words[lanes.clone()].iter().fold(0, |a, b| a.max(*b)).into(),
                (Lanes::Each(words), _) => words[lanes.clone()].iter().fold(0u64, |a, b| a.wrapping_add((*b).into())),
            };
            *total = tally.combine(*total, of_row);
        }
    }
}

impl Executor for Cpu {
    fn advance(&mut self, ticks: Range<u64>, _: Counting, mut timings: Option<&mut Timings>) -> Result<Totals> {
        for tick in ticks {
            self.circumstances.tick = tick;
            if !self.step(&mut timings)? {
                break;
            }
        }
        Ok(Totals::new())
    }

    fn take_fault(&mut self) -> Result<Option<Fault>> {
        Ok(self.fault.take())
    }

    fn sync_halos(&mut self, _: &Seams) -> Result<()> {
        let mut world = std::mem::take(&mut self.worlds[0]);
        let outcome = self.fill_halos(&mut world);
        self.worlds[0] = world;
        outcome
    }

    fn set_parameters(&mut self, parameters: &Parameters) -> Result<()> {
        self.circumstances.set_parameters(parameters)?;
        let compiled = &self.circumstances.file.compiled;
        self.passes = compiled.passes.iter().map(|pass| self.program(&pass.kernel)).collect();
        self.census = self.program(&compiled.census.kernel);
        Ok(())
    }

    fn set_seed(&mut self, seed: u64) {
        self.circumstances.seed = seed;
    }

    fn set_tick(&mut self, tick: u64) {
        self.circumstances.tick = tick;
    }

    fn census(&mut self) -> Result<Census> {
        Ok(self.gather(&self.census, Tally::Sum).into())
    }

    fn probe(&mut self, call: &Call, answer: &mut [u8]) -> Result<()> {
        if let Some(range) = self.circumstances.file.range(call.probe) {
            answer.copy_from_slice(bytemuck::cast_slice(&self.gather(&self.program(&range.kernel), Tally::Greatest)));
        }
        Ok(())
    }

    fn digest(&mut self) -> Result<DigestSum> {
        let of_row = |y: u32| {
            let (mut record, mut sum) = (vec![0; self.shape.words], DigestSum::default());
            for site in (0..self.shape.width() as u32).map(|x| Site::new(x, y)) {
                let words = self.worlds[0][self.shape.position(site)..].iter().step_by(self.shape.plane());
                record.iter_mut().zip(words).for_each(|(to, word)| *to = *word);
                if record.iter().any(|word| *word != 0) {
                    sum = sum.plus(DigestSum::of_site(site, &record));
                }
            }
            sum
        };
        let rows = self.shape.partition.row_range().into_par_iter();
        Ok(rows.inspect(yielding).map(of_row).reduce(DigestSum::default, DigestSum::plus))
    }

    fn read(&mut self, rect: Rect, records: &mut [u8]) -> Result<()> {
        let words = self.shape.words;
        for (y, row) in rect.rows().zip(records.as_chunks_mut().0.chunks_mut(words * rect.width as usize)) {
            for word in 0..words {
                let pairs = row[word..].iter_mut().step_by(words).zip(&self.worlds[0][self.row(rect, y, word)]);
                pairs.for_each(|(bytes, value)| *bytes = value.to_le_bytes());
            }
        }
        Ok(())
    }

    fn write(&mut self, rect: Rect, records: &[u8]) -> Result<()> {
        let Shape { words, margin, .. } = self.shape;
        for (y, row) in rect.rows().zip(records.as_chunks().0.chunks(words * rect.width as usize)) {
            for word in 0..words {
                let span = self.row(rect, y, word);
                let whole_row = span.start - rect.x as usize - margin;
                let pairs = self.worlds[0][span].iter_mut().zip(row[word..].iter().step_by(words));
                pairs.for_each(|(value, bytes)| *value = u32::from_le_bytes(*bytes));
                self.shape.fill_margins(&mut self.worlds[0][whole_row..][..self.shape.stride()]);
            }
        }
        self.wrap_rows();
        Ok(())
    }

    fn clear(&mut self) -> Result<()> {
        self.worlds[0].fill(0);
        Ok(())
    }

    fn paint(&mut self, view: View, shading: &Shading) -> Result<Painted> {
        let program = self.program(&self.circumstances.file.compiled.modes[shading.mode as usize].paint.kernel);
        let environment = Environment { ramp: [shading.low, shading.high], ..self.circumstances.environment() };
        let held = (self.shape.grid.size, self.shape.partition);
        let rows = engine::rows_of(view).into_par_iter().inspect(yielding).map_init(
            || Machine::new(&program, environment, &self.worlds[0], self.vectors),
            |machine, row| engine::paint_row(row, held, shading, |y, columns| self.shades(machine, y, columns)),
        );
        Ok(engine::joined(rows.collect()))
    }

    fn usage(&self) -> Usage {
        let bytes = self.worlds.iter().map(|world| size_of_val(&world[..]) as u64).sum();
        Usage { bytes, bands: self.bands.count(), gpu_work: None }
    }
}
