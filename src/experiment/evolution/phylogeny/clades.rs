//! The sizes of clades over time, those that later die out included. A clade is followed from the record at which it
//! holds a hundredth of the cells. Until then they count for the clade that it came from.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::{NONE, Node};

/// A plot is no wider. Beyond this, every second count goes.
const MOST_COUNTS: usize = 1000;
const FEWEST_CELLS: u32 = 4;
/// The clade that holds all others, and every cell that is in none of them.
pub const REST: u32 = 0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Clade {
    pub parent: u32,
    /// The tick of the cell from which the clade descends.
    pub tick: u64,
    pub founder: u32,
}

/// At one tick, the cells of each clade, without those of the clades within it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Count {
    pub tick: u64,
    pub cells: BTreeMap<u32, u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Clades {
    pub all: Vec<Clade>,
    pub counts: Vec<Count>,
    /// One record in this many is counted.
    thinning: NonZeroU64,
    /// The innermost that holds each node of the tree.
    #[serde(skip)]
    pub of_nodes: Vec<u32>,
}

impl Clades {
    pub fn new() -> Self {
        let rest = Clade { parent: REST, tick: 0, founder: 0 };
        Self { all: vec![rest], counts: Vec::new(), thinning: NonZeroU64::MIN, of_nodes: Vec::new() }
    }

    /// Whether all that it refers to is there, and every clade lies within [`REST`].
    pub fn is_sound(&self) -> bool {
        let counted = self.counts.iter().flat_map(|count| count.cells.keys());
        let mut named = self.all.iter().map(|clade| &clade.parent).chain(counted).chain(&self.of_nodes);
        !self.all.is_empty()
            && named.all(|clade| (*clade as usize) < self.all.len())
            && self.outermost_first().len() == self.all.len()
    }

    /// The clades in an order in which each comes after its parent.
    pub fn outermost_first(&self) -> Vec<u32> {
        let mut within = vec![Vec::new(); self.all.len()];
        self.all.iter().zip(0..).skip(1).for_each(|(clade, index)| within[clade.parent as usize].push(index));
        let mut order = vec![REST];
        let mut done = 0;
        while let Some(clade) = order.get(done).copied() {
            order.append(&mut within[clade as usize]);
            done += 1;
        }
        order
    }

    /// Puts each new node in its parent's clade.
    pub fn inherit(&mut self, nodes: &[Node]) {
        for node in &nodes[self.of_nodes.len()..] {
            self.of_nodes.push(self.of_nodes.get(node.parent as usize).copied().unwrap_or(REST));
        }
    }

    pub fn is_due(&self, record: u64) -> bool {
        self.counts.is_empty() || record % self.thinning == 0
    }

    pub fn count(&mut self, tick: u64, every: NonZeroU64, nodes: &[Node], leaves: &[u32]) {
        if self.counts.last().is_some_and(|last| last.tick == tick) {
            return;
        }
        if self.counts.len() >= MOST_COUNTS {
            self.thinning = self.thinning.saturating_add(self.thinning.get());
            let first = self.counts[0].tick;
            self.counts.retain(|count| count.tick == first || count.tick / every % self.thinning == 0);
        }
        let heads = self.new_heads(nodes, leaves);
        self.split(nodes, &heads);
        self.counts.push(Count { tick, cells: self.cells(leaves) });
    }

    fn cells(&self, leaves: &[u32]) -> BTreeMap<u32, u32> {
        let mut cells = BTreeMap::new();
        for leaf in leaves.iter().filter(|leaf| **leaf != NONE) {
            *cells.entry(self.of_nodes[*leaf as usize]).or_default() += 1;
        }
        cells
    }

    /// Whether each node is the latest to have enough descendants within its clade, while leaving as many to the rest.
    fn new_heads(&self, nodes: &[Node], leaves: &[u32]) -> Vec<bool> {
        let cells = self.cells(leaves);
        let enough = (cells.values().sum::<u32>() / 100).max(FEWEST_CELLS);
        let mut descendants = vec![0; nodes.len()];
        leaves.iter().filter(|leaf| **leaf != NONE).for_each(|leaf| descendants[*leaf as usize] = 1);
        let mut heads = vec![false; nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            let (clade, own) = (self.of_nodes[index], descendants[index]);
            heads[index] = own >= enough && (clade == REST || cells.get(&clade).is_some_and(|all| 2 * own <= *all));
            if !heads[index] && self.of_nodes.get(node.parent as usize) == Some(&clade) {
                descendants[node.parent as usize] += own;
            }
        }
        heads
    }

    /// Gives each head a clade, which takes its descendants and any clades among them.
    fn split(&mut self, nodes: &[Node], heads: &[bool]) {
        let (before, first_new) = (self.of_nodes.clone(), self.all.len() as u32);
        for (index, &Node { parent, tick, founder, .. }) in nodes.iter().enumerate() {
            match before.get(parent as usize).map(|was| (*was, self.of_nodes[parent as usize])) {
                Some((was, is)) if was == before[index] => self.of_nodes[index] = is,
                Some((was, is)) if was != is => {
                    // Clades that have died out may stand between the two.
                    let outer = |clade: &u32| Some(self.all[*clade as usize].parent);
                    let mut way_out = std::iter::successors(Some(before[index]), outer)
                        .take_while(|clade| *clade != REST && *clade < first_new);
                    if let Some(child) = way_out.find(|clade| self.all[*clade as usize].parent == was) {
                        self.all[child as usize].parent = is;
                    }
                }
                _ => {}
            }
            if heads[index] {
                self.all.push(Clade { parent: self.of_nodes[index], tick, founder });
                self.of_nodes[index] = self.all.len() as u32 - 1;
            }
        }
    }
}
