//! Storage for the reference and the CPU backend.

use std::ops::Range;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::{Lattice, Moment, Patch};
use crate::Result;
use crate::machine::memory;
use crate::machine::threads::least_share;
use crate::model::{Engine, Pace, Parameters, Setup, Totals};
use crate::world::{Bands, DigestSum, Grid, Rect, Shading, Site, Timings, View};

/// A band's working arrays should stay in a core's own cache, but its margin should not outweigh it.
const BAND_SITES: u32 = 1 << 15;
const FEWEST_BAND_ROWS: u32 = 48;

pub struct HostEngine<M: Lattice> {
    grid: Grid,
    seed: u64,
    rules: M::Rules,
    sites: Vec<M::Record>,
    /// The CPU backend's bands, and the world that it writes. `None` for the reference.
    threaded: Option<(Bands, Vec<M::Record>)>,
}

fn added(mut sums: Totals, more: Totals) -> Totals {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
    sums
}

impl<M: Lattice> HostEngine<M> {
    pub fn new(setup: &Setup<'_>, pace: Pace) -> Result<Self> {
        let size = setup.grid.size;
        let empty = || memory::zeroed(size.area() as usize);
        let bands = match setup.band_rows {
            Some(rows) => Bands::with_rows(size.height(), rows),
            None => Bands::for_threads(size, (BAND_SITES / size.width()).max(FEWEST_BAND_ROWS)),
        };
        let threaded =
            (pace == Pace::Fast && M::BAND_TICK.is_some()).then(empty).transpose()?.map(|next| (bands, next));
        Ok(Self {
            grid: setup.grid,
            seed: setup.seed,
            rules: M::rules(size, setup.parameters)?,
            sites: empty()?,
            threaded,
        })
    }

    fn rows(&self) -> rayon::slice::Chunks<'_, M::Record> {
        self.sites.par_chunks(self.grid.size.width() as usize)
    }

    fn span(&self, chunk: Rect, y: u32) -> Range<usize> {
        let start = self.grid.size.index(Site::new(chunk.x, y));
        start..start + chunk.width as usize
    }

    fn step(&mut self, tick: u64) -> Totals {
        let population = if (M::INNARDS.recount)(&self.rules).is_some() { self.census()[0] } else { 0 };
        let moment = Moment { grid: self.grid, rules: &self.rules, seed: self.seed, tick, population };
        let (Some((bands, next)), Some(band_tick)) = (&mut self.threaded, M::BAND_TICK) else {
            let events;
            (self.sites, events) = M::reference_tick(&moment, &self.sites);
            return events;
        };
        let in_bands = next.par_chunks_mut(bands.get(0).rows as usize * self.grid.size.width() as usize);
        let in_bands = in_bands.with_min_len(least_share()).enumerate();
        let events =
            in_bands.map(|(band, next)| band_tick(&moment, &Patch::new(self.grid, bands.get(band), &self.sites), next));
        let events = events.reduce(|| vec![0; M::EVENTS], added);
        std::mem::swap(&mut self.sites, next);
        (M::INNARDS.finish_tick)(&moment, &mut self.sites);
        events
    }
}

impl<M: Lattice> Engine for HostEngine<M> {
    fn advance(&mut self, ticks: Range<u64>, mut timings: Option<&mut Timings>) -> Totals {
        ticks.fold(Totals::new(), |_, tick| Timings::measure(&mut timings, "tick", || self.step(tick)))
    }

    fn set_parameters(&mut self, parameters: &Parameters) -> Result<()> {
        self.rules = M::rules(self.grid.size, parameters)?;
        Ok(())
    }

    fn set_seed(&mut self, seed: u64) {
        self.seed = seed;
    }

    fn census(&self) -> Totals {
        let add_piece = |mut sums: Totals, piece: &[M::Record]| {
            piece.iter().for_each(|record| M::count(record, &mut sums));
            sums
        };
        let zeros = || vec![0; M::SUMS];
        self.sites
            .par_chunks(BAND_SITES as usize)
            .with_min_len(least_share())
            .fold(zeros, add_piece)
            .reduce(zeros, added)
    }

    fn digest(&self) -> DigestSum {
        let of_row = |(y, row): (usize, &[M::Record])| {
            let filled = row.iter().zip(0..).filter(|(record, _)| **record != M::Record::zeroed());
            let hash = |(record, x)| {
                DigestSum::of_site(Site::new(x, y as u32), bytemuck::cast_slice(std::slice::from_ref(record)))
            };
            filled.map(hash).fold(DigestSum::default(), DigestSum::plus)
        };
        self.rows().enumerate().map(of_row).reduce(DigestSum::default, DigestSum::plus)
    }

    fn read(&self, chunk: Rect, records: &mut [u8]) {
        for (y, row) in chunk.rows().zip(records.chunks_mut(chunk.width as usize * size_of::<M::Record>())) {
            row.copy_from_slice(bytemuck::cast_slice(&self.sites[self.span(chunk, y)]));
        }
    }

    fn write(&mut self, chunk: Rect, records: &[u8]) {
        for (y, row) in chunk.rows().zip(records.chunks(chunk.width as usize * size_of::<M::Record>())) {
            let span = self.span(chunk, y);
            bytemuck::cast_slice_mut(&mut self.sites[span]).copy_from_slice(row);
        }
    }

    fn clear(&mut self) {
        self.sites.par_iter_mut().for_each(|record| *record = M::cleared(*record));
    }

    fn paint(&self, view: View, shading: &Shading) -> Vec<u32> {
        let at = |site| &self.sites[self.grid.size.index(site)];
        view.paint(self.grid.size, shading, |site| M::shade(at(site), shading), |site| (M::INNARDS.arrows)(at(site)))
    }

    fn bytes(&self) -> u64 {
        2 * size_of_val(&self.sites[..]) as u64
    }

    fn band_count(&self) -> usize {
        self.threaded.as_ref().map_or(1, |(bands, _)| bands.count())
    }
}
