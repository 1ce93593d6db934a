//! The fast CPU engine: a pool of rulesets for each band, and bands in parallel.
//!
//! A tick has two phases. In `intent`, each band makes a plan. In the second, each band reads its own plan and the
//! edges of its neighbours', then resolves, inherits and mutates by itself. All of it is written once for vectors of
//! any width, and is inlined into one function for each phase and instruction set.

mod band;
mod border;
mod costs;
mod inherit;
mod intent;
mod lots;
mod mutate;
mod plan;
mod resolve;

use std::cell::RefCell;

use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;

use self::band::{CpuBand, MARGIN, POSITION_BITS};
use self::mutate::{Mutator, Nursery};
use self::plan::{Parcel, Plan, Plans};
use super::cell::{Cell, CellRef, RULES};
use super::counts::event;
use super::founders::Founders;
use super::host::{HostWorld, TickInput};
use super::parameters::Settings;
use crate::Result;
use crate::machine::Vectors;
use crate::machine::threads::{least_share, yielding};
use crate::model::individuals::pool::Pool;
use crate::model::individuals::skips::SkipTable;
use crate::model::individuals::{Labels, MUTATE};
use crate::model::{HaloMessages, Neighbours, Seams, Setup};
use crate::world::{Bands, Grid, Key, Site, Size, Timings};

/// A band's working arrays should stay in a core's own cache.
const BAND_SITES: u32 = 1 << 15;
/// Below this, the rows that a band works out again for its neighbours, and the rulesets that cross, cost too much.
const FEWEST_BAND_ROWS: u32 = 64;

/// Working space, kept by each thread so that it stays in that thread's cache from band to band.
#[derive(Default)]
struct Scratch {
    intent: intent::Scratch,
    workspace: resolve::Workspace,
    parents: inherit::Parents,
    nursery: Nursery,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

const INTENT: &str = "intent";
const SETTLING: &str = "resolve, inherit and mutate";

type Events = [u64; event::COUNT];
/// Picks bands by their positions.
type Due<'a> = &'a (dyn Fn(usize) -> bool + Sync);

fn added(a: Events, b: Events) -> Events {
    std::array::from_fn(|at| a[at] + b[at])
}

impl CpuBand {
    /// The second phase. Returns the band's events, and its children that cross each seam.
    #[inline(always)]
    fn settle<S: Simd>(
        &mut self,
        simd: S,
        plans: Plans<'_>,
        neighbours: Neighbours,
        mutator: &Mutator<'_>,
        Scratch { workspace, parents, nursery, .. }: &mut Scratch,
    ) -> (Events, HaloMessages) {
        let (padded, rows, plan) = (self.padded, self.padded.band.rows as i32, &plans.own[self.padded.band.index]);
        self.resolve(simd, plans, mutator.input, workspace);
        let messages = [(0, 0, -1), (1, plans.own.len() - 1, rows)].map(|(side, outermost, beyond)| {
            let is_at_seam = neighbours[side].is_some() && padded.band.index == outermost;
            let emigrants =
                workspace.landings(padded, (if is_at_seam { &plan.parcels[side] } else { &[] }, side), beyond);
            let parcels: Vec<Parcel> = emigrants.map(|(site, parcel)| Parcel { x: site.x, ..*parcel }).collect();
            bytemuck::cast_slice(&parcels).to_vec()
        });
        let mut events = Events::default();
        if mutator.input.counting {
            events[event::ATTACKS] = plan.attacks;
            workspace.count(simd, padded, mutator.input, &mut events);
        }
        events[event::DEATHS] = self.vacate(simd, workspace, parents) as u64;
        for (their_side, beyond, edge) in [(1, -1, 0), (0, rows, rows - 1)] {
            let parcels = plans.covering(padded, beyond).map_or(&[][..], |(plan, _)| &plan.parcels[their_side]);
            for (site, parcel) in workspace.landings(padded, (parcels, their_side), edge) {
                self.immigrate(site, parcel, nursery);
            }
        }
        self.inherit(simd, parents, mutator, nursery);
        (events, messages)
    }
}

pub struct Cpu {
    grid: Grid,
    layout: Bands,
    bands: Vec<CpuBand>,
    plans: Vec<Plan>,
    seams: Option<Seams>,
    /// The plans of the rows beyond each seam.
    foreign_plans: [Plan; 2],
    /// A table for each rate of mutation.
    skips: Vec<Option<SkipTable>>,
    pub(crate) vectors: Vectors,
}

impl Cpu {
    pub fn new(setup: &Setup<'_>) -> Result<Self> {
        let (grid, size) = (setup.grid, setup.grid.size);
        let most_rows = (1 << POSITION_BITS) / (size.width() + 2) - 2 * MARGIN as u32;
        let layout = match setup.band_rows {
            Some(rows) => Bands::with_rows(setup.partition, rows.min(most_rows)),
            None => Bands::for_threads(
                size,
                setup.partition,
                (BAND_SITES / size.width()).max(FEWEST_BAND_ROWS).min(most_rows),
            ),
        };
        let settings = Settings::new(setup.parameters);
        let founders = setup.populate.then(|| Founders::new(&settings, size, setup.seed));
        let new_band = |index| CpuBand::new(grid, layout.get(index), founders.as_ref());
        let bands = (0..layout.count()).into_par_iter().inspect(yielding).map(new_band).collect::<Result<_>>()?;
        let plans = layout.iter().map(|_| Plan::default()).collect();
        let (seams, foreign_plans, vectors) = (setup.seams.clone(), Default::default(), Vectors::new(setup.portable));
        let mut world = Self { grid, layout, bands, plans, seams, foreign_plans, skips: Vec::new(), vectors };
        let edge_rows = layout.iter().flat_map(|band| [band.first_row, band.row_range().end - 1]);
        for site in edge_rows.flat_map(|y| (0..size.width()).map(move |x| Site::new(x, y))) {
            world.mirror(site);
        }
        Ok(world)
    }

