//! One field of a world's records, as an array in memory.

use std::slice::ChunksExact;

use bytemuck::Pod;

use super::Simulation;
use crate::Result;
use crate::machine::memory;
use crate::model::{Cells, Field};
use crate::world::Rect;

/// The numbers of an [`Array`], in row order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the types explain themselves")]
pub enum Values {
    U8(Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
}

/// What `--export` writes for one field. It is zero where a site is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Array {
    /// Rows, columns, and for a field of several numbers, how many.
    pub shape: Vec<usize>,
    /// In the field's own type.
    pub values: Values,
}

impl Simulation {
    /// One of the model's [fields](crate::model::About::fields), for the sites of `rect`.
    ///
    /// # Errors
    /// For an unknown name, a rectangle that reaches outside the world, or an array that does not fit in memory. For
    /// all cells of any world, give [`Self::extent`].
    pub fn array(&mut self, name: &str, rect: Rect) -> Result<Array> {
        let field = self.scenario().about().field(name)?;
        self.check_can_cover(rect)?;
        let values = match field.bytes {
            1 => Values::U8(self.values(field, rect)?),
            2 => Values::U16(self.values(field, rect)?),
            _ => Values::U32(self.values(field, rect)?),
        };
        Ok(Array { shape: field.shape(rect).into_iter().map(|side| side as usize).collect(), values })
    }

    /// Shows `visit` the record of every site of `rect`, in row order. Each may be cut short after the last of
    /// `fields`.
    pub(crate) fn read_fields(
        &mut self,
        rect: Rect,
        fields: &[Field],
        mut visit: impl FnMut(ChunksExact<'_, u8>) -> Result<()>,
    ) -> Result<()> {
        let partial_read =
            self.scenario().about().partial_read.map(|probe| (probe, probe.answer.bytes(Rect::new(0, 0, 1, 1))));
        match partial_read.filter(|(_, bytes)| fields.iter().all(|field| field.span().end <= *bytes)) {
            Some((probe, bytes)) => rect
                .chunks((Cells::CHUNK_BYTES / bytes) as u32)
                .try_for_each(|chunk| visit(self.probe::<u8>(&probe.on(chunk))?.chunks_exact(bytes))),
            None => Cells::chunks(self.scenario().model, rect)
                .try_for_each(|chunk| visit(self.read_chunk(chunk)?.records())),
        }
    }

    fn values<T: Pod>(&mut self, field: &Field, rect: Rect) -> Result<Vec<T>> {
        let count = rect.area() * field.count as u64;
        memory::check_room(&format!("the array {}", field.name), count * field.bytes as u64)?;
        let mut values = memory::zeroed(usize::try_from(count).unwrap_or(usize::MAX))?;
        let mut slots = bytemuck::cast_slice_mut::<T, u8>(&mut values).chunks_exact_mut(field.span().len());
        self.read_fields(rect, &[*field], |records| {
            records.zip(&mut slots).for_each(|(record, slot)| slot.copy_from_slice(&record[field.span()]));
            Ok(())
        })?;
        Ok(values)
    }
}
