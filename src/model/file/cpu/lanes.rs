//! Loops over all lanes of a run, which the compiler turns into vector instructions.

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::planes::LANES;
use crate::machine::Vectors;
use crate::machine::vectors::{SLACK, append, counting_from, load};
use crate::model::file::op::{Op, Specialised};
use crate::world::threefry;

pub type Words = [u32; LANES];

/// A register's words, aligned with a cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Aligned(pub Words);

/// A value in each lane.
#[derive(Clone, Copy)]
pub enum Lanes<'a> {
    Same(u32),
    Each(&'a Words),
}

/// Runs `$body` with `$name` as a function from a lane to its word, compiled once for each kind of value.
macro_rules! by_lane {
    ($name:ident = $lanes:expr, $body:expr) => {
        match $lanes {
            Lanes::Same(word) => {
                let $name = |_: usize| word;
                $body
            }
            Lanes::Each(words) => {
                let $name = |lane: usize| words[lane];
                $body
            }
        }
    };
}

impl<'a> Lanes<'a> {
    #[inline(always)]
    pub fn get(self, lane: usize) -> u32 {
        by_lane!(word = self, word(lane))
    }

    #[inline(always)]
    pub fn any(self, lanes: Range<usize>) -> bool {
        match self {
            Self::Same(word) => word != 0,
            // With no early exit, this compiles to vector instructions.
            Self::Each(words) => words[lanes].iter().fold(0, |any, word| any | word) != 0,
        }
    }

    /// A word for each lane, in `room` if there is only one so far.
    #[inline(always)]
    pub fn spread(self, room: &'a mut Words) -> &'a Words {
        match self {
            Self::Same(word) => {
                room.fill(word);
                room
            }
            Self::Each(words) => words,
        }
    }

    #[inline(always)]
    pub fn copy_to(self, to: &mut [u32]) {
        match self {
            Self::Same(word) => to.fill(word),
            Self::Each(words) => to.copy_from_slice(&words[..to.len()]),
        }
    }
}

#[inline(always)]
pub fn fill(to: &mut Words, word_of: impl Fn(usize) -> u32) {
    for (lane, word) in to.iter_mut().enumerate() {
        *word = word_of(lane);
    }
}

/// A run's words of a band's array, whose length the compiler then knows.
#[inline(always)]
pub fn of_run(array: &[u32], first: usize) -> &Words {
    &array[first..].as_chunks().0[0]
}

/// The lanes at which something holds. They are few, and in no pattern that a branch could follow.
pub struct LaneList {
    lanes: [u32; LANES + SLACK],
    count: usize,
}

impl LaneList {
    #[inline(always)]
    pub fn of(vectors: Vectors, holds: impl Fn(usize) -> bool) -> Self {
        let mut this = Self { lanes: [0; _], count: 0 };
        dispatch!(vectors.0, simd => this.fill(simd, holds));
        this
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, holds: impl Fn(usize) -> bool) {
        (0..LANES).for_each(|lane| self.lanes[lane] = holds(lane).into());
        // The list grows over the truths that have been read.
        let mut count = 0;
        for first in (0..LANES).step_by(S::u32s::LEN) {
            let chosen = load::<S, S::u32s>(simd, &self.lanes, first).simd_eq(1);
            append::<S, 1>(chosen, [(counting_from(simd, first), &mut self.lanes)], &mut count);
        }
        self.count = count;
    }

    #[inline(always)]
    pub fn all(&self) -> &[u32] {
        &self.lanes[..self.count]
    }

    pub fn within(&self, range: &Range<usize>) -> impl Iterator<Item = usize> {
        let all = self.all();
        let [start, end] = [range.start, range.end].map(|bound| all.partition_point(|lane| (*lane as usize) < bound));
        all[start..end].iter().map(|lane| *lane as usize)
    }
}

/// One operation on two values, of which at least one differs between lanes.
pub struct Binary<'a>(pub &'a mut Words, pub Lanes<'a>, pub Lanes<'a>);

impl Specialised for Binary<'_> {
    #[inline(always)]
    fn run(self, apply: impl Fn(u32, u32) -> u32) {
        match self {
            Self(to, Lanes::Each(a), b) => by_lane!(b = b, fill(to, |lane| apply(a[lane], b(lane)))),
            Self(to, Lanes::Same(a), Lanes::Each(b)) => fill(to, |lane| apply(a, b[lane])),
            Self(..) => {}
        }
    }
}

/// Two operations in one loop, which spares a store, a load and a dispatch. The second takes the result of the first.
#[derive(Clone, Copy)]
pub struct Pair(pub Op, pub Op);

/// Lists the pairs that sums over neighbours and reaction terms are made of.
macro_rules! pairs {
    ($($first:ident $second:ident),*) => {
        impl Pair {
            pub fn is_listed(self) -> bool {
                matches!(self, $(Self(Op::$first, Op::$second))|*)
            }

            #[inline(always)]
            pub fn apply(self, to: &mut Words, a: &Words, b: Lanes<'_>, c: &Words) {
                match self {
                    $(Self(Op::$first, Op::$second) => {
                        by_lane!(b = b, fill(to, |lane| Op::$second.apply(Op::$first.apply(a[lane], b(lane)), c[lane])))
                    })*
                    _ => {}
                }
            }
        }
    };
}
pairs!(
    Add Add, Equal Add, NotEqual Add, Equal And, Or Or, Min Min, Max Max,
    FloatAdd FloatAdd, FloatSubtract FloatAdd, FloatMultiply FloatAdd, FloatMultiply FloatMultiply
);

/// Divides by multiplying with a reciprocal of 64 bits, which is exact for any word. `by` is 2 or more.
#[inline(always)]
pub fn divide(to: &mut Words, a: &Words, by: u32, wants_remainder: bool) {
    let reciprocal = u64::MAX / u64::from(by) + 1;
    let [low, high] = [reciprocal as u32, (reciprocal >> 32) as u32].map(u64::from);
    fill(to, |lane| {
        let quotient = ((u64::from(a[lane]) * high + ((u64::from(a[lane]) * low) >> 32)) >> 32) as u32;
        if wants_remainder { a[lane].wrapping_sub(quotient.wrapping_mul(by)) } else { quotient }
    });
}

#[inline(always)]
pub fn select(to: &mut Words, reject: Lanes<'_>, accept: Lanes<'_>, condition: &Words) {
    // With an `if`, the compiler would choose between two addresses, and then gather.
    let choose = |reject: u32, accept: u32, lane: usize| {
        reject ^ (reject ^ accept) & u32::from(condition[lane] != 0).wrapping_neg()
    };
    by_lane!(reject = reject, by_lane!(accept = accept, fill(to, |lane| choose(reject(lane), accept(lane), lane))));
}

#[inline(always)]
pub fn draw([firsts, seconds]: [&mut Words; 2], key: [u32; 2], [low, high]: [Lanes<'_>; 2]) {
    low.copy_to(firsts);
    high.copy_to(seconds);
    for (first, second) in firsts.iter_mut().zip(seconds) {
        [*first, *second] = threefry(key, [*first, *second]);
    }
}
