//! The statistics file, and the fields of other tables.

use std::fs::{File, OpenOptions};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::output;
use crate::engine::Statistics;
use crate::{Error, Result};

const LONGEST_LINE: u64 = 1 << 16;

/// Someone's text as one field. An apostrophe keeps a spreadsheet from running it as a formula.
pub fn field(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    let text = if is_formula { format!("'{text}") } else { text.to_owned() };
    if text.contains([',', '"', '\n', '\r', ';', '\t']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

/// The names of the columns, with no line ending.
pub fn header(statistics: &Statistics) -> String {
    statistics.names().fold("tick".to_owned(), |line, name| line + "," + name)
}

pub fn row(tick: u64, statistics: &Statistics) -> String {
    statistics.0.iter().fold(tick.to_string(), |line, (_, value)| format!("{line},{value}"))
}

/// Rows go out as they come, so that a run can be watched and a killed one keeps them.
pub struct Table {
    path: PathBuf,
    file: File,
    last_tick: Option<u64>,
}

impl Table {
    pub fn create(path: &Path, columns: &Statistics) -> Result<Self> {
        let file = File::create(path).map_err(Error::writing(path))?;
        let mut table = Self { path: path.to_owned(), file, last_tick: None };
        table.write_line(header(columns))?;
        Ok(table)
    }

    /// Opens the table of a run that carries on from `tick`, dropping the rows that the run will write again.
    pub fn resume(path: &Path, columns: &Statistics, tick: u64) -> Result<Self> {
        if output::is_stream(path) || path.metadata().map_or(true, |found| found.len() == 0) {
            return Self::create(path, columns);
        }
        let mut file = OpenOptions::new().read(true).write(true).open(path).map_err(Error::writing(path))?;
        let (mut reader, mut line) = (BufReader::new(&file), Vec::new());
        let (mut kept_bytes, mut last_tick) = (0, None);
        for number in 1.. {
            line.clear();
            let read = reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
            read.map_err(|cause| Error::in_file(path, cause))?;
            let text = String::from_utf8_lossy(&line);
            if number == 1 && text.trim_start_matches('\u{FEFF}').trim_end() != header(columns) {
                return Err(Error::in_file(path, "its columns are not this run's, so it cannot be carried on"));
            }
            // A line with no ending was cut short when the run was killed.
            if !text.ends_with('\n') {
                break;
            }
            if number > 1 && !text.trim().is_empty() {
                match text.split(',').next().and_then(|first| first.parse::<u64>().ok()) {
                    Some(row_tick) if row_tick >= tick => break,
                    Some(row_tick) => last_tick = Some(row_tick),
                    None => return Err(Error::in_file(path, format!("line {number} does not start with a tick"))),
                }
            }
            kept_bytes += line.len() as u64;
        }
        if kept_bytes == 0 {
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
        self.write_line(row(tick, statistics))
    }

    fn write_line(&mut self, line: String) -> Result<()> {
        self.file.write_all((line + "\n").as_bytes()).map_err(Error::writing(&self.path))
    }

    /// Before a snapshot, so that no crash can leave the snapshot ahead of the table.
    pub fn sync(&self) -> Result<()> {
        if output::is_stream(&self.path) { Ok(()) } else { self.file.sync_data().map_err(Error::writing(&self.path)) }
    }
}
