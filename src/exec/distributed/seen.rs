//! Counting distinct values over all partitions of a world. Each has seen few of all there are, so it sends only the
//! pages of its set that have a bit in them.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};

const WORDS: usize = 32;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Page {
    number: u64,
    words: [u64; WORDS],
}

pub fn pages(seen: &[u64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (words, number) in seen.chunks(WORDS).zip(0..).filter(|(words, _)| words.iter().fold(0, |a, b| a | b) != 0) {
        let mut page = Page { number, words: [0; WORDS] };
        page.words[..words.len()].copy_from_slice(words);
        bytes.extend_from_slice(bytemuck::bytes_of(&page));
    }
    bytes
}

/// How many values are in at least one of these.
pub fn count<'a>(of_parts: impl Iterator<Item = &'a [u8]>) -> u64 {
    let mut union = HashMap::<u64, [u64; WORDS]>::new();
    let pages = of_parts.flat_map(|bytes| bytes.chunks_exact(size_of::<Page>()));
    for Page { number, words } in pages.map(bytemuck::pod_read_unaligned) {
        union.entry(number).or_default().iter_mut().zip(words).for_each(|(all, more)| *all |= more);
    }
    union.values().flatten().map(|word| u64::from(word.count_ones())).sum()
}
