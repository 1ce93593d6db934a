//! Raising children, each at the rate of mutation that its ground has.

use fearless_simd::prelude::*;

use crate::machine::vectors::{load, room};
use crate::model::individuals::brood::{Brood, Mutate, Round};
use crate::model::individuals::pool::Pool;
use crate::model::individuals::skips::SkipTable;
use crate::models::competition::cell::Rule;
use crate::models::competition::host::TickInput;
use crate::world::{Key, Site};

/// Children that are on their sites, with their parents' rules and labels.
#[derive(Default)]
pub struct Nursery {
    pub all: Brood,
    by_rate: Vec<Brood>,
    rates: Vec<u32>,
}

pub struct Mutator<'a> {
    pub key: Key,
    /// A table for each rate of mutation.
    pub skips: &'a [Option<SkipTable>],
    pub input: &'a TickInput<'a>,
}

impl Mutator<'_> {
    /// Makes each child in the nursery a generation later and mutates it, and empties the nursery.
    #[inline(always)]
    pub fn raise<S: Simd>(&self, simd: S, pool: &mut Pool, Nursery { all, by_rate, rates }: &mut Nursery) {
        let broods = if self.skips.len() == 1 {
            std::slice::from_mut(all)
        } else {
            let [xs, ys] = all.sites();
            let rates = room(rates, xs.len());
            for ((rate, x), y) in rates.iter_mut().zip(xs).zip(ys) {
                *rate = self.input.settings.ecology.on(self.input.grounds.at(Site::new(*x, *y))).rate as u32;
            }
            by_rate.resize_with(self.skips.len(), Brood::default);
            all.share_out(simd, rates, by_rate);
            by_rate
        };
        for (brood, skips) in broods.iter_mut().zip(self.skips) {
            brood.raise(simd, pool, (self.key, skips.as_ref()), &mut Rules);
        }
    }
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

struct Rules;

impl Mutate for Rules {
    #[inline(always)]
    fn apply<S: Simd>(&mut self, simd: S, Round { count, addresses, words, .. }: Round<'_>, genes: &mut [u16]) {
        // Spare lanes repeat the last mutation, which they read and write together with it.
        for list in [&mut *addresses, words] {
            let repeated = list[count - 1];
            list[count..][..S::u32s::LEN].fill(repeated);
        }
        for at in (0..count).step_by(S::u32s::LEN) {
            let addresses = &addresses[at..][..S::u32s::LEN];
            let rules = S::u32s::from_fn(simd, |lane| genes[addresses[lane] as usize].into());
            for (address, rule) in addresses.iter().zip(mutated(simd, rules, load(simd, words, at)).as_slice()) {
                genes[*address as usize] = *rule as u16;
            }
        }
    }
}
