//! Answering what a program asks about the post and the individuals of a band.

use super::inboxes::Inboxes;
use super::individuals::Individuals;
use super::lanes::{Lanes, Words, fill};
use super::machine::Answers;
use super::planes::{LANES, Run};
use super::post::Post;
use crate::machine::vectors::set_bits;
use crate::machine::{Vectors, prefetch};
use crate::model::file::ir::Query;
use crate::model::individuals::pool::Pool;

/// Later arrivals are rare, so lanes are passed over this many at a time where none has one.
const STRETCH: usize = 16;
/// How many lanes ahead a gene is asked for.
const FETCH_AHEAD: usize = 64;

#[derive(Clone, Copy)]
pub struct BandAnswers<'a> {
    /// Where the band's own arrays begin.
    pub origin: usize,
    pub individuals: Option<&'a Individuals>,
    /// Only in `settle`.
    pub post: Option<(&'a Post, &'a Inboxes)>,
    pub vectors: Vectors,
}

impl Answers for BandAnswers<'_> {
    fn answer(&self, query: Query, run: Run, operand: Lanes<'_>, to: &mut Words) {
        let first = run.start - self.origin;
        self.vectors.run(
            #[inline(always)]
            || match (query, self.post, self.individuals) {
                (Query::Arrivals, Some((_, inboxes)), _) => to.copy_from_slice(&inboxes.counts[first..][..LANES]),
                (Query::Arrival, Some((_, inboxes)), _) => arrival(inboxes, first, operand, to),
                (Query::Message(word), Some((post, _)), _) => message(post, word as usize, operand, to),
                (Query::Wins, Some((post, _)), _) => fill(to, |lane| post.wins[first..][..LANES][lane].into()),
                (Query::Gene, _, Some(Individuals { slots, pool })) => {
                    gene(pool, &slots[first..][..LANES], operand, to)
                }
                (Query::Founder | Query::Hue, _, Some(Individuals { slots, pool })) => fill(to, |lane| {
                    let labels = &pool.labels[slots[first + lane] as usize];
                    if query == Query::Founder { labels.founder } else { labels.hue }
                }),
                _ => to.fill(0),
            },
        );
    }
}

#[inline(always)]
fn arrival(inboxes: &Inboxes, first: usize, positions: Lanes<'_>, to: &mut Words) {
    let Inboxes { counts, firsts, starts, order, .. } = inboxes;
    let (counts, firsts) = (&counts[first..][..LANES], &firsts[first..][..LANES]);
    let message = |lane: usize, position: u32| match position {
        0 => firsts[lane],
        _ if position < counts[lane] => order[(starts[first + lane] + position) as usize],
        _ => 0,
    };
    match positions {
        Lanes::Same(0) => to.copy_from_slice(firsts),
        Lanes::Same(position) => {
            to.fill(0);
            for (stretch, counts) in counts.as_chunks::<STRETCH>().0.iter().enumerate() {
                let have_it = (0..STRETCH).fold(0, |bits, lane| bits | u32::from(position < counts[lane]) << lane);
                for lane in set_bits(have_it.into()).map(|it| stretch * STRETCH + it as usize) {
                    to[lane] = message(lane, position);
                }
            }
        }
        Lanes::Each(positions) => fill(to, |lane| message(lane, positions[lane])),
    }
}

#[inline(always)]
fn message(post: &Post, word: usize, messages: Lanes<'_>, to: &mut Words) {
    let (contents, stride) = (&post.contents[word..], post.shape.words + 1);
    let Lanes::Each(messages) = messages else { return to.fill(contents[messages.get(0) as usize * stride]) };
    for (to, messages) in to.as_chunks_mut::<STRETCH>().0.iter_mut().zip(messages.as_chunks::<STRETCH>().0) {
        if messages.iter().fold(0, |any, message| any | message) == 0 {
            *to = [0; STRETCH];
        } else {
            to.iter_mut().zip(messages).for_each(|(to, message)| *to = contents[*message as usize * stride]);
        }
    }
}

/// Sites with no individual all read the same few zeros, which stay in the cache.
#[inline(always)]
fn gene(pool: &Pool, slots: &[u32], positions: Lanes<'_>, to: &mut Words) {
    let (genes, length) = (&pool.genes[..], pool.length as u32);
    positions.copy_to(to);
    to.iter_mut().zip(slots).for_each(|(address, slot)| *address += slot * length);
    to[..FETCH_AHEAD].iter().for_each(|address| prefetch(genes, *address as usize));
    for lane in 0..LANES {
        prefetch(genes, to[(lane + FETCH_AHEAD).min(LANES - 1)] as usize);
        to[lane] = genes[to[lane] as usize].into();
    }
}
