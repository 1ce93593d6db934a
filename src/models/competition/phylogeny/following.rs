//! A tree that stays with its world through edits, forks and snapshots.

use std::num::NonZeroU64;

use super::{Detail, NONE, Phylogeny};
use crate::io::table::Table;
use crate::machine::memory;
use crate::sim::Simulation;
use crate::{Error, Result};

impl Phylogeny {
    pub(crate) const ANNEX: &str = super::annex::NAME;

    /// As [`Self::begin`], perhaps with each ancestor's genome.
    pub(crate) fn begin_with(world: &mut Simulation, every: NonZeroU64, genomes: bool) -> Result<Self> {
        let detail = Detail { every, genomes, chains: false, clades: false };
        detail.check_room(world.scenario().size(), memory::available())?;
        let mut tree = Self::empty(Self::identity(world), detail);
        tree.record(world).map(|()| tree)
    }

    /// For a world that has just been read from the snapshot with this annex.
    pub(crate) fn restored(annex: &[u8], world: &mut Simulation) -> Result<Self> {
        let mut tree = Self::from_annex(annex, Self::identity(world))?;
        tree.check_follows(world)?;
        tree.mark(world).map(|()| tree)
    }

    /// Marks each cell with its own site, so that the marks can be lost and made again by [`Self::mark`].
    pub(super) fn settle(&mut self, world: &mut Simulation) -> Result<()> {
        self.trace(world, |_, _, _, ancestor| ancestor)
    }

    /// A cell that has another founder than its site's had is not that one, and has no ancestor.
    pub(super) fn mark(&mut self, world: &mut Simulation) -> Result<()> {
        self.trace(world, |tree, site, cell, _| {
            let leaf = tree.leaves[site as usize];
            if tree.nodes.get(leaf as usize).is_some_and(|node| node.founder == cell.founder) { leaf } else { NONE }
        })
    }

    /// Lets `edit` change cells, which wipes their marks. New cells become roots.
    pub(crate) fn through<T>(
        &mut self,
        world: &mut Simulation,
        edit: impl FnOnce(&mut Simulation) -> Result<T>,
    ) -> Result<T> {
        self.settle(world)?;
        let branch = world.history().branch;
        let outcome = edit(world);
        if world.history().branch != branch && !matches!(outcome, Err(Error::Device(_))) {
            self.mark(world)?;
            self.record_again(world)?;
        }
        outcome
    }

    /// The same for `fork`, whose cells are those of `world`.
    pub(crate) fn forked(&mut self, world: &mut Simulation, fork: &mut Simulation) -> Result<Self> {
        self.settle(world)?;
        let mut tree = self.clone();
        tree.mark(fork).map(|()| tree)
    }

    /// As [`Self::into_table`], for a tree that goes on.
    pub(crate) fn table_so_far(&mut self, world: &mut Simulation, sample: u64) -> Result<Table> {
        self.settle(world)?;
        self.clone().into_table(world, sample)
    }
}
