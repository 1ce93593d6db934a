//! A bounded piece of a world, in a form that does not depend on the backend.

use bytemuck::Pod;

use super::Model;
use crate::Result;
use crate::error::refuse;
use crate::world::{Rect, Site};

/// What the numbers of a field are. All but unsigned ones take a word each in a record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NumberKind {
    Unsigned,
    Signed,
    Float,
    Bool,
}

impl NumberKind {
    /// The one pattern of bits that a NaN has.
    pub const NAN: u32 = 0x7FC0_0000;

    /// The number that a word stands for. A `bool` is 0 or 1.
    pub fn number(self, word: u32) -> f64 {
        match self {
            Self::Unsigned | Self::Bool => word.into(),
            Self::Signed => (word as i32).into(),
            Self::Float => f32::from_bits(word).into(),
        }
    }

    /// Rounds to the nearest `f32`, as NumPy does. `None` where that would make an infinity of a finite number.
    pub fn float_word(number: f64) -> Option<u32> {
        let single = if number.is_nan() { f32::from_bits(Self::NAN) } else { number as f32 };
        (number.is_finite() == single.is_finite()).then_some(single.to_bits())
    }

    /// The number that a word stands for, in full.
    pub fn spell(self, word: u32) -> String {
        match self {
            Self::Unsigned => word.to_string(),
            Self::Signed => (word as i32).to_string(),
            Self::Float => format!("{:?}", f32::from_bits(word)).trim_end_matches(".0").to_owned(),
            Self::Bool => (word != 0).to_string(),
        }
    }
}

/// A run of little-endian numbers within a site's record.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Field {
    /// The field's name, which is also that of its array.
    pub name: &'static str,
    pub(crate) offset: usize,
    /// The size of one number: 1, 2 or 4.
    pub bytes: usize,
    /// How many numbers a site has.
    pub count: usize,
    pub(crate) kind: NumberKind,
    /// Whether its array has a third axis, which may be 1 long.
    pub(crate) is_list: bool,
}

impl Field {
    /// One unsigned integer, `offset` bytes into the record.
    pub const fn single(name: &'static str, offset: usize, bytes: usize) -> Self {
        Self { name, offset, bytes, count: 1, kind: NumberKind::Unsigned, is_list: false }
    }

    /// Where it lies in a record.
    pub(crate) fn span(&self) -> std::ops::Range<usize> {
        self.offset..self.offset + self.bytes * self.count
    }

    /// The shape of its array for `rect`.
    pub(crate) fn shape(&self, rect: Rect) -> Vec<u64> {
        let sides = [rect.height, rect.width].map(u64::from);
        sides.into_iter().chain(self.is_list.then_some(self.count as u64)).collect()
    }

    /// The size of one number in its array, where a `bool` takes a byte.
    pub(crate) fn array_bytes(&self) -> usize {
        if self.kind == NumberKind::Bool { 1 } else { self.bytes }
    }

    /// The type of its array, as NumPy spells it.
    pub(crate) fn array_type(&self) -> String {
        match self.kind {
            NumberKind::Unsigned => format!("<u{}", self.bytes),
            NumberKind::Signed => "<i4".to_owned(),
            NumberKind::Float => "<f4".to_owned(),
            NumberKind::Bool => "|b1".to_owned(),
        }
    }

    /// Copies its numbers from a record to their place in an array.
    #[inline]
    pub(crate) fn copy_to_array(&self, record: &[u8], to: &mut [u8]) {
        match self.kind {
            NumberKind::Bool => to.iter_mut().zip(self.values(record)).for_each(|(byte, word)| *byte = word as u8),
            _ => to.copy_from_slice(&record[self.span()]),
        }
    }

    /// Its numbers in a record, each as a word.
    pub(crate) fn values<'a>(&self, record: &'a [u8]) -> impl Iterator<Item = u32> + use<'a> {
        let integers = record[self.span()].chunks(self.bytes);
        integers.map(|bytes| bytes.iter().rev().fold(0, |value, byte| value << 8 | u32::from(*byte)))
    }
}

/// The contents of a rectangle of sites. Each built-in model has a type that reads and writes them.
#[derive(Clone, Debug)]
pub struct Cells {
    model: &'static dyn Model,
    rect: Rect,
    /// One record for each site, in row order.
    pub(crate) bytes: Vec<u8>,
}

impl Cells {
    /// No transfer is larger, whatever the size of the world.
    pub(crate) const CHUNK_BYTES: usize = 8 << 20;

    pub(crate) fn empty(model: &'static dyn Model, rect: Rect) -> Self {
        Self { model, rect, bytes: vec![0; rect.area() as usize * model.about().record_bytes] }
    }

