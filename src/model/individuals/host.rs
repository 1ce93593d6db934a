//! The host's answers to the probes that all models with individuals have.

use rayon::prelude::*;

use super::cell_event::{KILLING, Question, RELEASING};
use super::labels::Labels;
use super::poll::{self, Polled};
use super::record::RecordLayout;
use super::species::{self, SpeciesQuery};
use super::trace::{TRACE, Traced};
use crate::machine::threads::yielding;
use crate::model::Call;
use crate::world::{Partition, Rect, Site, Size};

/// A partition of a world on the host, site by site.
pub trait Population: Sync {
    /// The world's size, and the rows that are here.
    fn extent(&self) -> (Size, Partition);

    fn layout(&self) -> RecordLayout;

    /// `None` where there is no individual.
    fn labels(&self, site: Site) -> Option<&Labels>;

    fn labels_mut(&mut self, site: Site) -> Option<&mut Labels>;

    /// Copies out a site's cell, without its labels and genes.
    fn read_cell(&self, site: Site, cell: &mut [u8]);

    /// Empty where there is no individual.
    fn genes(&self, site: Site) -> &[u16];

    fn put(&mut self, site: Site, record: &[u8]);

    /// As [`Polled::habit`]. By default it is the generation, as far as there is room for that.
    fn habit(&self, site: Site) -> u32 {
        self.labels(site).map_or(0, |labels| labels.generation.min(0xFF_FFFF))
    }

    /// As [`CellEvent::zone`](super::cell_event::CellEvent::zone).
    fn is_in_zone(&self, _site: Site, _zone: u32) -> bool {
        true
    }
}

/// What an event has done.
#[derive(Default)]
pub struct Struck {
    pub deaths: u64,
    pub released: u64,
}

/// `None` for a probe of the model's own. Counts are for the model to put in the answer.
pub fn answer(world: &mut dyn Population, call: &Call, answer: &mut [u8]) -> Option<Struck> {
    let Call { probe, rect, question, .. } = call;
    let own = world.extent().1.clip(*rect);
    let bytes_above = probe.answer.bytes(Rect { height: own.y.saturating_sub(rect.y), ..*rect });
    let for_own = bytes_above..bytes_above + probe.answer.bytes(own);
    match probe.name {
        KILLING | RELEASING => return Some(strike(world, call)),
        species::PROBE_NAME => {
            answer.copy_from_slice(bytemuck::cast_slice(&count_species(world, question, answer.len() / 8)));
        }
        _ if *probe == poll::PROBE => poll(world, question, answer),
        _ if own.area() == 0 && [TRACE, world.layout().partial_read()].contains(probe) => {}
        _ if *probe == TRACE => answer[for_own].copy_from_slice(bytemuck::cast_slice(&trace(world, own))),
        _ if *probe == world.layout().partial_read() => partial_read(world, own, &mut answer[for_own]),
        _ => return None,
    }
    Some(Struck::default())
}

fn partial_read(world: &dyn Population, rect: Rect, answer: &mut [u8]) {
    let layout = world.layout();
    let bytes = 4 * layout.head_words();
    answer.par_chunks_mut(rect.width as usize * bytes).zip(rect.rows()).for_each(|(row, y)| {
        for (record, site) in row.chunks_exact_mut(bytes).zip(rect.columns().map(|x| Site::new(x, y))) {
            world.read_cell(site, &mut record[layout.cell_span()]);
            world.labels(site).into_iter().for_each(|labels| layout.put_labels(record, *labels));
        }
    });
}

fn poll(world: &dyn Population, question: &[u8], answer: &mut [u8]) {
    let (size, partition) = world.extent();
    for (site, entry) in poll::asked(question).zip(answer.chunks_exact_mut(size_of::<Polled>())) {
        if let Some(labels) = partition.rect(size).contains(site).then(|| world.labels(site)).flatten() {
            let [habit @ .., _] = world.habit(site).to_le_bytes();
            let polled = Polled { founder: labels.founder, habit, hue: (labels.hue >> 8) as u8 };
            entry.copy_from_slice(bytemuck::bytes_of(&polled));
        }
    }
}

fn trace(world: &mut dyn Population, chunk: Rect) -> Vec<Traced> {
    let (size, _) = world.extent();
    let mut remark = |site| {
        let labels = world.labels_mut(site)?;
        let mark = std::mem::replace(&mut labels.mark, size.index(site) as u32 + 1);
        Some(Traced { mark, founder: labels.founder, generation: labels.generation })
    };
    chunk.sites().map(|site| remark(site).unwrap_or_default()).collect()
}

fn strike(world: &mut dyn Population, call: &Call) -> Struck {
    let question @ Question { event, record: given, .. } = &Question::read(call);
    let (layout, is_release) = (world.layout(), call.probe.name == RELEASING);
    let (mut record, mut struck) = (given.clone(), Struck::default());
    for site in world.extent().1.clip(call.rect).sites() {
        if !world.is_in_zone(site, event.zone) || !event.strikes(site, || world.labels(site).is_some()) {
            continue;
        }
        struck.deaths += u64::from(world.labels(site).is_some());
        if is_release {
            struck.released += 1;
            layout.put_labels(&mut record, question.labels_at(site, call.rect, layout));
        }
        if event.converts == 1 {
            world.read_cell(site, &mut record[layout.cell_span()]);
            for word in (0..layout.cell_words).filter(|word| !event.keeps_word(*word)) {
                record[4 * word..][..4].copy_from_slice(&given[4 * word..][..4]);
            }
        }
        if event.keeps_genes == 1 {
            record[layout.genes_span()].copy_from_slice(bytemuck::cast_slice(world.genes(site)));
        }
        world.put(site, &record);
    }
    struck
}

fn count_species(world: &dyn Population, question: &[u8], entries: usize) -> Vec<u64> {
    let (roll, runs) = question.split_at(size_of::<SpeciesQuery>());
    let (roll, runs) = (bytemuck::pod_read_unaligned::<SpeciesQuery>(roll), bytemuck::pod_collect_to_vec(runs));
    let ((size, partition), zeros) = (world.extent(), || vec![0; entries]);
    let add_row = |mut counts: Vec<u64>, y| {
        for labels in (0..size.width()).filter_map(|x| world.labels(Site::new(x, y))) {
            counts[roll.entry_of(labels.founder, &runs, size)] += 1;
        }
        counts
    };
    let merge = |a: Vec<u64>, b: Vec<u64>| a.into_iter().zip(b).map(|(a, b)| a + b).collect();
    partition.row_range().into_par_iter().inspect(yielding).fold(zeros, add_row).reduce(zeros, merge)
}
