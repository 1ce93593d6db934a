//! Randomness without state: every draw is a hash of the seed, the tick, a stream and a site.

use super::Site;

/// Threefry-2×32 with 20 rounds (Salmon, Moraes, Dror and Shaw, 2011).
// Straight-line code, so that a loop over many counters becomes vector instructions.
#[inline(always)]
pub fn threefry(key: [u32; 2], counter: [u32; 2]) -> [u32; 2] {
    #[inline(always)]
    fn round([a, b]: [u32; 2], rotation: u32) -> [u32; 2] {
        let sum = a.wrapping_add(b);
        [sum, b.rotate_left(rotation) ^ sum]
    }
    #[inline(always)]
    fn four_rounds(state: [u32; 2], by: [u32; 4], subkey: [u32; 2], count: u32) -> [u32; 2] {
        let [a, b] = round(round(round(round(state, by[0]), by[1]), by[2]), by[3]);
        [a.wrapping_add(subkey[0]), b.wrapping_add(subkey[1]).wrapping_add(count)]
    }
    const ODD: [u32; 4] = [13, 15, 26, 6];
    const EVEN: [u32; 4] = [17, 29, 16, 24];

    let [k0, k1] = key;
    let k2 = k0 ^ k1 ^ 0x1BD1_1BDA;
    let state = [counter[0].wrapping_add(k0), counter[1].wrapping_add(k1)];
    let state = four_rounds(state, ODD, [k1, k2], 1);
    let state = four_rounds(state, EVEN, [k2, k0], 2);
    let state = four_rounds(state, ODD, [k0, k1], 3);
    let state = four_rounds(state, EVEN, [k1, k2], 4);
    four_rounds(state, ODD, [k2, k0], 5)
}

/// One purpose that a model's random numbers serve, so that no two purposes share a draw. Each model numbers its own.
#[derive(Clone, Copy, Debug)]
pub struct Stream(pub u8);

/// The key to one stream's draws in one tick.
#[derive(Clone, Copy, Debug)]
pub struct Key(pub(crate) [u32; 2]);

impl Key {
    /// `tick` counts the ticks completed.
    pub fn new(seed: u64, tick: u64, stream: Stream) -> Self {
        let counter = [tick as u32, ((tick >> 32) as u32) << 8 | u32::from(stream.0)];
        Self(threefry([seed as u32, (seed >> 32) as u32], counter))
    }

    /// A site's `n`th pair of random words, for `n` below 4,096.
    #[inline(always)]
    pub fn draw(self, site: Site, n: u32) -> [u32; 2] {
        threefry(self.0, [site.x | n << 20, site.y])
    }
}

/// A probability as a share of 2³², which needs 33 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chance(u64);

impl Chance {
    pub(crate) const CERTAIN: u64 = 1 << 32;

    /// The nearest to a probability from 0 to 1.
    pub fn new(probability: f64) -> Self {
        Self((probability.clamp(0.0, 1.0) * Self::CERTAIN as f64 + 0.5) as u64)
    }

    pub(crate) const fn share(self) -> u64 {
        self.0
    }

    /// Whether the event happens, given a random word.
    #[inline]
    pub fn happens(self, word: u32) -> bool {
        u64::from(word) < self.0
    }

    /// Undoes [`Self::words`].
    pub const fn from_words([low, high]: [u32; 2]) -> Self {
        Self((high as u64) << 32 | low as u64)
    }

    /// The low and high words, for shaders.
    pub const fn words(self) -> [u32; 2] {
        [self.0 as u32, (self.0 >> 32) as u32]
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// Key, counter and result, from the Random123 library's known-answer tests.
    pub const KNOWN_ANSWERS: [[[u32; 2]; 3]; 3] = [
        [[0, 0], [0, 0], [0x6b20_0159, 0x99ba_4efe]],
        [[u32::MAX; 2], [u32::MAX; 2], [0x1cb9_96fc, 0xbb00_2be7]],
        [[0x1319_8a2e, 0x0370_7344], [0x243f_6a88, 0x85a3_08d3], [0xc492_3a9c, 0x483d_f7a0]],
    ];

    #[test]
    fn threefry_gives_the_known_answers() {
        for [key, counter, result] in KNOWN_ANSWERS {
            assert_eq!(threefry(key, counter), result);
        }
    }

    #[test]
    fn a_key_uses_all_of_the_seed_and_the_tick() {
        let key = Key::new(0x0000_0002_0000_0001, 0x0000_0004_0000_0003, Stream(5));
        assert_eq!(key.0, threefry([1, 2], [3, 0x405]));
    }

    #[test]
    fn chances_of_zero_and_one_are_exact() {
        assert!(!Chance::new(0.0).happens(0));
        assert!(Chance::new(1.0).happens(u32::MAX));
        assert_eq!(Chance::new(0.01).share(), 42_949_673);
    }
}
