//! Vector instructions for the CPU engines, chosen when the program runs.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::world::{Key, Site};

/// Items of room after a list's end, so that its last vector can be a whole one.
pub const SLACK: usize = 64;

/// The widest vector instructions that may be used.
#[derive(Clone, Copy, Debug)]
pub struct Vectors(pub Level);

impl Vectors {
    /// With `portable`, only those that the program was compiled for.
    pub fn new(portable: bool) -> Self {
        Self(if portable { Level::baseline() } else { Level::new() })
    }

    /// Every set that this machine has.
    #[cfg(test)]
    pub fn all() -> Vec<Self> {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let between = [best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
        #[cfg(not(target_arch = "x86_64"))]
        let between = [None];
        [Level::baseline(), best].into_iter().chain(between.into_iter().flatten()).map(Self).collect()
    }

    /// Runs plain loops, compiled once for each instruction set. `work` and all it calls must be `#[inline(always)]`.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        dispatch!(self.0, _simd => work())
    }
}

/// The first `length` items of a list that only ever grows, and [`SLACK`] more, with whatever they held before.
#[inline(always)]
pub fn room<T: Default + Clone>(list: &mut Vec<T>, length: usize) -> &mut [T] {
    if list.len() < length + SLACK {
        list.resize(length + SLACK, T::default());
    }
    &mut list[..length + SLACK]
}

#[inline(always)]
pub fn load<S: Simd, V: SimdBase<S>>(simd: S, list: &[V::Element], at: usize) -> V {
    V::from_slice(simd, &list[at..at + V::LEN])
}

#[inline(always)]
pub fn store<S: Simd, V: SimdBase<S>>(vector: V, list: &mut [V::Element], at: usize) {
    vector.store_slice(&mut list[at..at + V::LEN]);
}

/// Writes the `chosen` lanes of each vector at `*length` in its list, spoiling what lies after them, and counts them.
#[inline(always)]
pub fn append<S: Simd, const N: usize>(chosen: S::mask32s, lists: [(S::u32s, &mut [u32]); N], length: &mut usize) {
    for (vector, list) in lists {
        store(vector.compress(chosen), list, *length);
    }
    *length += chosen.to_bitmask().count_ones() as usize;
}

#[inline(always)]
pub fn counting_from<S: Simd>(simd: S, first: usize) -> S::u32s {
    S::u32s::from_fn(simd, |lane| lane as u32) + first as u32
}

/// The `n`th draws of the sites in these columns and rows: all the first words, and all the second.
#[inline(always)]
pub fn draw<S: Simd>(key: Key, xs: S::u32s, ys: S::u32s, n: u32) -> [S::u32s; 2] {
    let [mut firsts, mut seconds] = [xs, ys];
    for lane in 0..S::u32s::LEN {
        [firsts[lane], seconds[lane]] = key.draw(Site::new(xs[lane], ys[lane]), n);
    }
    [firsts, seconds]
}

/// The positions of the bits that are set, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
