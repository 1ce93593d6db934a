//! How many genes a random word spares from mutation, nearly always in one look.

use fearless_simd::prelude::*;

use super::mutation::Spared;
use crate::machine::vectors::set_bits;

/// Words go into buckets by their top bits.
const BUCKET_BITS: u32 = 12;
const LOW_BITS: u32 = u32::BITS - BUCKET_BITS;
/// Marks a bucket in which the answer changes more than once.
const CROWDED: u32 = 1 << (BUCKET_BITS - 1);

pub struct SkipTable {
    spared: Spared,
    /// The low bits under which a word spares one more, above the answer for the bucket's largest word.
    buckets: Box<[u32; 1 << BUCKET_BITS]>,
}

impl SkipTable {
    pub fn new(spared: &Spared) -> Self {
        let buckets = std::array::from_fn(|bucket| {
            let smallest = (bucket as u32) << LOW_BITS;
            let fewest = spared.by(smallest | u32::MAX >> BUCKET_BITS) as u32;
            match spared.by(smallest) as u32 - fewest {
                0 => fewest,
                1 => spared.0[fewest as usize] << BUCKET_BITS | fewest,
                _ => CROWDED,
            }
        });
        Self { spared: spared.clone(), buckets: Box::new(buckets) }
    }

    pub fn spared(&self) -> &Spared {
        &self.spared
    }

    #[inline(always)]
    pub fn skips<S: Simd>(&self, simd: S, words: S::u32s) -> S::u32s {
        let found = S::u32s::from_fn(simd, |lane| self.buckets[(words[lane] >> LOW_BITS) as usize]);
        let fewest = found & (CROWDED - 1);
        let mut skips = (words << BUCKET_BITS).simd_lt(found & u32::MAX << BUCKET_BITS).select(fewest + 1, fewest);
        for lane in set_bits(found.simd_eq(CROWDED).to_bitmask()) {
            skips[lane as usize] = self.spared.by(words[lane as usize]) as u32;
        }
        skips
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::machine::Vectors;

    fn skip<S: Simd>(simd: S, table: &SkipTable, word: u32) -> u32 {
        table.skips(simd, S::u32s::splat(simd, word))[1]
    }

    #[test]
    fn the_table_is_right_on_both_sides_of_every_boundary() {
        let rates = [1e-9, 1e-4, 0.001, 0.01, 0.1, 0.5, 1.0];
        for (mutation, genes) in rates.into_iter().flat_map(|rate| [1, 256, 1024].map(|genes| (rate, genes))) {
            let table = SkipTable::new(&Spared::new(mutation, genes).unwrap());
            let edges = table.spared.0.iter().copied().chain((0..1 << BUCKET_BITS).map(|bucket| bucket << LOW_BITS));
            for word in edges.flat_map(|edge| [edge.wrapping_sub(1), edge, edge.wrapping_add(1)]) {
                let expected = table.spared.0.iter().filter(|chance| word < **chance).count() as u32;
                assert_eq!(dispatch!(Vectors::new(false).0, simd => skip(simd, &table, word)), expected);
            }
        }
    }
}
