//! A table that grows as a run goes on, and what becomes of a table that is already there.

use std::num::NonZeroU64;

use super::Series;
use crate::experiment::{Watcher, next_due};
use crate::io::output::Output;
use crate::io::previous::{self, Previous};
use crate::io::stats_file::{Earlier, StatsFile};
use crate::io::table::Datum;
use crate::sim::Simulation;
use crate::{Result, text};

/// Where a run stands among the ticks.
#[derive(Clone, Copy)]
pub struct Course {
    /// The tick at which its table should begin, if it is resumed.
    pub resumed_from: Option<u64>,
    pub start: u64,
    pub end: u64,
    pub every: NonZeroU64,
    /// How far past its last snapshot a killed run may have got.
    pub next_save: Option<u64>,
}

pub struct Rows {
    pub output: Output,
    pub series: Series,
    course: Course,
    /// A table to carry on, which stays untouched until a row shows whose it is.
    earlier: Option<Earlier>,
    file: Option<StatsFile>,
    last_tick: Option<u64>,
}

impl Rows {
    /// Changes no file.
    pub fn plan(output: Output, series: Series, course: Course) -> Result<Self> {
        let read = |path| Earlier::read(path, &series.columns, course.start, course.every);
        let earlier = output.existing().filter(|_| course.resumed_from.is_some()).map(read).transpose();
        let earlier = earlier.map_err(|error| error.of_file(output.path()))?;
        Ok(Self { output, series, course, earlier, file: None, last_tick: None })
    }

    /// Whether the file has anything but rows of this run's kind from its start up to tick `last`.
    pub fn holds_more_than(&self, last: u64) -> bool {
        let Course { start, every, .. } = self.course;
        let is_more = |earlier: Earlier| earlier.last_kept.is_some() || earlier.reaches(last + 1);
        self.output
            .existing()
            .is_some_and(|path| Earlier::read(path, &self.series.columns, start, every).map_or(true, is_more))
    }

    pub fn begin(&mut self, world: &mut Simulation, watcher: &mut dyn Watcher) -> Result<()> {
        let tick = world.tick();
        let row = self.series.rows(world)?.into_iter().next().unwrap_or_default();
        let is_open = |earlier: &Earlier| earlier.reaches(tick) && earlier.agrees(tick, &row).is_none();
        if !self.earlier.as_ref().is_some_and(is_open) {
            self.open(tick, &row, watcher)?;
        }
        let is_empty = self.file.is_some() && self.last_tick.is_none();
        if is_empty || tick % self.course.every == 0 { self.add(world, watcher) } else { Ok(()) }
    }

    pub fn add(&mut self, world: &mut Simulation, watcher: &mut dyn Watcher) -> Result<()> {
        if self.last_tick == Some(world.tick()) {
            return Ok(());
        }
        let rows = self.series.rows(world)?;
        self.append(world.tick(), &rows, watcher)
    }

    pub fn append(&mut self, tick: u64, rows: &[Vec<Datum>], watcher: &mut dyn Watcher) -> Result<()> {
        if self.file.is_none() {
            self.open(tick, rows.first().map_or(&[], Vec::as_slice), watcher)?;
        }
        self.last_tick = Some(tick);
        self.file.as_mut().map_or(Ok(()), |file| file.add(rows))
    }

    pub fn sync(&self) -> Result<()> {
        self.file.as_ref().map_or(Ok(()), StatsFile::sync)
    }

    /// `row` is this run's first at `tick`, by which an earlier table is judged.
    fn open(&mut self, tick: u64, row: &[Datum], watcher: &mut dyn Watcher) -> Result<()> {
        let Course { start, end, next_save, .. } = self.course;
        let name = self.output.path().display();
        let mut earlier = self.earlier.take();
        if let Some(found) = &earlier {
            let agrees = found.agrees(tick, row);
            let doubt = match agrees {
                Some(false) => {
                    Some(format!("is another run's table: its row for tick {} differs", text::grouped(tick)))
                }
                None if found.reaches(start) => Some("has later rows that cannot be checked".to_owned()),
                _ => {
                    found.reaches(end.max(next_save.unwrap_or(0)) + 1).then(|| "goes on past this run's end".to_owned())
                }
            };
            if let Some(doubt) = doubt {
                watcher.warn(&format!(
                    "{name} {doubt}. It is kept as {}",
                    Previous::keep([&self.output], previous::length)?
                ));
            }
            earlier.take_if(|found| agrees == Some(false) || found.last_kept.is_none());
        }
        if let Some([from, to]) = self.missing(earlier.as_ref(), tick).map(|ticks| ticks.map(text::grouped)) {
            watcher.warn(&format!("{name} has rows missing, from tick {from} to before tick {to}"));
        }
        self.last_tick = earlier.as_ref().and_then(|earlier| earlier.last_kept);
        self.file = Some(match &mut earlier {
            Some(earlier) => StatsFile::carry_on(&self.output, earlier)?,
            None => StatsFile::create(&self.output, &self.series.columns)?,
        });
        Ok(())
    }

    /// The first stretch of a resumed run for which the table will have no rows.
    fn missing(&self, earlier: Option<&Earlier>, tick: u64) -> Option<[u64; 2]> {
        let first = self.course.resumed_from.filter(|_| self.output.destination().is_some())?;
        let Some(Earlier { ticks: Some(ticks), last_kept: Some(last), gap, .. }) = earlier else {
            return (first < tick).then_some([first, tick]);
        };
        let after = |[before, to]: [u64; 2]| [next_due(before, self.course.every), to];
        let stretches = [Some([first, *ticks.start()]), gap.map(after), Some(after([*last, self.course.start]))];
        stretches.into_iter().flatten().find(|[from, to]| from < to)
    }
}
