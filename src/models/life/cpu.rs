//! The fast CPU engine: 64 cells to a word, several words to a vector, and bands of rows in parallel.

use std::ops::Range;

use rayon::prelude::*;

use super::logic::{self, Around, Outcomes};
use super::packed::{Events, Store};
use super::rule::{Counts, Rule};
use super::settings::SOUP;
use crate::Result;
use crate::machine::threads::{least_share, yielding};
use crate::machine::{Block, Vectors};
use crate::model::{Counting, Seams, Setup, Totals};
use crate::world::{Bands, Chance, Edges, Grid, Haloed, Key, Rect, Site, Size, Timings};

/// Less than this is done sooner than it can be handed to another thread.
const BAND_SITES: u32 = 1 << 20;

/// One generation. Each row has a word of padding at both ends. On a torus, the bit before a row's first cell
/// repeats its last, and the bit after its last repeats its first.
struct Generation {
    words: Block<u64>,
    /// False for a row that is known to be empty. Most of a pattern's world is.
    may_live: Vec<bool>,
}

#[derive(Clone, Copy)]
struct Shape {
    grid: Grid,
    held: Haloed,
    /// Words that hold cells, in a row.
    across: usize,
}

impl Shape {
    fn stride(self) -> usize {
        self.across + 2
    }

    /// The bits of a row's last word that are cells.
    #[inline(always)]
    fn last_word_mask(self) -> u64 {
        u64::MAX >> (64 * self.across as u32 - self.grid.size.width())
    }

    /// Clears what lies past the row's last cell.
    #[inline(always)]
    fn trim(self, row: &mut [u64]) {
        row[self.across] &= self.last_word_mask();
        (row[0], row[self.across + 1]) = (0, 0);
    }

    #[inline(always)]
    fn wrap(self, row: &mut [u64]) {
        if self.grid.edges == Edges::Torus {
            let width = self.grid.size.width() as usize;
            row[0] = row[1 + (width - 1) / 64] >> ((width - 1) % 64) << 63;
            row[1 + width / 64] |= (row[1] & 1) << (width % 64);
        }
    }

    /// The births and deaths between a row as it was stored and its trimmed successor.
    #[inline(always)]
    fn changes(self, before: &[u64], after: &[u64]) -> Events {
        let (mut births, mut deaths) = (0, 0);
        for (before, after) in before[1..=self.across].iter().zip(&after[1..=self.across]) {
            births += u64::from((after & !before).count_ones());
            deaths += u64::from((before & !after).count_ones());
        }
        // The copy of its first cell that a torus keeps after its last is no cell.
        let past_the_end = before[self.across] & !self.last_word_mask();
        [births, deaths - u64::from(past_the_end.count_ones())]
    }

    /// The bits of a row's `x`th word of 32 that are cells.
    fn mask(self, x: u32) -> u32 {
        u32::MAX >> (32 * (x + 1)).saturating_sub(self.grid.size.width())
    }
}

pub struct Cpu {
    shape: Shape,
    seed: u64,
    bands: Bands,
    seams: Option<Seams>,
    now: Generation,
    next: Generation,
    beyond_wall: Vec<u64>,
    vectors: Vectors,
}

impl Cpu {
    pub fn new(setup: &Setup<'_>) -> Result<Self> {
        let size = setup.grid.size;
        let held = setup.partition.with_halo(size, 1);
        let shape = Shape { grid: setup.grid, held, across: size.width().div_ceil(64) as usize };
        let generation = || {
            // Nothing is known of the halos.
            let may_live = (0..held.rows()).map(|row| !held.own(1).contains(&row)).collect();
            Block::zeroed(shape.stride() * held.rows()).map(|words| Generation { words, may_live })
        };
        let bands = Bands::with_rows(setup.partition, setup.band_rows.unwrap_or(BAND_SITES / size.width()));
        let (beyond_wall, vectors) = (vec![0; shape.stride()], Vectors::new(setup.portable));
        let (seed, seams) = (setup.seed, setup.seams.clone());
        Ok(Self { shape, seed, bands, seams, now: generation()?, next: generation()?, beyond_wall, vectors })
    }

    pub fn most_bytes(size: Size) -> u64 {
        2 * (8 * (u64::from(size.width().div_ceil(64)) + 2) + 1) * u64::from(size.height())
    }

    fn step(&mut self, skips_empty: bool, counting: bool, rule: impl Fn(Around) -> u64 + Sync) -> Result<Events> {
        let (mut done, mut of_done) = (0..0, [0, 0]);
        if let Some(seams) = self.seams.clone() {
            done = self.bands.interior_for_threads(1);
            let halos = seams.swap(self.shape.held.edges(&self.now.words), || {
                of_done = self.step_bands(&|band| done.contains(&band), skips_empty, counting, &rule);
            })?;
            self.shape.held.fill_halos(&mut self.now.words, &halos);
        }
        let of_rest = self.step_bands(&|band| !done.contains(&band), skips_empty, counting, &rule);
        std::mem::swap(&mut self.now, &mut self.next);
        Ok([of_done[0] + of_rest[0], of_done[1] + of_rest[1]])
    }

