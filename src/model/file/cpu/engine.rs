//! A world on the CPU as an [`Executor`], with its census and its pictures.

use std::ops::Range;

use rayon::prelude::*;

use super::lanes::Lanes;
use super::machine::Machine;
use super::planes::Run;
use super::program::Program;
use super::world::{Cpu, Programs};
use crate::Result;
use crate::machine::threads::{least_share, yielding};
use crate::model::file::engine;
use crate::model::file::interpreter::Environment;
use crate::model::individuals::host::{self, Population};
use crate::model::{Answer, Call, Census, Counting, Executor, Fault, Parameters, Seams, Tally, Totals, Usage};
use crate::world::{DigestSum, Painted, Rect, Shading, Site, Timings, View};

impl Cpu {
    /// Joins each output of a program over all sites.
    fn gather(&self, program: &Program, tally: Tally) -> Totals {
        let zeros = || vec![0; program.outputs.len()];
        let of_band = |band: usize| {
            let (machine, mut totals) =
                (Machine::new(program, self.circumstances.environment(), &self.worlds[0], self.vectors), zeros());
            let band = self.bands.get(band);
            self.visit_band(machine, (band, &self.answers(band)), 0, |machine, run| {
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

    /// The shades of some columns in a row.
    fn shades(&self, machine: &mut Machine<'_>, shading: &Shading, y: u32, columns: &[u32]) -> Vec<u32> {
        let (mut shades, mut rest) = (Vec::with_capacity(columns.len()), columns);
        while let Some((first, last)) = rest.first().zip(rest.last()).filter(|_| !self.fault.precedes(y)) {
            let Some(run) = self.shape.runs(Site::new(*first, y), Site::new(*last, y)).next() else { break };
            let within;
            (within, rest) = rest.split_at(rest.partition_point(|x| ((x - first) as usize) < run.lanes));
            machine.run(run, &self.answers(self.bands.holding(y)));
            if let Some((site, code)) = machine.faults(run).find(|(site, _)| within.contains(&site.x)) {
                self.fault.note(Fault { tick: self.circumstances.tick, pass: 0, row: y, column: site.x, code });
                break;
            }
            shades.extend(
                machine.outputs().flat_map(|shade| within.iter().map(move |x| shade.get((x - first) as usize))),
            );
        }
        shades.resize(columns.len(), 0);
        for (shade, x) in shades.iter_mut().zip(columns).filter(|_| !shading.highlight.is_empty()) {
            *shade = engine::highlighted(*shade, self.labels(Site::new(*x, y)), shading, self.shape.grid.size);
        }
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
        self.programs = Programs::new(&self.circumstances, self.shape);
        Ok(())
    }

    fn set_seed(&mut self, seed: u64) {
        self.circumstances.seed = seed;
    }

    fn set_tick(&mut self, tick: u64) {
        self.circumstances.tick = tick;
    }

    fn census(&mut self) -> Result<Census> {
        Ok(self.gather(&self.programs.census, Tally::Sum).into())
    }

    fn probe(&mut self, call: &Call, answer: &mut [u8]) -> Result<()> {
        if let Some(range) = self.circumstances.file.range(call.probe) {
            answer.copy_from_slice(bytemuck::cast_slice(&self.gather(&self.program(&range.kernel), Tally::Greatest)));
        } else {
            host::answer(self, call, answer);
        }
        if let Answer::Counts(_) = call.probe.answer {
            self.refresh_margins(self.shape.partition.clip(call.rect).rows());
        }
        Ok(())
    }

    fn digest(&mut self) -> Result<DigestSum> {
        let of_row = |y: u32| {
            let (mut record, mut sum) = (vec![0; self.record_words], DigestSum::default());
            for site in (0..self.shape.width() as u32).map(|x| Site::new(x, y)) {
                self.read_cell(site, bytemuck::cast_slice_mut(&mut record[..self.shape.words]));
                self.read_individual(site, bytemuck::cast_slice_mut(&mut record));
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
        self.read_records(rect, records);
        Ok(())
    }

    fn write(&mut self, rect: Rect, records: &[u8]) -> Result<()> {
        self.write_records(rect, records);
        Ok(())
    }

    fn clear(&mut self) -> Result<()> {
        self.worlds[0].fill(0);
        for individuals in &mut self.individuals {
            (0..individuals.slots.len()).for_each(|position| individuals.put(position, None));
        }
        Ok(())
    }

    fn paint(&mut self, view: View, shading: &Shading) -> Result<Painted> {
        let program = self.program(&self.circumstances.file.compiled.modes[shading.mode as usize].paint.kernel);
        let environment = Environment { ramp: [shading.low, shading.high], ..self.circumstances.environment() };
        let held = (self.shape.grid.size, self.shape.partition);
        let rows = engine::rows_of(view).into_par_iter().inspect(yielding).map_init(
            || Machine::new(&program, environment, &self.worlds[0], self.vectors),
            |machine, row| {
                engine::paint_row(row, held, shading, |y, columns| self.shades(machine, shading, y, columns))
            },
        );
        Ok(engine::joined(rows.collect()))
    }

    fn usage(&self) -> Usage {
        Usage { bytes: self.bytes(), bands: self.bands.count(), gpu_work: None }
    }
}