    pub fn most_bytes(size: Size) -> u64 {
        // Energy, slot and plan with its parcels, besides the pool.
        size.area() * (Pool::slot_bytes(RULES) + 2 + 4 + 8) as u64
    }

    /// Copies a site's energy to the halos that show it.
    fn mirror(&mut self, site: Site) {
        let owner = self.layout.holding(site.y);
        let energy = self.bands[owner.index].energy_at(site);
        for (edge, step) in [(owner.first_row, -1), (owner.row_range().end - 1, 1)] {
            let row = self.grid.row(site.y as i32 + step).filter(|_| site.y == edge);
            if let Some(neighbour) = row.and_then(|row| self.layout.owner(row)) {
                let halo_row = if step < 0 { neighbour.rows as i32 } else { -1 };
                self.bands[neighbour.index].set_energy(site.x, halo_row, energy);
            }
        }
    }

    fn intend(&mut self, input: &TickInput<'_>, is_due: Due<'_>) {
        let level = self.vectors.0;
        let pairs = self.bands.par_iter_mut().zip(self.plans.par_iter_mut());
        let pairs = pairs.with_max_len(1).with_min_len(least_share());
        pairs.filter(|(band, _)| is_due(band.padded.band.index)).inspect(yielding).for_each(|(band, plan)| {
            SCRATCH.with_borrow_mut(
                |scratch| dispatch!(level, simd => band.intend(simd, plan, input, &mut scratch.intent)),
            );
        });
    }

