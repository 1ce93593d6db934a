//! The first phase where there are costs, terrain or a neutral control.

use super::band::CpuBand;
use super::intent::{Divider, Plan, Scratch};
use super::{FETCH_AHEAD, room};
use crate::machine::{Vectors, prefetch};
use crate::models::competition::host::TickInput;
use crate::models::competition::settings::COSTS;
use crate::world::{Key, Site};

impl CpuBand {
    /// As `list_dividers`. It also removes the cells that die, and leaves on each site the energy that its cell bids
    /// to stay, since a neighbouring band could not work that out.
    pub(super) fn list_dividers_at_a_cost(
        &mut self,
        plan: &mut Plan,
        input: &TickInput<'_>,
        vectors: Vectors,
        scratch: &mut Scratch,
    ) {
        let (padded, ecology) = (self.padded, &input.settings.ecology);
        let key = Key::new(input.seed, input.tick, COSTS);
        // Under a neutral control, a rule's address loses its slot.
        let (pool, mask) = ecology.neutral.as_ref().map_or((self.rules.as_flattened(), u32::MAX), |rules| (rules, 255));
        let found = room(&mut scratch.dividers, padded.width());
        let free_before = self.free_count;
        let mut start = 0;
        for (end, y) in scratch.row_ends.iter().copied().zip(padded.band.row_range()) {
            let first = padded.index(Site::new(0, y));
            let energies = &mut self.energy[first..][..padded.width()];
            let slots = &mut self.slots[first..][..padded.width()];
            let grounds = input.grounds.row(y);
            let lookups = &scratch.lookups[start..end];
            scratch.lots.clear();
            scratch.lots.extend(lookups.iter().map(|lookup| Site::new(lookup.x, y)));
            let [dooms, gains] = scratch.lots.draw(key, 0, vectors);
            let mut count = 0;
            let mut free_count = self.free_count;
            let cells = lookups.iter().zip(&scratch.lookups[start + FETCH_AHEAD..]).zip(dooms.iter().zip(gains));
            for ((lookup, ahead), (doom, gain)) in cells {
                prefetch(&pool[(ahead.address & mask) as usize]);
                let x = lookup.x as usize;
                let (rule, energy, local) =
                    (pool[(lookup.address & mask) as usize], energies[x], ecology.on(grounds[x]));
                let dies = local.death.happens(*doom);
                let divides = energy >= rule.threshold();
                let gains = local.gain[usize::from(NEIGHBOURS[lookup.address as usize % 256])].happens(*gain);
                found[count] = Divider::new(*lookup, energy.saturating_sub(local.division_cost), rule);
                count += usize::from(divides & !dies);
                energies[x] = energy.wrapping_add(gains.into()) & u16::from(divides | dies).wrapping_sub(1);
                self.free[free_count] = slots[x];
                free_count += usize::from(dies);
                slots[x] |= u32::from(dies).wrapping_neg();
            }
            self.free_count = free_count;
            plan.add_row(&found[..count]);
            start = end;
        }
        plan.dead = self.free_count - free_before;
        for (bids, row) in plan.bids.iter_mut().zip([0, padded.band.rows as i32 - 1]) {
            bids.clear();
            bids.extend_from_slice(&self.energy[padded.row_start(row)..][..padded.width()]);
        }
    }
}

/// By neighbourhood. Not every CPU counts bits in one instruction.
const NEIGHBOURS: [u8; 256] = {
    let mut counts = [0; 256];
    let mut neighbourhood = 0;
    while neighbourhood < counts.len() {
        counts[neighbourhood] = neighbourhood.count_ones() as u8;
        neighbourhood += 1;
    }
    counts
};
