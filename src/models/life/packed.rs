//! What the two host engines share. Each shows its world as words of 32 cells, as [`Packing::Bits`] has them.
//!
//! [`Packing::Bits`]: crate::model::Packing::Bits

use std::ops::Range;

use rayon::prelude::*;

use super::pattern::Pattern;
use super::rule::Rule;
use super::settings;
use crate::Result;
use crate::machine::threads::yielding;
use crate::model::{Census, Counting, Executor, Parameters, Pieces, Setup, Totals, Usage};
use crate::world::{Arrows, Chance, DigestSum, Painted, Partition, Rect, Shading, Site, Size, Timings, View};

/// The most words that move at once when a pattern is put in place.
const CHUNK_WORDS: u32 = 1 << 20;

/// Births and deaths.
pub type Events = [u64; 2];

pub fn words_across(size: Size) -> u32 {
    size.rect().in_words().width
}

/// A pattern's words, where it belongs in a world of this size, as far as they lie in `partition`.
pub fn pieces(pattern: Pattern, size: Size, partition: Partition) -> Result<Pieces> {
    let placed = pattern.frame.start_in(size)?;
    Ok(Box::new(partition.clip(placed).in_words().chunks(CHUNK_WORDS).map(move |rect| {
        let mut words = vec![0; rect.area() as usize];
        for site in pattern.sites_within(placed, Rect::new(32 * rect.x, rect.y, 32 * rect.width, rect.height)) {
            words[(site.y - rect.y) as usize * rect.width as usize + (site.x / 32 - rect.x) as usize] |=
                1 << (site.x % 32);
        }
        (rect, words)
    })))
}

/// A way of storing and stepping cells. Rectangles and positions count words across, not sites.
pub trait Store: Send + Sync {
    /// Returns the births and deaths of the generations that are counted.
    fn advance(
        &mut self,
        ticks: Range<u64>,
        counting: Counting,
        rule: &Rule,
        timings: Option<&mut Timings>,
    ) -> Result<Totals>;
    /// Fills its partition at random.
    fn sow(&mut self, density: Chance);
    fn word(&self, at: Site) -> u32;
    fn write(&mut self, rect: Rect, words: &[u32]);
    /// A way to tell of any site whether it is alive.
    fn living(&self) -> impl Fn(Site) -> bool + Sync;
    fn bytes(&self) -> u64;
    fn band_count(&self) -> usize;
}

pub struct LifeEngine<S> {
    store: S,
    size: Size,
    partition: Partition,
    rule: Rule,
}

impl<S: Store> LifeEngine<S> {
    pub fn new(mut store: S, setup: &Setup<'_>) -> Result<Self> {
        if let Some(density) = settings::soup(setup.parameters).filter(|_| setup.populate) {
            store.sow(density);
        }
        Ok(Self { store, size: setup.grid.size, partition: setup.partition, rule: settings::rule(setup.parameters)? })
    }
}

impl<S: Store + 'static> Executor for LifeEngine<S> {
    fn advance(&mut self, ticks: Range<u64>, counting: Counting, timings: Option<&mut Timings>) -> Result<Totals> {
        self.store.advance(ticks, counting, &self.rule, timings)
    }

    fn set_parameters(&mut self, parameters: &Parameters) -> Result<()> {
        self.rule = settings::rule(parameters)?;
        Ok(())
    }

    fn census(&mut self) -> Result<Census> {
        let of_row = |y| {
            (0..words_across(self.size)).map(|x| u64::from(self.store.word(Site::new(x, y)).count_ones())).sum::<u64>()
        };
        Ok(vec![self.partition.row_range().into_par_iter().inspect(yielding).map(of_row).sum()].into())
    }

    fn digest(&mut self) -> Result<DigestSum> {
        let of_row = |y| {
            let words = (0..words_across(self.size)).map(|x| Site::new(x, y)).map(|at| (at, self.store.word(at)));
            let shares = words.filter(|(_, word)| *word != 0).map(|(at, word)| DigestSum::of_site(at, &[word]));
            shares.fold(DigestSum::default(), DigestSum::plus)
        };
        Ok(self
            .partition
            .row_range()
            .into_par_iter()
            .inspect(yielding)
            .map(of_row)
            .reduce(DigestSum::default, DigestSum::plus))
    }

    fn read(&mut self, rect: Rect, words: &mut [u8]) -> Result<()> {
        rect.sites()
            .zip(bytemuck::cast_slice_mut(words))
            .for_each(|(at, word): (_, &mut u32)| *word = self.store.word(at));
        Ok(())
    }

    fn write(&mut self, rect: Rect, words: &[u8]) -> Result<()> {
        self.store.write(rect, bytemuck::cast_slice(words));
        Ok(())
    }

    fn clear(&mut self) -> Result<()> {
        self.store.sow(Chance::new(0.0));
        Ok(())
    }

    fn paint(&mut self, view: View, shading: &Shading) -> Result<Painted> {
        let is_alive = self.store.living();
        Ok(view.paint((self.size, self.partition), shading, |site| is_alive(site).into(), |_| Arrows::NONE))
    }

    fn usage(&self) -> Usage {
        Usage { bytes: self.store.bytes(), bands: self.store.band_count(), gpu_work: None }
    }
}
