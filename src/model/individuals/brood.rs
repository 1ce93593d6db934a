//! Mutating many children at once on the CPU. Round n draws every child's nth mutation, so the hashes fill whole
//! vectors.

use fearless_simd::prelude::*;

use super::labels::Labels;
use super::pool::Pool;
use super::skips::SkipTable;
use crate::machine::prefetch;
use crate::machine::vectors::{SLACK, append, counting_from, draw, load, room};
use crate::world::Key;

/// Children are best raised this many at a time, so that a copy is still in the cache when it mutates.
pub const BATCH: usize = 512;

/// One mutation for each of some children. Each list has [`SLACK`] after its `count`, and may be changed there.
pub struct Round<'a> {
    pub count: usize,
    /// The children's sites.
    pub xs: &'a [u32],
    pub ys: &'a [u32],
    /// Positions among all of a pool's genes.
    pub addresses: &'a mut [u32],
    /// A random word for each.
    pub words: &'a mut [u32],
}

/// What a model makes of the genes that mutate.
pub trait Mutate {
    fn apply<S: Simd>(&mut self, simd: S, round: Round<'_>, genes: &mut [u16]);
}

/// Children that have slots, with their parents' labels and genes in them.
#[derive(Default)]
pub struct Brood {
    /// Their columns, their rows and their slots.
    lists: [Vec<u32>; 3],
    count: usize,
    /// For each child that is still mutating, the address after its last gene, and its latest random word.
    ends: Vec<u32>,
    words: Vec<u32>,
}

/// Makes a parent's labels its child's.
#[inline(always)]
fn pass_on(labels: &mut Labels, drift: u32) {
    labels.generation = labels.generation.saturating_add(1);
    labels.hue = labels.hue.wrapping_add(drift) & 0xFFFF;
}

impl Brood {
    /// Room for the columns, the rows and the slots of so many more, and slack.
    #[inline(always)]
    pub fn admit(&mut self, more: usize) -> [&mut [u32]; 3] {
        self.count += more;
        self.lists.each_mut().map(|list| &mut room(list, self.count)[self.count - more..])
    }

    /// Their columns and their rows.
    #[inline(always)]
    pub fn sites(&self) -> [&[u32]; 2] {
        [&self.lists[0][..self.count], &self.lists[1][..self.count]]
    }

    /// Moves each child to the brood whose position is its entry in `choices`.
    #[inline(always)]
    pub fn share_out<S: Simd>(&mut self, simd: S, choices: &[u32], broods: &mut [Self]) {
        for (brood, wanted) in broods.iter_mut().zip(0u32..) {
            let [xs, ys, slots] = brood.lists.each_mut().map(|list| room(list, self.count));
            for at in (0..self.count).step_by(S::u32s::LEN) {
                let is_there = counting_from(simd, at).simd_lt(self.count as u32);
                let chosen = load::<S, S::u32s>(simd, choices, at).simd_eq(wanted) & is_there;
                let [x, y, slot] =
                    [load(simd, &self.lists[0], at), load(simd, &self.lists[1], at), load(simd, &self.lists[2], at)];
                append::<S, 3>(chosen, [(x, xs), (y, ys), (slot, slots)], &mut brood.count);
            }
        }
        self.count = 0;
    }

    /// Makes each child a generation later and mutates it, and empties the brood. `key` is that of the tick's
    /// mutations.
    #[inline(always)]
    pub fn raise<S: Simd>(
        &mut self,
        simd: S,
        pool: &mut Pool,
        (key, skips): (Key, Option<&SkipTable>),
        model: &mut impl Mutate,
    ) {
        let (mut count, length) = (std::mem::take(&mut self.count), pool.length as u32);
        let (genes, labels) = (&mut pool.genes[..], &mut pool.labels[..]);
        let [xs, ys, addresses] = self.lists.each_mut().map(|list| room(list, count));
        let Some(skips) = skips else {
            return addresses[..count].iter().for_each(|slot| pass_on(&mut labels[*slot as usize], 0));
        };
        let (ends, words) = (room(&mut self.ends, count), room(&mut self.words, count));
        let (mut round, zero) = (0, S::u32s::splat(simd, 0));
        // Each round keeps the children that it has found a mutation for, with that gene's address for their slot.
        while count != 0 {
            let mut found = 0;
            for at in (0..count).step_by(S::u32s::LEN) {
                let [x, y, last] = [load(simd, xs, at), load(simd, ys, at), load::<S, S::u32s>(simd, addresses, at)];
                let (start, end) =
                    if round == 0 { (last * length, last * length + length) } else { (last + 1, load(simd, ends, at)) };
                let [w0, w1] = draw::<S>(key, x, y, round);
                let skipped = skips.skips(simd, w0);
                let mutates = skipped.simd_lt(end - start) & counting_from(simd, at).simd_lt(count as u32);
                let address = mutates.select(start + skipped, zero);
                for address in address.as_slice() {
                    prefetch(genes, *address as usize);
                }
                if round == 0 {
                    let drifts = S::u32s::from_fn(simd, |lane| (w1[lane] >> 8) % (2 * Labels::HUE_DRIFT + 1));
                    let drifts = mutates.select(drifts - Labels::HUE_DRIFT, zero);
                    for (slot, drift) in last.as_slice().iter().zip(drifts.as_slice()).take(count - at) {
                        pass_on(&mut labels[*slot as usize], *drift);
                    }
                }
                let lists = [(x, &mut *xs), (y, ys), (address, addresses), (end, ends), (w1, words)];
                append::<S, 5>(mutates, lists, &mut found);
            }
            count = found;
            if count != 0 {
                let (addresses, words) = (&mut addresses[..count + SLACK], &mut words[..count + SLACK]);
                model.apply(simd, Round { count, xs, ys, addresses, words }, genes);
            }
            round += 1;
        }
    }
}
