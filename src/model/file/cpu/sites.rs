//! Reading and writing a world's sites between ticks.

use std::ops::Range;

use super::individuals::Individuals;
use super::world::Cpu;
use crate::model::individuals::host::Population;
use crate::model::individuals::{Labels, RecordLayout};
use crate::world::{Partition, Rect, Site, Size};

impl Cpu {
    /// One word of each site in a row of a rectangle.
    fn row(&self, rect: Rect, y: u32, word: usize) -> Range<usize> {
        let start = word * self.shape.plane() + self.shape.position(Site::new(rect.x, y));
        start..start + rect.width as usize
    }

    /// A site's band, and its position in that band's arrays.
    fn place(&self, site: Site) -> (usize, usize) {
        let band = self.bands.holding(site.y);
        (band.index, self.shape.position(site) - self.shape.origin(band))
    }

    /// Fills all of a record that comes after its cell.
    pub(super) fn read_individual(&self, site: Site, record: &mut [u8]) {
        if self.individuals.is_empty() {
            return;
        }
        let (layout, (band, position)) = (self.layout(), self.place(site));
        let Individuals { slots, pool } = &self.individuals[band];
        layout.put_labels(record, pool.labels[slots[position] as usize]);
        record[layout.genes_span()].copy_from_slice(bytemuck::cast_slice(pool.genes_of(slots[position])));
    }

    fn write_individual(&mut self, site: Site, record: &[u8]) {
        let (layout, (band, position)) = (self.layout(), self.place(site));
        if let Some(individuals) = self.individuals.get_mut(band) {
            individuals.put(position, layout.labels(record).map(|labels| (labels, &record[layout.genes_span()])));
        }
    }

    pub(super) fn read_records(&self, rect: Rect, records: &mut [u8]) {
        let words = self.record_words;
        for (y, row) in rect.rows().zip(records.as_chunks_mut().0.chunks_mut(words * rect.width as usize)) {
            for word in 0..self.shape.words {
                let pairs = row[word..].iter_mut().step_by(words).zip(&self.worlds[0][self.row(rect, y, word)]);
                pairs.for_each(|(bytes, value)| *bytes = value.to_le_bytes());
            }
        }
        if !self.individuals.is_empty() {
            rect.sites().zip(records.chunks_mut(4 * words)).for_each(|(site, it)| self.read_individual(site, it));
        }
    }

    pub(super) fn write_records(&mut self, rect: Rect, records: &[u8]) {
        let words = self.record_words;
        for (y, row) in rect.rows().zip(records.as_chunks().0.chunks(words * rect.width as usize)) {
            for word in 0..self.shape.words {
                let span = self.row(rect, y, word);
                let pairs = self.worlds[0][span].iter_mut().zip(row[word..].iter().step_by(words));
                pairs.for_each(|(value, bytes)| *value = u32::from_le_bytes(*bytes));
            }
        }
        if !self.individuals.is_empty() {
            rect.sites().zip(records.chunks(4 * words)).for_each(|(site, it)| self.write_individual(site, it));
        }
        self.refresh_margins(rect.rows());
    }
}

impl Population for Cpu {
    fn extent(&self) -> (Size, Partition) {
        (self.shape.grid.size, self.shape.partition)
    }

    fn layout(&self) -> RecordLayout {
        self.circumstances.file.compiled.layout()
    }

    fn labels(&self, site: Site) -> Option<&Labels> {
        let (band, position) = self.place(site);
        let Individuals { slots, pool } = self.individuals.get(band)?;
        (slots[position] != 0).then(|| &pool.labels[slots[position] as usize])
    }

    fn labels_mut(&mut self, site: Site) -> Option<&mut Labels> {
        let (band, position) = self.place(site);
        let Individuals { slots, pool } = self.individuals.get_mut(band)?;
        (slots[position] != 0).then(|| &mut pool.labels[slots[position] as usize])
    }

    fn read_cell(&self, site: Site, cell: &mut [u8]) {
        let words = self.worlds[0][self.shape.position(site)..].iter().step_by(self.shape.plane());
        cell.as_chunks_mut().0.iter_mut().zip(words).for_each(|(bytes, word)| *bytes = word.to_le_bytes());
    }

    fn genes(&self, site: Site) -> &[u16] {
        let (band, position) = self.place(site);
        let held = self.individuals.get(band).filter(|it| it.slots[position] != 0);
        held.map_or(&[], |Individuals { slots, pool }| pool.genes_of(slots[position]))
    }

    /// The margins must be refreshed afterwards.
    fn put(&mut self, site: Site, record: &[u8]) {
        let words = self.worlds[0][self.shape.position(site)..].iter_mut().step_by(self.shape.plane());
        words.zip(record.as_chunks().0).for_each(|(word, bytes)| *word = u32::from_le_bytes(*bytes));
        self.write_individual(site, record);
    }
}
