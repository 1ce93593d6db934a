//! Conflicts. A band also settles the row beyond each of its edges, as its neighbour does, and so learns the fates
//! of its own children there and its halo's next energies without being told.

use fearless_simd::prelude::*;

use super::band::{CpuBand, MARGIN, Padded};
use super::lots::Lottery;
use super::plan::{OUTWARDS, Parcel, Plans, aims_towards};
use crate::machine::vectors::{load, room, store};
use crate::models::competition::counts::event;
use crate::models::competition::host::TickInput;
use crate::models::competition::settings::Victory;
use crate::models::competition::terrain::Ground;
use crate::world::{Direction, Site};

/// The victory on rock.
const NO_WINNER: u16 = 3;

/// Padded buffers of the band that a thread is working on.
#[derive(Default)]
pub struct Workspace {
    pub bids: Vec<u16>,
    pub aims: Vec<u16>,
    victories: Vec<u16>,
    /// Where a child has won and lives, the bit of the direction in which it travelled.
    pub winners: Vec<u16>,
    lottery: Lottery,
}

#[inline(always)]
fn how_many<S: Simd>(lanes: S::mask16s) -> u64 {
    lanes.to_bitmask().count_ones().into()
}

impl CpuBand {
    /// Sets the next energies, and leaves the winners in `workspace`.
    #[inline(always)]
    pub fn resolve<S: Simd>(&mut self, simd: S, plans: Plans<'_>, input: &TickInput<'_>, workspace: &mut Workspace) {
        let padded = self.padded;
        workspace.enter_bids(padded, plans);
        if input.settings.ecology.victories() == 0 && !input.grounds.is_laid() {
            self.contend::<S, false>(simd, workspace);
        } else {
            workspace.enter_victories(padded, input);
            self.contend::<S, true>(simd, workspace);
        }
        for buffer in [&mut self.energy, &mut workspace.winners] {
            padded.pad_all(buffer);
        }
        workspace.lottery.break_ties(simd, padded, &mut workspace.winners, input);
        padded.pad_all(&mut workspace.winners);
    }

    /// Finds the best bid for each site. If several children share it, the bits of all of them are left set.
    #[inline(always)]
    fn contend<S: Simd, const VICTORIES: bool>(&mut self, simd: S, workspace: &mut Workspace) {
        let (padded, none) = (self.padded, S::u16s::splat(simd, 0));
        let (bids, aims, winners) =
            (&workspace.bids[..], &workspace.aims[..], room(&mut workspace.winners, padded.len()));
        for at in padded.contested().step_by(S::u16s::LEN) {
            let stays = load::<S, S::u16s>(simd, aims, at).simd_eq(0).select(load(simd, bids, at), none);
            let (mut best, mut all) = (stays, stays);
            let children = Direction::each(
                #[inline(always)]
                |direction| {
                    let parent = padded.step(at, direction.opposite());
                    let sent = load::<S, S::u16s>(simd, aims, parent) & aims_towards(direction);
                    let child = sent.simd_eq(0).select(none, load(simd, bids, parent));
                    best = best.max(child);
                    if VICTORIES {
                        all = all.saturating_add(child + sent.simd_eq(aims_towards(direction)).select(child, none));
                    }
                    child
                },
            );
            let mut energy = best;
            if VICTORIES {
                let victory: S::u16s = load(simd, &workspace.victories, at);
                // A bid is under 2¹⁵, so a sum that has saturated still takes all of it.
                energy = victory.simd_eq(Victory::Costly as u16).select(best.saturating_sub(all - best), energy);
                energy = victory.simd_eq(Victory::Conquest as u16).select(all, energy);
                energy = victory.simd_eq(NO_WINNER).select(none, energy);
            }
            let mut won = none;
            Direction::each(
                #[inline(always)]
                |direction| {
                    won |= children[direction as usize].simd_eq(best).select(none | 1 << direction as u16, none);
                },
            );
            store(energy, &mut self.energy, at);
            store(energy.simd_eq(0).select(none, won), winners, at);
        }
        // The last vector has run on into the margin, and nothing lives beyond a wall.
        for buffer in [&mut self.energy[..], winners] {
            buffer[padded.contested().end..].fill(0);
            padded.beyond_walls().for_each(|row| buffer[padded.row(row)].fill(0));
        }
    }
}

