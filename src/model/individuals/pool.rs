//! Where a band on the CPU keeps its individuals. A site holds a slot, so genes move only when they are copied.

use bytemuck::Zeroable;

use super::labels::Labels;
use crate::Result;
use crate::machine::vectors::SLACK;
use crate::machine::{Block, prefetch};

/// How many copies ahead a slot is asked for.
pub const COPIES_AHEAD: usize = 4;

pub struct Pool {
    /// Those of each slot, end to end.
    pub genes: Block<u16>,
    pub labels: Vec<Labels>,
    /// A stack, with slack after it.
    pub free: Vec<u32>,
    pub free_count: usize,
    /// The genes in a slot.
    pub length: usize,
}

impl Pool {
    pub fn new(slots: usize, length: usize) -> Result<Self> {
        Ok(Self {
            genes: Block::zeroed(slots * length.max(1))?,
            labels: vec![Labels::zeroed(); slots],
            // Low slots go first, so the part of the pool that is never needed is never touched.
            free: (0..slots as u32).rev().chain([u32::MAX; SLACK]).collect(),
            free_count: slots,
            length,
        })
    }

    /// What each slot takes, with its place on the free list.
    pub const fn slot_bytes(length: usize) -> usize {
        2 * length + size_of::<Labels>() + 4
    }

    pub fn bytes(&self) -> usize {
        self.labels.len() * Self::slot_bytes(self.length)
    }

    #[inline]
    pub fn take(&mut self) -> u32 {
        self.free_count -= 1;
        self.free[self.free_count]
    }

    #[inline]
    pub fn give_back(&mut self, slot: u32) {
        self.free[self.free_count] = slot;
        self.free_count += 1;
    }

    #[inline(always)]
    pub fn genes_of(&self, slot: u32) -> &[u16] {
        &self.genes[slot as usize * self.length..][..self.length]
    }

    #[inline(always)]
    pub fn genes_of_mut(&mut self, slot: u32) -> &mut [u16] {
        &mut self.genes[slot as usize * self.length..][..self.length]
    }

    /// Takes a slot for an individual from outside, whose genes come as bytes.
    pub fn admit(&mut self, labels: Labels, genes: &[u8]) -> u32 {
        let slot = self.take();
        self.prefetch(self.free[self.free_count.saturating_sub(COPIES_AHEAD)]);
        self.labels[slot as usize] = labels;
        bytemuck::cast_slice_mut(self.genes_of_mut(slot)).copy_from_slice(genes);
        slot
    }

    /// Asks for all that a slot holds.
    #[inline(always)]
    pub fn prefetch(&self, slot: u32) {
        const GENES_IN_A_LINE: usize = 32;
        prefetch(&self.labels, slot as usize);
        let (genes, first) = (&self.genes[..], (slot as usize).wrapping_mul(self.length));
        for line in 0..self.length.div_ceil(GENES_IN_A_LINE) {
            prefetch(genes, first.wrapping_add(line * GENES_IN_A_LINE));
        }
    }

    /// Replaces each slot by a new one with the same contents.
    #[inline(always)]
    pub fn copy_all(&mut self, slots: &mut [u32]) {
        self.free_count -= slots.len();
        for next in 0..slots.len() + COPIES_AHEAD {
            let taken = &self.free[self.free_count..][..slots.len()];
            if let (Some(from), Some(to)) = (slots.get(next), taken.get(next)) {
                self.prefetch(*from);
                self.prefetch(*to);
            }
            if let Some(now) = next.checked_sub(COPIES_AHEAD) {
                let ([from, to], length) = ([slots[now] as usize, taken[now] as usize], self.length);
                self.genes.copy_within(from * length..(from + 1) * length, to * length);
                (self.labels[to], slots[now]) = (self.labels[from], to as u32);
            }
        }
    }
}
