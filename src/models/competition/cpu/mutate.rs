//! Mutating many children at once. Round n draws every child's nth mutation, so the hashes fill whole vectors.

use fearless_simd::prelude::*;

use super::band::CpuBand;
use super::skips::SkipTable;
use crate::machine::prefetch;
use crate::machine::vectors::{SLACK, append, counting_from, draw, load, room};
use crate::models::competition::cell::{Labels, RULES, Rule};
use crate::models::competition::host::TickInput;
use crate::world::{Key, Site};

/// Newborn cells.
#[derive(Default)]
struct Brood {
    /// Their columns, their rows and their slots.
    lists: [Vec<u32>; 3],
    count: usize,
}

impl Brood {
    #[inline(always)]
    fn admit(&mut self, more: usize) -> [&mut [u32]; 3] {
        self.count += more;
        self.lists.each_mut().map(|list| &mut room(list, self.count)[self.count - more..])
    }

    /// Those of `all` whose entry in `rates` is `wanted`.
    #[inline(always)]
    fn take_from<S: Simd>(&mut self, simd: S, all: &Self, rates: &[u32], wanted: u32) {
        let [xs, ys, slots] = self.lists.each_mut().map(|list| room(list, all.count));
        for at in (0..all.count).step_by(S::u32s::LEN) {
            let is_there = counting_from(simd, at).simd_lt(all.count as u32);
            let chosen = load::<S, S::u32s>(simd, rates, at).simd_eq(wanted) & is_there;
            let [x, y, slot] =
                [load(simd, &all.lists[0], at), load(simd, &all.lists[1], at), load(simd, &all.lists[2], at)];
            append::<S, 3>(chosen, [(x, xs), (y, ys), (slot, slots)], &mut self.count);
        }
    }
}

/// Children that are on their sites, with their parents' rules and labels.
#[derive(Default)]
pub struct Nursery {
    all: Brood,
    by_rate: Vec<Brood>,
    choices: Vec<u32>,
}

impl Nursery {
    /// Room for the columns, the rows and the slots of so many more, and slack.
    #[inline(always)]
    pub fn admit(&mut self, more: usize) -> [&mut [u32]; 3] {
        self.all.admit(more)
    }
}

pub struct Mutator<'a> {
    pub key: Key,
    /// A table for each rate of mutation.
    pub skips: &'a [Option<SkipTable>],
    pub input: &'a TickInput<'a>,
}

#[inline(always)]
fn mutated<S: Simd>(simd: S, rule: S::u32s, choices: S::u32s) -> S::u32s {
    let splat = |value: u32| S::u32s::splat(simd, value);
    let step = splat(1) - (choices & 2);
    let threshold = ((rule >> Rule::THRESHOLD_SHIFT) + step).max(1).min(u32::from(Rule::MAX_THRESHOLD));
    let (first, second) = (rule & !7 | (rule + step) & 7, rule & !0o70 | (rule + (step << 3)) & 0o70);
    let turned = (choices & 4).simd_eq(0).select(first, second);
    (choices & 1).simd_eq(0).select(threshold << Rule::THRESHOLD_SHIFT | rule & 0o77, turned)
}

/// Makes a parent's labels its child's.
#[inline(always)]
fn pass_on(labels: &mut Labels, drift: u32) {
    labels.generation = labels.generation.saturating_add(1);
    labels.hue = labels.hue.wrapping_add(drift) & 0xFFFF;
}

impl Mutator<'_> {
    /// Makes each child in the nursery a generation later and mutates it, and empties the nursery.
    #[inline(always)]
    pub fn raise<S: Simd>(&self, simd: S, band: &mut CpuBand, Nursery { all, by_rate, choices }: &mut Nursery) {
        let [xs, ys, _] = all.lists.each_ref().map(|list| &list[..all.count]);
        let broods = if self.skips.len() == 1 {
            std::slice::from_mut(all)
        } else {
            by_rate.resize_with(self.skips.len(), Brood::default);
            let rates = room(choices, all.count);
            for ((rate, x), y) in rates.iter_mut().zip(xs).zip(ys) {
                *rate = self.input.settings.ecology.on(self.input.grounds.at(Site::new(*x, *y))).rate as u32;
            }
            for (brood, rate) in by_rate.iter_mut().zip(0..) {
                brood.take_from(simd, all, rates, rate);
            }
            all.count = 0;
            by_rate
        };
        for (brood, skips) in broods.iter_mut().zip(self.skips) {
            if let Some(skips) = skips {
                self.mutate(simd, skips, brood, band, room(choices, brood.count));
            } else {
                brood.lists[2][..brood.count].iter().for_each(|slot| pass_on(&mut band.labels[*slot as usize], 0));
            }
            brood.count = 0;
        }
    }

    /// Each round keeps the children that it has found a mutation for, with that rule's address for their slot.
    #[inline(always)]
    fn mutate<S: Simd>(&self, simd: S, skips: &SkipTable, brood: &mut Brood, band: &mut CpuBand, choices: &mut [u32]) {
        let (pool, labels, mut count) = (band.rules.as_flattened_mut(), &mut band.labels[..], brood.count);
        let [xs, ys, addresses] = brood.lists.each_mut().map(|list| room(list, count));
        let (mut round, zero) = (0, S::u32s::splat(simd, 0));
        while count != 0 {
            let mut found = 0;
            for at in (0..count).step_by(S::u32s::LEN) {
                let [x, y, last] = [load(simd, xs, at), load(simd, ys, at), load::<S, S::u32s>(simd, addresses, at)];
                let (ruleset, start) = if round == 0 { (last << 8, zero) } else { (last & !255, (last & 255) + 1) };
                let [w0, w1] = draw::<S>(self.key, x, y, round);
                let index = start + skips.skips(simd, w0);
                let mutates = index.simd_lt(RULES as u32) & counting_from(simd, at).simd_lt(count as u32);
                let address = mutates.select(ruleset | index, zero);
                for address in address.as_slice() {
                    prefetch(pool, *address as usize);
                }
                if round == 0 {
                    let drifts = S::u32s::from_fn(simd, |lane| (w1[lane] >> 8) % (2 * Labels::HUE_DRIFT + 1));
                    let drifts = mutates.select(drifts - Labels::HUE_DRIFT, zero);
                    for (slot, drift) in last.as_slice().iter().zip(drifts.as_slice()).take(count - at) {
                        pass_on(&mut labels[*slot as usize], *drift);
                    }
                }
                append::<S, 4>(mutates, [(x, xs), (y, ys), (address, addresses), (w1, choices)], &mut found);
            }
            count = found;
            apply(simd, &mut addresses[..count + SLACK], &mut choices[..count + SLACK], pool);
            round += 1;
        }
    }
}

/// Both lists end in slack.
#[inline(always)]
fn apply<S: Simd>(simd: S, addresses: &mut [u32], choices: &mut [u32], pool: &mut [Rule]) {
    let Some(last) = addresses.len().checked_sub(SLACK + 1) else { return };
    // Spare lanes repeat the last mutation, which they read and write together with it.
    for list in [&mut *addresses, choices] {
        let repeated = list[last];
        list[last..][..S::u32s::LEN].fill(repeated);
    }
    for at in (0..=last).step_by(S::u32s::LEN) {
        let addresses = &addresses[at..][..S::u32s::LEN];
        let rules = S::u32s::from_fn(simd, |lane| pool[addresses[lane] as usize].0.into());
        for (address, rule) in addresses.iter().zip(mutated(simd, rules, load(simd, choices, at)).as_slice()) {
            pool[*address as usize] = Rule(*rule as u16);
        }
    }
}
