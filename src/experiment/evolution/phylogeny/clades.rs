//! The sizes of clades over time, those that later die out included.
//!
//! The outermost clades are families, each of which is all the cells of one founder. Within those, a clade is the
//! descendants of one cell. Each is followed from the count at which it first holds a hundredth of the cells, and its
//! ancestors' clades begin no later. So from then on a clade, with those inside it, has exactly its cells.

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
    /// The tick of the cell from which the clade descends, or of a family's earliest root.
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
    /// The clade of each founder that is followed.
    #[serde(default)]
    families: BTreeMap<u32, u32>,
    pub counts: Vec<Count>,
    /// One record in this many is counted.
    thinning: NonZeroU64,
    /// The innermost that holds each node of the tree.
    #[serde(skip)]
    pub of_nodes: Vec<u32>,
}

/// What lies below a node.
#[derive(Clone, Copy, Default)]
struct Below {
    cells: u32,
    /// Up to two.
    children: u8,
    has_another_clade: bool,
}

impl Clades {
    pub fn new() -> Self {
        Self {
            all: vec![Clade { parent: REST, tick: 0, founder: 0 }],
            families: BTreeMap::new(),
            counts: Vec::new(),
            thinning: NonZeroU64::MIN,
            of_nodes: Vec::new(),
        }
    }

    /// Whether all that it refers to is there, and every clade lies within [`REST`].
    pub fn is_sound(&self) -> bool {
        let counted = self.counts.iter().flat_map(|count| count.cells.keys());
        let parents = self.all.iter().map(|clade| &clade.parent);
        let mut named = parents.chain(counted).chain(&self.of_nodes).chain(self.families.values());
        !self.all.is_empty()
            && named.all(|clade| (*clade as usize) < self.all.len())
            && self.families.values().all(|family| *family != REST && self.all[*family as usize].parent == REST)
            && self.outermost_first().len() == self.all.len()
    }

    /// A snapshot of version 2 has no families, and its outermost clades are parts of them. This gives them theirs.
    pub fn gather_into_families(&mut self) {
        for index in 1..self.all.len() {
            let Clade { parent, tick, founder } = self.all[index];
            if parent == REST && !self.families.values().any(|family| *family as usize == index) {
                self.all[index].parent = self.follow_family(founder, tick);
            }
        }
    }

    fn follow_family(&mut self, founder: u32, tick: u64) -> u32 {
        let family = *self.families.entry(founder).or_insert(self.all.len() as u32);
        match self.all.get_mut(family as usize) {
            Some(known) => known.tick = known.tick.min(tick),
            None => self.all.push(Clade { parent: REST, tick, founder }),
        }
        family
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

    /// A second count at one tick replaces the first, since the world may have been edited.
    pub fn count(&mut self, tick: u64, every: NonZeroU64, nodes: &[Node], leaves: &[u32]) {
        self.counts.pop_if(|last| last.tick == tick);
        if self.counts.len() >= MOST_COUNTS {
            self.thinning = self.thinning.saturating_add(self.thinning.get());
            let first = self.counts[0].tick;
            self.counts.retain(|count| count.tick == first || count.tick / every % self.thinning == 0);
        }
        self.follow_large_clades(nodes, leaves);
        let mut cells = BTreeMap::new();
        for leaf in leaves.iter().filter(|leaf| **leaf != NONE) {
            *cells.entry(self.of_nodes[*leaf as usize]).or_default() += 1;
        }
        self.counts.push(Count { tick, cells });
    }

    fn below(&self, nodes: &[Node], leaves: &[u32]) -> Vec<Below> {
        let mut below = vec![Below::default(); nodes.len()];
        leaves.iter().filter(|leaf| **leaf != NONE).for_each(|leaf| below[*leaf as usize].cells += 1);
        for (index, node) in nodes.iter().enumerate().rev().filter(|(_, node)| node.parent != NONE) {
            let (child, parent) = (below[index], node.parent as usize);
            below[parent].cells += child.cells;
            below[parent].children = 2.min(below[parent].children + 1);
            below[parent].has_another_clade |= child.has_another_clade || self.of_nodes[index] != self.of_nodes[parent];
        }
        below
    }

    fn follow_large_clades(&mut self, nodes: &[Node], leaves: &[u32]) {
        let below = self.below(nodes, leaves);
        let mut of_founders = BTreeMap::<u32, u32>::new();
        for (root, below) in nodes.iter().zip(&below).filter(|(node, _)| node.parent == NONE) {
            *of_founders.entry(root.founder).or_default() += below.cells;
        }
        let enough = of_founders.values().sum::<u32>().div_ceil(100).max(FEWEST_CELLS);
        let of_founder = |founder: u32| of_founders.get(&founder).copied().unwrap_or(0);
        let before = self.of_nodes.clone();
        for (index, &Node { parent, tick, founder, .. }) in nodes.iter().enumerate() {
            if before.get(parent as usize) == Some(&before[index]) {
                self.of_nodes[index] = self.of_nodes[parent as usize];
            } else if before[index] == REST && (of_founder(founder) >= enough || self.families.contains_key(&founder)) {
                self.of_nodes[index] = self.follow_family(founder, tick);
            }
            let (clade, Below { cells, children, has_another_clade }) = (self.of_nodes[index], below[index]);
            let heads_its_clade = self.all[clade as usize].parent != REST && self.all[clade as usize].tick == tick;
            // Only a fork can head a clade, since whether the nodes between forks are kept depends on other outputs.
            let is_large_fork = cells >= enough && children > 1 && cells < of_founder(founder);
            if is_large_fork && !heads_its_clade && !has_another_clade {
                self.of_nodes[index] = self.all.len() as u32;
                self.all.push(Clade { parent: clade, tick, founder });
            }
        }
    }
}
