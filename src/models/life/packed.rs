//! What the three engines share. Each shows its world as words of 32 cells, with the westmost in bit 0 and zeros
//! past the eastern edge.

use std::ops::Range;

use rayon::prelude::*;

use super::pattern::Pattern;
use super::rule::Rule;
use crate::Result;
use crate::engine::{Counts, Engine, Parameters, Setup, Texels};
use crate::world::{Arrows, Chance, DigestSum, Rect, Shading, Site, Size, Stream, Timings, View};

pub const SOUP: Stream = Stream(8);
/// The most words that move at once when a pattern is put in place.
const CHUNK_WORDS: u32 = 1 << 20;

/// Births and deaths.
pub type Events = [u64; 2];

pub fn words_across(size: Size) -> u32 {
    size.width().div_ceil(32)
}

/// The words that hold a rectangle of sites.
fn words_of(sites: Rect) -> Rect {
    Rect::new(sites.x / 32, sites.y, sites.columns().end.div_ceil(32) - sites.x / 32, sites.height)
}

/// A site's word among `words`, and its bit.
fn locate(words: Rect, site: Site) -> (usize, u32) {
    ((site.y - words.y) as usize * words.width as usize + (site.x / 32 - words.x) as usize, 1 << (site.x % 32))
}

/// A way of storing and stepping cells. Rectangles count words, not sites.
pub trait Store: Send {
    fn advance(&mut self, generations: u64, rule: &Rule, timings: Option<&mut Timings>) -> Result<Events>;
    /// Fills the whole world at random.
    fn sow(&mut self, density: Chance) -> Result<()>;
    fn read(&mut self, rect: Rect) -> Result<Vec<u32>>;
    fn write(&mut self, rect: Rect, words: &[u32]) -> Result<()>;
    /// The population, and the hashes of the words that are not zero.
    fn survey(&mut self, hashing: bool) -> Result<(u64, DigestSum)>;
    fn paint(&mut self, view: View, shading: &Shading) -> Result<Texels>;
    fn bytes(&self) -> u64;
    fn band_count(&self) -> usize;
}

/// [`Store::survey`] for a store on the host.
pub fn survey_words(size: Size, hashing: bool, word_at: impl Fn(Site) -> u32 + Sync) -> (u64, DigestSum) {
    let merge = |a: (u64, DigestSum), b: (u64, DigestSum)| (a.0 + b.0, a.1.plus(b.1));
    let of_word = |at: Site| match word_at(at) {
        word @ 1.. if hashing => (word.count_ones().into(), DigestSum::of_site(at, &[word])),
        word => (word.count_ones().into(), DigestSum::default()),
    };
    let of_row = |y| (0..words_across(size)).map(|x| of_word(Site::new(x, y))).fold(Default::default(), merge);
    (0..size.height()).into_par_iter().map(of_row).reduce(Default::default, merge)
}

/// [`Store::paint`] for a store on the host.
pub fn paint_cells(size: Size, view: View, shading: &Shading, is_alive: impl Fn(Site) -> bool + Sync) -> Texels {
    Texels::paint(size, view, shading, |site| is_alive(site).into(), |_| Arrows::default())
}

pub struct LifeEngine<S> {
    store: S,
    size: Size,
    rule: Rule,
}

impl<S: Store> LifeEngine<S> {
    pub fn new(store: S, setup: &Setup<'_>) -> Result<Self> {
        let mut engine = Self { store, size: setup.grid.size, rule: Rule::parse(setup.parameters.text("rule"))?.0 };
        if setup.populate {
            match Pattern::from_parameter(setup.parameters.text("pattern"))? {
                Some(pattern) => engine.place(&pattern)?,
                None => engine.store.sow(Chance::new(setup.parameters.number("density")))?,
            }
        }
        Ok(engine)
    }

    fn place(&mut self, pattern: &Pattern) -> Result<()> {
        let placed = pattern.frame.place_in(self.size)?;
        for rect in words_of(placed).chunks(CHUNK_WORDS) {
            let mut words = vec![0; rect.area() as usize];
            for site in pattern.sites_within(placed, Rect::new(32 * rect.x, rect.y, 32 * rect.width, rect.height)) {
                let (word, bit) = locate(rect, site);
                words[word] |= bit;
            }
            self.store.write(rect, &words)?;
        }
        Ok(())
    }
}

impl<S: Store> Engine for LifeEngine<S> {
    fn advance(&mut self, ticks: Range<u64>, timings: Option<&mut Timings>) -> Result<Counts> {
        Ok(self.store.advance(ticks.end - ticks.start, &self.rule, timings)?.into())
    }

    fn set_parameters(&mut self, parameters: &Parameters) -> Result<()> {
        self.rule = Rule::parse(parameters.text("rule"))?.0;
        Ok(())
    }

    fn census(&mut self) -> Result<Counts> {
        Ok(vec![self.store.survey(false)?.0, self.size.area()])
    }

    fn digest(&mut self) -> Result<DigestSum> {
        Ok(self.store.survey(true)?.1)
    }

    fn read(&mut self, chunk: Rect, records: &mut [u8]) -> Result<()> {
        let rect = words_of(chunk);
        for (words, records) in
            self.store.read(rect)?.chunks(rect.width as usize).zip(records.chunks_mut(chunk.width as usize))
        {
            for (record, x) in records.iter_mut().zip(chunk.x % 32..) {
                *record = (words[x as usize / 32] >> (x % 32) & 1) as u8;
            }
        }
        Ok(())
    }

    fn write(&mut self, chunk: Rect, records: &[u8]) -> Result<()> {
        let rect = words_of(chunk);
        let mut words = self.store.read(rect)?;
        for (words, records) in words.chunks_mut(rect.width as usize).zip(records.chunks(chunk.width as usize)) {
            for (record, x) in records.iter().zip(chunk.x % 32..) {
                let word = &mut words[x as usize / 32];
                *word = *word & !(1 << (x % 32)) | u32::from(*record) << (x % 32);
            }
        }
        self.store.write(rect, &words)
    }

    fn clear(&mut self) -> Result<()> {
        self.store.sow(Chance::new(0.0))
    }

    fn paint(&mut self, view: View, shading: &Shading) -> Result<Texels> {
        self.store.paint(view, shading)
    }

    fn bytes(&self) -> u64 {
        self.store.bytes()
    }

    fn band_count(&self) -> usize {
        self.store.band_count()
    }
}
