//! One field of a world's records, as an array in memory.

use bytemuck::Pod;

use super::Simulation;
use crate::model::Field;
use crate::world::Rect;
use crate::{Error, Result, text};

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
    /// For an unknown name, a rectangle that reaches outside the world, or an array that does not fit in memory.
    pub fn array(&mut self, name: &str, rect: Rect) -> Result<Array> {
        let field = self.scenario().about().field(name)?;
        self.scenario().size().check_holds(rect)?;
        let values = match field.bytes {
            1 => Values::U8(self.values(field, rect)?),
            2 => Values::U16(self.values(field, rect)?),
            _ => Values::U32(self.values(field, rect)?),
        };
        let sides = [rect.height as usize, rect.width as usize];
        Ok(Array { shape: sides.into_iter().chain(Some(field.count).filter(|count| *count > 1)).collect(), values })
    }

    fn values<T: Pod>(&mut self, field: &Field, rect: Rect) -> Result<Vec<T>> {
        let count = rect.area() * field.count as u64;
        let mut values =
            usize::try_from(count).ok().and_then(|count| bytemuck::try_zeroed_vec(count).ok()).ok_or_else(|| {
                let bytes = text::bytes(count * field.bytes as u64);
                Error::TooLarge(format!("the array {} needs {bytes} of memory, and there is not that much", field.name))
            })?;
        let mut slots = bytemuck::cast_slice_mut::<T, u8>(&mut values).chunks_exact_mut(field.span().len());
        self.read(rect, |cells| {
            cells.records().zip(&mut slots).for_each(|(record, slot)| slot.copy_from_slice(&record[field.span()]));
            Ok(())
        })?;
        Ok(values)
    }
}
