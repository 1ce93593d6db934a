//! The family tree of the living. At each recorded tick every cell hands over the mark of its ancestor at the one
//! before, and takes a new mark. Dead branches and unbranched chains go at once, so the tree never has more than
//! three nodes for each living cell, however long the run.

mod annex;
mod clades;
mod following;
mod muller;
mod tables;
mod tracing;

use std::num::NonZeroU64;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use self::clades::Clades;
pub use self::tracing::{Tracing, View};
use super::cells::for_each_individual;
use crate::error::refuse;
use crate::experiment::next_due;
use crate::io::table::Table;
use crate::model::Scenario;
use crate::model::individuals::trace::{TRACE, Traced};
use crate::model::individuals::{Heredity, TREE_SAMPLE};
use crate::sim::{Progress, Simulation};
use crate::world::{Key, Site, Size};
use crate::{Error, Result, text};

const NONE: u32 = u32::MAX;
const CHUNK_SITES: u32 = 1 << 19;

/// A cell as it was at a recorded tick.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Node {
    pub tick: u64,
    /// Always an earlier node, or [`NONE`].
    pub parent: u32,
    /// Its position in row order.
    site: u32,
    founder: u32,
    generation: u32,
}

/// What a tree records.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detail {
    /// Ticks between records.
    pub every: NonZeroU64,
    pub genomes: bool,
    /// Unbranched chains too, as far as there is room, for a line of descent.
    pub chains: bool,
    pub clades: bool,
}

impl Detail {
    /// Whether a tree that records so much has all that is `wanted`, at whatever interval.
    pub fn covers(self, wanted: Self) -> bool {
        self.genomes >= wanted.genomes && self.chains >= wanted.chains && self.clades >= wanted.clades
    }

    /// Chains are thinned to stay within this many nodes.
    fn most_nodes(self, size: Size) -> u64 {
        3 * size.area() + if self.chains { (4 * size.area()).max(1 << 16) } else { 0 }
    }

    /// The worst case: one more node a site while the tree is pruned, working space for each node, and two maps of the
    /// sites.
    fn most_bytes(self, size: Size, genome_bytes: usize) -> u64 {
        let node = size_of::<Node>() + 5 + 13 * usize::from(self.clades) + genome_bytes * usize::from(self.genomes);
        (self.most_nodes(size) + size.area()) * node as u64 + 8 * size.area()
    }

    fn check_room(self, scenario: &Scenario, available: u64) -> Result<()> {
        let size = scenario.size();
        let most_bytes = self.most_bytes(size, scenario.heredity()?.layout().genome_bytes());
        if self.most_nodes(size) + size.area() >= NONE.into() {
            let wanted = if self.chains { "line of descent" } else { "family tree" };
            return Err(Error::too_large(format!("a {size} world is too large for a {wanted}")));
        }
        let [needed, left] = [most_bytes, available].map(text::bytes);
        let refusal = format!("the family tree may need {needed} of memory, and only {left} is left beside the world");
        if most_bytes <= available { Ok(()) } else { Err(Error::too_large(refusal)) }
    }
}

/// The family tree of a world's living cells, followed from some tick on. It takes up to 124 bytes a site.
///
/// The cells carry its marks, so a world has one tree at a time. Following it never changes a history.
#[derive(Clone, Debug)]
pub struct Phylogeny {
    detail: Detail,
    heredity: &'static dyn Heredity,
    /// The first seed and the size of the world that it follows.
    world: (u64, Size),
    /// The first and the last that were recorded.
    ticks: Option<[u64; 2]>,
    nodes: Vec<Node>,
    /// One for each node, end to end, or none.
    genomes: Vec<u8>,
    clades: Option<Clades>,
    /// A chain keeps one record in this many.
    thinning: NonZeroU64,
    /// For each site, the node of the cell that was there when last traced, or else of its last recorded ancestor.
    leaves: Vec<u32>,
}

impl Phylogeny {
    fn empty(world: &Simulation, detail: Detail) -> Result<Self> {
        Ok(Self {
            detail,
            heredity: world.scenario().heredity()?,
            world: Self::identity(world),
            ticks: None,
            nodes: Vec::new(),
            genomes: Vec::new(),
            clades: detail.clades.then(Clades::new),
            thinning: NonZeroU64::MIN,
            leaves: Vec::new(),
        })
    }

    /// Where a node's genome lies among them all.
    fn genome_span(&self, node: usize) -> Range<usize> {
        let bytes = if self.detail.genomes { self.heredity.layout().genome_bytes() } else { 0 };
        node * bytes..(node + 1) * bytes
    }

