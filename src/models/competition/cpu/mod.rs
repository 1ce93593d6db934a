//! The fast CPU engine: a pool of rulesets for each band, and bands in parallel.
//!
//! A tick has two phases. In `intent`, each band lists its dividers. In the second, each band reads its own list
//! and the edges of its neighbours', then resolves, inherits and mutates by itself. The work is bound by cache
//! misses in the pool, so every loop that visits the pool runs over a list and fetches ahead.

mod band;
mod costs;
mod inherit;
mod intent;
mod mutate;
mod resolve;

use std::cell::RefCell;

use rayon::prelude::*;

use self::band::CpuBand;
use self::intent::Plan;
use self::mutate::SkipTable;
use super::cell::{Cell, Labels, Ruleset};
use super::counts::event;
use super::founders::Founders;
use super::host::{HostWorld, Seen, TickInput};
use super::settings::{LOTTERY, MUTATE, Settings};
use crate::Result;
use crate::machine::Vectors;
use crate::machine::threads::least_share;
use crate::model::Setup;
use crate::world::{Bands, Grid, Key, Site, Size, Timings};

/// A band's working arrays should stay in a core's own cache.
const BAND_SITES: u32 = 1 << 15;
/// Below this, the rows that a band works out again for its neighbours cost too much.
const FEWEST_BAND_ROWS: u32 = 24;
/// A rule's position in a band's pool must fit 32 bits.
const MOST_BAND_SITES: u32 = 1 << 24;
/// How many items ahead a loop asks for memory.
const FETCH_AHEAD: usize = 32;

/// Working space, kept by each thread so that it stays in that thread's cache from band to band.
#[derive(Default)]
struct Scratch {
    intent: intent::Scratch,
    resolve: resolve::Scratch,
    mutate: mutate::Scratch,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// The first `length` items of a list that only ever grows, with whatever they held before.
fn room<T: Default + Clone>(list: &mut Vec<T>, length: usize) -> &mut [T] {
    if list.len() < length {
        list.resize(length, T::default());
    }
    &mut list[..length]
}

pub struct Cpu {
    grid: Grid,
    layout: Bands,
    bands: Vec<CpuBand>,
    plans: Vec<Plan>,
    /// For each rate of mutation.
    skips: Vec<Option<SkipTable>>,
    vectors: Vectors,
}

impl Cpu {
    pub fn new(setup: &Setup<'_>) -> Result<Self> {
        let (grid, size) = (setup.grid, setup.grid.size);
        let layout = match setup.band_rows {
            Some(rows) => Bands::with_rows(size.height(), rows.min(MOST_BAND_SITES / size.width())),
            None => Bands::for_threads(
                size,
                (BAND_SITES / size.width()).max(FEWEST_BAND_ROWS).min(MOST_BAND_SITES / size.width()),
            ),
        };
        let settings = Settings::new(setup.parameters);
        let founders = setup.populate.then(|| Founders::new(&settings, size, setup.seed));
        let new_band = |index| CpuBand::new(grid, layout.get(index), founders.as_ref());
        let bands = (0..layout.count()).into_par_iter().map(new_band).collect::<Result<_>>()?;
        let plans = layout.iter().map(|_| Plan::default()).collect();
        let mut world = Self { grid, layout, bands, plans, skips: Vec::new(), vectors: Vectors::new(setup.portable) };
        let edge_rows = layout.iter().flat_map(|band| [band.first_row, band.row_range().end - 1]);
        for site in edge_rows.flat_map(|y| (0..size.width()).map(move |x| Site::new(x, y))) {
            world.mirror(site);
        }
        Ok(world)
    }

    pub fn most_bytes(size: Size) -> u64 {
        // Energy, slot, free list and a share of the dividers, besides the pool.
        size.area() * (size_of::<Ruleset>() + size_of::<Labels>() + 2 + 4 + 4 + 8) as u64
    }

