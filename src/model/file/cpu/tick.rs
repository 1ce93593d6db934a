//! The start and the ticks of a world on the CPU. Each part is done in all bands, on threads, before the next begins.

use std::cell::Cell;
use std::sync::Arc;

use fearless_simd::dispatch;
use rayon::prelude::*;

use super::answers::BandAnswers;
use super::breeding::{Breeder, Changes, Nursery};
use super::genetics::GeneWriter;
use super::inboxes::Inboxes;
use super::individuals::Individuals;
use super::lanes::Lanes;
use super::machine::Machine;
use super::mail::{Mail, Outbox};
use super::planes::Run;
use super::post::{Post, Routes};
use super::program::Program;
use super::world::{Cpu, Traffic};
use crate::Result;
use crate::machine::threads::{least_share, yielding};
use crate::model::file::engine::{Loaded, PASS_OF_GENES};
use crate::model::file::fate::LOTS;
use crate::model::{Fault, Reduction, Setup};
use crate::world::{Band, Site, Timings};

// These are taken out while in use, since in a page another world's task may run on the same thread meanwhile.
thread_local! {
    static INBOXES: Cell<Inboxes> = Cell::default();
    static NURSERY: Cell<Nursery> = Cell::default();
}

/// A band's rows in each plane of the world that a pass writes, with their margins.
struct Rows<'a> {
    band: Band,
    planes: Vec<&'a mut [u32]>,
}

impl Cpu {
    pub fn new(file: Loaded, setup: &Setup<'_>) -> Result<Self> {
        let (compiled, mut this) = (Arc::clone(&file.compiled), Self::empty(file, setup)?);
        if let Some(start) = compiled.start.as_ref().filter(|_| setup.populate) {
            let (mut first, mut traffic) = (std::mem::take(&mut this.worlds[0]), this.traffic.take());
            let program = this.program(&start.kernel);
            match &mut traffic {
                Some(traffic) if compiled.needs.has_individuals => {
                    traffic.bands.iter_mut().for_each(|(post, _)| post.clear());
                    this.settle(&program, 0, (&[], &mut first), traffic);
                    if this.fault.get().is_none() {
                        this.breed(traffic);
                        this.conclude(traffic, Changes::commit);
                    }
                }
                _ => this.pass(&program, 0, &[], &mut first),
            }
            (this.worlds[0], this.traffic) = (first, traffic);
            this.refresh_margins(setup.partition.row_range());
        }
        Ok(this)
    }

