//! What crosses the seams of a partition: in a tick, first the bids of its edge rows and then the children that won.

use bytemuck::{cast_slice, pod_collect_to_vec};
use fearless_simd::dispatch;

use super::band::MARGIN;
use super::mutate::Mutator;
use super::plan::Parcel;
use super::{Cpu, SCRATCH};
use crate::Result;
use crate::model::{HaloMessages, Seams};
use crate::world::Site;

impl Cpu {
    /// The partition's northmost row and its southmost.
    fn edge_rows(&self) -> [u32; 2] {
        [self.layout.partition.first_row, self.layout.partition.end() - 1]
    }

    /// Each message has the bids and the aims of one row, and then of the next.
    pub(crate) fn edge_plans(&self) -> HaloMessages {
        let planned = |y: u32| {
            let band = self.layout.holding(y);
            self.plans[band.index].row(self.bands[band.index].padded, y - band.first_row)
        };
        let firsts = [self.layout.partition.first_row, self.layout.partition.end() - MARGIN as u32];
        firsts
            .map(|first| (first..first + MARGIN as u32).flat_map(planned).map(cast_slice).collect::<Vec<_>>().concat())
    }

    pub(crate) fn take_plans(&mut self, messages: &HaloMessages) {
        let padded = self.bands[0].padded;
        for (plan, message) in self.foreign_plans.iter_mut().zip(messages) {
            let words: Vec<u16> = pod_collect_to_vec(message);
            for (position, row) in words.chunks(padded.width()).enumerate() {
                let buffer = if position % 2 == 0 { &mut plan.bids } else { &mut plan.aims };
                buffer.resize(position / 2 * padded.stride, 0);
                buffer.extend(row);
            }
        }
    }

    pub(crate) fn take_emigrants(&mut self, messages: &HaloMessages, mutator: &Mutator<'_>) {
        for (y, message) in self.edge_rows().into_iter().zip(messages) {
            let band = &mut self.bands[self.layout.holding(y).index];
            SCRATCH.with_borrow_mut(|scratch| {
                for parcel in pod_collect_to_vec::<_, Parcel>(message) {
                    band.immigrate(Site::new(parcel.x, y), &parcel, &mut scratch.nursery);
                }
                dispatch!(self.vectors.0, simd => mutator.raise(simd, &mut band.pool, &mut scratch.nursery));
            });
        }
    }

    /// A tick keeps the outer halos right by itself, but an edit does not.
    pub(crate) fn swap_energies(&mut self, seams: &Seams) -> Result<()> {
        let energies = self.edge_rows().map(|y| {
            let band = &self.bands[self.layout.holding(y).index];
            cast_slice(&band.energy[band.padded.index(Site::new(0, y))..][..band.padded.width()]).to_vec()
        });
        for (side, message) in seams.swap(energies, || {})?.iter().enumerate() {
            let band = self.layout.holding(self.edge_rows()[side]);
            for (x, energy) in (0..).zip(pod_collect_to_vec(message)) {
                self.bands[band.index].set_energy(x, [-1, band.rows as i32][side], energy);
            }
        }
        Ok(())
    }
}
