//! What every format's reader fills in.
//!
//! A file is read twice: once for its extent, and then straight into RLE, which is the smallest form that we have.

use super::{PatternFile, RleWriter};
use crate::error::refuse;
use crate::machine::memory;
use crate::models::life::pattern::{Frame, Pattern, Run};
use crate::models::life::rule::Rule;
use crate::world::{Grid, Size};
use crate::{Error, Result, text};

pub const MOST_RUNS: u64 = 1 << 24;
/// A pattern is kept as RLE in scenarios, snapshots and pictures, whose headers have a limit.
const LONGEST_RLE: usize = 60 << 20;

pub type Reader = fn(&str, &mut Reading) -> Result<()>;

#[derive(Default)]
pub struct Reading {
    /// Where the file's origin lies, counted from the middle of the world. Without it, the pattern is centred.
    pub origin: Option<[i64; 2]>,
    /// The size that the file claims, which decides where it is centred.
    pub declared: Option<[i64; 2]>,
    pub generation: u64,
    rule: Option<(Rule, Option<Grid>, usize)>,
    warnings: Vec<String>,
    /// The least column and row, and one past the greatest, in the file's own coordinates.
    extent: Option<[i64; 4]>,
    /// The row, column and length of a run that may yet grow.
    open: Option<[i64; 3]>,
    runs: u64,
    is_out_of_order: bool,
    sink: Option<Sink>,
}

/// Where runs go on the second reading.
enum Sink {
    Writer(RleWriter),
    ToSort(Vec<Run>),
}

impl Reading {
    pub fn of(text: &str, reader: Reader) -> Result<PatternFile> {
        let mut first = Self::default();
        reader(text, &mut first)?;
        let frame = first.frame()?;
        memory::check_room("the pattern", first.runs * (size_of::<Run>() as u64 + 4))?;
        let sink = match first.is_out_of_order {
            true => Sink::ToSort(Vec::with_capacity(first.runs as usize)),
            false => Sink::Writer(RleWriter::default()),
        };
        let mut second = Self { extent: first.extent, sink: Some(sink), ..Self::default() };
        reader(text, &mut second).and_then(|()| second.close_run())?;
        let body = match second.sink {
            Some(Sink::ToSort(runs)) => in_order(runs)?,
            Some(Sink::Writer(writer)) => writer,
            None => RleWriter::default(),
        };
        let (rule, bounds) = first.rule.map(|(rule, bounds, _)| (rule, bounds)).unzip();
        Ok(PatternFile {
            pattern: Pattern::new(frame, body.finish()),
            rule,
            bounds: bounds.flatten(),
            warnings: first.warnings,
        })
    }

    pub fn set_rule(&mut self, given: &str, line: usize) -> Result<()> {
        let (rule, bounds) = Rule::parse(given)?;
        self.rule = Some((rule, bounds, line));
        Ok(())
    }

    pub fn warn(&mut self, warning: &str) {
        if self.warnings.iter().all(|said| said != warning) {
            self.warnings.push(warning.to_owned());
        }
    }

    /// Refuses a run that no world could hold before it takes any memory.
    pub fn add(&mut self, x: i64, y: i64, length: i64) -> Result<()> {
        let [west, north, east, south] = self.extent.unwrap_or([x, y, x, y]);
        let extent = [west.min(x), north.min(y), east.max(x + length), south.max(y + 1)];
        if (extent[2] - extent[0]).max(extent[3] - extent[1]) > Size::PLANE.width().into() {
            return Err(too_wide());
        }
        self.extent = Some(extent);
        if let Some([row, start, so_far]) = &mut self.open {
            if (*row, *start + *so_far) == (y, x) {
                *so_far += length;
                return Ok(());
            }
            self.is_out_of_order |= (*row, *start + *so_far) > (y, x);
        }
        self.close_run()?;
        self.open = Some([y, x, length]);
        self.runs += 1;
        if self.runs > MOST_RUNS { Err(too_many_runs()) } else { Ok(()) }
    }

    fn close_run(&mut self) -> Result<()> {
        let (Some([y, x, length]), Some([west, north, ..])) = (self.open.take(), self.extent) else { return Ok(()) };
        let run = Run { y: (y - north) as u32, x: (x - west) as u32, length: length as u32 };
        match &mut self.sink {
            Some(Sink::Writer(writer)) => write(writer, run)?,
            Some(Sink::ToSort(runs)) => runs.push(run),
            None => {}
        }
        Ok(())
    }

    fn frame(&self) -> Result<Frame> {
        let [west, north, east, south] = self.extent.unwrap_or_default();
        let frame = Frame {
            corner: [0; 2],
            width: (east - west) as u32,
            height: (south - north) as u32,
            generation: self.generation,
        };
        let truthful = self.declared.filter(|[width, height]| east <= *width && south <= *height);
        let origin = self.origin.or(truthful.map(|size| size.map(|side| -(side / 2)))).filter(|_| self.runs > 0);
        let frame = origin.map_or(frame.centred(), |[x, y]| Frame { corner: [x + west, y + north], ..frame });
        if let Some((_, Some(grid), line)) = &self.rule {
            frame.place_in(grid.size).map_err(|error| error.of_line(*line))?;
        }
        Ok(frame)
    }
}

fn write(writer: &mut RleWriter, run: Run) -> Result<()> {
    writer.add(run);
    if writer.text.len() > LONGEST_RLE {
        refuse!("the pattern takes more than {} as RLE", text::bytes(LONGEST_RLE as u64));
    }
    Ok(())
}

/// Runs that touch or overlap become one.
fn in_order(mut runs: Vec<Run>) -> Result<RleWriter> {
    runs.sort_unstable();
    runs.dedup_by(|run, last| {
        let joins = last.y == run.y && last.x + last.length >= run.x;
        if joins {
            last.length = last.length.max(run.x + run.length - last.x);
        }
        joins
    });
    let mut writer = RleWriter::default();
    runs.into_iter().try_for_each(|run| write(&mut writer, run)).map(|()| writer)
}

fn too_wide() -> Error {
    Error::input(format!(
        "the pattern is more than {} cells across, which no world holds",
        text::grouped(Size::PLANE.width())
    ))
}

pub fn too_many_runs() -> Error {
    Error::input(format!(
        "the pattern has more than {} runs of living cells, which is too many",
        text::grouped(MOST_RUNS)
    ))
}
