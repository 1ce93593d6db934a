//! Mutating many children at once. Round n draws every child's nth mutation, so the hashes fill whole vectors.

use super::resolve::Birth;
use super::room;
use crate::machine::{Draws, Vectors, prefetch};
use crate::models::competition::cell::{Labels, RULES, Rule};
use crate::models::competition::host::TickInput;
use crate::world::Key;

const BUCKET_BITS: u32 = 12;

/// Answers how many rules a random word spares, nearly always in one look.
pub struct SkipTable {
    spared: [u32; RULES],
    /// For the top bits of a word, the answer for the largest word that has them.
    at_least: Box<[u16; 1 << BUCKET_BITS]>,
}

impl SkipTable {
    pub fn new(spared: &[u32; RULES]) -> Self {
        let at_least = std::array::from_fn(|bucket| {
            let largest = (bucket as u32) << (32 - BUCKET_BITS) | u32::MAX >> BUCKET_BITS;
            spared.iter().take_while(|chance| largest < **chance).count() as u16
        });
        Self { spared: *spared, at_least: Box::new(at_least) }
    }

    pub fn spared(&self) -> &[u32; RULES] {
        &self.spared
    }

    #[inline(always)]
    fn skip(&self, word: u32) -> u32 {
        let mut count = u32::from(self.at_least[(word >> (32 - BUCKET_BITS)) as usize]);
        // One test and no branch on `count`, which is 256 too often to be predicted.
        while (word < self.spared[count as usize % RULES]) & (count < RULES as u32) {
            count += 1;
        }
        count
    }
}

/// A rule to change: its position in the pool, and the random word that says how.
#[derive(Clone, Copy, Default)]
struct Mutation {
    address: u32,
    choices: u32,
}

#[derive(Default)]
pub struct Scratch {
    draws: Draws,
    /// For each child still mutating, its slot and the first rule not yet passed.
    cursors: Vec<[u32; 2]>,
    mutations: Vec<Mutation>,
    by_rate: Vec<Vec<Birth>>,
}

pub struct Mutator<'a> {
    pub key: Key,
    /// For each rate of mutation.
    pub skips: &'a [Option<SkipTable>],
    pub input: &'a TickInput<'a>,
    pub vectors: Vectors,
}

/// All three outcomes are worked out and one is picked, because the choice cannot be predicted.
#[inline(always)]
fn mutated(rule: Rule, choices: u32) -> Rule {
    let step = 1u16.wrapping_sub(choices as u16 & 2);
    let threshold = rule.threshold().wrapping_add(step).clamp(1, Rule::MAX_THRESHOLD);
    let shift = (choices >> 2 & 1) * 3;
    let turned = rule.0 & !(7 << shift) | ((rule.0 >> shift).wrapping_add(step) & 7) << shift;
    Rule(std::hint::select_unpredictable(choices & 1 == 0, threshold << 6 | rule.0 & 63, turned))
}

impl Mutator<'_> {
    pub fn mutate(&self, births: &[Birth], pool: &mut [Rule], labels: &mut [Labels], scratch: &mut Scratch) {
        if let [skips] = self.skips {
            return self.mutate_alike(skips.as_ref(), births, pool, labels, scratch);
        }
        let mut by_rate = std::mem::take(&mut scratch.by_rate);
        room(&mut by_rate, self.skips.len()).iter_mut().for_each(Vec::clear);
        for birth in births {
            by_rate[self.input.settings.ecology.on(self.input.grounds.at(birth.site())).rate].push(*birth);
        }
        for (skips, births) in self.skips.iter().zip(&by_rate) {
            self.mutate_alike(skips.as_ref(), births, pool, labels, scratch);
        }
        scratch.by_rate = by_rate;
    }

    fn mutate_alike(
        &self,
        skips: Option<&SkipTable>,
        births: &[Birth],
        pool: &mut [Rule],
        labels: &mut [Labels],
        scratch: &mut Scratch,
    ) {
        let Some(skips) = skips else { return };
        let Scratch { draws, cursors, mutations, .. } = scratch;
        draws.clear();
        draws.extend(births.iter().map(|birth| birth.site()));
        cursors.clear();
        cursors.extend(births.iter().map(|birth| [birth.slot, 0]));
        let mutations = room(mutations, births.len());

        let mut round = 0;
        while !cursors.is_empty() {
            draws.draw(self.key, round, self.vectors);
            let mut found = 0;
            draws.retain(|child, [w0, w1]| {
                let [slot, start] = cursors[child];
                let index = start + skips.skip(w0);
                let (address, mutates) = (slot << 8 | (index % RULES as u32), index < RULES as u32);
                prefetch(&pool[std::hint::select_unpredictable(mutates, address, 0) as usize]);
                mutations[found] = Mutation { address, choices: w1 };
                cursors[found] = [slot, index + 1];
                found += usize::from(mutates);
                mutates
            });
            cursors.truncate(found);

            for Mutation { address, choices } in mutations[..found].iter().copied() {
                pool[address as usize] = mutated(pool[address as usize], choices);
                if round == 0 {
                    let hue = &mut labels[address as usize >> 8].hue;
                    *hue =
                        (*hue + (choices >> 8) % (2 * Labels::HUE_DRIFT + 1)).wrapping_sub(Labels::HUE_DRIFT) & 0xFFFF;
                }
            }
            round += 1;
        }
    }
}
