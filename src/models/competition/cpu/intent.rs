//! The first phase: each cell looks up its rule, and bids.

use fearless_simd::prelude::*;

use super::band::{CpuBand, NO_SLOT};
use super::costs::{self, Tolls};
use super::plan::{OUTWARDS, Parcel, Plan, aims_towards};
use crate::machine::prefetch;
use crate::machine::vectors::{SLACK, load, room, store};
use crate::model::individuals::pool::COPIES_AHEAD;
use crate::models::competition::cell::Rule;
use crate::models::competition::host::TickInput;
use crate::world::Direction;

/// How many sites ahead a rule is asked for.
const FETCH_AHEAD: usize = SLACK;

#[derive(Default)]
pub struct Scratch {
    /// The slot above the neighbourhood, which is also the rule's position in the pool.
    addresses: Vec<u32>,
    rules: Vec<u16>,
    tolls: Tolls,
    /// The columns of the cells that aim a child over one side.
    leaving: Vec<u32>,
}

impl CpuBand {
    #[inline(always)]
    pub fn intend<S: Simd>(&self, simd: S, plan: &mut Plan, input: &TickInput<'_>, scratch: &mut Scratch) {
        let (length, ecology) = (self.padded.own().len(), &input.settings.ecology);
        let (addresses, rules) = (room(&mut scratch.addresses, length), room(&mut scratch.rules, length));
        self.address(simd, addresses);
        // Under a neutral control, a rule's address loses its slot.
        let own: &[Rule] = bytemuck::cast_slice(&self.pool.genes);
        let (pool, mask) = ecology.neutral.as_ref().map_or((own, u32::MAX), |rules| (rules, 255));
        for ((rule, address), ahead) in rules.iter_mut().zip(&addresses[..length]).zip(&addresses[FETCH_AHEAD..]) {
            prefetch(pool, (ahead & mask) as usize);
            *rule = pool[(address & mask) as usize].0;
        }
        if ecology.is_plain {
            self.bid::<S, false>(simd, rules, &[], plan);
        } else {
            let tolls = scratch.tolls.levy(simd, self.padded, addresses, input);
            self.bid::<S, true>(simd, rules, tolls, plan);
        }
        if input.counting {
            let attacks = |(aims, address): (&u16, &u32)| (aims & ((*address as u16 & 255) * 0x101)).count_ones();
            plan.attacks = plan.aims.iter().zip(&addresses[..length]).map(attacks).sum::<u32>().into();
        }
        self.pack_parcels(plan, &mut scratch.leaving);
    }

    /// Empty sites all get address 0, which stays in the cache.
    #[inline(always)]
    fn address<S: Simd>(&self, simd: S, addresses: &mut [u32]) {
        let (own, half) = (self.padded.own(), S::u32s::LEN);
        for at in own.clone().step_by(S::u16s::LEN) {
            let mut neighbourhoods = S::u16s::splat(simd, 0);
            Direction::each(
                #[inline(always)]
                |direction| {
                    let energies: S::u16s = load(simd, &self.energy, self.padded.step(at, direction));
                    neighbourhoods |= energies.min(1) << direction as u32;
                },
            );
            let (low, high) = neighbourhoods.widen();
            for (neighbourhoods, at) in [(low, at), (high, at + half)] {
                let slots: S::u32s = load(simd, &self.slots, at);
                let found = slots.simd_eq(NO_SLOT).select(S::u32s::splat(simd, 0), slots << 8 | neighbourhoods);
                store(found, addresses, at - own.start);
            }
        }
    }

    #[inline(always)]
    fn bid<S: Simd, const COSTS: bool>(&self, simd: S, rules: &[u16], tolls: &[u16], plan: &mut Plan) {
        let (own, none) = (self.padded.own(), S::u16s::splat(simd, 0));
        let (bids, aims) = (room(&mut plan.bids, own.len()), room(&mut plan.aims, own.len()));
        let bit_of_direction = S::u8s::from_fn(simd, |lane| 1 << (lane % 8));
        for at in (0..own.len()).step_by(S::u16s::LEN) {
            let (mut energy, rule): (S::u16s, S::u16s) =
                (load(simd, &self.energy, own.start + at), load(simd, rules, at));
            let toll = if COSTS { load(simd, tolls, at) } else { none | costs::GAINS };
            energy = (toll & costs::DIES).simd_eq(0).select(energy, none);
            let divides = energy.simd_ge((rule >> Rule::THRESHOLD_SHIFT).max(1));
            let each_child = energy.saturating_sub(toll >> costs::DIVISION_SHIFT) >> 1;
            store(divides.select(each_child, energy + energy.min(toll & costs::GAINS)), bids, at);
            let directions = (rule & 7) | (rule << 5 & 0x700);
            let bits = bit_of_direction.swizzle_dyn_within_blocks(directions.to_bytes());
            store(divides.select(S::u16s::from_bytes(bits), none), aims, at);
        }
        // The padding shows cells that are not there, and they must not count.
        for end in (self.padded.width()..own.len()).step_by(self.padded.stride) {
            aims[end..end + 2].fill(0);
        }
    }

    #[inline(always)]
    fn pack_parcels(&self, plan: &mut Plan, leaving: &mut Vec<u32>) {
        for (side, row) in [0, self.padded.band.rows - 1].into_iter().enumerate() {
            let outwards = OUTWARDS[side].into_iter().map(aims_towards).sum::<u16>();
            let ([_, aims], slots) = (plan.row(self.padded, row), &self.slots[self.padded.row_start(row as i32)..]);
            leaving.clear();
            leaving.extend((0..).zip(aims).filter(|(_, aims)| **aims & outwards != 0).map(|(x, _)| x));
            plan.parcels[side].clear();
            for (position, &x) in leaving.iter().enumerate() {
                if let Some(ahead) = leaving.get(position + COPIES_AHEAD) {
                    self.pool.prefetch(slots[*ahead as usize]);
                }
                let slot = slots[x as usize];
                plan.parcels[side].push(Parcel {
                    x,
                    labels: self.pool.labels[slot as usize],
                    rules: *self.rules_of(slot),
                });
            }
        }
    }
}
