//! The family tree of the living. At each recorded tick every cell hands over the mark of its ancestor at the one
//! before, and takes a new mark. Dead branches and unbranched chains go at once, so the tree never has more than
//! three nodes for each living cell, however long the run.

use std::io::Write;
use std::num::NonZeroU64;
use std::path::Path;

use super::next_due;
use crate::engine::{Mark, Options, Scenario, Simulation, memory};
use crate::io::output::Replacement;
use crate::world::{Key, Site, Stream};
use crate::{Error, Result, text};

const SAMPLE: Stream = Stream(18);
const NONE: u32 = u32::MAX;
const CHUNK_SITES: u32 = 1 << 21;
/// At the worst, four nodes while the tree is pruned, with their working space, and two maps of the sites.
const MOST_BYTES_PER_SITE: u64 = 4 * (size_of::<Node>() as u64 + 4 + 1) + 2 * 4;

#[derive(Clone, Copy, Debug)]
pub struct Tracing {
    pub every: NonZeroU64,
    pub sample: NonZeroU64,
}

/// A cell as it was at a recorded tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    /// Always an earlier node, or [`NONE`].
    pub parent: u32,
    pub tick: u64,
}

pub struct Phylogeny {
    nodes: Vec<Node>,
    /// The node of the cell on each site at the last recorded tick.
    leaves: Vec<u32>,
    tick: Option<u64>,
}

impl Phylogeny {
    pub fn check_fits(scenario: &Scenario, options: &Options) -> Result<()> {
        let (place, needed) = (options.place()?, scenario.size().area() * MOST_BYTES_PER_SITE);
        let world = if place.uses_host_memory() { scenario.check_fits(&place, options.band_rows)? } else { 0 };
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

    /// The cells alive now are the roots.
    pub fn begin(world: &mut Simulation) -> Result<Self> {
        let mut tree = Self { nodes: Vec::new(), leaves: Vec::new(), tick: None };
        tree.record(world).map(|()| tree)
    }

    pub fn record(&mut self, world: &mut Simulation) -> Result<()> {
        let (tick, size) = (world.tick(), world.scenario().size());
        if self.tick.replace(tick) == Some(tick) {
            return Ok(());
        }
        let mut leaves = Vec::with_capacity(size.area() as usize);
        for chunk in size.rect().chunks(CHUNK_SITES) {
            for mark in world.trace(chunk)? {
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
    pub fn sampled(mut self, world: &mut Simulation, sample: u64) -> Result<Vec<Node>> {
        self.record(world)?;
        let (key, width) = (Key::new(world.seed(), world.tick(), SAMPLE), world.scenario().size().width());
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

    /// In the ALife data standard. An ancestor lasts until the next recorded tick.
    pub fn write(self, world: &mut Simulation, tracing: Tracing, path: &Path) -> Result<()> {
        let (nodes, end, mut file) =
            (self.sampled(world, tracing.sample.get())?, world.tick(), Replacement::create(path)?);
        writeln!(file, "id,ancestor_list,origin_time,destruction_time").map_err(Error::writing(path))?;
        for (id, Node { parent, tick }) in nodes.into_iter().enumerate() {
            let parent = if parent == NONE { "none".to_owned() } else { parent.to_string() };
            let next_record = next_due(tick, tracing.every).min(end);
            let destruction = if tick == end { "inf".to_owned() } else { next_record.to_string() };
            writeln!(file, "{id},[{parent}],{tick},{destruction}").map_err(Error::writing(path))?;
        }
        file.commit()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Backend, Size};

    #[test]
    fn memory_follows_the_population_and_not_the_length_of_the_run() {
        let scenario = Scenario::new("competition").unwrap().with_size(Size::fixed(24, 24)).with_seed(1);
        let mut world = Simulation::new(&scenario, &Backend::Cpu.into()).unwrap();
        let mut tree = Phylogeny::begin(&mut world).unwrap();
        for _ in 0..1500 {
            world.advance(2).and_then(|()| tree.record(&mut world)).unwrap();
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
