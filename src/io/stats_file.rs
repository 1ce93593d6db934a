//! The file that `--stats` writes.

use std::fs::{File, OpenOptions};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::{output, table};
use crate::model::Statistics;
use crate::{Error, Result};

/// Enough to tell a file of another kind without reading it all.
const LONGEST_HEADING: u64 = 1 << 16;

/// Rows go out as they come, so that a run can be watched and a killed one keeps them.
pub struct StatsFile {
    path: PathBuf,
    file: File,
    last_tick: Option<u64>,
}

impl StatsFile {
    pub fn create(path: &Path, columns: &[&str]) -> Result<Self> {
        let create = || {
            let mut file = File::create(path)?;
            file.write_all(&table::heading(columns)?).map(|()| file)
        };
        Ok(Self { path: path.to_owned(), file: create().map_err(Error::writing(path))?, last_tick: None })
    }

    /// Opens the table of a run that carries on from `tick`, dropping the rows that the run will write again.
    pub fn resume(path: &Path, columns: &[&str], tick: u64) -> Result<Self> {
        if output::is_stream(path) || path.metadata().map_or(true, |found| found.len() == 0) {
            return Self::create(path, columns);
        }
        let mut file = OpenOptions::new().read(true).write(true).open(path).map_err(Error::writing(path))?;
        let (kept_bytes, last_tick) = rows_before(&file, columns, tick).map_err(|error| error.of_file(path))?;
        if last_tick.is_none() {
            return Self::create(path, columns);
        }
        file.set_len(kept_bytes).and_then(|()| file.seek(SeekFrom::End(0))).map_err(Error::writing(path))?;
        Ok(Self { path: path.to_owned(), file, last_tick })
    }

    /// The tick of the last row, if there is one.
    pub fn last_tick(&self) -> Option<u64> {
        self.last_tick
    }

    pub fn add(&mut self, tick: u64, statistics: &Statistics) -> Result<()> {
        self.last_tick = Some(tick);
        let line = table::line(&table::row_at(tick, statistics));
        line.and_then(|line| self.file.write_all(&line)).map_err(Error::writing(&self.path))
    }

    /// Before a snapshot, so that no crash can leave the snapshot ahead of the table.
    pub fn sync(&self) -> Result<()> {
        if output::is_stream(&self.path) { Ok(()) } else { self.file.sync_data().map_err(Error::writing(&self.path)) }
    }
}

/// The length of the part whose whole rows come before `tick`, and the tick of the last of them.
fn rows_before(mut file: &File, columns: &[&str], tick: u64) -> Result<(u64, Option<u64>)> {
    let unreadable = |cause: std::io::Error| Error::Input(cause.to_string());
    let length = file.metadata().map_err(unreadable)?.len();
    let heading = table::reader(file.take(LONGEST_HEADING)).into_byte_records().next().and_then(Result::ok);
    if heading.is_none_or(|heading| !heading.iter().map(<[u8]>::trim_ascii).eq(columns.iter().map(|it| it.as_bytes())))
    {
        return Err(Error::Input("its columns are not this run's, so it cannot be carried on".to_owned()));
    }
    file.rewind().map_err(unreadable)?;
    // Lines end at `\n` whatever comes before it, so that a row's end is the next one's start. A last one with no
    // ending was cut short when the run was killed, and shows by running into this extra byte.
    let mut rows = csv::ReaderBuilder::new()
        .flexible(true)
        .terminator(csv::Terminator::Any(b'\n'))
        .trim(csv::Trim::All)
        .from_reader(file.chain(&b" "[..]));
    let mut row = csv::ByteRecord::new();
    let mut kept = (0, None);
    while rows.read_byte_record(&mut row).map_err(|cause| unreadable(cause.into()))? && rows.position().byte() <= length
    {
        if row.as_slice().is_empty() {
            continue;
        }
        match str::from_utf8(&row[0]).ok().and_then(|first| first.parse::<u64>().ok()) {
            Some(row_tick) if row_tick >= tick => break,
            Some(row_tick) => kept = (rows.position().byte(), Some(row_tick)),
            None => return Err(Error::on_line(rows.position().line() as usize - 1, "it does not start with a tick")),
        }
    }
    Ok(kept)
}
