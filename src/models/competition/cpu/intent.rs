//! The first phase: each cell looks up its rule, and the band lists those that divide.

use super::band::{CpuBand, NO_SLOT, neighbourhood_at};
use super::{FETCH_AHEAD, room};
use crate::machine::{Draws, Vectors, prefetch};
use crate::models::competition::cell::{Labels, Rule, Ruleset};
use crate::models::competition::host::TickInput;
use crate::world::{Key, Site};

pub const CHILD_FLAG: u32 = 1 << 15;

#[derive(Clone, Copy, Default)]
pub struct Divider {
    pub x: u32,
    /// Its children's key, without their direction.
    pub key: u32,
    pub slot: u32,
    /// The low byte of its rule.
    directions: u8,
    neighbourhood: u8,
}

impl Divider {
    /// `energy` is what its children share.
    #[inline(always)]
    pub fn new(lookup: Lookup, energy: u16, rule: Rule) -> Self {
        Self {
            x: lookup.x,
            key: u32::from(energy / 2) << 16 | CHILD_FLAG,
            slot: lookup.address >> 8,
            directions: rule.0 as u8,
            neighbourhood: lookup.address as u8,
        }
    }

    #[inline(always)]
    pub fn directions(self) -> [u32; 2] {
        [u32::from(self.directions & 7), u32::from(self.directions >> 3 & 7)]
    }

    /// As much of it as another slab needs.
    pub fn bid(self) -> [u32; 2] {
        [self.x << 8 | u32::from(self.directions), self.key]
    }

    pub fn from_bid([place, key]: [u32; 2]) -> Self {
        Self { x: place >> 8, key, directions: place as u8, ..Self::default() }
    }

    /// Two children that go the same way are one.
    pub fn distinct_directions(self) -> impl Iterator<Item = u32> {
        let [first, second] = self.directions();
        std::iter::once(first).chain((second != first).then_some(second))
    }

    /// How many of its children it aims at occupied sites.
    pub fn attacks(self) -> u64 {
        self.directions().map(|direction| u64::from(self.neighbourhood >> direction & 1)).iter().sum()
    }
}

/// A copy of a divider in an edge row, for the next band to take if the child wins there.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Parcel {
    pub labels: Labels,
    pub rules: Ruleset,
}

/// What a band means to do, as its neighbours may see it.
#[derive(Default)]
pub struct Plan {
    /// In row order.
    dividers: Vec<Divider>,
    row_starts: Vec<usize>,
    /// One for each divider of the first row, and one for each of the last.
    pub parcels: [Vec<Parcel>; 2],
    /// Where there are costs: the energies with which the cells of those two rows stay, and how many cells have died.
    pub bids: [Vec<u16>; 2],
    pub dead: usize,
}

impl Plan {
    pub fn row(&self, row: u32) -> &[Divider] {
        &self.dividers[self.row_starts[row as usize]..self.row_starts[row as usize + 1]]
    }

    pub fn start_afresh(&mut self) {
        self.dividers.clear();
        self.row_starts.clear();
        self.row_starts.push(0);
        self.dead = 0;
    }

    pub fn add_row(&mut self, dividers: &[Divider]) {
        self.dividers.extend_from_slice(dividers);
        self.row_starts.push(self.dividers.len());
    }

    pub fn bytes(&self) -> usize {
        let parcels = self.parcels[0].capacity() + self.parcels[1].capacity();
        self.dividers.capacity() * size_of::<Divider>() + parcels * size_of::<Parcel>()
    }
}

#[derive(Clone, Copy, Default)]
pub struct Lookup {
    pub x: u32,
    /// The slot above the neighbourhood, which is also the rule's position in the pool.
    pub address: u32,
}

#[derive(Default)]
pub struct Scratch {
    neighbourhoods: Vec<u8>,
    pub lookups: Vec<Lookup>,
    pub row_ends: Vec<usize>,
    pub dividers: Vec<Divider>,
    pub lots: Draws,
}

