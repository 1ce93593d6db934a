//! Storage for the reference and the CPU backend.

use std::ops::Range;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::{Lattice, Moment, Patch, REACH, after_clear};
use crate::Result;
use crate::error::refuse;
use crate::machine::memory;
use crate::machine::threads::{least_share, yielding};
use crate::model::executor::Usage;
use crate::model::{Census, Counting, Executor, HostBackend, Parameters, Seams, Setup, Totals, add_to};
use crate::world::{Bands, DigestSum, Grid, Haloed, Painted, Rect, Shading, Site, Timings, View};

/// A band's working arrays should stay in a core's own cache, but its margin should not outweigh it.
const BAND_SITES: u32 = 1 << 15;
const FEWEST_BAND_ROWS: u32 = 48;
/// A patch lets a tick look one step from the furthest site that it visits.
const HALO: u32 = REACH + 1;

pub struct HostEngine<M: Lattice> {
    grid: Grid,
    seed: u64,
    rules: M::Rules,
    held: Haloed,
    seams: Option<Seams>,
    sites: Vec<M::Record>,
    /// The CPU backend's bands, and the world that it writes. `None` for the reference.
    threaded: Option<(Bands, Vec<M::Record>)>,
}

fn added(mut sums: Totals, more: Totals) -> Totals {
    add_to(&mut sums, &more);
    sums
}

impl<M: Lattice> HostEngine<M> {
    pub fn new(setup: &Setup<'_>, backend: HostBackend) -> Result<Self> {
        let size = setup.grid.size;
        if setup.seams.is_some() && M::BAND_TICK.is_none() {
            refuse!("the model {} has no tick for one band, so only the backend gpu can share it", M::ABOUT.name);
        }
        let held = setup.partition.with_halo(size, HALO);
        let empty = || memory::zeroed(held.rows() * size.width() as usize);
        let bands = match setup.band_rows {
            Some(rows) => Bands::with_rows(setup.partition, rows),
            None => Bands::for_threads(size, setup.partition, (BAND_SITES / size.width()).max(FEWEST_BAND_ROWS)),
        };
        let threaded =
            (backend == HostBackend::Cpu && M::BAND_TICK.is_some()).then(empty).transpose()?.map(|next| (bands, next));
        Ok(Self {
            grid: setup.grid,
            seed: setup.seed,
            rules: M::rules(size, setup.parameters)?,
            held,
            seams: setup.seams.clone(),
            sites: empty()?,
            threaded,
        })
    }

    fn own(&self) -> Range<usize> {
        self.held.own(self.grid.size.width() as usize)
    }

    fn index(&self, site: Site) -> usize {
        self.held.position(site.y) * self.grid.size.width() as usize + site.x as usize
    }

    fn span(&self, chunk: Rect, y: u32) -> Range<usize> {
        let start = self.index(Site::new(chunk.x, y));
        start..start + chunk.width as usize
    }

    fn step(&mut self, tick: u64) -> Result<Totals> {
        let (grid, held, own) = (self.grid, self.held, self.own());
        let mut moment =
            Moment { grid, rules: &self.rules, seed: self.seed, tick, surveyed: 0, seams: self.seams.as_ref() };
        let (Some((bands, next)), Some(band_tick)) = (&mut self.threaded, M::BAND_TICK) else {
            let events;
            (self.sites, events) = M::reference_tick(&moment, &self.sites);
            return Ok(events);
        };
        let mut events = vec![0; M::EVENTS];
        let mut step_bands = |moment: &Moment<'_, M::Rules>,
                              sites: &[M::Record],
                              is_due: &(dyn Fn(usize) -> bool + Sync)| {
            let in_bands = next[own.clone()].par_chunks_mut(bands.get(0).rows as usize * grid.size.width() as usize);
            let due = in_bands.with_min_len(least_share()).enumerate().filter(|(band, _)| is_due(*band));
            let more = due
                .inspect(yielding)
                .map(|(band, next)| band_tick(moment, &Patch::new(grid, bands.get(band), held, sites), next));
            events = added(more.reduce(|| vec![0; M::EVENTS], added), std::mem::take(&mut events));
        };
        let (survey, mut done) = (M::survey(&self.rules), 0..0);
        if let Some(seams) = &self.seams {
            // A survey needs the halos, and every band needs the survey.
            done = if survey.is_some() { done } else { bands.interior_for_threads(HALO) };
            let interior = || step_bands(&moment, &self.sites, &|band| done.contains(&band));
            let halos = seams.swap(held.edges(&self.sites), interior)?;
            held.fill_halos(&mut self.sites, &halos);
        }
        if let Some(survey) = survey {
            let patches = Vec::from_iter(bands.iter().map(|band| Patch::new(grid, band, held, &self.sites)));
            moment.surveyed = survey(&moment, &patches)?;
        }
        step_bands(&moment, &self.sites, &|band| !done.contains(&band));
        std::mem::swap(&mut self.sites, next);
        M::finish_tick(&moment, held.partition.row_range(), &mut self.sites[own]);
        Ok(events)
    }
}

