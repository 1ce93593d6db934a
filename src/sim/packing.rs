//! Records as engines keep them, and as everything else sees them.

use crate::Result;
use crate::model::{Cells, Executor, Packing};

/// Fills zeroed `cells`.
pub fn read(executor: &mut dyn Executor, packing: Packing, cells: &mut Cells) -> Result<()> {
    let sites = cells.rect();
    if packing == Packing::Whole {
        return executor.read(sites, &mut cells.bytes);
    }
    let words = words_under(executor, cells)?;
    for (words, records) in
        words.chunks(sites.in_words().width as usize).zip(cells.bytes.chunks_mut(sites.width as usize))
    {
        for (record, x) in records.iter_mut().zip(sites.x % 32..) {
            *record = (words[x as usize / 32] >> (x % 32) & 1) as u8;
        }
    }
    Ok(())
}

pub fn write(executor: &mut dyn Executor, packing: Packing, cells: &Cells) -> Result<()> {
    let sites = cells.rect();
    if packing == Packing::Whole {
        return executor.write(sites, &cells.bytes);
    }
    let mut words = words_under(executor, cells)?;
    for (words, records) in
        words.chunks_mut(sites.in_words().width as usize).zip(cells.bytes.chunks(sites.width as usize))
    {
        for (record, x) in records.iter().zip(sites.x % 32..) {
            let word = &mut words[x as usize / 32];
            *word = *word & !(1 << (x % 32)) | u32::from(*record) << (x % 32);
        }
    }
    executor.write(sites.in_words(), bytemuck::cast_slice(&words))
}

fn words_under(executor: &mut dyn Executor, cells: &Cells) -> Result<Vec<u32>> {
    let rect = cells.rect().in_words();
    let mut words = vec![0u32; rect.area() as usize];
    executor.read(rect, bytemuck::cast_slice_mut(&mut words))?;
    Ok(words)
}
