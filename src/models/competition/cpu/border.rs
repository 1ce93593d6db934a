//! What crosses the seams of a slab: in a tick, first the bids of its edge rows and then the children that won.

use bytemuck::{Pod, Zeroable, cast_slice, pod_collect_to_vec};

use super::intent::{Divider, Parcel, Plan};
use super::mutate::Mutator;
use super::resolve::Births;
use super::{Cpu, SCRATCH};
use crate::Result;
use crate::model::{Letters, Seams};
use crate::world::Site;

/// A parent one row outside a slab has rivals from two rows outside.
pub const DEPTH: u32 = 2;

/// A child on its way to a column of the next slab's edge row.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Emigrant {
    pub x: u32,
    pub parcel: Parcel,
}

/// How many dividers each row of a letter has.
type RowLengths = [u32; DEPTH as usize];

impl Cpu {
    /// The slab's northmost row and its southmost.
    fn edge_rows(&self) -> [u32; 2] {
        [self.layout.slab.first_row, self.layout.slab.end() - 1]
    }

    /// Each letter has the rows' lengths, their dividers, and where there are costs, the edge row's bids to stay.
    pub(super) fn edge_plans(&self, has_costs: bool) -> Letters {
        let slab = self.layout.slab;
        let plan_of = |y: u32| &self.plans[self.layout.holding(y).index];
        let dividers = |y: u32| plan_of(y).row(y - self.layout.holding(y).first_row);
        [(0, slab.first_row), (1, slab.end() - DEPTH)].map(|(side, first)| {
            let rows: [&[Divider]; DEPTH as usize] = std::array::from_fn(|row| dividers(first + row as u32));
            let lengths: RowLengths = rows.map(|row| row.len() as u32);
            let bids: Vec<[u32; 2]> = rows.into_iter().flatten().map(|divider| divider.bid()).collect();
            let staying = if has_costs { &plan_of(self.edge_rows()[side]).bids[side][..] } else { &[] };
            [cast_slice::<_, u8>(&lengths), cast_slice(&bids), cast_slice(staying)].concat()
        })
    }

    pub(super) fn take_plans(&mut self, letters: &Letters) {
        for (side, (plan, letter)) in self.foreign_plans.iter_mut().zip(letters).enumerate() {
            if let Some((lengths, rest)) = letter.split_at_checked(size_of::<RowLengths>()) {
                read_plan(plan, bytemuck::pod_read_unaligned(lengths), rest, 1 - side);
            }
        }
    }

    pub(super) fn take_emigrants(&mut self, letters: &Letters, mutator: &Mutator<'_>) {
        for (y, letter) in self.edge_rows().into_iter().zip(letters) {
            let arrived: Vec<Emigrant> = pod_collect_to_vec(letter);
            let immigrants = arrived.iter().map(|child| (Site::new(child.x, y), &child.parcel)).collect();
            let (band, births) = (self.layout.holding(y).index, Births { lone: &[], twins: &[], immigrants });
            SCRATCH.with_borrow_mut(|scratch| self.bands[band].inherit(births, mutator, &mut scratch.mutate));
        }
    }

    /// A tick keeps the outer halos right by itself, but an edit does not.
    pub(super) fn swap_energies(&mut self, seams: &Seams) -> Result<()> {
        let energies = self.edge_rows().map(|y| {
            let band = &self.bands[self.layout.holding(y).index];
            cast_slice(&band.energy[band.padded.index(Site::new(0, y))..][..band.padded.width()]).to_vec()
        });
        for (side, letter) in seams.swap(energies, || {})?.iter().enumerate() {
            let band = self.layout.holding(self.edge_rows()[side]);
            for (x, energy) in (0..).zip(pod_collect_to_vec(letter)) {
                self.bands[band.index].set_energy(x, [-1, band.rows as i32][side], energy);
            }
        }
        Ok(())
    }
}

fn read_plan(plan: &mut Plan, lengths: RowLengths, mut letter: &[u8], their_side: usize) {
    plan.start_afresh();
    for length in lengths {
        let bids;
        (bids, letter) = letter.split_at(length as usize * size_of::<[u32; 2]>());
        plan.add_row(&pod_collect_to_vec(bids).into_iter().map(Divider::from_bid).collect::<Vec<_>>());
    }
    plan.bids[their_side] = pod_collect_to_vec(letter);
}
