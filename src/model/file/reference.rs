//! The reference engine of a model file: one site at a time, by the routines as they were lowered.

use std::ops::Range;
use std::sync::Arc;

use super::engine::{self, Circumstances, Loaded};
use super::interpreter::{Environment, Interpreter};
use super::ir::Routine;
use crate::Result;
use crate::machine::{memory, tasks};
use crate::model::{Call, Census, Counting, Executor, Fault, Parameters, Setup, Tally, Totals, Usage};
use crate::world::{DigestSum, Painted, Partition, Rect, Shading, Site, Timings, View};

pub struct Reference {
    circumstances: Circumstances,
    words: usize,
    /// The records of all sites, in row order.
    records: Vec<u32>,
    fault: Option<Fault>,
}

impl Reference {
    pub fn new(file: Loaded, setup: &Setup<'_>) -> Result<Self> {
        let (compiled, words) = (Arc::clone(&file.compiled), file.compiled.words());
        let records = memory::zeroed(setup.grid.size.area() as usize * words)?;
        let mut this = Self { circumstances: Circumstances::new(file, setup)?, words, records, fault: None };
        if let Some(start) = compiled.start.as_ref().filter(|_| setup.populate) {
            this.step(&[&start.routine])?;
        }
        Ok(this)
    }

    fn span(&self, site: Site, sites: u32) -> Range<usize> {
        let first = self.circumstances.grid.size.index(site) * self.words;
        first..first + sites as usize * self.words
    }

    /// Calls a routine for each of `sites`, and shows `visit` each output with its position.
    fn call(
        &self,
        (routine, environment): (&Routine, Environment<'_>),
        records: &[u32],
        sites: impl Iterator<Item = Site>,
        mut visit: impl FnMut(Site, usize, u32),
    ) -> Result<(), Fault> {
        let (grid, mut interpreter) = (self.circumstances.grid, Interpreter::new(routine, environment));
        for site in sites {
            let cells =
                |[dx, dy]: [i32; 2], word: u32| match grid.column(site.x as i32 + dx).zip(grid.row(site.y as i32 + dy))
                {
                    Some((x, y)) => records[self.span(Site::new(x, y), 1)][word as usize],
                    None => 0,
                };
            let fault = |code| Fault { tick: environment.tick, pass: 0, row: site.y, column: site.x, code };
            let outputs = interpreter.call([site.x, site.y], &cells).map_err(fault)?;
            outputs.enumerate().for_each(|(position, word)| visit(site, position, word));
            if site.x == 0 {
                tasks::yield_now();
            }
        }
        Ok(())
    }

    fn call_everywhere(
        &self,
        routine: &Routine,
        records: &[u32],
        visit: impl FnMut(Site, usize, u32),
    ) -> Result<(), Fault> {
        self.call(
            (routine, self.circumstances.environment()),
            records,
            self.circumstances.grid.size.rect().sites(),
            visit,
        )
    }

    /// Takes the world through each routine in turn. After a fault it is as it was.
    fn step(&mut self, routines: &[&Routine]) -> Result<()> {
        let mut latest: Option<Vec<u32>> = None;
        for (routine, pass) in routines.iter().zip(0..) {
            let mut next = memory::zeroed(self.records.len())?;
            let write = |site, word: usize, value| next[self.span(site, 1).start + word] = value;
            if let Err(fault) = self.call_everywhere(routine, latest.as_ref().unwrap_or(&self.records), write) {
                self.fault = Some(Fault { pass, ..fault });
                return Ok(());
            }
            latest = Some(next);
        }
        self.records = latest.unwrap_or_default();
        Ok(())
    }

    /// Joins each output of a routine over all sites.
    fn gather(&mut self, routine: &Routine, tally: Tally) -> Totals {
        let mut totals = vec![0; routine.outputs.len()];
        let add = |_, position: usize, word: u32| totals[position] = tally.combine(totals[position], word.into());
        self.fault = self.call_everywhere(routine, &self.records, add).err();
        totals
    }
}

impl Executor for Reference {
    fn advance(&mut self, ticks: Range<u64>, _: Counting, mut timings: Option<&mut Timings>) -> Result<Totals> {
        let compiled = Arc::clone(&self.circumstances.file.compiled);
        let routines = Vec::from_iter(compiled.passes.iter().map(|pass| &pass.routine));
        for tick in ticks {
            self.circumstances.tick = tick;
            Timings::measure(&mut timings, "tick", || self.step(&routines))?;
            if self.fault.is_some() {
                break;
            }
        }
        Ok(Totals::new())
    }

