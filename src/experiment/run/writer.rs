//! Files that only one model writes.

use std::io::Write;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use crate::exec::Options;
use crate::experiment::{Source, Watcher};
use crate::files::output::Output;
use crate::files::paths::Content;
use crate::io::legacy;
use crate::io::snapshot::Annex;
use crate::io::table::{self, Datum};
use crate::model::{Scenario, Statistics};
use crate::sim::Simulation;
use crate::{Error, Result};

/// What writes one file, or several that come from the same work. With no files, it only carries on what a snapshot has
/// gathered.
pub struct OutputWriter {
    pub files: Vec<OutputFile>,
    pub kind: WriterKind,
}

pub struct OutputFile {
    /// The flag that asked for it, with its dashes.
    pub flag: &'static str,
    pub path: PathBuf,
    /// `None` where the name has decided the format.
    pub content: Option<Content>,
}

pub enum WriterKind {
    /// One table, which gains rows on the ticks of the statistics.
    Rows(Series),
    Files(Box<dyn FileWriter>),
}

/// A table that grows as a world runs. Its first column is the tick.
#[derive(Clone)]
pub struct Series {
    pub columns: Vec<&'static str>,
    pub contents: Contents,
}

#[derive(Clone, Copy)]
pub enum Contents {
    /// A row of statistics for each tick, which a world can take without stopping.
    Statistics,
    /// Rows that are asked of a world that has stopped at the tick.
    Asked(fn(&mut Simulation) -> Result<Vec<Vec<Datum>>>),
}

impl Series {
    pub fn of_statistics(scenario: &Scenario) -> Self {
        Self { columns: table::columns_by_tick(scenario.columns()), contents: Contents::Statistics }
    }

    pub fn is_of_statistics(&self) -> bool {
        matches!(self.contents, Contents::Statistics)
    }

    /// The rows for the present tick.
    pub fn rows(&self, world: &mut Simulation) -> Result<Vec<Vec<Datum>>> {
        match self.contents {
            Contents::Statistics => world.row().map(|statistics| vec![Self::row_at(world.tick(), &statistics, world)]),
            Contents::Asked(rows) => rows(world),
        }
    }

    /// A table that counts only last ticks was begun by a program that wrote six decimals, and stays as it began.
    pub fn row_at(tick: u64, statistics: &Statistics, world: &Simulation) -> Vec<Datum> {
        let row = table::row_at(tick, statistics);
        if world.counts.is_some() { row } else { row.into_iter().map(legacy::with_six_decimals).collect() }
    }
}

/// What a run tells a writer.
pub trait FileWriter {
    /// How often it wants to see the world, if it gathers during the run.
    fn every(&self) -> Option<NonZeroU64> {
        None
    }

    /// The annex in which a snapshot keeps what it gathers.
    fn annex_name(&self) -> Option<&'static str> {
        None
    }

    /// Takes up what it had gathered in the source, if that is a snapshot. Returns the tick at which that began.
    fn carry_on(&mut self, _saved: &Source) -> Result<Option<u64>> {
        Ok(None)
    }

    /// Refuses what cannot be written, before the world exists.
    fn prepare(&self, _source: &Source, _options: &Options, _watcher: &mut dyn Watcher) -> Result<()> {
        Ok(())
    }

    /// Called at the start, and at each multiple of [`Self::every`].
    fn observe(&mut self, _world: &mut Simulation) -> Result<()> {
        Ok(())
    }

    /// What it has gathered, for a snapshot.
    fn annex(&mut self, _world: &mut Simulation) -> Result<Option<Annex>> {
        Ok(None)
    }

    /// Called at the end, for each of the writer's files by `position`. `path` is for errors.
    fn write(&mut self, position: usize, world: &mut Simulation, file: &mut dyn Write, path: &Path) -> Result<()>;
}

impl dyn FileWriter {
    /// Returns false where the file would hold a cell, and the world has died out. That is a result, and no failure.
    pub fn write_to(&mut self, output: &Output, position: usize, world: &mut Simulation) -> Result<bool> {
        match output.write(|file, path| self.write(position, world, file, path)) {
            Err(Error::Input(_)) if world.statistics()?.population() == 0 => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }
}

/// Most need only the final world.
impl<F: FnMut(&mut Simulation, &mut dyn Write, &Path) -> Result<()>> FileWriter for F {
    fn write(&mut self, _: usize, world: &mut Simulation, file: &mut dyn Write, path: &Path) -> Result<()> {
        self(world, file, path)
    }
}

impl OutputWriter {
    pub fn single(file: OutputFile, file_writer: impl FileWriter + 'static) -> Self {
        Self { files: vec![file], kind: WriterKind::Files(Box::new(file_writer)) }
    }
}