    fn rows<'a>(&self, world: &'a mut [u32]) -> impl IndexedParallelIterator<Item = Rows<'a>> + use<'a> {
        let mut all = Vec::from_iter(self.bands.iter().map(|band| Rows { band, planes: Vec::new() }));
        for plane in world.chunks_exact_mut(self.shape.plane()) {
            let in_bands = plane[self.shape.own()].chunks_mut(self.bands.get(0).rows as usize * self.shape.stride());
            all.iter_mut().zip(in_bands).for_each(|(rows, own)| rows.planes.push(own));
        }
        all.into_par_iter().with_min_len(least_share())
    }

    /// Fills a band's rows with the cells that a program gives, and shows `visit` the rest of each run's outputs.
    fn fill_rows(
        &self,
        (program, pass): (&Program, u32),
        (from, answers): (&[u32], &BandAnswers<'_>),
        Rows { band, mut planes }: Rows<'_>,
        mut visit: impl FnMut(Run, &[Lanes<'_>]),
    ) {
        let machine = Machine::new(program, self.circumstances.environment(), from, self.vectors);
        let first = self.shape.origin(band) - self.shape.margin;
        self.visit_band(machine, (band, answers), pass, |machine, run| {
            let mut outputs = machine.outputs();
            let cell = planes.iter_mut().zip(&mut outputs);
            cell.for_each(|(rows, output)| output.copy_to(&mut rows[run.start - first..][..run.lanes]));
            visit(run, &Vec::from_iter(outputs));
        });
        planes.into_iter().for_each(|rows| self.shape.fill_margins(rows));
    }

    /// One with no post.
    fn pass(&self, program: &Program, pass: u32, from: &[u32], to: &mut [u32]) {
        self.rows(to)
            .for_each(|rows| self.fill_rows((program, pass), (from, &self.answers(rows.band)), rows, |_, _| ()));
    }

    /// Runs `tick`, and leaves each message in its own band's post or in an outbox.
    fn send(&self, to: &mut [u32], Traffic { bands, messages, routes, .. }: &mut Traffic) {
        self.rows(to).zip(bands).zip(&mut messages.outboxes).for_each(|((rows, (post, _)), outbox)| {
            let answers = self.answers(rows.band);
            post.clear();
            outbox.clear();
            self.fill_rows((&self.programs.passes[0], 0), (&self.worlds[0], &answers), rows, |run, sends| {
                for send in sends.chunks(2 + self.shape.words) {
                    post.send((run, send), routes, answers.individuals, outbox, self.vectors);
                }
            });
        });
    }

    fn mail_for<'a>(&self, band: Band, mail: &'a Mail) -> impl Iterator<Item = (Site, &'a [u32])> {
        mail.for_band(self.shape.grid, self.bands, band, self.shape.margin as u32)
    }

    /// Brings each band the messages from others, and tells senders which have won if they want to know.
    fn deliver(&self, Traffic { bands, messages, replies, routes }: &mut Traffic) -> Result<()> {
        let reads_wins = self.circumstances.file.compiled.reads_wins();
        messages.cross(self.seams.as_ref())?;
        bands.par_iter_mut().zip(&mut replies.outboxes).with_min_len(least_share()).for_each(|((post, _), outbox)| {
            self.mail_for(post.band, messages).for_each(|(site, entry)| post.receive(site, entry));
            if reads_wins {
                self.reply(post, routes, outbox);
            }
        });
        if reads_wins {
            replies.cross(self.seams.as_ref())?;
            bands.par_iter_mut().with_min_len(least_share()).for_each(|(post, _)| {
                self.mail_for(post.band, replies).for_each(|(sender, send)| post.note_win(sender, send[0]));
            });
        }
        Ok(())
    }

    fn reply(&self, post: &mut Post, routes: &Routes, outbox: &mut Outbox) {
        let mut inboxes = INBOXES.take();
        inboxes.fill(post, routes, self.circumstances.key(LOTS));
        outbox.clear();
        post.wins.clear();
        post.wins.resize(self.shape.band_length(post.band), 0);
        for message in 1..post.envelopes.len() as u32 {
            if inboxes.firsts[post.envelopes[message as usize].target as usize] == message {
                match post.sender(message, routes) {
                    (sender, _, send) if post.band.row_range().contains(&sender.y) => post.note_win(sender, send),
                    (sender, [_, dy], send) => outbox.address(sender, -dy, self.shape.partition).push(send),
                }
            }
        }
        INBOXES.set(inboxes);
    }

    /// Runs `settle` or `start`, and notes any fates.
    fn settle(&self, program: &Program, pass: u32, (from, to): (&[u32], &mut [u32]), traffic: &mut Traffic) {
        let Traffic { bands, routes, .. } = traffic;
        self.rows(to).zip(bands).for_each(|(rows, (post, changes))| {
            let mut inboxes = INBOXES.take();
            inboxes.fill(post, routes, self.circumstances.key(LOTS));
            changes.clear();
            let answers = BandAnswers { post: Some((post, &inboxes)), ..self.answers(rows.band) };
            self.fill_rows((program, pass), (from, &answers), rows, |run, rest| {
                if let Some((fates, individuals)) = rest.first().zip(answers.individuals) {
                    changes.note((run, *fates), &individuals.slots, post, &inboxes, self.vectors);
                }
            });
            INBOXES.set(inboxes);
        });
    }

    fn breed(&mut self, traffic: &mut Traffic) {
        let Self { circumstances, programs, individuals, vectors, fault, .. } = self;
        let Some(genetics) = &programs.genetics else { return };
        let bands = individuals.par_iter_mut().zip(&mut traffic.bands).with_min_len(least_share());
        bands.inspect(yielding).for_each(|(individuals, (post, changes))| {
            let [founder_gene, mutate] = [false, true].map(|is_mutation| {
                let program = &genetics[usize::from(is_mutation)];
                GeneWriter::new(Machine::new(program, circumstances.environment(), &[], *vectors), is_mutation)
            });
            let mut breeder = Breeder { circumstances, skips: programs.skips.as_ref(), founder_gene, mutate };
            let mut nursery = NURSERY.take();
            dispatch!(vectors.0, simd => changes.breed(simd, (individuals, post), &mut breeder, &mut nursery));
            NURSERY.set(nursery);
            for (Site { x: column, y: row }, code) in
                [breeder.founder_gene.fault, breeder.mutate.fault].into_iter().flatten()
            {
                fault.note(Fault { tick: circumstances.tick, pass: PASS_OF_GENES, row, column, code });
            }
        });
    }

    /// Commits each band's changes, or rolls them back.
    fn conclude(&mut self, traffic: &Traffic, end: fn(&Changes, &mut Individuals)) {
        let bands = self.individuals.par_iter_mut().zip(&traffic.bands).with_min_len(least_share());
        bands.for_each(|(individuals, (_, changes))| end(changes, individuals));
    }

    /// Whether no partition has faulted. They need not ask each other after code that cannot.
    fn is_sound(&self, can_fault: bool) -> Result<bool> {
        let faults = [self.fault.get().is_some().into()];
        let seams = self.seams.as_ref().filter(|_| can_fault);
        Ok(seams.map_or(Ok(faults), |seams| seams.reduce(Reduction::Greatest, faults))? == [0])
    }

    /// Returns false if any partition has faulted.
    pub(super) fn step(&mut self, timings: &mut Option<&mut Timings>) -> Result<bool> {
        let mut traffic = self.traffic.take();
        let outcome = self.step_with(&mut traffic, timings);
        self.traffic = traffic;
        outcome
    }

    fn step_with(&mut self, traffic: &mut Option<Traffic>, timings: &mut Option<&mut Timings>) -> Result<bool> {
        let compiled = Arc::clone(&self.circumstances.file.compiled);
        for ((pass, code), name) in compiled.passes.iter().enumerate().zip(["tick", "settle"]) {
            let (mut next, program) = (std::mem::take(&mut self.worlds[pass + 1]), &self.programs.passes[pass]);
            let outcome = Timings::measure(timings, name, || {
                match traffic {
                    None => self.pass(program, pass as u32, &self.worlds[pass], &mut next),
                    Some(traffic) if pass == 0 => self.send(&mut next, traffic),
                    Some(traffic) => {
                        self.deliver(traffic)?;
                        self.settle(program, 1, (&self.worlds[1], &mut next), traffic);
                    }
                }
                Ok(())
            });
            let outcome = outcome.and_then(|()| self.fill_halos(&mut next));
            self.worlds[pass + 1] = next;
            if !outcome.and_then(|()| self.is_sound(code.kernel.can_fault()))? {
                return Ok(false);
            }
        }
        if let Some(traffic) = traffic.as_mut().filter(|_| compiled.needs.has_individuals) {
            Timings::measure(timings, "breed", || self.breed(traffic));
            if !self.is_sound(!compiled.breeds_in_place())? {
                self.conclude(traffic, Changes::roll_back);
                return Ok(false);
            }
            Timings::measure(timings, "breed", || self.conclude(traffic, Changes::commit));
        }
        self.worlds.swap(0, compiled.passes.len());
        Ok(true)
    }
}
