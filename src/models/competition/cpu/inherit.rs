//! Giving each surviving child a slot with its parent's ruleset in it.

use super::band::CpuBand;
use super::mutate::{Mutator, Scratch};
use super::resolve::{Birth, Births};
use crate::machine::prefetch;
use crate::models::competition::cell::Ruleset;

/// Children are copied and mutated this many at a time, so that a copy is still in the cache when it mutates.
const BATCH: usize = 256;
const COPIES_AHEAD: usize = 4;

fn prefetch_ruleset(rules: &Ruleset) {
    rules.iter().step_by(32).for_each(prefetch);
}

impl CpuBand {
    pub fn inherit(&mut self, births: Births<'_>, mutator: &Mutator<'_>, scratch: &mut Scratch) {
        for batch in births.lone.chunks(4 * BATCH) {
            self.settle(batch, mutator, scratch);
        }

        let mut settled = Vec::with_capacity(BATCH);
        for (index, [heir, twin]) in births.twins.iter().copied().enumerate() {
            if let Some([ahead, _]) = births.twins.get(index + COPIES_AHEAD) {
                prefetch(&self.labels[ahead.slot as usize]);
                prefetch_ruleset(&self.rules[ahead.slot as usize]);
                prefetch_ruleset(&self.rules[self.free[self.free_count - 1 - COPIES_AHEAD] as usize]);
            }
            let (from, slot) = (heir.slot as usize, self.take_slot());
            self.rules.copy_within(from..=from, slot as usize);
            self.labels[slot as usize] = self.labels[from];
            settled.extend([heir, Birth { slot, ..twin }]);
            if settled.len() == BATCH {
                self.settle(&settled, mutator, scratch);
                settled.clear();
            }
        }

        for (site, parcel) in births.immigrants {
            let slot = self.take_slot();
            self.rules[slot as usize] = parcel.rules;
            self.labels[slot as usize] = parcel.labels;
            settled.push(Birth { slot, x: site.x, y: site.y });
        }
        self.settle(&settled, mutator, scratch);
    }

    /// Puts children that have slots of their own on their sites, and mutates them.
    fn settle(&mut self, births: &[Birth], mutator: &Mutator<'_>, scratch: &mut Scratch) {
        for birth in births {
            self.slots[self.padded.index(birth.site())] = birth.slot;
            let labels = &mut self.labels[birth.slot as usize];
            labels.generation = labels.generation.saturating_add(1);
        }
        mutator.mutate(births, self.rules.as_flattened_mut(), &mut self.labels, scratch);
    }
}
