//! Freeing the slots of the dead, and giving each surviving child a slot with its parent's ruleset in it.

use fearless_simd::prelude::*;

use super::band::{CpuBand, MARGIN, NO_SLOT, Padded};
use super::mutate::{Mutator, Nursery};
use super::plan::{OUTWARDS, Parcel};
use super::resolve::Workspace;
use crate::machine::prefetch;
use crate::machine::vectors::{append, counting_from, load, room, store};
use crate::model::individuals::brood::BATCH;
use crate::world::{Direction, Site};

/// Cells with a child that lives in their own band.
#[derive(Default)]
pub struct Parents {
    slots: Vec<u32>,
    /// Each parent's position, above a bit for the direction of each of its living children.
    families: Vec<u32>,
    count: usize,
    /// The parents in the present batch that have two living children.
    twins: [Vec<u32>; 2],
}

/// The column and the row of each family's child with the lowest bit.
#[inline(always)]
fn first_children<S: Simd>(simd: S, padded: Padded, families: S::u32s) -> (S::u32s, S::u32s) {
    let splat = |value: u32| S::u32s::splat(simd, value);
    let (positions, bits) = (families >> 8, families & (splat(0) - families));
    let goes = |[a, b, c]: [Direction; 3]| (bits & (1 << a as u32 | 1 << b as u32 | 1 << c as u32)).min(1);
    let [northwards, southwards] = OUTWARDS;
    let eastwards = [Direction::NorthEast, Direction::East, Direction::SouthEast];
    let westwards = [Direction::NorthWest, Direction::West, Direction::SouthWest];
    let rows = S::u32s::from_fn(simd, |lane| padded.rows_before(positions[lane]));
    let columns = positions - rows * padded.stride as u32 - 1 + goes(eastwards) - goes(westwards);
    // A column of -1 or of the width has gone round the torus.
    let width = padded.width() as u32;
    (columns.min(columns + width).min(columns - width), rows - MARGIN as u32 + goes(southwards) - goes(northwards))
}

impl CpuBand {
    /// Takes each cell that has not stayed off its site, and frees its slot unless a child inherits that. Returns how
    /// many cells are gone.
    #[inline(always)]
    pub fn vacate<S: Simd>(&mut self, simd: S, workspace: &mut Workspace, parents: &mut Parents) -> usize {
        let (padded, none, free_before) = (self.padded, S::u16s::splat(simd, 0), self.pool.free_count);
        for row in [-1, padded.band.rows as i32] {
            workspace.winners[padded.row_start(row) - 1..][..padded.stride].fill(0);
        }
        let (slots, families) =
            (room(&mut parents.slots, padded.own().len()), room(&mut parents.families, padded.own().len()));
        let (mut count, mut free_count) = (0, self.pool.free_count);
        for at in padded.own().step_by(S::u16s::LEN) {
            let mut heirs = none;
            Direction::each(
                #[inline(always)]
                |direction| {
                    heirs |= load::<S, S::u16s>(simd, &workspace.winners, padded.step(at, direction))
                        & 1 << direction as u16;
                },
            );
            // An energy that no child has brought is that of the cell that stayed.
            let is_kept = load::<S, S::u16s>(simd, &workspace.winners, at).simd_eq(0);
            let (kept, heirs) = (is_kept.select(load(simd, &self.energy, at), none).widen(), heirs.widen());
            for (kept, heirs, at) in [(kept.0, heirs.0, at), (kept.1, heirs.1, at + S::u32s::LEN)] {
                let held: S::u32s = load(simd, &self.slots, at);
                let (is_gone, is_parent) = (kept.simd_eq(0) & held.simd_ne(NO_SLOT), heirs.simd_ne(0));
                append::<S, 1>(is_gone & !is_parent, [(held, &mut self.pool.free)], &mut free_count);
                let family = counting_from(simd, at) << 8 | heirs;
                append::<S, 2>(is_gone & is_parent, [(held, slots), (family, families)], &mut count);
                store(is_gone.select(S::u32s::splat(simd, NO_SLOT), held), &mut self.slots, at);
            }
        }
        (parents.count, self.pool.free_count) = (count, free_count);
        free_count - free_before + count
    }

    /// A parent's first child takes over its slot, and any second gets a copy.
    #[inline(always)]
    pub fn inherit<S: Simd>(&mut self, simd: S, parents: &mut Parents, mutator: &Mutator<'_>, nursery: &mut Nursery) {
        let [twin_slots, twin_families] = parents.twins.each_mut().map(|list| room(list, BATCH));
        // The loop runs at least once, for any immigrants.
        for first in (0..parents.count.max(1)).step_by(BATCH) {
            let (batch, mut twins) = (first..parents.count.min(first + BATCH), 0);
            for at in batch.clone().step_by(S::u32s::LEN) {
                let family: S::u32s = load(simd, &parents.families, at);
                let second = family & (family - 1);
                let has_two = (second & 255).simd_ne(0) & counting_from(simd, at).simd_lt(batch.end as u32);
                let lists = [(load(simd, &parents.slots, at), &mut *twin_slots), (second, &mut *twin_families)];
                append::<S, 2>(has_two, lists, &mut twins);
            }
            self.pool.copy_all(&mut twin_slots[..twins]);
            self.place(simd, &parents.slots[batch], &parents.families[first..], nursery);
            self.place(simd, &twin_slots[..twins], twin_families, nursery);
            mutator.raise(simd, &mut self.pool, nursery);
        }
    }

    /// Puts the child with the lowest bit in each family on its site.
    #[inline(always)]
    fn place<S: Simd>(&mut self, simd: S, slots: &[u32], families: &[u32], nursery: &mut Nursery) {
        let (padded, [xs, ys, held]) = (self.padded, nursery.all.admit(slots.len()));
        held[..slots.len()].copy_from_slice(slots);
        for (at, slots) in (0..).step_by(S::u32s::LEN).zip(slots.chunks(S::u32s::LEN)) {
            let (x, row) = first_children(simd, padded, load(simd, families, at));
            store(x, xs, at);
            store(row + padded.band.first_row, ys, at);
            let positions = row * padded.stride as u32 + x + padded.row_start(0) as u32;
            for (slot, position) in slots.iter().zip(positions.as_slice()) {
                self.slots[*position as usize] = *slot;
                prefetch(&self.pool.labels, *slot as usize);
            }
        }
    }

    /// For a child from another band, which is then still to be raised.
    pub fn immigrate(&mut self, site: Site, parcel: &Parcel, nursery: &mut Nursery) {
        let slot = self.pool.admit(parcel.labels, bytemuck::bytes_of(&parcel.rules));
        self.slots[self.padded.index(site)] = slot;
        for (list, value) in nursery.all.admit(1).into_iter().zip([site.x, site.y, slot]) {
            list[0] = value;
        }
    }
}
