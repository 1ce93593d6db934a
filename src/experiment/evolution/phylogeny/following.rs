//! A tree that stays with its world through edits, forks and snapshots.

use std::sync::Arc;

use super::{Detail, NONE, Phylogeny};
use crate::error::refuse;
use crate::machine::memory;
use crate::sim::{Command, Entry, Player, Simulation, Timeline};
use crate::{Error, Result, text};

impl Phylogeny {
    pub(crate) const ANNEX: &str = super::annex::NAME;

    pub(crate) fn detail(&self) -> Detail {
        self.detail
    }

    /// As [`Self::begin`], for a tree that may record more.
    pub(crate) fn begin_with(world: &mut Simulation, detail: Detail) -> Result<Self> {
        detail.check_room(world.scenario(), memory::available())?;
        let mut tree = Self::empty(world, detail)?;
        tree.record(world).map(|()| tree)
    }

    /// The tree of a whole history. `world` is at the timeline's origin, and is taken to tick `end`. `carry_on` is told
    /// each tick that it reaches.
    pub(crate) fn along(
        timeline: &Timeline,
        world: &mut Simulation,
        end: u64,
        detail: Detail,
        carry_on: impl FnMut(u64) -> bool,
    ) -> Result<Self> {
        let mut tracer = Tracer { tree: Self::begin_with(world, detail)?, carry_on };
        world.play(timeline.entries(), &mut 0, end, &mut tracer)?;
        Ok(tracer.tree)
    }

    /// Reads a tree from a snapshot's annex, for the world that has just been read from that snapshot.
    pub(crate) fn restored(annex: &[u8], world: &mut Simulation) -> Result<Self> {
        let mut tree = Self::from_annex(annex, world.history().first_seed, world.scenario())?;
        tree.check_follows(world)?;
        tree.mark(world).map(|()| tree)
    }

    /// Marks each cell with its own site, so that the marks can be lost and made again by [`Self::mark`].
    pub(crate) fn settle(&mut self, world: &mut Simulation) -> Result<()> {
        self.trace(world, |_, _, _, ancestor| ancestor)
    }

    /// Marks each cell with its own site again. A cell whose founder differs from the one recorded there is new, so it
    /// has no ancestor.
    pub(crate) fn mark(&mut self, world: &mut Simulation) -> Result<()> {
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
            self.take_heredity_of(world)?;
            self.mark(world)?;
            self.record_again(world)?;
        }
        outcome
    }

    /// An edit may have changed the world's model file.
    fn take_heredity_of(&mut self, world: &Simulation) -> Result<()> {
        let heredity = world.scenario().heredity()?;
        if self.detail.genomes && heredity.layout() != self.heredity.layout() {
            let tick = text::grouped(world.tick());
            refuse!("`Cell` was given other fields at tick {tick}, so a tree cannot have genomes from before that");
        }
        self.heredity = heredity;
        Ok(())
    }

    /// A copy of the tree for `fork`, whose cells are those of `world`.
    pub(crate) fn forked(&mut self, world: &mut Simulation, fork: &mut Simulation) -> Result<Self> {
        self.settle(world)?;
        let mut tree = self.clone();
        tree.mark(fork).map(|()| tree)
    }

    /// A copy to be [concluded](Self::conclude), while this one goes on.
    pub(crate) fn so_far(&mut self, world: &mut Simulation) -> Result<Self> {
        self.settle(world).map(|()| self.clone())
    }
}

/// Keeps a tree while its world goes along a timeline.
struct Tracer<F> {
    tree: Phylogeny,
    carry_on: F,
}

impl<F: FnMut(u64) -> bool> Player for Tracer<F> {
    fn advance(&mut self, world: &mut Simulation, end: u64) -> Result<()> {
        let start = world.tick();
        self.tree.advance(world, end - start, |progress| (self.carry_on)(start + progress.done))
    }

    fn apply(
        &mut self,
        world: &mut Simulation,
        entries: &[Arc<Entry>],
        apply: &mut dyn FnMut(&mut Simulation) -> Result<()>,
    ) -> Result<()> {
        let keeps_marks = entries.iter().all(|entry| matches!(entry.command, Command::Configure { .. }));
        if keeps_marks { apply(world) } else { self.tree.through(world, apply) }
    }
}
