//! A table that grows as a run goes on, and what becomes of a table that is already there.

use std::num::NonZeroU64;

use super::Series;
use super::state::{TableState, TableStates};
use crate::experiment::{Watcher, next_due};
use crate::files::output::Output;
use crate::files::previous::{self, Previous};
use crate::io::stats_file::{Earlier, StatsFile};
use crate::io::table::Datum;
use crate::sim::{Counts, Simulation};
use crate::{Result, text};

/// Where a run stands among the ticks.
#[derive(Clone, Copy)]
pub struct RunSpan {
    /// The tick at which its table should begin, if it is resumed.
    pub resumed_from: Option<u64>,
    pub start: u64,
    pub end: u64,
    pub every: NonZeroU64,
    /// How far past its last snapshot a killed run may have got.
    pub next_save: Option<u64>,
}

pub struct Rows {
    pub flag: &'static str,
    pub output: Output,
    pub series: Series,
    pub state: TableState,
    span: RunSpan,
    /// A table to carry on, which stays untouched until a row shows whose it is.
    earlier: Option<Earlier>,
    /// Set for an earlier table whose rows may have counted either their last ticks or all ticks.
    is_of_unknown_kind: bool,
    file: Option<StatsFile>,
    last_tick: Option<u64>,
}

impl Rows {
    /// Changes no file.
    pub fn plan(
        flag: &'static str,
        output: Output,
        series: Series,
        span: RunSpan,
        saved: &TableStates,
    ) -> Result<Self> {
        let known = saved.tables.get(flag).copied();
        // The next row counts from the table state, so any row after that has to go.
        let kept_before = known.map_or(span.start, |it| span.start.min(it.last_row + 1));
        let read = |path| Earlier::read(path, &series.columns, kept_before);
        let earlier = output.existing().filter(|_| span.resumed_from.is_some()).map(read).transpose();
        let earlier = earlier.map_err(|error| error.of_file(output.path()))?;
        let last_kept = earlier.as_ref().and_then(|it| it.last_kept);
        let every = earlier.as_ref().and_then(|it| it.last_interval).unwrap_or(span.every);
        let last_row = last_kept.filter(|_| span.start % every != 0).unwrap_or(span.start);
        let state = known.unwrap_or(TableState { first_row: 0, last_row, every, longest: every });
        let is_older =
            earlier.as_ref().and_then(|it| it.ticks.as_ref()).is_some_and(|it| *it.start() < state.first_row);
        let is_of_unknown_kind =
            series.is_of_statistics() && last_kept.is_some() && (is_older || !saved.knows_statistics());
        Ok(Self { flag, output, series, state, span, earlier, is_of_unknown_kind, file: None, last_tick: None })
    }

    /// Whether the file has anything but rows of this run's kind from its start up to tick `last`.
    pub fn holds_more_than(&self, last: u64) -> bool {
        let is_more = |earlier: Earlier| earlier.last_kept.is_some() || earlier.reaches(last + 1);
        let read = |path| Earlier::read(path, &self.series.columns, self.span.start);
        self.output.existing().is_some_and(|path| read(path).map_or(true, is_more))
    }

    /// Until the file is open, the world must stop at each row.
    pub fn is_open(&self) -> bool {
        self.file.is_some()
    }

    pub fn begin(&mut self, world: &mut Simulation, watcher: &mut dyn Watcher) -> Result<()> {
        let (tick, every) = (world.tick(), self.span.every);
        if self.earlier.as_ref().is_none_or(|earlier| earlier.last_kept.is_none()) {
            self.start_afresh(world);
        }
        let has_row = self.earlier.as_ref().is_some_and(|earlier| earlier.has_row_at(tick));
        // A row that only ended a run goes, as if that had never stopped, unless the interval changes there.
        let stays = self.state.last_row == tick || tick % every == 0 || has_row && self.state.every != every;
        if stays || has_row || self.is_of_unknown_kind || self.earlier.as_ref().is_none_or(|it| !it.reaches(tick)) {
            self.open(world, watcher)?;
        }
        (self.state.every, self.state.longest) = (every, self.state.longest.max(every));
        // Opening may have started the table afresh, and then its first row is due.
        if stays || self.state.last_row == tick {
            self.add(world, watcher)?;
            self.mark(world);
        }
        Ok(())
    }

    /// The first row of a table covers no ticks.
    fn start_afresh(&mut self, world: &mut Simulation) {
        let (tick, every) = (world.tick(), self.span.every);
        self.state = TableState { first_row: tick, last_row: tick, every, longest: every };
        if self.series.is_of_statistics() {
            world.counts = Some(Counts::FIRST);
        }
    }

