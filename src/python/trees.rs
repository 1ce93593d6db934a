//! A world's family tree, as a table, a line of descent or a Muller plot.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;

use super::calls;
use super::values::{self, Columns};
use super::world::{Followed, World};
use crate::error::refuse;
use crate::evolution::Phylogeny;
use crate::experiment::evolution::phylogeny::Detail;
use crate::files::output::Output;
use crate::files::paths::Content;
use crate::{Error, Result, Simulation, text};

/// That of `run`.
const USUAL_EVERY: NonZeroU64 = NonZeroU64::MIN.saturating_add(9);

/// `TreeDetail` in `_trees.py`. What is `None` is as in any tree that the world has.
#[derive(Clone, Copy, FromPyObject)]
pub struct Wanted {
    every: Option<NonZeroU64>,
    genomes: Option<bool>,
    descent: bool,
    muller: bool,
}

impl Wanted {
    fn detail(self, tree: Option<&Phylogeny>) -> Detail {
        let had = tree.map(Phylogeny::detail);
        Detail {
            every: self.every.or(had.map(|it| it.every)).unwrap_or(USUAL_EVERY),
            genomes: self.genomes.or(had.map(|it| it.genomes)).unwrap_or(false),
            chains: self.descent,
            clades: self.muller,
        }
    }

    /// Gives `show` the tree that is being kept. If that will not do, one is found by running the world's history
    /// again, or else begun now. Also returns the ticks between its records.
    fn find<T: Send>(
        self,
        py: Python<'_>,
        world: &World,
        report: &Py<PyAny>,
        show: impl Fn(Phylogeny, &mut Simulation) -> Result<T> + Sync,
    ) -> PyResult<(T, NonZeroU64)> {
        let conclude = |mut tree: Phylogeny, world: &mut Simulation, detail: Detail| {
            tree.conclude(world, detail.genomes)?;
            Ok((show(tree, world)?, detail.every))
        };
        let found = world.with(py, |Followed { world, options, tree, warnings }| {
            world.scenario().heredity()?;
            let detail = self.detail(tree.as_ref());
            let tree = match tree {
                Some(tree) if tree.detail().covers(detail) && tree.detail().every == detail.every => tree,
                _ if let Some(timeline) = &world.history().timeline => {
                    return Ok(Err((Arc::clone(timeline), world.tick(), options.clone(), detail)));
                }
                Some(_) => refuse!("the family tree was not traced with all that this needs, and {CANNOT_RUN_AGAIN}"),
                None => {
                    let tree =
                        tree.insert(Phylogeny::begin_with(world, Detail { chains: true, clades: true, ..detail })?);
                    let tick = text::grouped(world.tick());
                    warnings.push(format!("the family tree starts only now, at tick {tick}, as {CANNOT_RUN_AGAIN}"));
                    tree
                }
            };
            conclude(tree.so_far(world)?, world, detail).map(Ok)
        })?;
        found.or_else(|(timeline, end, options, detail)| {
            calls::long(py, report, |watcher| {
                let mut again = Simulation::new(&timeline.origin, &options)?;
                let tree = Phylogeny::along(&timeline, &mut again, end, detail, |tick| watcher.runs_done(tick, end))?;
                conclude(tree, &mut again, detail)
            })
        })
    }
}

const CANNOT_RUN_AGAIN: &str = "this world cannot be run again: its edits are too large to carry, or it came from a \
    snapshot with no log of them. Call trace() before step()";

/// With `None`, it stops.
#[pyfunction]
pub fn trace(py: Python<'_>, world: &World, wanted: Option<Wanted>) -> PyResult<()> {
    world.with(py, |Followed { world, tree, .. }| {
        *tree = wanted.map(|wanted| Phylogeny::begin_with(world, wanted.detail(None))).transpose()?;
        Ok(())
    })
}

#[pyfunction]
pub fn phylogeny(
    py: Python<'_>,
    world: &World,
    wanted: Wanted,
    sample: u64,
    report: Py<PyAny>,
) -> PyResult<(Columns, NonZeroU64)> {
    let (table, every) = wanted.find(py, world, &report, |tree, world| tree.into_table(world, sample))?;
    Ok((values::columns(py, &table)?, every))
}

#[pyfunction]
pub fn descent(py: Python<'_>, world: &World, wanted: Wanted, report: Py<PyAny>) -> PyResult<(Columns, NonZeroU64)> {
    let (table, every) = wanted.find(py, world, &report, |tree, world| Ok(tree.descent(world)))?;
    Ok((values::columns(py, &table)?, every))
}

fn no_clades() -> Error {
    Error::input("this tree follows no clades")
}

#[pyfunction]
pub fn muller(py: Python<'_>, world: &World, wanted: Wanted, report: Py<PyAny>) -> PyResult<(Columns, NonZeroU64)> {
    let (table, every) = wanted.find(py, world, &report, |tree, _| tree.muller_table().ok_or_else(no_clades))?;
    Ok((values::columns(py, &table)?, every))
}

#[pyfunction]
pub fn muller_plot(py: Python<'_>, world: &World, wanted: Wanted, report: Py<PyAny>) -> PyResult<String> {
    wanted.find(py, world, &report, |tree, _| tree.muller_plot().ok_or_else(no_clades)).map(|(plot, _)| plot)
}

#[pyfunction]
pub fn save_plot(py: Python<'_>, svg: &str, path: PathBuf) -> PyResult<()> {
    calls::short(py, || {
        Content::SVG.check_name(&path)?;
        Output::hold(&path)?.write_text(svg)
    })
}
