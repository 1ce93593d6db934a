//! The reference engine of a model file: one site at a time, by the routines as they were lowered.

mod post;

use std::ops::Range;
use std::sync::Arc;

use self::post::{Breeder, Individual, Post};
use super::compile::Compiled;
use super::engine::{self, Circumstances, Loaded, PASS_OF_GENES};
use super::interpreter::{Environment, Interpreter, Neighbourhood};
use super::ir::Routine;
use crate::Result;
use crate::machine::{memory, tasks};
use crate::model::individuals::host::{self, Population};
use crate::model::individuals::{Labels, RecordLayout};
use crate::model::{Call, Census, Counting, Executor, Fault, Parameters, Setup, Tally, Totals, Usage};
use crate::world::{DigestSum, Painted, Partition, Rect, Shading, Site, Size, Timings, View};

pub struct Reference {
    circumstances: Circumstances,
    words: usize,
    /// The cells of all sites, in row order.
    cells: Vec<u32>,
    /// In the same order, or empty for a file that has none.
    individuals: Vec<Option<Individual>>,
    fault: Option<Fault>,
}

impl Reference {
    pub fn new(file: Loaded, setup: &Setup<'_>) -> Result<Self> {
        let (compiled, words) = (Arc::clone(&file.compiled), file.compiled.words());
        let (area, circumstances) = (setup.grid.size.area() as usize, Circumstances::new(file, setup)?);
        let individuals = vec![None; if compiled.needs.has_individuals { area } else { 0 }];
        let mut this = Self { circumstances, words, cells: memory::zeroed(area * words)?, individuals, fault: None };
        if let Some(start) = compiled.start.as_ref().filter(|_| setup.populate) {
            this.step(&[&start.routine])?;
        }
        Ok(this)
    }

    /// While it steps, a full world is there twice, and each send that it may make has arrived.
    pub fn most_bytes(compiled: &Compiled, size: Size) -> u64 {
        let (words, needs) = (compiled.words(), compiled.needs);
        let of_post = if needs.has_post { 32 + needs.sends as usize * (8 * words + 80) } else { 0 };
        let individual = size_of::<Option<Individual>>() + 2 * compiled.layout().genes;
        let of_individuals = if needs.has_individuals { 2 * individual } else { 0 };
        size.area() * (4 * words * (1 + compiled.passes.len()) + of_post + of_individuals) as u64
    }

    fn index(&self, site: Site) -> usize {
        self.circumstances.grid.size.index(site)
    }

    fn span(&self, site: Site) -> Range<usize> {
        self.index(site) * self.words..(self.index(site) + 1) * self.words
    }

