//! A table with rows for each of some ticks, such as `--stats` writes.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::num::NonZeroU64;
use std::ops::RangeInclusive;
use std::path::Path;

use super::table::{self, Datum};
use crate::files::output::Output;
use crate::{Error, Result};

/// Enough to tell a file of another kind without reading it all.
const LONGEST_HEADING: u64 = 1 << 16;

/// Rows go out as they come, so that a run can be watched and a killed one keeps them.
pub struct StatsFile {
    output: Output,
    file: File,
}

impl StatsFile {
    pub fn create(output: &Output, columns: &[&str]) -> Result<Self> {
        Self::open(output, 0, |file| file.write_all(&table::heading(columns)?))
    }

    /// Carries on after the rows that `earlier` found before its tick. If that file has been renamed, they are copied.
    pub fn carry_on(output: &Output, earlier: &mut Earlier) -> Result<Self> {
        if output.existing().is_some() {
            return Self::open(output, earlier.kept_bytes, |_| Ok(()));
        }
        Self::open(output, 0, |file| {
            earlier.file.rewind()?;
            io::copy(&mut (&earlier.file).take(earlier.kept_bytes), file).map(drop)
        })
    }

    fn open(output: &Output, length: u64, start: impl FnOnce(&mut File) -> io::Result<()>) -> Result<Self> {
        let open = || {
            let mut file = output.open()?;
            if output.destination().is_some() {
                // This file is written in place, so a hard link is a way round the lock on its name. Windows would
                // keep readers out too.
                if cfg!(unix) && matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
                    return Err(crate::files::output::busy());
                }
                file.set_len(length).and_then(|()| file.seek(SeekFrom::End(0)))?;
            }
            start(&mut file).map(|()| file)
        };
        Ok(Self { output: output.clone(), file: open().map_err(Error::writing(output.path()))? })
    }

    /// In one write, so that a tick's rows are all there or none.
    pub fn add(&mut self, rows: &[Vec<Datum>]) -> Result<()> {
        let mut add = || {
            let lines = rows.iter().map(table::line).collect::<io::Result<Vec<_>>>()?;
            // Where a lock excludes nobody, the length shows that another run has been here.
            if self.output.destination().is_some() && self.file.metadata()?.len() != self.file.stream_position()? {
                return Err(crate::files::output::busy());
            }
            self.file.write_all(&lines.concat())
        };
        add().map_err(Error::writing(self.output.path()))
    }

    /// Before a snapshot, so that no crash can leave the snapshot ahead of the table.
    pub fn sync(&self) -> Result<()> {
        self.output.destination().map_or(Ok(()), |_| self.file.sync_data()).map_err(Error::writing(self.output.path()))
    }
}

/// What a table already holds, as seen from the tick at which a run starts.
pub struct Earlier {
    file: File,
    /// The ticks of its first and last rows.
    pub ticks: Option<RangeInclusive<u64>>,
    /// The last row before the run's tick, and where it ends.
    pub last_kept: Option<u64>,
    kept_bytes: u64,
    /// Of the rows before that tick: the two neighbours that are furthest apart, and how far apart the last two are.
    pub widest_gap: Option<[u64; 2]>,
    pub last_interval: Option<NonZeroU64>,
    /// The first row of each of the first two ticks from that one on.
    ahead: Vec<(u64, Vec<Datum>)>,
}