impl Workspace {
    #[inline(always)]
    fn enter_bids(&mut self, padded: Padded, plans: Plans<'_>) {
        let mut buffers = [&mut self.bids, &mut self.aims].map(|buffer| room(buffer, padded.len()));
        let (own, rows) = (&plans.own[padded.band.index], padded.band.rows as i32);
        for (buffer, planned) in buffers.iter_mut().zip([&own.bids, &own.aims]) {
            buffer[padded.own()].copy_from_slice(&planned[..padded.own().len()]);
        }
        for row in (-MARGIN..0).chain(rows..rows + MARGIN) {
            let planned = plans.covering(padded, row).map(|(plan, row)| plan.row(padded, row));
            for (which, buffer) in buffers.iter_mut().enumerate() {
                match planned {
                    Some(planned) => buffer[padded.row(row)].copy_from_slice(planned[which]),
                    None => buffer[padded.row(row)].fill(0),
                }
            }
        }
        buffers.into_iter().for_each(|buffer| padded.pad_all(buffer));
    }

    #[inline(always)]
    fn enter_victories(&mut self, padded: Padded, input: &TickInput<'_>) {
        let (victories, by_kind) = (room(&mut self.victories, padded.len()), input.settings.ecology.victories());
        if !input.grounds.is_laid() {
            return victories.fill(by_kind as u16 & 3);
        }
        for row in -1..=padded.band.rows as i32 {
            let Some(y) = padded.grid.row(padded.band.first_row as i32 + row) else { continue };
            for (victory, ground) in victories[padded.row(row)].iter_mut().zip(input.grounds.row(y)) {
                let of_kind = (by_kind >> (2 * ground.kind() as u32)) as u16 & 3;
                *victory = if *ground == Ground::ROCK { NO_WINNER } else { of_kind };
            }
        }
    }

    /// Fills in the band's births, fights, divisions and twins.
    #[inline(always)]
    pub fn count<S: Simd>(&self, simd: S, padded: Padded, input: &TickInput<'_>, events: &mut [u64; event::COUNT]) {
        let (bids, aims, winners) = (&self.bids[..], &self.aims[..], &self.winners[..]);
        let (none, lanes) = (S::u16s::splat(simd, 0), S::u16s::from_fn(simd, |lane| lane as u16));
        for sites in (0..padded.band.rows as i32).map(|row| padded.row(row)) {
            for at in sites.clone().step_by(S::u16s::LEN) {
                let stays = load::<S, S::u16s>(simd, aims, at).simd_eq(0);
                let mut contenders = stays.select(load::<S, S::u16s>(simd, bids, at).min(1), none);
                let mut living_children = none;
                Direction::each(
                    #[inline(always)]
                    |direction| {
                        let sent =
                            load::<S, S::u16s>(simd, aims, padded.step(at, direction.opposite())) >> direction as u32;
                        contenders += (sent & 1) + (sent >> 8 & 1);
                        living_children +=
                            load::<S, S::u16s>(simd, winners, padded.step(at, direction)) >> direction as u32 & 1;
                    },
                );
                let victory = if input.grounds.is_laid() { load(simd, &self.victories, at) } else { none };
                let is_in_row = lanes.simd_lt((sites.end - at).min(S::u16s::LEN) as u16);
                events[event::FIGHTS] += how_many::<S>(is_in_row & contenders.simd_gt(1) & victory.simd_ne(NO_WINNER));
                events[event::BIRTHS] += how_many::<S>(is_in_row & load::<S, S::u16s>(simd, winners, at).simd_ne(0));
                events[event::DIVISIONS] += how_many::<S>(is_in_row & !stays);
                events[event::TWINS] += how_many::<S>(is_in_row & living_children.simd_eq(2));
            }
        }
    }

    /// The site and the parent's parcel of each child that lives in `row`, where the parent sent it over its own band's
    /// `side`.
    pub fn landings<'a>(
        &self,
        padded: Padded,
        (parcels, side): (&'a [Parcel], usize),
        row: i32,
    ) -> impl Iterator<Item = (Site, &'a Parcel)> {
        parcels.iter().flat_map(move |parcel| {
            OUTWARDS[side].into_iter().filter_map(move |direction| {
                let x = parcel.x as i32 + direction.offset().0;
                let has_won =
                    self.winners[padded.row_start(row).wrapping_add_signed(x as isize)] == 1 << direction as u16;
                has_won.then(|| (padded.site(x, row), parcel))
            })
        })
    }
}