    /// Copies a site's energy to the halos that show it.
    fn mirror(&mut self, site: Site) {
        let owner = self.layout.holding(site.y);
        let energy = self.bands[owner.index].energy_at(site);
        for (edge, step) in [(owner.first_row, -1), (owner.row_range().end - 1, 1)] {
            if let Some(row) = self.grid.row(site.y as i32 + step).filter(|_| site.y == edge) {
                let neighbour = self.layout.holding(row);
                let halo_row = if step < 0 { neighbour.rows as i32 } else { -1 };
                self.bands[neighbour.index].set_energy(site.x, halo_row, energy);
            }
        }
    }

    /// For each band, the slots that its cells hold followed by those on its free list.
    #[cfg(test)]
    pub fn slots_by_band(&self) -> Vec<Vec<u32>> {
        let held =
            |band: &CpuBand| band.slots.iter().copied().filter(|slot| *slot != band::NO_SLOT).collect::<Vec<_>>();
        self.bands.iter().map(|band| [&held(band)[..], &band.free[..band.free_count]].concat()).collect()
    }
}

impl HostWorld for Cpu {
    fn step(&mut self, input: &TickInput<'_>, timings: &mut Option<&mut Timings>) -> [u64; event::COUNT] {
        let [lottery, mutation] = [LOTTERY, MUTATE].map(|stream| Key::new(input.seed, input.tick, stream));
        let rates = input.settings.ecology.rates.iter().map(Option::as_ref);
        if !self.skips.iter().map(|skips| skips.as_ref().map(SkipTable::spared)).eq(rates.clone()) {
            self.skips = rates.map(|spared| spared.map(SkipTable::new)).collect();
        }
        let Self { layout, bands, plans, skips, vectors, .. } = self;
        let (layout, vectors) = (*layout, *vectors);

        Timings::measure(timings, "intent", || {
            let pairs = bands.par_iter_mut().zip(plans.par_iter_mut());
            pairs.with_max_len(1).with_min_len(least_share()).for_each(|(band, plan)| {
                SCRATCH.with_borrow_mut(|scratch| band.intend(plan, input, lottery, vectors, &mut scratch.intent));
            });
        });
        let settle = |band: &mut CpuBand| {
            SCRATCH.with_borrow_mut(|scratch| {
                let (births, events) = band.resolve(layout, plans, input, vectors, &mut scratch.resolve);
                let mutator = mutate::Mutator { key: mutation, skips, input, vectors };
                band.inherit(births, &mutator, &mut scratch.mutate);
                events
            })
        };
        Timings::measure(timings, "resolve, inherit and mutate", || {
            let events = bands.par_iter_mut().with_max_len(1).with_min_len(least_share()).map(settle);
            events.reduce(Default::default, |a, b| std::array::from_fn(|at| a[at] + b[at]))
        })
    }

    fn grid(&self) -> Grid {
        self.grid
    }

    #[inline]
    fn look(&self, site: Site) -> Option<Seen<'_>> {
        self.bands[self.layout.holding(site.y).index].look(site)
    }

    #[inline]
    fn neighbourhood(&self, site: Site) -> u8 {
        self.bands[self.layout.holding(site.y).index].neighbourhood(site)
    }

    fn labels_mut(&mut self, site: Site) -> Option<&mut Labels> {
        let band = &mut self.bands[self.layout.holding(site.y).index];
        band.labels.get_mut(band.slots[band.padded.index(site)] as usize)
    }

    fn put(&mut self, site: Site, cell: Option<&Cell>) {
        self.bands[self.layout.holding(site.y).index].put(site, cell);
        self.mirror(site);
    }

    fn bytes(&self) -> u64 {
        (self.bands.iter().map(CpuBand::bytes).sum::<usize>() + self.plans.iter().map(Plan::bytes).sum::<usize>())
            as u64
    }

    fn band_count(&self) -> usize {
        self.bands.len()
    }
}
