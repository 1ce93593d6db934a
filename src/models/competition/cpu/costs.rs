//! What each site's ground and luck mean for its cell in this tick.

use fearless_simd::prelude::*;

use super::band::Padded;
use crate::machine::vectors::{load, room, store};
use crate::models::competition::ecology::Local;
use crate::models::competition::host::TickInput;
use crate::models::competition::settings::COSTS;
use crate::models::competition::terrain::Ground;
use crate::world::{Chance, Key, Site};

/// A toll has these two bits, below the cost of dividing.
pub const GAINS: u16 = 1;
pub const DIES: u16 = 2;
pub const DIVISION_SHIFT: u32 = 2;
/// Sites that mostly share their ground.
const STRETCH: usize = 32;

#[derive(Default)]
pub struct Tolls {
    dooms: Vec<u32>,
    gains: Vec<u32>,
    tolls: Vec<u16>,
}

impl Tolls {
    /// Works out the costs at each of a band's own positions. The low byte of an address is the neighbourhood.
    #[inline(always)]
    pub fn levy<S: Simd>(&mut self, simd: S, padded: Padded, addresses: &[u32], input: &TickInput<'_>) -> &[u16] {
        let (key, width) = (Key::new(input.seed, input.tick, COSTS), padded.width());
        let tolls = room(&mut self.tolls, padded.own().len());
        let (dooms, gains) = (&mut room(&mut self.dooms, width)[..width], room(&mut self.gains, width));
        for (y, start) in padded.band.row_range().zip((0..).step_by(padded.stride)) {
            for (x, (doom, gain)) in dooms.iter_mut().zip(gains.iter_mut()).enumerate() {
                [*doom, *gain] = key.draw(Site::new(x as u32, y), 0);
            }
            for (grounds, x) in input.grounds.row(y).chunks(STRETCH).zip((0..).step_by(STRETCH)) {
                let luck = Luck { addresses: &addresses[start + x..], dooms: &dooms[x..], gains: &gains[x..] };
                let (tolls, ecology) = (&mut tolls[start + x..], &input.settings.ecology);
                if <&[Ground; STRETCH]>::try_from(grounds)
                    .is_ok_and(|all| bytemuck::bytes_of(all) == [all[0].0; STRETCH])
                {
                    luck.on_one_ground(simd, ecology.on(grounds[0]), &mut tolls[..STRETCH]);
                } else {
                    for (at, ground) in grounds.iter().enumerate() {
                        tolls[at] = luck.toll(at, ecology.on(*ground));
                    }
                }
            }
        }
        tolls
    }
}

/// The random draws of a row, from some site on.
struct Luck<'a> {
    addresses: &'a [u32],
    dooms: &'a [u32],
    gains: &'a [u32],
}

impl Luck<'_> {
    #[inline(always)]
    fn toll(&self, at: usize, local: &Local) -> u16 {
        let gain = local.gain[(self.addresses[at] as u8).count_ones() as usize];
        local.division_cost << DIVISION_SHIFT
            | (u16::from(local.death.happens(self.dooms[at])) * DIES)
            | (u16::from(gain.happens(self.gains[at])) * GAINS)
    }

    /// The same for a stretch, with no lookup. Gain never grows likelier in a crowd, so a draw wins if it would win in
    /// more crowds than the cell has neighbours.
    #[inline(always)]
    fn on_one_ground<S: Simd>(&self, simd: S, local: &Local, tolls: &mut [u16]) {
        for at in (0..STRETCH).step_by(S::u16s::LEN) {
            let [low, high] = [self.flags(simd, local, at), self.flags(simd, local, at + S::u32s::LEN)];
            store(low.narrow(high) | local.division_cost << DIVISION_SHIFT, tolls, at);
        }
    }

    #[inline(always)]
    fn flags<S: Simd>(&self, simd: S, local: &Local, at: usize) -> S::u32s {
        let (gains, mut crowd): (S::u32s, S::u32s) = (load(simd, self.gains, at), load(simd, self.addresses, at));
        crowd = (crowd & 0x55) + (crowd >> 1 & 0x55);
        crowd = (crowd & 0x33) + (crowd >> 2 & 0x33);
        crowd = (crowd + (crowd >> 4)) & 15;
        let (mut wins, alike) = (S::u32s::splat(simd, 0), local.gain[0] == local.gain[8]);
        for chance in &local.gain[..if alike { 1 } else { 9 }] {
            wins += happens(simd, *chance, gains, if alike { 9 } else { 1 });
        }
        let gained = wins.simd_gt(crowd).select(S::u32s::splat(simd, GAINS.into()), S::u32s::splat(simd, 0));
        gained | happens(simd, local.death, load(simd, self.dooms, at), DIES.into())
    }
}

/// `mark` where it does, and otherwise 0.
#[inline(always)]
fn happens<S: Simd>(simd: S, chance: Chance, words: S::u32s, mark: u32) -> S::u32s {
    let [below, is_certain] = chance.words();
    words.simd_lt(below).select(S::u32s::splat(simd, mark), S::u32s::splat(simd, mark * is_certain))
}
