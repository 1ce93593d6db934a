//! What each site's ground and luck mean for its cell in this tick.

use super::band::Padded;
use crate::machine::vectors::room;
use crate::models::competition::host::TickInput;
use crate::models::competition::settings::COSTS;
use crate::world::{Key, Site};

/// A toll has these two bits, below the cost of dividing.
pub const GAINS: u16 = 1;
pub const DIES: u16 = 2;
pub const DIVISION_SHIFT: u32 = 2;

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
            let sites = tolls[start..].iter_mut().zip(&addresses[start..]).zip(input.grounds.row(y));
            for (((toll, address), ground), (doom, gain)) in sites.zip(dooms.iter().zip(&*gains)) {
                let local = input.settings.ecology.on(*ground);
                *toll = local.division_cost << DIVISION_SHIFT
                    | (u16::from(local.death.happens(*doom)) * DIES)
                    | (u16::from(local.gain[(*address as u8).count_ones() as usize].happens(*gain)) * GAINS);
            }
        }
        tolls
    }
}
