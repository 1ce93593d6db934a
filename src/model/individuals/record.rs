//! The record of a site in a model with individuals: its cell's words, then three labels, and then its genes.

use std::ops::Range;

use super::labels::Labels;
use crate::model::{Answer, Probe};

/// The mark is no part of a record.
const LABEL_WORDS: usize = 3;

/// Labels and genes are zeros where a site has no individual. An odd number of genes is followed by a zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RecordLayout {
    pub cell_words: usize,
    pub genes: usize,
    /// Whether a genome is a cell and its genes, and not the genes alone.
    pub genome_has_cell: bool,
}

impl RecordLayout {
    /// The words before the genes.
    pub const fn head_words(self) -> usize {
        self.cell_words + LABEL_WORDS
    }

    pub const fn words(self) -> usize {
        self.head_words() + self.genes.div_ceil(2)
    }

    /// Reads all of each record but its genes.
    pub const fn partial_read(self) -> Probe {
        Probe { name: "partial_read", answer: Answer::Words(self.head_words()) }
    }

    /// In bytes.
    pub const fn cell_span(self) -> Range<usize> {
        0..4 * self.cell_words
    }

    pub const fn labels_span(self) -> Range<usize> {
        4 * self.cell_words..4 * self.head_words()
    }

    pub const fn genes_span(self) -> Range<usize> {
        4 * self.head_words()..4 * self.head_words() + 2 * self.genes
    }

    /// `None` for a site with no individual.
    pub fn labels(self, record: &[u8]) -> Option<Labels> {
        Some(self.labels_as_given(record)).filter(|labels| labels.founder != 0)
    }

    pub fn labels_as_given(self, record: &[u8]) -> Labels {
        let [founder, generation, hue] = bytemuck::pod_read_unaligned(&record[self.labels_span()]);
        Labels { founder, generation, hue, mark: 0 }
    }

    pub fn put_labels(self, record: &mut [u8], Labels { founder, generation, hue, .. }: Labels) {
        record[self.labels_span()].copy_from_slice(bytemuck::bytes_of(&[founder, generation, hue]));
    }

    pub fn record(self, cell: &[u8], labels: Labels, genes: &[u8]) -> Vec<u8> {
        let mut record = vec![0; 4 * self.words()];
        record[self.cell_span()].copy_from_slice(cell);
        self.put_labels(&mut record, labels);
        record[self.genes_span()].copy_from_slice(genes);
        record
    }

    /// The bytes of a genome that come before its genes.
    pub const fn cell_bytes_in_genome(self) -> usize {
        if self.genome_has_cell { 4 * self.cell_words } else { 0 }
    }

    pub const fn genome_bytes(self) -> usize {
        self.cell_bytes_in_genome() + 2 * self.genes
    }

    pub fn genes_of_genome(self, genome: &[u8]) -> impl Iterator<Item = u16> {
        genes_in(&genome[self.cell_bytes_in_genome()..])
    }

    pub fn genes_of_record(self, record: &[u8]) -> impl Iterator<Item = u16> {
        genes_in(&record[self.genes_span()])
    }

    /// What is kept of an individual when it is saved.
    pub fn genome(self, record: &[u8]) -> Vec<u8> {
        [&record[..self.cell_bytes_in_genome()], &record[self.genes_span()]].concat()
    }
}

fn genes_in(bytes: &[u8]) -> impl Iterator<Item = u16> {
    bytes.as_chunks().0.iter().map(|gene| u16::from_le_bytes(*gene))
}
