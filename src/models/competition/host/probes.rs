//! The host's answers to the game's probes.

use rayon::prelude::*;

use super::{HostEngine, HostWorld};
use crate::machine::threads::yielding;
use crate::model::Call;
use crate::models::competition::atlas::{self, Atlas};
use crate::models::competition::cell::{CellRef, PARTIAL_READ};
use crate::models::competition::counts::event;
use crate::models::competition::event_actions::{CellEvent, KILLING, LAYING, RECOUNTING, RELEASING};
use crate::models::competition::poll::{self, Polled};
use crate::models::competition::species::SpeciesQuery;
use crate::models::competition::terrain::Ground;
use crate::models::competition::trace::{TRACE, Traced};
use crate::world::{Rect, Site};

type Counts = [u64; event::COUNT];

impl<W: HostWorld> HostEngine<W> {
    pub(crate) fn answer(&mut self, Call { probe, rect, question, .. }: &Call, answer: &mut [u8]) {
        let action = || bytemuck::pod_read_unaligned::<CellEvent>(question);
        let own = self.partition.clip(*rect);
        let bytes_above = probe.answer.bytes(Rect { height: own.y.saturating_sub(rect.y), ..*rect });
        let for_own = bytes_above..bytes_above + probe.answer.bytes(own);
        match *probe {
            atlas::PROBE => answer.copy_from_slice(bytemuck::cast_slice(&self.atlas().0)),
            PARTIAL_READ => self.partial_read(own, &mut answer[for_own]),
            poll::PROBE => self.poll(question, answer),
            TRACE => answer[for_own].copy_from_slice(bytemuck::cast_slice(&self.trace(own))),
            KILLING | RELEASING => answer.copy_from_slice(bytemuck::cast_slice(&self.strike(own, &action()))),
            RECOUNTING => answer.copy_from_slice(bytemuck::cast_slice(&self.recount(&action()))),
            LAYING => answer.copy_from_slice(bytemuck::cast_slice(&self.lay(*rect, bytemuck::cast_slice(question)))),
            _ => answer.copy_from_slice(bytemuck::cast_slice(&self.count_species(question, answer.len() / 8))),
        }
    }

    fn partial_read(&self, rect: Rect, answer: &mut [u8]) {
        let bytes = size_of::<[u32; 4]>();
        answer.par_chunks_mut(rect.width as usize * bytes).zip(rect.rows()).for_each(|(row, y)| {
            for (record, x) in row.chunks_exact_mut(bytes).zip(rect.columns()) {
                if let Some(CellRef { energy, labels, .. }) = self.world.look(Site::new(x, y)) {
                    let words = [energy.into(), labels.founder, labels.generation, labels.hue];
                    record.copy_from_slice(bytemuck::bytes_of(&words));
                }
            }
        });
    }

    fn poll(&self, question: &[u8], answer: &mut [u8]) {
        let own = self.partition.rect(self.world.grid().size);
        for (site, entry) in poll::asked(question).zip(answer.chunks_exact_mut(size_of::<Polled>())) {
            if let Some(CellRef { labels, rules, .. }) = own.contains(site).then(|| self.world.look(site)).flatten() {
                let (neighbourhood, hue) = (self.world.neighbourhood(site), (labels.hue >> 8) as u8);
                let polled =
                    Polled { founder: labels.founder, rule: rules[usize::from(neighbourhood)], neighbourhood, hue };
                entry.copy_from_slice(bytemuck::bytes_of(&polled));
            }
        }
    }

    fn trace(&mut self, chunk: Rect) -> Vec<Traced> {
        let size = self.world.grid().size;
        let mut remark = |site| {
            let labels = self.world.labels_mut(site)?;
            let mark = std::mem::replace(&mut labels.mark, size.index(site) as u32 + 1);
            Some(Traced { mark, founder: labels.founder, generation: labels.generation })
        };
        chunk.sites().map(|site| remark(site).unwrap_or_default()).collect()
    }

    fn atlas(&self) -> Atlas {
        let size = self.world.grid().size;
        let add_row = |mut atlas: Atlas, y| {
            for site in (0..size.width()).map(|x| Site::new(x, y)) {
                if let Some(cell) = self.world.look(site) {
                    let neighbourhood = usize::from(self.world.neighbourhood(site));
                    let (entry, rule) = (&mut atlas.0[neighbourhood], cell.rules[neighbourhood]);
                    entry.cells += 1;
                    entry.thresholds += u64::from(rule.threshold());
                    [rule.first(), rule.second()]
                        .into_iter()
                        .for_each(|direction| entry.children[direction as usize] += 1);
                }
            }
            atlas
        };
        self.partition
            .row_range()
            .into_par_iter()
            .inspect(yielding)
            .fold(Atlas::blank, add_row)
            .reduce(Atlas::blank, Atlas::plus)
    }

    /// Puts the event's cell, or none, on each site that it strikes.
    fn strike(&mut self, rect: Rect, action: &CellEvent) -> Counts {
        let cell = Some(&action.cell).filter(|cell| cell.energy() != 0);
        self.founder_limit = self.founder_limit.max(action.cell.founder() + 1);
        let mut counts = Counts::default();
        for site in rect.sites().filter(|site| action.strikes(*site, self.grounds.at(*site))) {
            counts[event::DEATHS] += u64::from(self.world.look(site).is_some());
            counts[event::RELEASED] += u64::from(cell.is_some());
            self.world.put(site, cell);
        }
        counts
    }

    fn recount(&self, CellEvent { founders: [first, last], .. }: &CellEvent) -> Counts {
        let is_new = |cell: CellRef<'_>| cell.labels.generation == 0 && (first..=last).contains(&&cell.labels.founder);
        let mut counts = Counts::default();
        counts[event::RELEASED] = self.fold_cells(|count: u64, _, cell| count + u64::from(is_new(cell)), |a, b| a + b);
        counts
    }

    fn lay(&mut self, chunk: Rect, grounds: &[Ground]) -> Counts {
        let (mut counts, rows) = (Counts::default(), self.partition.row_range());
        for (site, ground) in chunk.sites().zip(grounds).filter(|(site, _)| rows.contains(&site.y)) {
            self.grounds.lay(site, *ground);
            if *ground == Ground::ROCK && self.world.look(site).is_some() {
                counts[event::DEATHS] += 1;
                self.world.put(site, None);
            }
        }
        counts
    }

    fn count_species(&self, question: &[u8], entries: usize) -> Vec<u64> {
        let (roll, runs) = question.split_at(size_of::<SpeciesQuery>());
        let (roll, runs) = (bytemuck::pod_read_unaligned::<SpeciesQuery>(roll), bytemuck::pod_collect_to_vec(runs));
        let size = self.world.grid().size;
        let add = |mut counts: Vec<u64>, _, cell: CellRef<'_>| {
            counts.resize(entries, 0);
            counts[roll.entry_of(cell.labels.founder, &runs, size)] += 1;
            counts
        };
        let merge = |mut sums: Vec<u64>, more: Vec<u64>| {
            sums.resize(entries, 0);
            sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
            sums
        };
        merge(self.fold_cells(add, merge), Vec::new())
    }
}
