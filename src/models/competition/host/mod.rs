//! All that the two host engines have in common: everything but the tick.

mod paint;
mod probes;

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::cell::{Cell, CellRef, Rule};
use super::counts::{census, event};
use super::parameters::Settings;
use super::terrain::Grounds;
use crate::Result;
use crate::machine::threads::yielding;
use crate::model::individuals::Labels;
use crate::model::individuals::host::Population;
use crate::model::{Call, Census, Counting, Executor, Parameters, Reduction, Seams, Setup, Totals, Usage};
use crate::world::{DigestSum, Direction, Grid, Painted, Partition, Rect, Shading, Site, Timings, View};

/// A way of storing cells on the host, and of stepping them.
pub trait HostWorld: Send + Sync {
    fn grid(&self) -> Grid;

    fn look(&self, site: Site) -> Option<CellRef<'_>>;

    fn labels_mut(&mut self, site: Site) -> Option<&mut Labels>;

    fn put(&mut self, site: Site, cell: Option<&Cell>);

    /// Runs one tick. Its events need only be right when `counting`.
    fn step(&mut self, tick: &TickInput<'_>, timings: &mut Option<&mut Timings>) -> Result<[u64; event::COUNT]>;

    /// As [`Executor::sync_halos`].
    fn sync_halos(&mut self, _seams: &Seams) -> Result<()> {
        Ok(())
    }

    fn bytes(&self) -> u64;

    fn band_count(&self) -> usize;

    fn neighbourhood(&self, site: Site) -> u8 {
        let occupied = |direction| self.grid().neighbour(site, direction).and_then(|site| self.look(site)).is_some();
        Direction::ALL.into_iter().filter(|direction| occupied(*direction)).map(|direction| 1 << direction as u8).sum()
    }
}

pub struct TickInput<'a> {
    pub settings: &'a Settings,
    pub grounds: &'a Grounds,
    pub seed: u64,
    pub tick: u64,
    pub counting: bool,
}

pub struct HostEngine<W> {
    pub world: W,
    partition: Partition,
    settings: Settings,
    grounds: Grounds,
    seed: u64,
    /// Above every founder's number.
    founder_limit: u32,
}

impl<W: HostWorld> HostEngine<W> {
    pub fn new(world: W, setup: &Setup<'_>) -> Self {
        let founder_limit = setup.grid.size.area() as u32 + 1;
        Self {
            world,
            partition: setup.partition,
            settings: Settings::new(setup.parameters),
            grounds: Grounds::plain(setup.grid.size, setup.partition),
            seed: setup.seed,
            founder_limit,
        }
    }

    fn current_rule(&self, site: Site, cell: &CellRef<'_>) -> Rule {
        cell.rules[usize::from(self.world.neighbourhood(site))]
    }

    /// Folds over each row's cells, with rows in parallel, and merges the rows' results.
    fn fold_cells<T: Default + Send>(
        &self,
        add: impl Fn(T, Site, CellRef<'_>) -> T + Sync,
        merge: impl Fn(T, T) -> T + Sync + Send,
    ) -> T {
        let size = self.world.grid().size;
        let of_row = |y| {
            let cells = (0..size.width()).filter_map(|x| Some((Site::new(x, y), self.world.look(Site::new(x, y))?)));
            cells.fold(T::default(), |total, (site, cell)| add(total, site, cell))
        };
        self.partition.row_range().into_par_iter().inspect(yielding).map(of_row).reduce(T::default, merge)
    }
}

impl<W: HostWorld + 'static> Executor for HostEngine<W> {
    fn advance(&mut self, ticks: Range<u64>, counting: Counting, mut timings: Option<&mut Timings>) -> Result<Totals> {
        let Self { world, settings, grounds, seed, .. } = self;
        counting.run(ticks, |tick, counting| {
            world.step(&TickInput { settings, grounds, seed: *seed, tick, counting }, &mut timings)
        })
    }

    fn sync_halos(&mut self, seams: &Seams) -> Result<()> {
        self.founder_limit = seams.reduce(Reduction::Greatest, [self.founder_limit.into()])?[0] as u32;
        self.grounds.sync_halos(seams)?;
        self.world.sync_halos(seams)
    }

    fn set_parameters(&mut self, parameters: &Parameters) -> Result<()> {
        self.settings = Settings::new(parameters);
        Ok(())
    }

    fn set_seed(&mut self, seed: u64) {
        self.seed = seed;
    }

    fn census(&mut self) -> Result<Census> {
        type Sums = [u64; census::COUNT];
        let merge = |a: Sums, b: Sums| std::array::from_fn(|at| census::TALLIES[at].combine(a[at], b[at]));
        let seen: Vec<AtomicU64> = (0..self.founder_limit.div_ceil(64)).map(|_| AtomicU64::new(0)).collect();
        let add = |total: Sums, site: Site, cell: CellRef<'_>| {
            let Labels { founder, generation, .. } = *cell.labels;
            let (word, bit) = (&seen[founder as usize / 64], 1 << (founder % 64));
            let mut sums = Sums::default();
            sums[census::POPULATION] = 1;
            sums[census::ENERGY] = cell.energy.into();
            sums[census::GENERATIONS] = generation.into();
            sums[census::THRESHOLDS] = self.current_rule(site, &cell).threshold().into();
            sums[census::FOUNDERS] = (word.load(Relaxed) & bit == 0 && word.fetch_or(bit, Relaxed) & bit == 0).into();
            sums[census::LATEST_GENERATION] = generation.into();
            sums[census::EARLIEST_GENERATION_INVERTED] = (!generation).into();
            merge(total, sums)
        };
        let totals = self.fold_cells(add, merge).into();
        Ok(Census { totals, seen: seen.into_iter().map(AtomicU64::into_inner).collect() })
    }

    fn digest(&mut self) -> Result<DigestSum> {
        let add = |sum: DigestSum, site, cell: CellRef<'_>| {
            sum.plus(DigestSum::of_site(site, bytemuck::cast_slice(&[cell.to_cell()])))
        };
        Ok(self.fold_cells(add, DigestSum::plus))
    }

    fn read(&mut self, chunk: Rect, records: &mut [u8]) -> Result<()> {
        for (site, record) in chunk.sites().zip(records.chunks_exact_mut(size_of::<Cell>())) {
            if let Some(cell) = self.world.look(site) {
                record.copy_from_slice(bytemuck::bytes_of(&cell.to_cell()));
            }
        }
        Ok(())
    }

    fn write(&mut self, chunk: Rect, records: &[u8]) -> Result<()> {
        for (site, record) in chunk.sites().zip(records.chunks_exact(size_of::<Cell>())) {
            self.put(site, record);
        }
        Ok(())
    }

    fn probe(&mut self, call: &Call, answer: &mut [u8]) -> Result<()> {
        self.answer(call, answer);
        Ok(())
    }

    fn clear(&mut self) -> Result<()> {
        self.partition.rect(self.world.grid().size).sites().for_each(|site| self.world.put(site, None));
        Ok(())
    }

    fn paint(&mut self, view: View, shading: &Shading) -> Result<Painted> {
        let (shade_at, arrows_at) = (|site| self.shade_at(site, view, shading), |site| self.arrows_at(site, shading));
        Ok(view.paint((self.world.grid().size, self.partition), shading, shade_at, arrows_at))
    }

    fn usage(&self) -> Usage {
        Usage { bytes: self.world.bytes() + self.grounds.bytes(), bands: self.world.band_count(), gpu_work: None }
    }
}
