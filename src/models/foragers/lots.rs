//! Who may split under `max_agents`, for the GPU and the CPU backend. No band sees all of the lots, so the cutoff is
//! found a byte at a time, from counts that bands and partitions can add up. `shaders/foragers/lots.wgsl` has the
//! steps.

use rayon::prelude::*;

use super::settings::{ACT, Rules};
use super::{Foragers, Plot};
use crate::Result;
use crate::machine::threads::{least_share, yielding};
use crate::model::shader::wgsl;
use crate::model::{BandBuffer, Moment, Pass, Patch};
use crate::world::{Direction, Key, Site, Size};

/// The cutoff where there is room for all.
pub const ABOVE_ALL_LOTS: u32 = 1 << 31;
/// The rows in which one thread counts lots.
pub const STRIP_ROWS: u32 = 8;
const BYTE_VALUES: usize = 256;

/// `key` is that of [`ACT`].
pub fn lot_of(key: Key, site: Site) -> u32 {
    key.draw(site, 1)[0] >> 1
}

pub fn buffers(size: Size) -> Vec<BandBuffer> {
    vec![
        BandBuffer::rows("ready", 4 * u64::from(size.width().div_ceil(32)), 0),
        BandBuffer::small("histogram", 4 * (BYTE_VALUES as u64 + 1)),
        BandBuffer::small("search", 16),
    ]
}

/// The passes that find the cutoff. They leave it in `search`, and leave the histogram empty.
pub fn passes(size: Size) -> Vec<Pass> {
    let find_ready = &[wgsl!("foragers/record"), wgsl!("foragers/lots"), wgsl!("foragers/find_ready")];

    let first_count = Pass::on_tiles::<Foragers>("find_ready", find_ready);
    let next_count = Pass::on_strips::<Foragers>(
        "count_lots",
        &[wgsl!("foragers/lots"), wgsl!("foragers/count_lots")],
        size.width().div_ceil(32),
        STRIP_ROWS,
    );
    let find_byte = &[wgsl!("foragers/lots"), wgsl!("foragers/find_byte")];
    let find_byte = Pass::on_threads::<Foragers>("find_byte", find_byte, BYTE_VALUES as u32);
    let counts = [first_count, next_count, next_count, next_count];
    counts.into_iter().flat_map(|count| [count, Pass::sum("histogram"), find_byte]).collect()
}

/// The living agents of a band, and the lots of those that would split.
fn find_ready(moment: &Moment<'_, Rules>, patch: &Patch<'_, Plot>) -> (u64, Vec<u32>) {
    let (key, mut living, mut lots) = (moment.key(ACT), 0, Vec::new());
    patch.for_each(0, |_, site, plot| {
        living += u64::from(plot.agent == Plot::ALIVE);
        // At a wall an agent finds itself, which is no room either.
        let is_free = |way: u32| patch.neighbour(site, Direction::numbered(2 * way)).1.agent == 0;
        if u32::from(plot.physical) > moment.rules.split_level && (0..4).any(is_free) {
            lots.push(lot_of(key, site));
        }
    });
    (living, lots)
}

/// The lot of the first agent for whom there is no room.
pub fn cutoff(moment: &Moment<'_, Rules>, patches: &[Patch<'_, Plot>]) -> Result<u32> {
    let bands = patches.par_iter().with_min_len(least_share()).inspect(yielding);
    let (living, lots): (Vec<u64>, Vec<Vec<u32>>) = bands.map(|patch| find_ready(moment, patch)).unzip();
    let mut lots = lots.concat();
    let totals = moment.sum_over_world(vec![living.iter().sum(), lots.len() as u64])?;
    let mut room = u64::from(moment.rules.max_agents).saturating_sub(totals[0]);
    if room != 0 && (room >= totals[1] || moment.rules.overshoot != 0) {
        return Ok(ABOVE_ALL_LOTS);
    }
    let mut cutoff = 0;
    for shift in [24, 16, 8, 0] {
        if room == 0 {
            break;
        }
        let byte_of = |lot: &u32| (lot >> shift) as usize % BYTE_VALUES;
        let mut counts = vec![0; BYTE_VALUES];
        lots.iter().for_each(|lot| counts[byte_of(lot)] += 1);
        let counts = moment.sum_over_world(counts)?;
        let mut byte = 0;
        while counts[byte] <= room {
            room -= counts[byte];
            byte += 1;
        }
        cutoff |= (byte as u32) << shift;
        lots.retain(|lot| byte_of(lot) == byte);
    }
    Ok(cutoff)
}
