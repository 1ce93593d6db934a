//! One run of a sweep, and the files that are kept of it.

use std::io::Write;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::experiment::many::Lane;
use crate::experiment::outputs::{OutputRequest, OutputSpec, OutputTable, PNG, SNAPSHOT};
use crate::experiment::{OutputWriter, Series, Source, WriterKind, next_due};
use crate::files::output::{Output, Replacement};
use crate::io::table::{self, Datum};
use crate::model::Counting;
use crate::sim::{Counts, Simulation};
use crate::{Error, Result};

/// All that it takes to do one run.
pub struct Task {
    pub source: Source,
    pub ticks: u64,
    pub every: NonZeroU64,
    /// What each row's counts cover.
    pub counting: Counting,
    pub files: Vec<(&'static OutputSpec, PathBuf)>,
    pub table: &'static OutputTable,
}

/// How a run went. It is the last line of the run's file.
#[derive(Serialize, Deserialize)]
pub struct Receipt {
    pub version: String,
    pub backend: String,
    pub device: String,
    pub digest: String,
}

/// A writer, with the file that its rows are going into if it has any.
struct OpenWriter(OutputWriter, Option<Replacement>);

impl OpenWriter {
    fn new(writer: OutputWriter) -> Result<Self> {
        let WriterKind::Rows(series) = &writer.kind else { return Ok(Self(writer, None)) };
        let path = &writer.files[0].path;
        let mut file = Output::now(path)?.replacement()?;
        table::heading(&series.columns).and_then(|line| file.write_all(&line)).map_err(Error::writing(path))?;
        Ok(Self(writer, Some(file)))
    }

    /// Ticks between its looks at the world, unless that is as for rows.
    fn own_interval(&self) -> Option<NonZeroU64> {
        if let WriterKind::Files(file_writer) = &self.0.kind { file_writer.every() } else { None }
    }

    fn observe(&mut self, world: &mut Simulation) -> Result<()> {
        match (&mut self.0.kind, &mut self.1) {
            (WriterKind::Rows(series), Some(file)) => {
                let written = series.rows(world)?.iter().try_for_each(|row| file.write_all(&table::line(row)?));
                written.map_err(Error::writing(&self.0.files[0].path))
            }
            (WriterKind::Files(file_writer), _) => file_writer.observe(world),
            _ => Ok(()),
        }
    }

    fn finish(self, world: &mut Simulation) -> Result<()> {
        let WriterKind::Files(mut file_writer) = self.0.kind else { return self.1.map_or(Ok(()), Replacement::commit) };
        for (position, wanted) in self.0.files.iter().enumerate() {
            file_writer.write_to(&Output::now(&wanted.path)?, position, world)?;
        }
        Ok(())
    }
}

impl Task {
    /// Gives `visit` the rows of `series` as they come, and writes the files at the end. `None` if it was stopped
    /// first.
    pub fn run(
        &self,
        mut lane: &Lane<'_>,
        series: &Series,
        mut visit: impl FnMut(Vec<Datum>) -> Result<()>,
    ) -> Result<Option<Simulation>> {
        let mut writers = (self.table.writers)(&OutputRequest {
            files: self.files.clone(),
            options: Default::default(),
            every: self.every,
        })?;
        writers.retain(|writer| !writer.files.is_empty());
        for writer in &mut writers {
            if let WriterKind::Files(file_writer) = &mut writer.kind {
                // A folder of an earlier version is finished as it began, with trees that start afresh.
                if self.counting == Counting::AllTicks {
                    file_writer.carry_on(&self.source)?;
                }
                file_writer.prepare(&self.source, lane.options, &mut ())?;
            }
        }
        let mut writers = writers.into_iter().map(OpenWriter::new).collect::<Result<Vec<_>>>()?;
        let mut world = self.source.start_in(lane.processor.clone(), lane.options, &mut lane)?;
        let (start, end) = (world.tick(), self.source.tick() + self.ticks);
        // Statistics alone are no reason to stop.
        let counting = series.is_of_statistics().then_some(self.every);
        world.counts = (counting.is_some() && self.counting == Counting::AllTicks).then_some(Counts::FIRST);
        let needs_stops = counting.is_none() || !writers.is_empty();
        let mut visited = None;
        loop {
            let tick = world.tick();
            let is_due = |every: NonZeroU64| tick == start || tick == end || tick % every == 0;
            if visited != Some(tick) && is_due(self.every) {
                series.rows(&mut world)?.into_iter().try_for_each(&mut visit)?;
            }
            let mut due = writers.iter_mut().filter(|it| is_due(it.own_interval().unwrap_or(self.every)));
            due.try_for_each(|it| it.observe(&mut world))?;
            if world.tick() == end {
                writers.into_iter().try_for_each(|it| it.finish(&mut world))?;
                self.keep_world(&mut world)?;
                world.color_faults.drain(..).for_each(|fault| _ = lane.color_fault.set(fault));
                return Ok(Some(world));
            }
            let intervals =
                writers.iter().filter_map(OpenWriter::own_interval).chain(needs_stops.then_some(self.every));
            let stop = intervals.map(|every| next_due(tick, every)).fold(end, u64::min);
            while world.tick() < stop {
                if lane.is_stopping() {
                    return Ok(None);
                }
                for (tick, statistics) in world.advance_slice(stop, counting)? {
                    visit(Series::row_at(tick, &statistics, &world))?;
                    visited = Some(tick);
                }
            }
        }
    }

    fn keep_world(&self, world: &mut Simulation) -> Result<()> {
        self.files.iter().try_for_each(|(spec, path)| match **spec {
            SNAPSHOT => world.save(path),
            PNG => world.write_png(&Output::now(path)?, 0, None).map(drop),
            _ => Ok(()),
        })
    }

    /// Writes its rows, and then its receipt. Returns false if it was stopped first.
    pub fn write(&self, lane: &Lane<'_>, file: &mut dyn Write, path: &Path) -> Result<bool> {
        let write_row =
            |row: Vec<Datum>| table::line(&row).and_then(|line| file.write_all(&line)).map_err(Error::writing(path));
        let statistics = Series::of_statistics(&self.source.scenario);
        let Some(mut world) = self.run(lane, &statistics, write_row)? else { return Ok(false) };
        let receipt = Receipt {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            backend: world.backend().to_string(),
            device: world.device(),
            digest: world.digest()?.to_string(),
        };
        serde_json::to_writer(&mut *file, &receipt).map_err(Error::writing(path))?;
        writeln!(file).map_err(Error::writing(path)).map(|()| true)
    }
}