    fn take_fault(&mut self) -> Result<Option<Fault>> {
        Ok(self.fault.take())
    }

    fn set_parameters(&mut self, parameters: &Parameters) -> Result<()> {
        self.circumstances.set_parameters(parameters)
    }

    fn set_seed(&mut self, seed: u64) {
        self.circumstances.seed = seed;
    }

    fn set_tick(&mut self, tick: u64) {
        self.circumstances.tick = tick;
    }

    fn census(&mut self) -> Result<Census> {
        let compiled = Arc::clone(&self.circumstances.file.compiled);
        Ok(self.gather(&compiled.census.routine, Tally::Sum).into())
    }

    fn probe(&mut self, call: &Call, answer: &mut [u8]) -> Result<()> {
        if let Some(range) = self.circumstances.file.clone().range(call.probe) {
            answer.copy_from_slice(bytemuck::cast_slice(&self.gather(&range.routine, Tally::Greatest)));
        }
        Ok(())
    }

    fn digest(&mut self) -> Result<DigestSum> {
        let all = self.circumstances.grid.size.rect().sites().zip(self.records.chunks(self.words));
        let filled = all.filter(|(_, record)| record.iter().any(|word| *word != 0));
        Ok(filled.map(|(site, record)| DigestSum::of_site(site, record)).fold(DigestSum::default(), DigestSum::plus))
    }

    fn read(&mut self, rect: Rect, records: &mut [u8]) -> Result<()> {
        for (y, row) in rect.rows().zip(records.chunks_mut(4 * self.words * rect.width as usize)) {
            row.copy_from_slice(bytemuck::cast_slice(&self.records[self.span(Site::new(rect.x, y), rect.width)]));
        }
        Ok(())
    }

    fn write(&mut self, rect: Rect, records: &[u8]) -> Result<()> {
        for (y, row) in rect.rows().zip(records.chunks(4 * self.words * rect.width as usize)) {
            let span = self.span(Site::new(rect.x, y), rect.width);
            bytemuck::cast_slice_mut(&mut self.records[span]).copy_from_slice(row);
        }
        Ok(())
    }

    fn clear(&mut self) -> Result<()> {
        self.records.fill(0);
        Ok(())
    }

    fn paint(&mut self, view: View, shading: &Shading) -> Result<Painted> {
        let (size, mut fault) = (self.circumstances.grid.size, None);
        let routine = &self.circumstances.file.compiled.modes[shading.mode as usize].paint.routine;
        let environment = Environment { ramp: [shading.low, shading.high], ..self.circumstances.environment() };
        let mut shades = |y: u32, columns: &[u32]| {
            let (mut shades, sites) = (Vec::new(), columns.iter().map(|x| Site::new(*x, y)));
            fault = fault
                .or_else(|| self.call((routine, environment), &self.records, sites, |_, _, it| shades.push(it)).err());
            shades.resize(columns.len(), 0);
            shades
        };
        let paint = |row| engine::paint_row(row, (size, Partition::whole(size)), shading, &mut shades);
        let painted = engine::joined(engine::rows_of(view).into_iter().map(paint).collect());
        self.fault = fault;
        Ok(painted)
    }

    fn usage(&self) -> Usage {
        let copies = 1 + self.circumstances.file.compiled.passes.len();
        Usage { bytes: (copies * size_of_val(&self.records[..])) as u64, bands: 1, gpu_work: None }
    }
}
