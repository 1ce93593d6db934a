//! Children that tie draw lots. Few do, so only their parents' lots are ever drawn.

use fearless_simd::prelude::*;

use super::band::Padded;
use crate::machine::vectors::{draw, load, room, set_bits, store};
use crate::models::competition::host::TickInput;
use crate::models::competition::settings::LOTTERY;
use crate::world::{Direction, Key};

#[derive(Default)]
pub struct Lottery {
    /// Each child's position above its direction.
    tickets: Vec<u32>,
    /// Its parent's column and row. The column makes way for the lot.
    xs: Vec<u32>,
    ys: Vec<u32>,
}

impl Lottery {
    /// Leaves one bit wherever `winners` has several.
    #[inline(always)]
    pub fn break_ties<S: Simd>(&mut self, simd: S, padded: Padded, winners: &mut [u16], input: &TickInput<'_>) {
        let Self { tickets, xs, ys } = self;
        for list in [&mut *tickets, xs, ys] {
            list.clear();
        }
        for at in padded.contested().step_by(S::u16s::LEN) {
            let won: S::u16s = load(simd, winners, at);
            for lane in set_bits((won & (won - 1)).simd_ne(0).to_bitmask()) {
                let position = at as u32 + lane;
                let (x, row) = padded.place(position);
                for direction in set_bits(winners[position as usize].into()) {
                    let (dx, dy) = Direction::numbered(direction).offset();
                    let parent = padded.site(x - dx, row - dy);
                    tickets.push(position << 3 | direction);
                    xs.push(parent.x);
                    ys.push(parent.y);
                }
            }
        }
        let (key, xs, ys) =
            (Key::new(input.seed, input.tick, LOTTERY), room(xs, tickets.len()), room(ys, tickets.len()));
        for at in (0..tickets.len()).step_by(S::u32s::LEN) {
            store(draw::<S>(key, load(simd, xs, at), load(simd, ys, at), 0)[0] >> 20, xs, at);
        }
        let (mut last_position, mut best) = (0, 0);
        for (ticket, lot) in tickets.iter().zip(xs) {
            let position = ticket >> 3;
            best = (*lot << 3 | ticket & 7).max(if position == last_position { best } else { 0 });
            (winners[position as usize], last_position) = (1 << (best & 7), position);
        }
    }
}
