//! Lists of words that bands leave for other bands, here or beyond a seam.

use std::collections::BTreeSet;

use crate::Result;
use crate::model::Seams;
use crate::world::{Band, Bands, Grid, Partition, Site};

/// What one band has left. Each entry is the site that it is for, and then a fixed number of words.
#[derive(Default)]
pub struct Outbox {
    for_bands: Vec<u32>,
    /// North and south.
    for_seams: [Vec<u32>; 2],
}

impl Outbox {
    pub fn clear(&mut self) {
        self.for_seams.iter_mut().chain([&mut self.for_bands]).for_each(Vec::clear);
    }

    /// Starts an entry for a site that is `dy` rows away, and returns the list that its words must be added to.
    pub fn address(&mut self, site: Site, dy: i32, partition: Partition) -> &mut Vec<u32> {
        let is_here = partition.row_range().contains(&site.y);
        let list = if is_here { &mut self.for_bands } else { &mut self.for_seams[usize::from(dy > 0)] };
        list.extend([site.x, site.y]);
        list
    }
}

pub struct Mail {
    /// One for each band.
    pub outboxes: Vec<Outbox>,
    from_seams: [Vec<u32>; 2],
    /// The words of an entry, after its site.
    words: usize,
}

impl Mail {
    pub fn new(bands: Bands, words: usize) -> Self {
        Self { outboxes: bands.iter().map(|_| Outbox::default()).collect(), from_seams: Default::default(), words }
    }

    /// Swaps with the neighbouring partitions what is for their rows.
    pub fn cross(&mut self, seams: Option<&Seams>) -> Result<()> {
        let Some(seams) = seams else { return Ok(()) };
        let ours = [0, 1].map(|side| {
            Vec::from_iter(self.outboxes.iter().map(|outbox| bytemuck::cast_slice(&outbox.for_seams[side]))).concat()
        });
        self.from_seams = seams.swap(ours, || ())?.map(|bytes| bytemuck::pod_collect_to_vec(&bytes));
        Ok(())
    }

    /// The entries for a band. They have come from no further than `reach`.
    pub fn for_band(&self, grid: Grid, bands: Bands, band: Band, reach: u32) -> impl Iterator<Item = (Site, &[u32])> {
        let ([first, end], reach) = ([band.first_row, band.row_range().end].map(|row| row as i32), reach as i32);
        let near = (first - reach..first).chain(end..end + reach).filter_map(|row| grid.row(row));
        let senders = BTreeSet::from_iter(near.map(|row| bands.owner(row).map(|owner| owner.index)));
        let lists = senders.into_iter().flat_map(|sender| match sender {
            Some(index) => std::slice::from_ref(&self.outboxes[index].for_bands),
            None => &self.from_seams,
        });
        let entries = lists.flat_map(|list| list.chunks_exact(2 + self.words));
        let ours = entries.filter(move |entry| band.row_range().contains(&entry[1]));
        ours.map(|entry| (Site::new(entry[0], entry[1]), &entry[2..]))
    }

    pub fn bytes(&self) -> usize {
        let lists = self.outboxes.iter().flat_map(|outbox| outbox.for_seams.iter().chain([&outbox.for_bands]));
        lists.chain(&self.from_seams).map(|list| 4 * list.capacity()).sum()
    }
}
