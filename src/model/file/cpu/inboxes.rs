//! A band's messages by site, best first. Few sites get more than one, and only a tie draws its lots.

use std::cmp::Reverse;

use super::post::{Post, Routes};
use crate::world::Key;

/// Each thread has one, which stays in its cache from band to band.
#[derive(Default)]
pub struct Inboxes {
    /// By position: how many messages have come, the best of them, and for several, where they start in `order`.
    pub counts: Vec<u32>,
    pub firsts: Vec<u32>,
    pub starts: Vec<u32>,
    pub order: Vec<u32>,
    /// For each message, the one that came to its site before it.
    links: Vec<u32>,
    /// The positions with several.
    crowded: Vec<u32>,
}

impl Inboxes {
    pub fn fill(&mut self, post: &Post, routes: &Routes, lots: Key) {
        let (Self { counts, firsts, starts, order, links, crowded }, envelopes) = (self, &post.envelopes);
        let length = post.shape.band_length(post.band);
        for list in [&mut *counts, firsts] {
            list.clear();
            list.resize(length, 0);
        }
        for (list, length) in [(&mut *starts, length), (links, envelopes.len()), (crowded, envelopes.len())] {
            list.resize(length.max(list.len()), 0);
        }
        let mut crowds = 0;
        for (message, envelope) in envelopes.iter().enumerate().skip(1) {
            let target = envelope.target as usize;
            links[message] = std::mem::replace(&mut firsts[target], message as u32);
            counts[target] += 1;
            crowded[crowds] = envelope.target;
            crowds += usize::from(counts[target] == 2);
        }

        let tie_break = |message: &u32| {
            let (sender, _, send) = post.sender(*message, routes);
            Reverse((lots.draw(sender, send)[0], envelopes[*message as usize].route))
        };
        let priority = |message: &u32| envelopes[*message as usize].priority;
        order.clear();
        for target in crowded[..crowds].iter().map(|target| *target as usize) {
            let (start, mut message) = (order.len(), firsts[target]);
            while message != 0 {
                order.push(message);
                message = links[message as usize];
            }
            match &mut order[start..] {
                [a, b] if priority(a) != priority(b) => {
                    (*a, *b) = if priority(a) > priority(b) { (*a, *b) } else { (*b, *a) }
                }
                several => {
                    several.sort_unstable_by_key(|message| Reverse(priority(message)));
                    let ties = several.chunk_by_mut(|a, b| priority(a) == priority(b));
                    ties.for_each(|tied| tied.sort_by_cached_key(tie_break));
                }
            }
            (starts[target], firsts[target]) = (start as u32, order[start]);
        }
    }
}
