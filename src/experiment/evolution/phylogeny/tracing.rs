//! The tree as outputs of a run.

use std::io::Write;
use std::num::NonZeroU64;
use std::path::Path;

use super::{Detail, Phylogeny, annex};
use crate::exec::Options;
use crate::experiment::{FileWriter, Source, Watcher};
use crate::io::snapshot::Annex;
use crate::io::table::Table;
use crate::machine::memory;
use crate::sim::Simulation;
use crate::{Error, Result, text};

/// What a file shows of the tree.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Table,
    Newick,
    Descent,
    Muller,
}

pub struct Tracing {
    detail: Detail,
    /// Whether the user asked for this very interval, so that a saved tree with another will not do.
    is_interval_chosen: bool,
    sample: NonZeroU64,
    /// One for each file.
    views: Vec<View>,
    tree: Option<Phylogeny>,
    /// Set while the tree is one from a snapshot, whose cells have no marks yet.
    is_unmarked: bool,
    /// The line of descent and the Muller plot. They need the whole tree, so they are made before it is cut down to its
    /// sample.
    of_whole_tree: Option<(Table, String)>,
}

impl Tracing {
    pub const DEFAULT_SAMPLE: NonZeroU64 = NonZeroU64::MIN.saturating_add(999);

    /// Ancestry is recorded at the `chosen` interval. Without one, a tree from a snapshot keeps its own, and a new tree
    /// has the `usual` one.
    pub fn new(
        views: Vec<View>,
        chosen: Option<NonZeroU64>,
        usual: NonZeroU64,
        sample: NonZeroU64,
        genomes: bool,
    ) -> Self {
        let [chains, clades] = [View::Descent, View::Muller].map(|view| views.contains(&view));
        let detail = Detail { every: chosen.unwrap_or(usual), genomes, chains, clades };
        Self {
            detail,
            is_interval_chosen: chosen.is_some(),
            sample,
            views,
            tree: None,
            is_unmarked: false,
            of_whole_tree: None,
        }
    }

    /// Whether a tree that has recorded so much has all that the files need.
    fn can_use(&self, saved: Detail) -> bool {
        (saved.every == self.detail.every || !self.is_interval_chosen) && saved.covers(self.detail)
    }

    /// What the tree records, which may be more than the files need if it came from a snapshot.
    fn kept_detail(&self) -> Detail {
        self.tree.as_ref().map_or(self.detail, |tree| tree.detail)
    }
}

impl FileWriter for Tracing {
    fn every(&self) -> Option<NonZeroU64> {
        Some(self.kept_detail().every)
    }

    fn annex_name(&self) -> Option<&'static str> {
        Some(annex::NAME)
    }

    fn carry_on(&mut self, saved: &Source) -> Result<Option<u64>> {
        let (Some(bytes), Some(path)) = (saved.annex(annex::NAME)?, &saved.path) else { return Ok(None) };
        let tree = Phylogeny::from_annex(&bytes, saved.history().first_seed, &saved.scenario);
        let tree = tree.map_err(|error| error.of_file(path))?;
        self.tree = Some(tree).filter(|tree| self.can_use(tree.detail));
        self.is_unmarked = self.tree.is_some();
        Ok(self.tree.as_ref().and_then(|tree| tree.ticks).map(|[first, _]| first))
    }

    fn prepare(&self, source: &Source, options: &Options, watcher: &mut dyn Watcher) -> Result<()> {
        let (scenario, processor) = (&source.scenario, options.processor()?);
        let world = if processor.uses_host_memory() { scenario.check_fits(&processor, options.band_rows)? } else { 0 };
        self.kept_detail().check_room(scenario, memory::available().saturating_sub(world))?;
        if source.tick() > 0 && self.tree.is_none() {
            let tick = text::grouped(source.tick());
            watcher.note(&format!("The family tree starts afresh at tick {tick}: its roots are the cells alive then."));
        }
        Ok(())
    }

    fn observe(&mut self, world: &mut Simulation) -> Result<()> {
        let tree = self.tree.get_or_insert(Phylogeny::empty(world, self.detail)?);
        if std::mem::take(&mut self.is_unmarked) { tree.mark(world) } else { tree.record(world) }
    }

    fn annex(&mut self, world: &mut Simulation) -> Result<Option<Annex>> {
        self.tree.as_mut().map(|tree| tree.annex(world)).transpose()
    }

    fn write(&mut self, position: usize, world: &mut Simulation, file: &mut dyn Write, path: &Path) -> Result<()> {
        let tree = self.tree.get_or_insert(Phylogeny::empty(world, self.detail)?);
        let (descent, plot) = match &mut self.of_whole_tree {
            Some(made) => made,
            unmade => {
                tree.conclude(world, self.detail.genomes)?;
                let made = unmade.insert((tree.descent(world), tree.muller_plot().unwrap_or_default()));
                tree.sample(world, self.sample.get())?;
                made
            }
        };
        match self.views[position] {
            View::Table => tree.table(world.tick()).write_csv(file),
            View::Newick => tree.write_newick(file),
            View::Descent => descent.write_csv(file),
            View::Muller => file.write_all(plot.as_bytes()),
        }
        .map_err(Error::writing(path))
    }
}