impl<M: Lattice> Executor for HostEngine<M> {
    fn advance(&mut self, ticks: Range<u64>, counting: Counting, mut timings: Option<&mut Timings>) -> Result<Totals> {
        counting.run(ticks, |tick, _| Timings::measure(&mut timings, "tick", || self.step(tick)))
    }

    fn set_parameters(&mut self, parameters: &Parameters) -> Result<()> {
        self.rules = M::rules(self.grid.size, parameters)?;
        Ok(())
    }

    fn set_seed(&mut self, seed: u64) {
        self.seed = seed;
    }

    fn census(&mut self) -> Result<Census> {
        let add_piece = |mut sums: Totals, piece: &[M::Record]| {
            piece.iter().for_each(|record| M::count(record, &mut sums));
            sums
        };
        let zeros = || vec![0; M::SUMS];
        let pieces = self.sites[self.own()].par_chunks(BAND_SITES as usize).with_min_len(least_share());
        Ok(pieces.inspect(yielding).fold(zeros, add_piece).reduce(zeros, added).into())
    }

    fn digest(&mut self) -> Result<DigestSum> {
        let of_row = |(row, y): (&[M::Record], u32)| {
            let filled = row.iter().zip(0..).filter(|(record, _)| **record != M::Record::zeroed());
            let hash =
                |(record, x)| DigestSum::of_site(Site::new(x, y), bytemuck::cast_slice(std::slice::from_ref(record)));
            filled.map(hash).fold(DigestSum::default(), DigestSum::plus)
        };
        let rows =
            self.sites[self.own()].par_chunks(self.grid.size.width() as usize).zip(self.held.partition.row_range());
        Ok(rows.inspect(yielding).map(of_row).reduce(DigestSum::default, DigestSum::plus))
    }

    fn read(&mut self, chunk: Rect, records: &mut [u8]) -> Result<()> {
        for (y, row) in chunk.rows().zip(records.chunks_mut(chunk.width as usize * size_of::<M::Record>())) {
            row.copy_from_slice(bytemuck::cast_slice(&self.sites[self.span(chunk, y)]));
        }
        Ok(())
    }

    fn write(&mut self, chunk: Rect, records: &[u8]) -> Result<()> {
        for (y, row) in chunk.rows().zip(records.chunks(chunk.width as usize * size_of::<M::Record>())) {
            let span = self.span(chunk, y);
            bytemuck::cast_slice_mut(&mut self.sites[span]).copy_from_slice(row);
        }
        Ok(())
    }

    fn clear(&mut self) -> Result<()> {
        self.sites.par_iter_mut().for_each(|record| *record = after_clear::<M>(*record));
        Ok(())
    }

    fn paint(&mut self, view: View, shading: &Shading) -> Result<Painted> {
        let at = |site| &self.sites[self.index(site)];
        Ok(view.paint(
            (self.grid.size, self.held.partition),
            shading,
            |site| M::shade(at(site), shading),
            |site| M::arrows(at(site), shading),
        ))
    }

    fn usage(&self) -> Usage {
        Usage {
            bytes: 2 * size_of_val(&self.sites[..]) as u64,
            bands: self.threaded.as_ref().map_or(1, |(bands, _)| bands.count()),
            gpu_work: None,
        }
    }
}