    fn identity(world: &Simulation) -> (u64, Size) {
        (world.history().first_seed, world.scenario().size())
    }

    /// The cells alive now are the roots, and ancestry will be recorded at each multiple of `every` ticks.
    ///
    /// # Errors
    /// For a model with no individuals, if the tree may not fit in memory, or if the device fails.
    pub fn begin(world: &mut Simulation, every: NonZeroU64) -> Result<Self> {
        Self::begin_with(world, Detail { every, genomes: false, chains: false, clades: false })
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
            let due = next_due(world.tick(), self.detail.every);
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
        let is_its_model = self.heredity.layout() == world.scenario().heredity()?.layout();
        if !is_its_model
            || self.world != Self::identity(world)
            || self.ticks.is_some_and(|[_, last]| last > world.tick())
        {
            refuse!("this family tree belongs to another world");
        }
        Ok(())
    }

    /// Marks each cell with its site. `leaf` is given each cell, its site and its last recorded ancestor, and returns
    /// the node that stands for the cell from now on.
    fn trace(&mut self, world: &mut Simulation, leaf: impl Fn(&mut Self, u32, Traced, u32) -> u32) -> Result<()> {
        let size = world.scenario().size();
        let mut leaves = Vec::with_capacity(size.area() as usize);
        for chunk in size.rect().chunks(CHUNK_SITES) {
            for cell in world.probe::<Traced>(&TRACE.on(chunk))? {
                let ancestor = cell.mark.checked_sub(1).and_then(|site| self.leaves.get(site as usize).copied());
                let site = leaves.len() as u32;
                leaves.push(if cell.founder == 0 { NONE } else { leaf(self, site, cell, ancestor.unwrap_or(NONE)) });
            }
        }
        self.leaves = leaves;
        Ok(())
    }

    fn record(&mut self, world: &mut Simulation) -> Result<()> {
        self.check_follows(world)?;
        if self.ticks.is_some_and(|[_, last]| last == world.tick()) { Ok(()) } else { self.record_again(world) }
    }

    /// A cell that already has a node at this tick keeps it.
    fn record_again(&mut self, world: &mut Simulation) -> Result<()> {
        let tick = world.tick();
        self.ticks = Some([self.ticks.map_or(tick, |[first, _]| first), tick]);
        self.trace(world, |tree, site, Traced { founder, generation, .. }, parent| {
            if tree.nodes.get(parent as usize).is_some_and(|node| node.tick == tick) {
                return parent;
            }
            tree.nodes.push(Node { tick, parent, site, founder, generation });
            tree.nodes.len() as u32 - 1
        })?;
        if self.detail.genomes {
            self.genomes.resize(self.genome_span(self.nodes.len()).start, 0);
            for_each_individual(world, |site, _, record| {
                let span = self.genome_span(self.leaves[self.world.1.index(site)] as usize);
                self.genomes[span].copy_from_slice(&self.heredity.layout().genome(record));
            })?;
        }
        self.clades.iter_mut().for_each(|clades| clades.inherit(&self.nodes));
        self.prune(self.detail.chains);
        while self.nodes.len() as u64 > self.detail.most_nodes(self.world.1) {
            self.thinning = self.thinning.saturating_add(self.thinning.get());
            self.prune(true);
        }
        if let Some(clades) = self.clades.as_mut().filter(|clades| clades.is_due(tick / self.detail.every)) {
            clades.count(tick, self.detail.every, &self.nodes, &self.leaves);
        }
        Ok(())
    }

    /// Makes the present tick the last of its records, and the last of its counts of clades. Its tables then have
    /// genomes only if `genomes` says so.
    pub(crate) fn conclude(&mut self, world: &mut Simulation, genomes: bool) -> Result<()> {
        self.record(world)?;
        if !genomes {
            (self.detail.genomes, self.genomes) = (false, Vec::new());
        }
        self.clades.iter_mut().for_each(|it| it.count(world.tick(), self.detail.every, &self.nodes, &self.leaves));
        Ok(())
    }

