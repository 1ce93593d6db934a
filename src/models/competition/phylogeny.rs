//! The family tree of the living. At each recorded tick every cell hands over the mark of its ancestor at the one
//! before, and takes a new mark. Dead branches and unbranched chains go at once, so the tree never has more than
//! three nodes for each living cell, however long the run.

use std::io::Write;
use std::num::NonZeroU64;
use std::path::Path;

use super::settings::TREE_SAMPLE;
use crate::error::refuse;
use crate::exec::Options;
use crate::experiment::{Maker, Source, Watcher, next_due};
use crate::io::table::{Datum, Table};
use crate::machine::memory;
use crate::model::{Answer, Probe, Scenario};
use crate::sim::{Progress, Simulation};
use crate::world::{Key, Site, Size};
use crate::{Error, Result, text};

/// Hands over the marks on a rectangle's sites, and marks each cell with its own site.
const TRACE: Probe = Probe { name: "trace", answer: Answer::WordForEachSite };
const NONE: u32 = u32::MAX;
const CHUNK_SITES: u32 = 1 << 21;
/// At the worst, four nodes while the tree is pruned, with their working space, and two maps of the sites.
const MOST_BYTES_PER_SITE: u64 = 4 * (size_of::<Node>() as u64 + 4 + 1) + 2 * 4;

/// What a traced cell carries: 1 + the position in row order of its ancestor when last traced, or 0 if it never was.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Mark(pub u32);

impl Mark {
    /// Stands for a site with no cell.
    pub const EMPTY: Self = Self(u32::MAX);
}

/// A cell as it was at a recorded tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    /// Always an earlier node, or [`NONE`].
    pub parent: u32,
    pub tick: u64,
}

/// The family tree of a world's living cells, followed from some tick on. It takes up to 92 bytes a site.
///
/// The cells carry its marks, so a world has one tree at a time. Following it never changes a history.
#[derive(Debug)]
pub struct Phylogeny {
    /// Ticks between records.
    every: NonZeroU64,
    /// The seed and the size of the world that it follows.
    world: (u64, Size),
    nodes: Vec<Node>,
    /// The node of the cell on each site at the last recorded tick.
    leaves: Vec<u32>,
    tick: Option<u64>,
}

impl Phylogeny {
    fn check_fits(scenario: &Scenario, options: &Options) -> Result<()> {
        let (processor, needed) = (options.processor()?, scenario.size().area() * MOST_BYTES_PER_SITE);
        let world = if processor.uses_host_memory() { scenario.check_fits(&processor, options.band_rows)? } else { 0 };
        Self::check_room(needed, memory::available().saturating_sub(world))
    }

    fn check_room(needed: u64, available: u64) -> Result<()> {
        let refusal = || {
            format!(
                "the family tree may need {} of memory, and only {} is left beside the world",
                text::bytes(needed),
                text::bytes(available)
            )
        };
        if needed <= available { Ok(()) } else { Err(Error::TooLarge(refusal())) }
    }

    fn empty(world: &Simulation, every: NonZeroU64) -> Self {
        Self {
            every,
            world: (world.seed(), world.scenario().size()),
            nodes: Vec::new(),
            leaves: Vec::new(),
            tick: None,
        }
    }

    /// The cells alive now are the roots, and ancestry will be recorded at each multiple of `every` ticks.
    ///
    /// # Errors
    /// For a world of another model, if the tree may not fit in memory, or if the device fails.
    pub fn begin(world: &mut Simulation, every: NonZeroU64) -> Result<Self> {
        Self::check_room(world.scenario().size().area() * MOST_BYTES_PER_SITE, memory::available())?;
        let mut tree = Self::empty(world, every);
        tree.record(world).map(|()| tree)
    }

    /// As [`Simulation::advance_watched`], recording ancestry on the way.
    ///
    /// # Errors
    /// As that, and for a world other than the one that it began with.
    pub fn advance(
        &mut self,
        world: &mut Simulation,
        ticks: u64,
        mut carry_on: impl FnMut(Progress) -> bool,
    ) -> Result<()> {
        self.check_follows(world)?;
        let start = world.tick();
        let end = world.tick_after(ticks)?;
        while world.tick() < end {
            let done = world.tick() - start;
            let due = next_due(world.tick(), self.every);
            world.advance_watched(due.min(end) - world.tick(), |part| {
                carry_on(Progress { done: done + part.done, all: ticks })
            })?;
            if world.tick() == due {
                self.record(world)?;
            }
        }
        Ok(())
    }

    fn check_follows(&self, world: &Simulation) -> Result<()> {
        super::check_model(world.scenario())?;
        if self.world != (world.seed(), world.scenario().size()) || self.tick > Some(world.tick()) {
            refuse!("this family tree belongs to another world");
        }
        Ok(())
    }

    fn record(&mut self, world: &mut Simulation) -> Result<()> {
        self.check_follows(world)?;
        let tick = world.tick();
        let size = world.scenario().size();
        if self.tick.replace(tick) == Some(tick) {
            return Ok(());
        }
        let mut leaves = Vec::with_capacity(size.area() as usize);
        for chunk in size.rect().chunks(CHUNK_SITES) {
            for mark in world.probe::<Mark>(TRACE, chunk)? {
                leaves.push(if mark == Mark::EMPTY { NONE } else { self.nodes.len() as u32 });
                if mark != Mark::EMPTY {
                    let parent = mark.0.checked_sub(1).and_then(|site| self.leaves.get(site as usize));
                    self.nodes.push(Node { parent: parent.copied().unwrap_or(NONE), tick });
                }
            }
        }
        self.leaves = leaves;
        self.prune();
        Ok(())
    }

