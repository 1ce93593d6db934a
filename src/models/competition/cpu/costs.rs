//! What each site's ground and luck mean for its cell in this tick.

use super::band::Padded;
use crate::machine::vectors::room;
use crate::models::competition::ecology::Local;
use crate::models::competition::host::TickInput;
use crate::models::competition::settings::COSTS;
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
    /// For each of a band's own positions. The low byte of an address is the neighbourhood.
    #[inline(always)]
    pub fn levy(&mut self, padded: Padded, addresses: &[u32], input: &TickInput<'_>) -> &[u16] {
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
                if grounds == [grounds[0]; STRETCH] {
                    luck.on_one_ground(ecology.on(grounds[0]), &mut tolls[..STRETCH]);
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

/// From some site of a row on.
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

    /// The same for a stretch, in 32 bits and with no lookup, so that it compiles to vector instructions. Gain never
    /// grows likelier in a crowd, so a draw wins if it would have won in more crowds than the cell has neighbours.
    #[inline(always)]
    fn on_one_ground(&self, local: &Local, tolls: &mut [u16]) {
        let happens = |chance: Chance, word: u32| u32::from(word < chance.words()[0]) | chance.words()[1];
        let mut wins = [0; STRETCH];
        for chance in local.gain {
            wins.iter_mut().zip(&self.gains[..STRETCH]).for_each(|(wins, word)| *wins += happens(chance, *word));
        }
        let luck = wins.iter().zip(&self.addresses[..STRETCH]).zip(&self.dooms[..STRETCH]);
        for (toll, ((wins, address), doom)) in tolls.iter_mut().zip(luck) {
            *toll = local.division_cost << DIVISION_SHIFT
                | (happens(local.death, *doom) as u16 * DIES)
                | (u16::from(*wins > (address & 255).count_ones()) * GAINS);
        }
    }
}