    /// Keeps the leaves, their roots, the points at which their lines part, and perhaps some of the chains between.
    fn prune(&mut self, keeps_chains: bool) {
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
            let node @ Node { parent, tick, .. } = self.nodes[index];
            renumbered[index] = if parent == NONE { NONE } else { renumbered[parent as usize] };
            if parent == NONE
                || lines[index] == BRANCHES
                || keeps_chains && tick / self.detail.every % self.thinning == 0
            {
                self.nodes[kept] = Node { parent: renumbered[index], ..node };
                let [from, to] = [index, kept].map(|node| self.genome_span(node));
                self.genomes.copy_within(from, to.start);
                self.clades.iter_mut().for_each(|clades| clades.of_nodes[kept] = clades.of_nodes[index]);
                renumbered[index] = kept as u32;
                kept += 1;
            }
        }
        self.nodes.truncate(kept);
        self.genomes.truncate(self.genome_span(kept).start);
        self.clades.iter_mut().for_each(|clades| clades.of_nodes.truncate(kept));
        self.leaves.iter_mut().filter(|leaf| **leaf != NONE).for_each(|leaf| *leaf = renumbered[*leaf as usize]);
    }

    fn site_of(&self, position: u32) -> Site {
        Site::new(position % self.world.1.width(), position / self.world.1.width())
    }

    /// The sites of the living, with up to `sample` random ones first.
    fn living(&self, world: &Simulation, sample: u64) -> Vec<u32> {
        let key = Key::new(world.seed(), world.tick(), TREE_SAMPLE);
        let mut living: Vec<u32> =
            (0..self.leaves.len() as u32).filter(|site| self.leaves[*site as usize] != NONE).collect();
        if sample < living.len() as u64 {
            living.select_nth_unstable_by_key(sample as usize, |site| key.draw(self.site_of(*site), 0));
        }
        living
    }

    /// Cuts it down to the tree of a random sample of the cells alive now. They are its last nodes, in row order.
    pub(crate) fn sample(&mut self, world: &mut Simulation, sample: u64) -> Result<&[Node]> {
        self.record(world)?;
        let left_out = self.living(world, sample).into_iter().skip(sample.try_into().unwrap_or(usize::MAX));
        left_out.for_each(|site| self.leaves[site as usize] = NONE);
        self.prune(false);
        Ok(&self.nodes)
    }

    /// The true ancestry of up to `sample` of the cells alive now, picked at random, in the ALife data standard:
    /// `id`, `ancestor_list`, `origin_time` and `destruction_time`, and then each cell's `x`, `y`, `founder` and
    /// `generation`. An ancestor lasts until the next recorded tick.
    ///
    /// # Errors
    /// As [`Self::advance`].
    pub fn into_table(mut self, world: &mut Simulation, sample: u64) -> Result<Table> {
        self.sample(world, sample)?;
        Ok(self.table(world.tick()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Backend;

    const PLAIN: Detail = Detail { every: NonZeroU64::MIN, genomes: false, chains: false, clades: false };

    fn world(settings: &[(&str, u32)]) -> Simulation {
        let scenario = Scenario::new("competition").unwrap().with_size(Size::fixed(24, 24)).with_seed(1);
        let scenario = settings.iter().fold(scenario, |scenario, (name, value)| scenario.with(name, value).unwrap());
        Simulation::new(&scenario, &Backend::Cpu.into()).unwrap()
    }

    #[test]
    fn memory_follows_the_population_and_not_the_length_of_the_run() {
        let mut world = world(&[]);
        let mut tree = Phylogeny::begin(&mut world, NonZeroU64::MIN.saturating_add(1)).unwrap();
        for _ in 0..1500 {
            tree.advance(&mut world, 2, |_| true).unwrap();
            assert!(tree.nodes.len() as u64 <= 3 * world.statistics().unwrap().population());
        }
    }

    #[test]
    fn lines_that_never_meet_are_thinned_to_fit() {
        let mut world = world(&[("density", 1), ("fertility", 0)]);
        let detail = Detail { chains: true, ..PLAIN };
        let mut tree = Phylogeny::empty(&world, detail).unwrap();
        tree.record(&mut world).unwrap();
        tree.advance(&mut world, 300, |_| true).unwrap();
        assert!(tree.nodes.len() as u64 <= detail.most_nodes(Size::fixed(24, 24)));
        let ticks: Vec<_> = tree.descent(&world).column("tick").unwrap().map(|tick| tick.number().unwrap()).collect();
        assert_eq!(ticks, (0..=75).map(|step| f64::from(4 * step)).collect::<Vec<_>>());
    }

    #[test]
    fn a_tree_that_may_not_fit_is_refused_with_what_it_needs() {
        let scenario = Scenario::new("competition").unwrap().with_size(Size::fixed(11_520, 11_520));
        assert_eq!(
            PLAIN.check_room(&scenario, 8 << 30).unwrap_err().to_string(),
            "the family tree may need 15.3 GiB of memory, and only 8.0 GiB is left beside the world"
        );
    }
}