impl CpuBand {
    pub fn intend(
        &mut self,
        plan: &mut Plan,
        input: &TickInput<'_>,
        lottery: Key,
        vectors: Vectors,
        scratch: &mut Scratch,
    ) {
        self.list_cells(vectors, scratch);
        plan.start_afresh();
        if input.settings.ecology.is_plain {
            self.list_dividers(plan, scratch);
        } else {
            self.list_dividers_at_a_cost(plan, input, vectors, scratch);
        }

        let band = self.padded.band;
        scratch.lots.clear();
        for row in 0..band.rows {
            scratch.lots.extend(plan.row(row).iter().map(|divider| Site::new(divider.x, band.first_row + row)));
            let start = self.padded.row_start(row as i32);
            plan.row(row).iter().for_each(|divider| self.slots[start + divider.x as usize] = NO_SLOT);
        }
        for (divider, w0) in plan.dividers.iter_mut().zip(scratch.lots.draw(lottery, 0, vectors)[0]) {
            divider.key |= w0 >> 20 << 3;
        }

        for (side, row) in [0, band.rows - 1].into_iter().enumerate() {
            let mut parcels = std::mem::take(&mut plan.parcels[side]);
            parcels.clear();
            let slots = plan.row(row).iter().map(|divider| divider.slot as usize);
            parcels.extend(slots.map(|slot| Parcel { labels: self.labels[slot], rules: self.rules[slot] }));
            plan.parcels[side] = parcels;
        }
    }

    /// Lists where in the pool each cell's current rule lies.
    fn list_cells(&self, vectors: Vectors, scratch: &mut Scratch) {
        let (padded, width) = (self.padded, self.padded.width());
        let neighbourhoods = room(&mut scratch.neighbourhoods, width);
        let lookups = room(&mut scratch.lookups, width * padded.band.rows as usize + FETCH_AHEAD);
        scratch.row_ends.clear();
        let mut count = 0;
        for row in 0..padded.band.rows as i32 {
            let [above, level, below] =
                [-1, 0, 1].map(|step| &self.energy[padded.row_start(row + step) - 1..][..width + 2]);
            vectors.run(
                #[inline(always)]
                || {
                    let length = neighbourhoods.len();
                    let (above, level, below) = (&above[..length + 2], &level[..length + 2], &below[..length + 2]);
                    for (x, neighbourhood) in neighbourhoods.iter_mut().enumerate() {
                        *neighbourhood = neighbourhood_at(x, above, level, below);
                    }
                },
            );
            let slots = &self.slots[padded.row_start(row)..][..width];
            for (x, (slot, neighbourhood)) in slots.iter().zip(&*neighbourhoods).enumerate() {
                lookups[count] = Lookup { x: x as u32, address: slot << 8 | u32::from(*neighbourhood) };
                count += usize::from(*slot != NO_SLOT);
            }
            scratch.row_ends.push(count);
        }
        lookups[count..count + FETCH_AHEAD].fill(Lookup::default());
    }

    fn list_dividers(&self, plan: &mut Plan, scratch: &mut Scratch) {
        let pool: &[Rule] = self.rules.as_flattened();
        let found = room(&mut scratch.dividers, self.padded.width());
        let mut start = 0;
        for (row, end) in scratch.row_ends.iter().copied().enumerate() {
            let energies = &self.energy[self.padded.row_start(row as i32)..];
            let mut count = 0;
            for (lookup, ahead) in scratch.lookups[start..end].iter().zip(&scratch.lookups[start + FETCH_AHEAD..]) {
                prefetch(&pool[ahead.address as usize]);
                let (rule, energy) = (pool[lookup.address as usize], energies[lookup.x as usize]);
                found[count] = Divider::new(*lookup, energy, rule);
                count += usize::from(energy >= rule.threshold());
            }
            plan.add_row(&found[..count]);
            start = end;
        }
    }
}
