//! One field of a world's records, as an array in memory.

use std::slice::ChunksExact;

use bytemuck::{Pod, cast_slice};

use super::Simulation;
use crate::Result;
use crate::machine::memory;
use crate::model::{Cells, Field, NumberKind};
use crate::world::Rect;

/// The numbers of an [`Array`], in row order.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the types explain themselves")]
pub enum Values {
    U8(Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
    I32(Vec<i32>),
    F32(Vec<f32>),
    Bool(Vec<bool>),
}

impl Values {
    /// Their type as NumPy spells it, and their bytes.
    pub(crate) fn as_bytes(&self) -> (&'static str, &[u8]) {
        match self {
            Self::U8(values) => ("<u1", values),
            Self::U16(values) => ("<u2", cast_slice(values)),
            Self::U32(values) => ("<u4", cast_slice(values)),
            Self::I32(values) => ("<i4", cast_slice(values)),
            Self::F32(values) => ("<f4", cast_slice(values)),
            Self::Bool(values) => ("|b1", cast_slice(values)),
        }
    }
}

/// Floats are compared by their bits, as digests are.
impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl Eq for Values {}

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
        let values = match (field.kind, field.bytes) {
            (NumberKind::Unsigned, 1) => Values::U8(self.values(field, rect)?),
            (NumberKind::Unsigned, 2) => Values::U16(self.values(field, rect)?),
            (NumberKind::Unsigned, _) => Values::U32(self.values(field, rect)?),
            (NumberKind::Signed, _) => Values::I32(self.values(field, rect)?),
            (NumberKind::Float, _) => Values::F32(self.values(field, rect)?),
            (NumberKind::Bool, _) => {
                Values::Bool(self.values(field, rect)?.into_iter().map(|it: u8| it != 0).collect())
            }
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
        let layout = self.scenario().about().heredity.map(|heredity| heredity.layout());
        let partial_read = layout.map(|layout| (layout.partial_read(), 4 * layout.head_words()));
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
        memory::check_room(&format!("the array {}", field.name), count * size_of::<T>() as u64)?;
        let mut values = memory::zeroed(usize::try_from(count).unwrap_or(usize::MAX))?;
        let mut slots = bytemuck::cast_slice_mut::<T, u8>(&mut values).chunks_exact_mut(field.count * size_of::<T>());
        self.read_fields(rect, &[*field], |records| {
            records.zip(&mut slots).for_each(|(record, slot)| field.copy_to_array(record, slot));
            Ok(())
        })?;
        Ok(values)
    }
}
