//! Conflicts. A band also settles the row beyond each of its edges, as its neighbour does, and so learns the fates
//! of its own children there and its halo's next energies without being told.

use super::band::{CpuBand, NO_SLOT, Padded};
use super::border::{DEPTH, Emigrant};
use super::intent::{CHILD_FLAG, Divider, Parcel, Plan};
use super::room;
use crate::machine::Vectors;
use crate::models::competition::counts::event;
use crate::models::competition::host::TickInput;
use crate::models::competition::settings::Victory;
use crate::models::competition::terrain::Ground;
use crate::world::{Bands, Direction, Edges, Site};

/// A crowd is its contenders' energies added up, below their number.
const ONE_CONTENDER: u32 = 1 << 24;

/// A child that lives, and the slot that holds its parent's ruleset.
#[derive(Clone, Copy, Default)]
pub struct Birth {
    pub slot: u32,
    pub x: u32,
    pub y: u32,
}

impl Birth {
    pub fn site(self) -> Site {
        Site::new(self.x, self.y)
    }
}

pub struct Births<'a> {
    /// Children that are their parent's only one in this band.
    pub lone: &'a [Birth],
    pub twins: &'a [[Birth; 2]],
    pub immigrants: Vec<(Site, &'a Parcel)>,
}

#[derive(Default)]
pub struct Scratch {
    claims: Vec<u32>,
    crowds: Vec<u32>,
    lone: Vec<Birth>,
    twins: Vec<[Birth; 2]>,
}

/// Where a child lands: its column, its row counted from the band's first, and its position in padded arrays.
#[derive(Clone, Copy)]
struct Target {
    x: i32,
    row: i32,
    index: usize,
}

impl Padded {
    /// Beyond a wall, the column is one of the padding's.
    #[inline(always)]
    fn target(self, x: u32, row: i32, direction: u32) -> Target {
        let (dx, dy) = Direction::numbered(direction).offset();
        let (mut x, row, width) = (x as i32 + dx, row + dy, self.width() as i32);
        if x as u32 >= width as u32 && self.grid.edges == Edges::Torus {
            x -= dx * width;
        }
        Target { x, row, index: self.row_start(row).wrapping_add_signed(x as isize) }
    }
}

/// What all bands of a slab mean to do, and the rows beyond its ends.
#[derive(Clone, Copy)]
pub struct Plans<'a> {
    pub layout: Bands,
    pub own: &'a [Plan],
    pub foreign: &'a [Plan; 2],
}

/// The dividers in and near a band.
#[derive(Clone, Copy)]
struct Surroundings<'a> {
    padded: Padded,
    plans: Plans<'a>,
}

impl<'a> Surroundings<'a> {
    /// The plan that covers a row counted from the band's first, and the row's number within it.
    fn plan_of(self, row: i32) -> Option<(&'a Plan, u32)> {
        let (Plans { layout, own, foreign }, unwrapped) = (self.plans, self.padded.band.first_row as i32 + row);
        let y = self.padded.grid.row(unwrapped)?;
        Some(match layout.owner(y) {
            Some(owner) => (&own[owner.index], y - owner.first_row),
            None if row < 0 => (&foreign[0], DEPTH.wrapping_add_signed(unwrapped - layout.slab.first_row as i32)),
            None => (&foreign[1], unwrapped as u32 - layout.slab.end()),
        })
    }

    fn dividers(self, row: i32) -> &'a [Divider] {
        self.plan_of(row).map_or(&[], |(plan, row)| plan.row(row))
    }
}

/// The energy of a site's winner.
#[inline(always)]
fn left_after(victory: u32, claim: u32, crowd: u32) -> u16 {
    let (own, all) = (claim >> 16, crowd % ONE_CONTENDER);
    let after_fight =
        if victory == Victory::Costly as u32 { (2 * own).saturating_sub(all) } else { all.min(u16::MAX.into()) };
    (if victory == Victory::Standard as u32 { own } else { after_fight }) as u16
}

