//! Answering what a program asks about the post and the individuals of a band.

use super::inboxes::Inboxes;
use super::individuals::Individuals;
use super::lanes::{LaneList, Lanes, Words, fill, of_run};
use super::machine::Answers;
use super::planes::{LANES, Run};
use super::post::Post;
use crate::machine::{Vectors, prefetch};
use crate::model::file::ir::Query;
use crate::model::individuals::pool::Pool;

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
                (Query::Arrival, Some((_, inboxes)), _) => arrival(self.vectors, inboxes, first, operand, to),
                (Query::Message(word), Some((post, _)), _) => message(self.vectors, post, word as usize, operand, to),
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

/// Fills the few lanes that have an answer, and gives the others zero.
#[inline(always)]
fn fill_sparsely(to: &mut Words, lanes: &LaneList, word_of: impl Fn(usize) -> u32) {
    to.fill(0);
    lanes.all().iter().map(|lane| *lane as usize % LANES).for_each(|lane| to[lane] = word_of(lane));
}

#[inline(always)]
fn arrival(vectors: Vectors, inboxes: &Inboxes, first: usize, positions: Lanes<'_>, to: &mut Words) {
    let Inboxes { counts, firsts, starts, order, .. } = inboxes;
    let (counts, firsts) = (of_run(counts, first), of_run(firsts, first));
    let later = |lane: usize, position: u32| order[(starts[first + lane] + position) as usize];
    match positions {
        Lanes::Same(0) => to.copy_from_slice(firsts),
        Lanes::Same(position) => {
            fill_sparsely(to, &LaneList::of(vectors, |lane| position < counts[lane]), |lane| later(lane, position));
        }
        Lanes::Each(positions) => {
            let message = |lane: usize| if positions[lane] == 0 { firsts[lane] } else { later(lane, positions[lane]) };
            fill_sparsely(to, &LaneList::of(vectors, |lane| positions[lane] < counts[lane]), message);
        }
    }
}

#[inline(always)]
fn message(vectors: Vectors, post: &Post, word: usize, messages: Lanes<'_>, to: &mut Words) {
    let word_of = |message: u32| post.contents[message as usize * (post.shape.words + 1) + word];
    match messages {
        Lanes::Same(message) => to.fill(word_of(message)),
        Lanes::Each(all) => fill_sparsely(to, &LaneList::of(vectors, |lane| all[lane] != 0), |lane| word_of(all[lane])),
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