impl Earlier {
    pub fn read(path: &Path, columns: &[&str], tick: u64) -> Result<Self> {
        let unreadable = |cause: io::Error| Error::input(cause);
        let mut file = &File::open(path).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len();
        let heading = table::reader(file.take(LONGEST_HEADING)).into_byte_records().next().and_then(Result::ok);
        let names = columns.iter().map(|name| name.as_bytes());
        if heading.is_none_or(|heading| !heading.iter().map(<[u8]>::trim_ascii).eq(names)) {
            return Err(Error::input("its columns are not this run's, so it cannot be carried on"));
        }
        let kept = file.rewind().and_then(|()| file.try_clone()).map_err(unreadable)?;
        let mut this = Self {
            file: kept,
            ticks: None,
            last_kept: None,
            kept_bytes: 0,
            widest_gap: None,
            last_interval: None,
            ahead: Vec::new(),
        };
        // Lines end at `\n` whatever comes before it, so that a row's end is the next one's start. A last one with no
        // ending was cut short when the run was killed, and shows by running into this extra byte.
        let mut rows = csv::ReaderBuilder::new()
            .flexible(true)
            .terminator(csv::Terminator::Any(b'\n'))
            .trim(csv::Trim::All)
            .from_reader(file.chain(&b" "[..]));
        let mut row = csv::ByteRecord::new();
        while rows.read_byte_record(&mut row).map_err(|cause| unreadable(cause.into()))?
            && rows.position().byte() <= length
        {
            match str::from_utf8(&row[0]).ok().and_then(|first| first.parse::<u64>().ok()) {
                Some(at) if at < tick && !this.reaches(tick) => this.keep(at, rows.position().byte()),
                Some(at) => this.look_ahead(at, &row, columns.len()),
                // A crash may leave anything after the last snapshot.
                None if row.as_slice().is_empty() || this.reaches(tick) => {}
                None => {
                    return Err(Error::on_line(rows.position().line() as usize - 1, "it does not start with a tick"));
                }
            }
        }
        Ok(this)
    }

    /// Whether it has a row at `tick` or later.
    pub fn reaches(&self, tick: u64) -> bool {
        self.ticks.as_ref().is_some_and(|ticks| *ticks.end() >= tick)
    }

    /// Whether the first rows that are not kept include one for `tick`.
    pub fn has_row_at(&self, tick: u64) -> bool {
        self.ahead.iter().any(|(at, _)| *at == tick)
    }

    /// Whether any row that is not kept comes before `tick`.
    pub fn has_later_rows_before(&self, tick: u64) -> bool {
        self.ahead.iter().any(|(at, _)| *at < tick)
    }

    fn extend_to(&mut self, at: u64) {
        self.ticks = Some(self.ticks.as_ref().map_or(at..=at, |ticks| *ticks.start()..=at.max(*ticks.end())));
    }

    fn keep(&mut self, at: u64, end: u64) {
        if let Some(before) = self.last_kept.replace(at).filter(|before| *before < at) {
            self.last_interval = NonZeroU64::new(at - before);
            self.widest_gap = self.widest_gap.filter(|[from, to]| to - from >= at - before).or(Some([before, at]));
        }
        self.kept_bytes = end;
        self.extend_to(at);
    }

    fn look_ahead(&mut self, at: u64, row: &csv::ByteRecord, width: usize) {
        if self.ahead.len() < 2 && row.len() == width && self.ahead.iter().all(|(known, _)| *known != at) {
            self.ahead.push((at, table::data(row)));
        }
        self.extend_to(at);
    }

    /// Whether it has these figures for `tick`, as nearly as a spreadsheet would keep them. `None` with no such row.
    pub fn agrees(&self, tick: u64, row: &[Datum]) -> Option<bool> {
        let is_near = |(ours, theirs): (&Datum, &Datum)| match (ours, ours.number().zip(theirs.number())) {
            // A world that has moved to the endless plane no longer has a value for a share of its sites.
            (Datum::Text(_) | Datum::Missing, _) => true,
            (Datum::Number(_), Some((ours, theirs))) => (ours - theirs).abs() <= 1e-5 * ours.abs().max(1.0),
            (_, Some((ours, theirs))) => ours == theirs,
            (_, None) => ours == theirs,
        };
        self.ahead.iter().find(|(at, _)| *at == tick).map(|(_, theirs)| row.iter().zip(theirs).all(is_near))
    }
}