    /// Calls a routine for each of `sites`, and shows `visit` each output with its position.
    fn call(
        &self,
        (routine, environment): (&Routine, Environment<'_>),
        (cells, post): (&[u32], &Post),
        sites: impl Iterator<Item = Site>,
        mut visit: impl FnMut(Site, usize, u32),
    ) -> Result<(), Fault> {
        let (grid, mut interpreter) = (self.circumstances.grid, Interpreter::new(routine, environment));
        for site in sites {
            let cells = &|[dx, dy]: [i32; 2], word: u32| {
                let other = grid.column(site.x as i32 + dx).zip(grid.row(site.y as i32 + dy));
                other.map_or(0, |(x, y)| cells[self.span(Site::new(x, y))][word as usize])
            };
            let answers = &|query, operand| post.answer(&self.individuals, self.index(site), query, operand);
            let fault = |code| Fault { tick: environment.tick, pass: 0, row: site.y, column: site.x, code };
            let outputs = interpreter.call([site.x, site.y], Neighbourhood { cells, answers }).map_err(fault)?;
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
        world: (&[u32], &Post),
        visit: impl FnMut(Site, usize, u32),
    ) -> Result<(), Fault> {
        let sites = self.circumstances.grid.size.rect().sites();
        self.call((routine, self.circumstances.environment()), world, sites, visit)
    }

    /// Takes the world through each routine in turn. After a fault it is as it was.
    fn step(&mut self, routines: &[&Routine]) -> Result<()> {
        let (compiled, area) = (Arc::clone(&self.circumstances.file.compiled), self.cells.len() / self.words);
        let (mut latest, mut outputs, mut post) = (None::<Vec<u32>>, Vec::new(), Post::default());
        for (routine, pass) in routines.iter().zip(0..) {
            if pass == 1 && compiled.needs.has_post {
                post = Post::deliver(&self.circumstances, &outputs);
            }
            let each = routine.outputs.len();
            outputs = memory::zeroed(area * each)?;
            let write = |site, position: usize, value| outputs[self.index(site) * each + position] = value;
            if let Err(fault) = self.call_everywhere(routine, (latest.as_ref().unwrap_or(&self.cells), &post), write) {
                self.fault = Some(Fault { pass, ..fault });
                return Ok(());
            }
            let cells = || outputs.chunks(each).flat_map(|outputs| &outputs[..self.words]).copied().collect();
            latest = Some(if each == self.words { std::mem::take(&mut outputs) } else { cells() });
        }
        if let Some(genetics) = &compiled.genetics {
            let mut breeder = Breeder::new(&self.circumstances, genetics, &post, &self.individuals);
            let next = |(site, outputs): (Site, &[u32])| {
                let fault = |code| Fault {
                    tick: self.circumstances.tick,
                    pass: PASS_OF_GENES,
                    row: site.y,
                    column: site.x,
                    code,
                };
                breeder.next(site, outputs[self.words]).map_err(fault)
            };
            match self.circumstances.grid.size.rect().sites().zip(outputs.chunks(self.words + 1)).map(next).collect() {
                Ok(individuals) => self.individuals = individuals,
                Err(fault) => {
                    self.fault = Some(fault);
                    return Ok(());
                }
            }
        }
        self.cells = latest.unwrap_or_default();
        Ok(())
    }

    /// `record` starts as zeros.
    fn read_site(&self, site: Site, record: &mut [u8]) {
        let layout = self.layout();
        self.read_cell(site, &mut record[layout.cell_span()]);
        if let Some(Some(Individual { labels, genes })) = self.individuals.get(self.index(site)) {
            layout.put_labels(record, *labels);
            record[layout.genes_span()].copy_from_slice(bytemuck::cast_slice(genes));
        }
    }

    fn record_bytes(&self) -> usize {
        4 * self.circumstances.file.compiled.record_words()
    }

    /// Joins each output of a routine over all sites.
    fn gather(&mut self, routine: &Routine, tally: Tally) -> Totals {
        let mut totals = vec![0; routine.outputs.len()];
        let add = |_, position: usize, word: u32| totals[position] = tally.combine(totals[position], word.into());
        self.fault = self.call_everywhere(routine, (&self.cells, &Post::default()), add).err();
        totals
    }
}

impl Population for Reference {
    fn extent(&self) -> (Size, Partition) {
        (self.circumstances.grid.size, Partition::whole(self.circumstances.grid.size))
    }

    fn layout(&self) -> RecordLayout {
        self.circumstances.file.compiled.layout()
    }

    fn labels(&self, site: Site) -> Option<&Labels> {
        Some(&self.individuals.get(self.index(site))?.as_ref()?.labels)
    }

    fn labels_mut(&mut self, site: Site) -> Option<&mut Labels> {
        let index = self.index(site);
        Some(&mut self.individuals.get_mut(index)?.as_mut()?.labels)
    }

    fn read_cell(&self, site: Site, cell: &mut [u8]) {
        cell.copy_from_slice(bytemuck::cast_slice(&self.cells[self.span(site)]));
    }

    fn genes(&self, site: Site) -> &[u16] {
        self.individuals.get(self.index(site)).and_then(Option::as_ref).map_or(&[], |held| &held.genes)
    }

    fn put(&mut self, site: Site, record: &[u8]) {
        let (layout, span, index) = (self.layout(), self.span(site), self.index(site));
        bytemuck::cast_slice_mut(&mut self.cells[span]).copy_from_slice(&record[layout.cell_span()]);
        if let Some(held) = self.individuals.get_mut(index) {
            let genes = || bytemuck::pod_collect_to_vec(&record[layout.genes_span()]);
            *held = layout.labels(record).map(|labels| Individual { labels, genes: genes() });
        }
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
        } else {
            host::answer(self, call, answer);
        }
        Ok(())
    }

    fn digest(&mut self) -> Result<DigestSum> {
        let (mut record, mut sum) = (vec![0u32; self.record_bytes() / 4], DigestSum::default());
        for site in self.circumstances.grid.size.rect().sites() {
            record.fill(0);
            self.read_site(site, bytemuck::cast_slice_mut(&mut record));
            if record.iter().any(|word| *word != 0) {
                sum = sum.plus(DigestSum::of_site(site, &record));
            }
        }
        Ok(sum)
    }

    fn read(&mut self, rect: Rect, records: &mut [u8]) -> Result<()> {
        rect.sites().zip(records.chunks_mut(self.record_bytes())).for_each(|(site, it)| self.read_site(site, it));
        Ok(())
    }

    fn write(&mut self, rect: Rect, records: &[u8]) -> Result<()> {
        rect.sites().zip(records.chunks(self.record_bytes())).for_each(|(site, record)| self.put(site, record));
        Ok(())
    }

    fn clear(&mut self) -> Result<()> {
        self.cells.fill(0);
        self.individuals.fill(None);
        Ok(())
    }

    fn paint(&mut self, view: View, shading: &Shading) -> Result<Painted> {
        let (size, mut fault) = (self.circumstances.grid.size, None);
        let routine = &self.circumstances.file.compiled.modes[shading.mode as usize].paint.routine;
        let environment = Environment { ramp: [shading.low, shading.high], ..self.circumstances.environment() };
        let mut shades = |y: u32, columns: &[u32]| {
            let (mut shades, sites) = (Vec::new(), columns.iter().map(|x| Site::new(*x, y)));
            let add = |site, _, shade| shades.push(engine::highlighted(shade, self.labels(site), shading, size));
            fault =
                fault.or_else(|| self.call((routine, environment), (&self.cells, &Post::default()), sites, add).err());
            shades.resize(columns.len(), 0);
            shades
        };
        let paint = |row| engine::paint_row(row, (size, Partition::whole(size)), shading, &mut shades);
        let painted = engine::joined(engine::rows_of(view).into_iter().map(paint).collect());
        self.fault = fault;
        Ok(painted)
    }

    fn usage(&self) -> Usage {
        let bytes = Self::most_bytes(&self.circumstances.file.compiled, self.circumstances.grid.size);
        Usage { bytes, bands: 1, gpu_work: None }
    }
}