    /// Keeps the leaves, their roots, and the points at which their lines part.
    fn prune(&mut self) {
        const BRANCHES: u8 = 2;
        let mut lines = vec![0u8; self.nodes.len()];
        self.leaves.iter().filter(|leaf| **leaf != NONE).for_each(|leaf| lines[*leaf as usize] = BRANCHES);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if lines[index] > 0 && node.parent != NONE {
                lines[node.parent as usize] = BRANCHES.min(lines[node.parent as usize] + 1);
            }
        }
        // A node that goes is stood for by its nearest ancestor that stays.
        let (mut renumbered, mut kept) = (vec![NONE; self.nodes.len()], 0);
        for index in (0..self.nodes.len()).filter(|index| lines[*index] > 0) {
            let Node { parent, tick } = self.nodes[index];
            renumbered[index] = if parent == NONE { NONE } else { renumbered[parent as usize] };
            if parent == NONE || lines[index] == BRANCHES {
                self.nodes[kept as usize] = Node { parent: renumbered[index], tick };
                (renumbered[index], kept) = (kept, kept + 1);
            }
        }
        self.nodes.truncate(kept as usize);
        self.leaves.iter_mut().filter(|leaf| **leaf != NONE).for_each(|leaf| *leaf = renumbered[*leaf as usize]);
    }

    /// The tree of a random sample of the cells alive now. They are its last nodes, in row order.
    pub(super) fn sampled(mut self, world: &mut Simulation, sample: u64) -> Result<Vec<Node>> {
        self.record(world)?;
        let (key, width) = (Key::new(world.seed(), world.tick(), TREE_SAMPLE), world.scenario().size().width());
        let mut living: Vec<u32> =
            (0..self.leaves.len() as u32).filter(|site| self.leaves[*site as usize] != NONE).collect();
        if sample < living.len() as u64 {
            living
                .select_nth_unstable_by_key(sample as usize, |site| key.draw(Site::new(site % width, site / width), 0));
            living[sample as usize..].iter().for_each(|site| self.leaves[*site as usize] = NONE);
            self.prune();
        }
        Ok(self.nodes)
    }

    /// The true ancestry of up to `sample` of the cells alive now, picked at random, in the ALife data standard:
    /// `id`, `ancestor_list`, `origin_time` and `destruction_time`. An ancestor lasts until the next recorded tick.
    ///
    /// # Errors
    /// As [`Self::advance`].
    pub fn into_table(self, world: &mut Simulation, sample: u64) -> Result<Table> {
        let end = world.tick();
        let every = self.every;
        let row = |(Node { parent, tick }, id): (Node, u64)| {
            let ancestors = if parent == NONE { "[none]".to_owned() } else { format!("[{parent}]") };
            let destruction =
                if tick == end { Datum::Number(f64::INFINITY) } else { Datum::Count(next_due(tick, every).min(end)) };
            vec![Datum::Count(id), Datum::Text(ancestors), Datum::Count(tick), destruction]
        };
        let nodes = self.sampled(world, sample)?;
        Ok(Table::new(["id", "ancestor_list", "origin_time", "destruction_time"], nodes.into_iter().zip(0..).map(row)))
    }
}

/// The tree as an output of a run.
pub struct Tracing {
    every: NonZeroU64,
    sample: NonZeroU64,
    tree: Option<Phylogeny>,
}

impl Tracing {
    pub fn new(every: NonZeroU64, sample: NonZeroU64) -> Self {
        Self { every, sample, tree: None }
    }
}

impl Maker for Tracing {
    fn every(&self) -> Option<NonZeroU64> {
        Some(self.every)
    }

    fn prepare(&self, source: &Source, options: &Options, watcher: &mut dyn Watcher) -> Result<()> {
        Phylogeny::check_fits(&source.scenario, options)?;
        if source.tick() > 0 {
            let tick = text::grouped(source.tick());
            watcher.note(&format!("The family tree starts afresh at tick {tick}: its roots are the cells alive then."));
        }
        Ok(())
    }

    fn observe(&mut self, world: &mut Simulation) -> Result<()> {
        self.tree.get_or_insert_with(|| Phylogeny::empty(world, self.every)).record(world)
    }

    fn write(&mut self, world: &mut Simulation, file: &mut dyn Write, path: &Path) -> Result<()> {
        let tree = self.tree.take().unwrap_or_else(|| Phylogeny::empty(world, self.every));
        tree.into_table(world, self.sample.get())?.write_csv(file).map_err(Error::writing(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Backend;

    #[test]
    fn memory_follows_the_population_and_not_the_length_of_the_run() {
        let scenario = Scenario::new("competition").unwrap().with_size(Size::fixed(24, 24)).with_seed(1);
        let mut world = Simulation::new(&scenario, &Backend::Cpu.into()).unwrap();
        let mut tree = Phylogeny::begin(&mut world, NonZeroU64::MIN.saturating_add(1)).unwrap();
        for _ in 0..1500 {
            tree.advance(&mut world, 2, |_| true).unwrap();
            assert!(tree.nodes.len() as u64 <= 3 * world.statistics().unwrap().population());
        }
    }

    #[test]
    fn a_tree_that_may_not_fit_is_refused_with_what_it_needs() {
        let refusal = Phylogeny::check_room(11_520 * 11_520 * MOST_BYTES_PER_SITE, 8 << 30).unwrap_err();
        assert_eq!(
            refusal.to_string(),
            "the family tree may need 11.4 GiB of memory, and only 8.0 GiB is left beside the world"
        );
    }
}