    fn step_bands(
        &mut self,
        is_due: &(dyn Fn(usize) -> bool + Sync),
        skips_empty: bool,
        counting: bool,
        rule: &(impl Fn(Around) -> u64 + Sync),
    ) -> Events {
        let Self { shape, now, next, beyond_wall, vectors, bands, .. } = self;
        let (shape, stride, band_rows) = (*shape, shape.stride(), bands.get(0).rows as usize);
        let (words, may_live): (&[u64], &[bool]) = (&now.words, &now.may_live);
        let row_at = |y: i32| match shape.grid.row(y).map(|y| shape.held.position(y)) {
            Some(row) => (&words[row * stride..][..stride], may_live[row]),
            None => (&beyond_wall[..], false),
        };
        let step_band = |(band, (rows, lives)): (usize, (&mut [u64], &mut [bool]))| {
            let mut events = [0, 0];
            for ((row, lives), y) in rows.chunks_exact_mut(stride).zip(lives).zip(bands.get(band).first_row as i32..) {
                let [above, level, below] = [row_at(y - 1), row_at(y), row_at(y + 1)];
                if skips_empty && !(above.1 || level.1 || below.1) {
                    if std::mem::take(lives) {
                        row.fill(0);
                    }
                    continue;
                }
                *lives = vectors.run(
                    #[inline(always)]
                    || step_row([above.0, level.0, below.0], &mut row[1..=shape.across], rule),
                );
                shape.trim(row);
                if counting {
                    let [births, deaths] = vectors.run(
                        #[inline(always)]
                        || shape.changes(level.0, row),
                    );
                    events = [events[0] + births, events[1] + deaths];
                }
                shape.wrap(row);
            }
            events
        };
        let rows = next.words[shape.held.own(stride)].par_chunks_mut(band_rows * stride);
        let in_bands = rows.zip(next.may_live[shape.held.own(1)].par_chunks_mut(band_rows));
        let due = in_bands.with_min_len(least_share()).enumerate().filter(|(band, _)| is_due(*band));
        due.inspect(yielding).map(step_band).reduce(|| [0, 0], |a, b| [a[0] + b[0], a[1] + b[1]])
    }
}

/// The inputs have their padding, and the output has none. Returns whether anything in the output may be alive.
#[inline(always)]
fn step_row(rows: [&[u64]; 3], output: &mut [u64], rule: &impl Fn(Around) -> u64) -> bool {
    #[inline(always)]
    fn across(row: &[u64], x: usize) -> [u64; 3] {
        [row[x + 1] << 1 | row[x] >> 63, row[x + 1], row[x + 1] >> 1 | row[x + 2] << 63]
    }
    let length = output.len();
    let (above, level, below) = (&rows[0][..length + 2], &rows[1][..length + 2], &rows[2][..length + 2]);
    let mut any = 0;
    #[expect(clippy::needless_range_loop, reason = "with one index for all four slices, the loop is vectorised")]
    for x in 0..length {
        output[x] = rule([across(above, x), across(level, x), across(below, x)]);
        any |= output[x];
    }
    any != 0
}

impl Store for Cpu {
    fn advance(
        &mut self,
        ticks: Range<u64>,
        counting: Counting,
        rule: &Rule,
        mut timings: Option<&mut Timings>,
    ) -> Result<Totals> {
        let (counts, skips_empty) = (rule.counts(), rule.keeps_empty_space());
        counting.run(ticks, |_, is_counted| {
            Timings::measure(&mut timings, "step", || match counts {
                Some(Counts::CONWAY) => self.step(skips_empty, is_counted, logic::conway),
                Some(counts) => {
                    let outcomes = Outcomes::new(counts, 0);
                    self.step(
                        skips_empty,
                        is_counted,
                        #[inline(always)]
                        move |around| outcomes.next(around),
                    )
                }
                None => self.step(skips_empty, is_counted, |around| logic::by_table(&rule.table, around)),
            })
        })
    }

    fn sow(&mut self, density: Chance) {
        let (shape, vectors, key) = (self.shape, self.vectors, Key::new(self.seed, 0, SOUP));
        self.now.may_live[shape.held.own(1)].fill(density.share() != 0);
        let rows = self.now.words[shape.held.own(shape.stride())].par_chunks_mut(shape.stride());
        rows.zip(shape.held.partition.row_range()).for_each(|(row, y)| {
            if density.share() == 0 {
                return row.fill(0);
            }
            for (word, west) in row[1..=shape.across].iter_mut().zip((0..).step_by(64)) {
                let mut draws = [0; 64];
                vectors.run(
                    #[inline(always)]
                    || {
                        for (bit, draw) in draws.iter_mut().enumerate() {
                            *draw = key.draw(Site::new(west + bit as u32, y), 0)[0];
                        }
                    },
                );
                *word = draws.iter().rev().fold(0, |word, draw| word << 1 | u64::from(density.happens(*draw)));
            }
            shape.trim(row);
            shape.wrap(row);
        });
    }

    #[inline]
    fn word(&self, at: Site) -> u32 {
        let pair = self.now.words[self.shape.held.position(at.y) * self.shape.stride() + 1 + at.x as usize / 2];
        (pair >> (at.x % 2 * 32)) as u32 & self.shape.mask(at.x)
    }

    fn write(&mut self, rect: Rect, words: &[u32]) {
        for (y, words) in rect.rows().zip(words.chunks(rect.width as usize)) {
            let position = self.shape.held.position(y);
            let row = &mut self.now.words[position * self.shape.stride()..][..self.shape.stride()];
            bytemuck::cast_slice_mut(row)[2 + rect.x as usize..][..words.len()].copy_from_slice(words);
            self.shape.trim(row);
            self.shape.wrap(row);
            self.now.may_live[position] |= words.iter().any(|word| *word != 0);
        }
    }

    fn living(&self) -> impl Fn(Site) -> bool + Sync {
        let words: &[u64] = &self.now.words;
        let (held, stride) = (self.shape.held, self.shape.stride());
        move |site| words[held.position(site.y) * stride + 1 + site.x as usize / 64] >> (site.x % 64) & 1 != 0
    }

    fn bytes(&self) -> u64 {
        Self::most_bytes(self.bands.partition.size(self.shape.grid.size))
    }

    fn band_count(&self) -> usize {
        self.bands.count()
    }
}