impl CpuBand {
    /// Sets the next energies and frees the slots of the dead. Returns the children that still need rulesets.
    pub fn resolve<'a>(
        &mut self,
        plans: Plans<'a>,
        input: &TickInput<'_>,
        vectors: Vectors,
        scratch: &'a mut Scratch,
    ) -> (Births<'a>, [u64; event::COUNT]) {
        let (padded, ecology) = (self.padded, &input.settings.ecology);
        let around = Surroundings { padded, plans };
        let (claims, crowds) = (room(&mut scratch.claims, padded.len()), room(&mut scratch.crowds, padded.len()));
        if !ecology.is_plain {
            self.take_neighbours_bids(around);
        }
        let gain = ecology.is_plain.into();
        if ecology.victories() != 0 || input.counting {
            self.contend::<true>(around, gain, claims, crowds, vectors);
        } else {
            self.contend::<false>(around, gain, claims, crowds, vectors);
        }
        self.award(input, claims, crowds, vectors);

        let rows = 0..padded.band.rows as i32;
        let divisions: usize = rows.clone().map(|row| around.dividers(row).len()).sum();
        let (lone, twins) = (room(&mut scratch.lone, divisions), room(&mut scratch.twins, divisions));
        let free_before = self.free_count;
        let [lone_count, twin_count] = self.follow_own_children(around, claims, lone, twins);
        let (immigrants, from_abroad) = self.follow_immigrants(around, claims);

        let mut events = [0; event::COUNT];
        if input.counting {
            let of_row = |y| crowds[padded.index(Site::new(0, y))..].iter().zip(input.grounds.row(y));
            let is_fight = |(crowd, ground): &(&u32, &Ground)| **crowd >= 2 * ONE_CONTENDER && **ground != Ground::ROCK;
            events[event::BIRTHS] = (lone_count + 2 * twin_count + immigrants.len() + from_abroad) as u64;
            // Each cell that is gone either freed its slot or left it to a child.
            events[event::DEATHS] =
                (plans.own[padded.band.index].dead + self.free_count - free_before + lone_count + twin_count) as u64;
            events[event::FIGHTS] = padded.band.row_range().flat_map(of_row).filter(is_fight).count() as u64;
            events[event::DIVISIONS] = divisions as u64;
            events[event::ATTACKS] = rows.flat_map(|row| around.dividers(row)).map(|divider| divider.attacks()).sum();
        }
        (Births { lone: &lone[..lone_count], twins: &twins[..twin_count], immigrants }, events)
    }

    fn take_neighbours_bids(&mut self, around: Surroundings<'_>) {
        for (row, their_side) in [(-1, 1), (self.padded.band.rows as i32, 0)] {
            if let Some((plan, _)) = around.plan_of(row) {
                self.energy[self.padded.row_start(row)..][..self.padded.width()]
                    .copy_from_slice(&plan.bids[their_side]);
            }
        }
    }

    /// Finds the highest key at each site and, with `CROWDS`, adds up all who contend there. `gain` is what staying
    /// cells have yet to add to their energies.
    fn contend<const CROWDS: bool>(
        &self,
        around: Surroundings<'_>,
        gain: u16,
        claims: &mut [u32],
        crowds: &mut [u32],
        vectors: Vectors,
    ) {
        let (padded, rows) = (self.padded, self.padded.band.rows as i32);
        vectors.run(
            #[inline(always)]
            || {
                for ((claim, crowd), energy) in claims.iter_mut().zip(crowds.iter_mut()).zip(&self.energy) {
                    let stays = u32::from(*energy) + u32::from(gain.min(*energy));
                    *claim = stays << 16;
                    if CROWDS {
                        *crowd = stays + if *energy != 0 { ONE_CONTENDER } else { 0 };
                    }
                }
            },
        );
        // That took every cell for one that stays.
        for row in -1..=rows {
            for divider in around.dividers(row) {
                let index = padded.row_start(row) + divider.x as usize;
                claims[index] = 0;
                if CROWDS {
                    crowds[index] = 0;
                }
            }
        }
        for row in -2..=rows + 1 {
            for divider in around.dividers(row) {
                for direction in divider.directions() {
                    let index = padded.target(divider.x, row, direction).index;
                    claims[index] = claims[index].max(divider.key | direction);
                    if CROWDS {
                        crowds[index] += ONE_CONTENDER + (divider.key >> 16);
                    }
                }
            }
        }
    }

    /// Gives each site the energy that its winner is left with.
    fn award(&mut self, input: &TickInput<'_>, claims: &[u32], crowds: &[u32], vectors: Vectors) {
        let (padded, ecology) = (self.padded, &input.settings.ecology);
        let (victory, victories) = (ecology.on(Ground::PLAIN).victory as u32, ecology.victories());
        for row in -1..=padded.band.rows as i32 {
            let Some(y) = padded.grid.row(padded.band.first_row as i32 + row) else { continue };
            let span = padded.row_start(row)..padded.row_start(row) + padded.width();
            let sites = self.energy[span.clone()].iter_mut().zip(claims[span.clone()].iter().zip(&crowds[span]));
            vectors.run(
                #[inline(always)]
                || {
                    if !input.grounds.is_laid() {
                        for (energy, (claim, crowd)) in sites {
                            *energy = left_after(victory, *claim, *crowd);
                        }
                        return;
                    }
                    for ((energy, (claim, crowd)), ground) in sites.zip(input.grounds.row(y)) {
                        let left = left_after(victories >> (2 * ground.kind() as u32) & 3, *claim, *crowd);
                        *energy = if *ground == Ground::ROCK { 0 } else { left };
                    }
                },
            );
            self.pad_row(row);
        }
    }

    /// Whether a child lives in this band. Also frees the slot of a cell that stayed there and has died, since
    /// every such cell was met by a child.
    #[inline(always)]
    fn child_lives(&mut self, key: u32, target: Target, claims: &[u32]) -> bool {
        let (claim, energy, occupant) = (claims[target.index], self.energy[target.index], self.slots[target.index]);
        let evicted = (occupant != NO_SLOT) & ((claim & CHILD_FLAG != 0) | (energy == 0));
        self.free_slot(occupant, evicted);
        self.slots[target.index] = occupant | u32::from(evicted).wrapping_neg();
        (claim == key) & (energy != 0) & ((target.row as u32) < self.padded.band.rows)
    }

    /// Lists the band's own dividers by how many children live here, and returns the lengths of the lists.
    fn follow_own_children(
        &mut self,
        around: Surroundings<'_>,
        claims: &[u32],
        lone: &mut [Birth],
        twins: &mut [[Birth; 2]],
    ) -> [usize; 2] {
        let padded = self.padded;
        let (mut lone_count, mut twin_count) = (0, 0);
        for row in 0..padded.band.rows as i32 {
            for divider in around.dividers(row) {
                let [first, second] = divider.directions();
                let targets = [padded.target(divider.x, row, first), padded.target(divider.x, row, second)];
                let first_lives = self.child_lives(divider.key | first, targets[0], claims);
                let second_lives = self.child_lives(divider.key | second, targets[1], claims) & (first != second);
                let birth = |target: Target| Birth {
                    slot: divider.slot,
                    x: target.x as u32,
                    y: padded.band.first_row.wrapping_add_signed(target.row),
                };
                let births = [birth(targets[0]), birth(targets[1])];
                // Written either way and counted only if true, because who wins cannot be predicted.
                lone[lone_count] = births[usize::from(second_lives)];
                lone_count += usize::from(first_lives != second_lives);
                twins[twin_count] = births;
                twin_count += usize::from(first_lives & second_lives);
                self.free_slot(divider.slot, !first_lives & !second_lives);
            }
        }
        [lone_count, twin_count]
    }

    /// Also counts those from another slab, whose parcels are yet to come.
    fn follow_immigrants<'a>(&mut self, around: Surroundings<'a>, claims: &[u32]) -> (Vec<(Site, &'a Parcel)>, usize) {
        let (padded, mut immigrants, mut from_abroad) = (self.padded, Vec::new(), 0);
        for (row, their_side) in [(-1, 1), (padded.band.rows as i32, 0)] {
            let Some((plan, their_row)) = around.plan_of(row) else { continue };
            for (position, divider) in plan.row(their_row).iter().enumerate() {
                for direction in divider.distinct_directions() {
                    let target = padded.target(divider.x, row, direction);
                    if self.child_lives(divider.key | direction, target, claims) {
                        let site = Site::new(target.x as u32, padded.band.first_row + target.row as u32);
                        match plan.parcels[their_side].get(position) {
                            Some(parcel) => immigrants.push((site, parcel)),
                            None => from_abroad += 1,
                        }
                    }
                }
            }
        }
        (immigrants, from_abroad)
    }

    /// Its children that live beyond its northern (0) or southern edge, by what resolving has just left in `scratch`.
    pub fn emigrants(&self, side: usize, plan: &Plan, scratch: &Scratch) -> Vec<Emigrant> {
        let rows = self.padded.band.rows as i32;
        let ((edge, beyond), mut emigrants) = ([(0, -1), (rows - 1, rows)][side], Vec::new());
        for (divider, parcel) in plan.row(edge as u32).iter().zip(&plan.parcels[side]) {
            for direction in divider.distinct_directions() {
                let Target { x, row, index } = self.padded.target(divider.x, edge, direction);
                if row == beyond && scratch.claims[index] == divider.key | direction && self.energy[index] != 0 {
                    emigrants.push(Emigrant { x: x as u32, parcel: *parcel });
                }
            }
        }
        emigrants
    }
}
