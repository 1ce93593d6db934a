//! The next generation of a list of tiles, half a tile to a vector.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x16};

use super::tile::{Reach, Side, Tile};
use super::tile_set::Slot;
use crate::machine::Vectors;
use crate::models::life::logic::{self, Around, Diagram, Outcomes, Values};
use crate::models::life::rule::{Counts, Rule};

const HALF: usize = 16;

/// The fastest way to work out a rule.
#[derive(Clone)]
enum Method {
    Counting(Counts),
    Any(Diagram),
}

#[derive(Clone)]
pub struct Kernel {
    method: Method,
    pub vectors: Vectors,
}

/// What a tick reads.
#[derive(Clone, Copy)]
pub struct Present<'a> {
    pub tiles: &'a [Tile],
    pub around: &'a [[Slot; Side::COUNT]],
}

/// Some of a tick's work, with all that it writes.
pub struct Share<'a> {
    /// In rising order.
    pub due: &'a [Slot],
    /// For each of those, the reach of the cells in which it now differs from two generations ago.
    pub changes: &'a mut [Reach],
    /// The generation before the present, from the slot `first` on. It becomes the next.
    pub tiles: &'a mut [Tile],
    pub first: usize,
}

impl Kernel {
    pub fn new(rule: &Rule, vectors: Vectors) -> Self {
        Self { method: rule.counts().map_or_else(|| Method::Any(Diagram::new(&rule.table)), Method::Counting), vectors }
    }

    pub fn run(&self, present: Present<'_>, share: Share<'_>) {
        dispatch!(self.vectors.0, simd => self.run_with(simd, present, share));
    }

    #[inline(always)]
    #[expect(clippy::redundant_closure, reason = "only a closure can be marked to be inlined into the loop")]
    fn run_with<S: Simd>(&self, simd: S, present: Present<'_>, share: Share<'_>) {
        let zeros = u32x16::splat(simd, 0);
        match &self.method {
            Method::Counting(Counts::CONWAY) => step(
                simd,
                present,
                share,
                #[inline(always)]
                |around| logic::conway(around),
            ),
            Method::Counting(counts) => {
                let outcomes = Outcomes::new(*counts, zeros);
                step(
                    simd,
                    present,
                    share,
                    #[inline(always)]
                    |around| outcomes.next(around),
                );
            }
            Method::Any(diagram) => {
                let mut values = Values::new(zeros);
                step(
                    simd,
                    present,
                    share,
                    #[inline(always)]
                    |around| diagram.next(around, &mut values),
                );
            }
        }
    }
}

/// Sixteen rows of the middle one of three tiles: each cell's western neighbour, itself and its eastern neighbour.
#[inline(always)]
fn across<S: Simd>(simd: S, [west, middle, east]: [&Tile; 3], from: usize) -> [u32x16<S>; 3] {
    let west = u32x16::from_slice(simd, &west.0[from..from + HALF]);
    let middle = u32x16::from_slice(simd, &middle.0[from..from + HALF]);
    let east = u32x16::from_slice(simd, &east.0[from..from + HALF]);
    [middle << 1 | west >> 31, middle, middle >> 1 | east << 31]
}

/// Sixteen of the thirty-two rows in `upper` and `lower`, from the row `FROM` on.
#[inline(always)]
fn rows_from<S: Simd, const FROM: usize>(upper: [u32x16<S>; 3], lower: [u32x16<S>; 3]) -> [u32x16<S>; 3] {
    [upper[0].slide::<FROM>(lower[0]), upper[1].slide::<FROM>(lower[1]), upper[2].slide::<FROM>(lower[2])]
}

#[inline(always)]
fn step<S: Simd>(
    simd: S,
    present: Present<'_>,
    share: Share<'_>,
    mut rule: impl FnMut(Around<u32x16<S>>) -> u32x16<S>,
) {
    for (slot, changes) in share.due.iter().zip(share.changes) {
        let around = &present.around[slot.index()];
        let three_from = |side: usize| {
            let tiles = present.tiles;
            [&tiles[around[side].index()], &tiles[around[side + 1].index()], &tiles[around[side + 2].index()]]
        };
        let north = across(simd, three_from(0), HALF);
        let upper = across(simd, three_from(3), 0);
        let lower = across(simd, three_from(3), HALF);
        let south = across(simd, three_from(6), 0);
        let next_upper = rule([rows_from::<S, 15>(north, upper), upper, rows_from::<S, 1>(upper, lower)]);
        let next_lower = rule([rows_from::<S, 15>(upper, lower), lower, rows_from::<S, 1>(lower, south)]);

        let (rows_above, rows_below) = share.tiles[slot.index() - share.first].0.split_at_mut(HALF);
        let changed_above = next_upper ^ u32x16::from_slice(simd, rows_above);
        let changed_below = next_lower ^ u32x16::from_slice(simd, rows_below);
        next_upper.store_slice(rows_above);
        next_lower.store_slice(rows_below);
        *changes = Reach::of_rows(changed_above[0], outline(changed_above | changed_below), changed_below[HALF - 1]);
    }
}

/// A row that has a western, an eastern and any cell where one of `rows` has. Three comparisons are quicker than
/// combining all rows.
#[inline(always)]
fn outline<S: Simd>(rows: u32x16<S>) -> u32 {
    const WEST: u32 = 1;
    const EAST: u32 = 1 << 31;
    let in_west = (rows & WEST).simd_eq(0).any_false();
    let in_east = (rows & EAST).simd_eq(0).any_false();
    let anywhere = rows.simd_eq(0).any_false();
    u32::from(in_west) | u32::from(anywhere) << 1 | u32::from(in_east) << 31
}