    /// Notes that the present tick's rows stay.
    fn mark(&mut self, world: &mut Simulation) {
        self.state.last_row = world.tick();
        if self.series.is_of_statistics() {
            world.take_counts();
        }
    }

    pub fn add(&mut self, world: &mut Simulation, watcher: &mut dyn Watcher) -> Result<()> {
        if self.last_tick == Some(world.tick()) {
            return Ok(());
        }
        if !self.is_open() {
            self.open(world, watcher)?;
        }
        let rows = self.series.rows(world)?;
        self.append(world.tick(), &rows)
    }

    /// Does nothing to a table that is not open.
    pub fn append(&mut self, tick: u64, rows: &[Vec<Datum>]) -> Result<()> {
        let Some(file) = &mut self.file else { return Ok(()) };
        self.last_tick = Some(tick);
        if tick % self.span.every == 0 {
            self.state.last_row = tick;
        }
        file.add(rows)
    }

    pub fn sync(&self) -> Result<()> {
        self.file.as_ref().map_or(Ok(()), StatsFile::sync)
    }

    /// Judges any earlier table by this run's first row at the present tick.
    fn open(&mut self, world: &mut Simulation, watcher: &mut dyn Watcher) -> Result<()> {
        let (tick, name) = (world.tick(), self.output.path().display().to_string());
        let mut earlier = self.earlier.take();
        if let Some(found) = &earlier {
            let agrees = found.agrees(tick, self.series.rows(world)?.first().map_or(&[], Vec::as_slice));
            if let Some(warning) = self.find_warning(found, agrees, tick) {
                let copy = Previous::keep([&self.output], previous::length)?;
                watcher.warn(&format!("{name} {warning}. It is kept as {copy}"));
            }
            earlier.take_if(|found| self.is_of_unknown_kind || agrees == Some(false) || found.last_kept.is_none());
        }
        if let Some([from, to]) = self.missing(earlier.as_ref(), tick).map(|ticks| ticks.map(text::grouped)) {
            watcher.warn(&format!("{name} has rows missing, from tick {from} to before tick {to}"));
        }
        self.last_tick = earlier.as_ref().and_then(|earlier| earlier.last_kept);
        let Some(earlier) = &mut earlier else {
            self.start_afresh(world);
            self.file = Some(StatsFile::create(&self.output, &self.series.columns)?);
            return Ok(());
        };
        if self.series.is_of_statistics() && world.counts.is_none() {
            watcher.note(&format!(
                "An earlier cellarium began {name}, so each row's counts still cover its last tick only. In a new table \
                 they cover all ticks since the row before."
            ));
        }
        self.file = Some(StatsFile::carry_on(&self.output, earlier)?);
        Ok(())
    }

    /// Why a copy of an earlier table has to be kept, if it has.
    fn find_warning(&self, found: &Earlier, agrees: Option<bool>, tick: u64) -> Option<String> {
        let RunSpan { end, next_save, .. } = self.span;
        match agrees {
            _ if self.is_of_unknown_kind => Some("was not kept by the run that saved the snapshot".to_owned()),
            Some(false) => Some(format!("is another run's table: its row for tick {} differs", text::grouped(tick))),
            _ if found.has_later_rows_before(self.span.start) || agrees.is_none() && found.reaches(self.span.start) => {
                Some("has later rows that cannot be checked".to_owned())
            }
            _ => found.reaches(end.max(next_save.unwrap_or(0)) + 1).then(|| "goes on past this run's end".to_owned()),
        }
    }

    /// The first stretch of a resumed run for which the table will have no rows.
    fn missing(&self, earlier: Option<&Earlier>, tick: u64) -> Option<[u64; 2]> {
        let first = self.span.resumed_from.filter(|_| self.output.destination().is_some())?;
        let Some(Earlier { ticks: Some(ticks), last_kept: Some(last), widest_gap, .. }) = earlier else {
            return (first < tick).then_some([first, tick]);
        };
        let longest = self.state.longest;
        let gaps = widest_gap.iter().copied().chain([[*last, self.span.start]]);
        let gaps =
            gaps.filter(|[before, to]| to - before > longest.get()).map(|[before, to]| [next_due(before, longest), to]);
        [[first, *ticks.start()]].into_iter().chain(gaps).find(|[from, to]| from < to)
    }
}