    /// Returns those bands' events, and their children that cross each seam.
    fn settle(&mut self, mutator: &Mutator<'_>, is_due: Due<'_>) -> (Events, HaloMessages) {
        let plans = Plans { layout: self.layout, own: &self.plans, foreign: &self.foreign_plans };
        let (neighbours, level) = (self.seams.as_ref().map_or([None; 2], |seams| seams.neighbours), self.vectors.0);
        let settle = |band: &mut CpuBand| {
            SCRATCH.with_borrow_mut(
                |scratch| dispatch!(level, simd => band.settle(simd, plans, neighbours, mutator, scratch)),
            )
        };
        let bands = self.bands.par_iter_mut().with_max_len(1).with_min_len(least_share());
        let settled = bands.filter(|band| is_due(band.padded.band.index)).inspect(yielding).map(settle);
        settled.reduce(Default::default, |(a, [north, south]), (b, [more_north, more_south])| {
            (added(a, b), [[north, more_north].concat(), [south, more_south].concat()])
        })
    }

    /// The bands at the seams go first in each phase, and the rest while their messages travel.
    fn step_between(
        &mut self,
        seams: &Seams,
        mutator: &Mutator<'_>,
        timings: &mut Option<&mut Timings>,
    ) -> Result<Events> {
        let (input, interior) = (mutator.input, self.layout.interior_for_threads(MARGIN as u32));
        let (is_inner, is_outer) = (|band| interior.contains(&band), |band| !interior.contains(&band));
        Timings::measure(timings, INTENT, || {
            self.intend(input, &is_outer);
            let ours = self.edge_plans();
            seams.swap(ours, || self.intend(input, &is_inner)).map(|theirs| self.take_plans(&theirs))
        })?;
        Timings::measure(timings, SETTLING, || {
            let (mut events, ours) = self.settle(mutator, &is_outer);
            let theirs = seams.swap(ours, || events = added(events, self.settle(mutator, &is_inner).0))?;
            self.take_emigrants(&theirs, mutator);
            Ok(events)
        })
    }

    /// For each band, the slots that its cells hold followed by those on its free list.
    #[cfg(test)]
    pub fn slots_by_band(&self) -> Vec<Vec<u32>> {
        let held =
            |band: &CpuBand| band.slots.iter().copied().filter(|slot| *slot != band::NO_SLOT).collect::<Vec<_>>();
        self.bands.iter().map(|band| [&held(band)[..], &band.pool.free[..band.pool.free_count]].concat()).collect()
    }
}

impl HostWorld for Cpu {
    fn step(&mut self, input: &TickInput<'_>, timings: &mut Option<&mut Timings>) -> Result<Events> {
        let rates = input.settings.ecology.rates.iter().map(Option::as_ref);
        let mut skips = std::mem::take(&mut self.skips);
        if !skips.iter().map(|skips| skips.as_ref().map(SkipTable::spared)).eq(rates.clone()) {
            skips = rates.map(|spared| spared.map(SkipTable::new)).collect();
        }
        let key = Key::new(input.seed, input.tick, MUTATE);
        let mutator = Mutator { key, skips: &skips, input };
        let events = if let Some(seams) = self.seams.clone() {
            self.step_between(&seams, &mutator, timings)?
        } else {
            Timings::measure(timings, INTENT, || self.intend(input, &|_| true));
            Timings::measure(timings, SETTLING, || self.settle(&mutator, &|_| true).0)
        };
        self.skips = skips;
        Ok(events)
    }

    fn sync_halos(&mut self, seams: &Seams) -> Result<()> {
        self.swap_energies(seams)
    }

    fn grid(&self) -> Grid {
        self.grid
    }

    #[inline]
    fn look(&self, site: Site) -> Option<CellRef<'_>> {
        self.bands[self.layout.holding(site.y).index].look(site)
    }

    #[inline]
    fn neighbourhood(&self, site: Site) -> u8 {
        self.bands[self.layout.holding(site.y).index].neighbourhood(site)
    }

    fn labels_mut(&mut self, site: Site) -> Option<&mut Labels> {
        let band = &mut self.bands[self.layout.holding(site.y).index];
        band.pool.labels.get_mut(band.slots[band.padded.index(site)] as usize)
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