    /// The pieces in which `rect` is read and written.
    pub(crate) fn chunks(model: &dyn Model, rect: Rect) -> impl Iterator<Item = Rect> + use<> {
        rect.chunks((Self::CHUNK_BYTES / model.about().record_bytes) as u32)
    }

    /// The sites that it holds.
    pub fn rect(&self) -> Rect {
        self.rect
    }

    pub(crate) fn records(&self) -> std::slice::ChunksExact<'_, u8> {
        self.bytes.chunks_exact(self.model.about().record_bytes)
    }

    pub(crate) fn records_mut(&mut self) -> std::slice::ChunksExactMut<'_, u8> {
        self.bytes.chunks_exact_mut(self.model.about().record_bytes)
    }

    fn span(&self, site: Site) -> std::ops::Range<usize> {
        let index = (site.y - self.rect.y) as usize * self.rect.width as usize + (site.x - self.rect.x) as usize;
        let bytes = self.model.about().record_bytes;
        index * bytes..(index + 1) * bytes
    }

    pub(crate) fn record_mut(&mut self, site: Site) -> &mut [u8] {
        let span = self.span(site);
        &mut self.bytes[span]
    }

    fn check_access(&self, model: &str, site: Site) -> Result<()> {
        if self.model.about().name != model {
            refuse!("these cells belong to the model {}, not {model}", self.model.about().name);
        }
        if !self.rect.contains(site) {
            refuse!("the site {site} is outside the rectangle {}", self.rect);
        }
        Ok(())
    }

    pub(crate) fn get<T: Pod>(&self, model: &str, site: Site) -> Result<T> {
        self.check_access(model, site)?;
        Ok(bytemuck::pod_read_unaligned(&self.bytes[self.span(site)]))
    }

    pub(crate) fn put<T: Pod>(&mut self, model: &str, site: Site, record: &T) -> Result<()> {
        self.check_access(model, site)?;
        self.record_mut(site).copy_from_slice(bytemuck::bytes_of(record));
        Ok(())
    }

    pub(crate) fn is_empty_record(record: &[u8]) -> bool {
        // No early exit, so that it compiles to vector instructions.
        record.iter().fold(0, |any, byte| any | byte) == 0
    }

    /// A bit for each site, then the records of the sites that are not empty.
    pub(crate) fn sparse(&self) -> Vec<u8> {
        self.selection(|_, record| !Self::is_empty_record(record))
    }

    /// As [`Self::sparse`], for the sites that differ from `before`.
    pub(crate) fn changes_since(&self, before: &Self) -> Vec<u8> {
        self.selection(|index, record| *record != before.bytes[index * record.len()..][..record.len()])
    }

    fn selection(&self, is_selected: impl Fn(usize, &[u8]) -> bool) -> Vec<u8> {
        let mut bytes = vec![0; self.rect.area().div_ceil(8) as usize];
        for (index, record) in self.records().enumerate().filter(|(index, record)| is_selected(*index, record)) {
            bytes[index / 8] |= 1 << (index % 8);
            bytes.extend_from_slice(record);
        }
        bytes
    }

    /// Puts in the records that [`Self::sparse`] or [`Self::changes_since`] gave.
    /// `None` if the bits and the records do not match.
    pub(crate) fn spread(&mut self, sparse: &[u8]) -> Option<()> {
        let (bits, records) = sparse.split_at_checked(self.rect.area().div_ceil(8) as usize)?;
        let mut records = records.chunks_exact(self.model.about().record_bytes);
        for (index, record) in self.records_mut().enumerate() {
            if bits[index / 8] >> (index % 8) & 1 != 0 {
                record.copy_from_slice(records.next()?);
            }
        }
        (records.next().is_none() && records.remainder().is_empty()).then_some(())
    }

    /// The sites that hold a cell, and not only ground.
    pub(crate) fn occupied(&self) -> impl Iterator<Item = Site> {
        let holds_a_cell = |record: &[u8]| {
            let mut ground = record.to_vec();
            self.model.vacate(&mut ground);
            ground != record
        };
        self.rect.sites().zip(self.records()).filter(move |(_, record)| holds_a_cell(record)).map(|(site, _)| site)
    }

    /// Refuses records that no engine could hold.
    pub(crate) fn check(&self) -> Result<()> {
        self.first_fault().map_or(Ok(()), |(site, _, fault)| refuse!("the cell at {site} {fault}"))
    }

    pub(crate) fn first_fault(&self) -> Option<(Site, &[u8], &'static str)> {
        let mut filled = self.rect.sites().zip(self.records()).filter(|(_, record)| !Self::is_empty_record(record));
        filled.find_map(|(site, record)| Some((site, record, self.model.check_record(record).err()?)))
    }
}
