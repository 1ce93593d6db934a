//! Pattern files, told apart by what is in them.

pub mod export;
mod macrocell;
mod pictures;
mod rle;

pub use rle::{RleWriter, written_frame};

use super::pattern::{Frame, Pattern, Run};
use super::rule::Rule;
use crate::error::refuse;
use crate::world::{Grid, Size};
use crate::{Error, Result, text};

/// Some 400 MiB while they are gathered.
const MOST_RUNS: usize = 1 << 24;
/// No coordinate in a real file comes near this, and sums of a few cannot overflow.
const FURTHEST: i64 = 1 << 61;

pub struct PatternFile {
    pub pattern: Pattern,
    /// The rule's name, without a suffix.
    pub rule: Option<String>,
    pub bounds: Option<Grid>,
}

/// A trimmed line, and its number.
type Line<'a> = (&'a str, usize);

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    text.lines().map(str::trim).zip(1..)
}

fn on_line<T>(number: usize, read: impl FnOnce() -> Result<T>) -> Result<T> {
    read().map_err(|cause| cause.of_line(number))
}

/// `None` if the text is no kind of pattern.
pub fn read(text: &str) -> Option<Result<PatternFile>> {
    let (opening, _) = lines(text).find(|(line, _)| !line.is_empty())?;
    let mut content = lines(text).map(|(line, _)| line).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let (first, opening) = (content.clone().next().unwrap_or_default(), opening.to_lowercase());
    let reader: fn(&str, &mut Reading) -> Result<()> = if opening.starts_with("[m2]") {
        macrocell::read
    } else if opening.starts_with("#mcell") {
        |_, _| Err(Error::on_line(1, "MCell files are not supported. Golly can save one as RLE"))
    } else if rle::is_header(first) {
        rle::read
    } else if opening.starts_with("#life 1.06") {
        pictures::read_coordinates
    } else if opening.starts_with("#life")
        || first.starts_with('!')
        || content.all(pictures::is_row) && !first.is_empty()
    {
        pictures::read_rows
    } else if rle::is_body(first) && (first.contains(['$', '!']) || text.trim_end().ends_with('!')) {
        rle::read
    } else {
        return None;
    };
    let mut reading = Reading::default();
    Some(reader(text, &mut reading).and_then(|()| reading.finish()))
}

/// What a reader has found so far.
#[derive(Default)]
struct Reading {
    /// A row, a column and a length, in the file's own coordinates.
    runs: Vec<[i64; 3]>,
    /// The least column and row, and one past the greatest.
    extent: Option<[i64; 4]>,
    /// Where the file's origin lies, counted from the middle of the world. Without it, the pattern is centred.
    origin: Option<[i64; 2]>,
    /// The size that the file claims, which decides where it is centred.
    declared: Option<[i64; 2]>,
    generation: u64,
    rule: Option<(Rule, Option<Grid>, usize)>,
}

impl Reading {
    fn set_rule(&mut self, given: &str, line: usize) -> Result<()> {
        let (rule, bounds) = Rule::parse(given)?;
        self.rule = Some((rule, bounds, line));
        Ok(())
    }

    /// Refuses a run that no world could hold before it takes any memory.
    fn add(&mut self, x: i64, y: i64, length: i64) -> Result<()> {
        let [west, north, east, south] = self.extent.unwrap_or([x, y, x, y]);
        let extent = [west.min(x), north.min(y), east.max(x + length), south.max(y + 1)];
        if (extent[2] - extent[0]).max(extent[3] - extent[1]) > Size::MAX_SIDE.into() {
            refuse!("the pattern is more than {} cells across, which no world holds", text::grouped(Size::MAX_SIDE));
        }
        if self.runs.len() == MOST_RUNS {
            return Err(too_many_runs());
        }
        self.extent = Some(extent);
        match self.runs.last_mut() {
            Some([row, start, so_far]) if (*row, *start + *so_far) == (y, x) => *so_far += length,
            _ => self.runs.push([y, x, length]),
        }
        Ok(())
    }

    fn finish(mut self) -> Result<PatternFile> {
        let [west, north, east, south] = self.extent.unwrap_or_default();
        self.runs.sort_unstable();
        let mut runs: Vec<Run> = Vec::new();
        for [y, x, length] in self.runs {
            let run = Run { y: (y - north) as u32, x: (x - west) as u32, length: length as u32 };
            match runs.last_mut() {
                Some(last) if last.y == run.y && last.x + last.length >= run.x => {
                    last.length = last.length.max(run.x + run.length - last.x)
                }
                _ => runs.push(run),
            }
        }

        let frame = Frame {
            corner: [0; 2],
            width: (east - west) as u32,
            height: (south - north) as u32,
            generation: self.generation,
        };
        let bounds = self.rule.as_ref().and_then(|(_, bounds, _)| *bounds);
        let truthful = self.declared.filter(|[width, height]| east <= *width && south <= *height);
        let origin = self.origin.or(truthful.map(|size| size.map(|side| -(side / 2)))).filter(|_| !runs.is_empty());
        let placed = origin.map(|[x, y]| Frame { corner: [x + west, y + north], ..frame });
        let frame = placed.unwrap_or(frame.centred());
        if let Some((_, Some(grid), line)) = &self.rule {
            on_line(*line, || frame.place_in(grid.size))?;
        }
        Ok(PatternFile { pattern: Pattern { frame, runs }, rule: self.rule.map(|(rule, ..)| rule.name), bounds })
    }
}

fn too_many_runs() -> Error {
    Error::Input(format!(
        "the pattern has more than {} runs of living cells, which is too many",
        text::grouped(MOST_RUNS as u64)
    ))
}

/// Two coordinates, with a comma or spaces between.
fn pair(given: &str) -> Result<[i64; 2]> {
    let parts = given.split([',', ' ', '\t']).filter(|part| !part.is_empty());
    match parts
        .map(|part| part.parse().ok().filter(|number| (-FURTHEST..FURTHEST).contains(number)))
        .collect::<Vec<_>>()[..]
    {
        [Some(x), Some(y)] => Ok([x, y]),
        _ => refuse!("{} is not a pair of coordinates", text::quoted(given.trim())),
    }
}

fn generation(given: &str) -> Result<u64> {
    match given.trim().replace(',', "").parse() {
        Ok(generation) if generation < 1 << 52 => Ok(generation),
        _ => refuse!("{} is not a generation from 0 to below 2⁵²", text::quoted(given.trim())),
    }
}
