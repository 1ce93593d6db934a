//! Writing a world out as a pattern.

use std::io::Write;
use std::path::Path;

use crate::error::refuse;
use crate::exec::Options;
use crate::experiment::Watcher;
use crate::experiment::outputs::{OutputSpec, OutputTable};
use crate::experiment::run::{FileWriter, OutputWriter};
use crate::experiment::source::Source;
use crate::files::paths::Content;
use crate::model::{Cells, Parameters};
use crate::models::life::files::{RleWriter, written_header};
use crate::models::life::pattern::{Frame, Run};
use crate::models::life::settings::{self, RULE};
use crate::sim::Simulation;
use crate::world::{Edges, Rect, Site, Size};
use crate::{Error, Result};

/// Shows `visit` the runs within `rect` in row order, counted from its corner.
fn for_each_run(world: &mut Simulation, rect: Rect, mut visit: impl FnMut(Run) -> Result<()>) -> Result<()> {
    // On the plane, several chunks lie side by side, and a run may go on from one to the next.
    for abreast in world.chunks(rect).chunk_by(|one, next| one.y == next.y) {
        let pieces = abreast.iter().map(|chunk| world.read_chunk(*chunk)).collect::<Result<Vec<_>>>()?;
        let mut runs = Vec::new();
        for (row, y) in abreast[0].rows().enumerate() {
            for cells in &pieces {
                let Rect { x, width, .. } = cells.rect();
                let records = &cells.bytes[row * width as usize..][..width as usize];
                add_runs(records, Site::new(x - rect.x, y - rect.y), &mut runs);
            }
            runs.drain(..).try_for_each(&mut visit)?;
        }
    }
    Ok(())
}

/// `records` are a piece of a row, from the site `first` on.
fn add_runs(records: &[u8], first: Site, runs: &mut Vec<Run>) {
    if Cells::is_empty_record(records) {
        return;
    }
    let Site { mut x, y } = first;
    for alike in records.chunk_by(|a, b| a == b) {
        let length = alike.len() as u32;
        match runs.last_mut() {
            _ if alike[0] == 0 => {}
            Some(last) if last.x + last.length == x => last.length += length,
            _ => runs.push(Run { y, x, length }),
        }
        x += length;
    }
}

/// The smallest rectangle around the living cells of `part`.
pub fn bounding_box(world: &mut Simulation, part: Rect) -> Result<Option<Rect>> {
    if part == Size::PLANE.rect() {
        return Ok(world.extent_if_any());
    }
    let mut found: Option<Rect> = None;
    for_each_run(world, part, |run| {
        let sites = Rect::new(part.x + run.x, part.y + run.y, run.length, 1);
        found = Some(found.map_or(sites, |so_far| so_far.union(sites)));
        Ok(())
    })?;
    Ok(found)
}

/// Refuses a rule whose files Golly, and so this program, would read as another world.
pub fn check_rule(parameters: &Parameters) -> Result<()> {
    let rule = settings::rule(parameters)?;
    if rule.fills_empty_space_for_good() {
        refuse!(
            "a pattern file cannot hold a world of {}, since Golly reads a rule with B0 and S8 as its inverse, {}. Run \
             that, or write a snapshot or arrays",
            rule.name,
            rule.inverted().name
        );
    }
    Ok(())
}

/// Reads the world twice, first for its frame, so that memory does not grow with the pattern. A `part` is a pattern
/// for any world, so it has no place, no tick and no edges.
pub fn write_part(world: &mut Simulation, part: Option<Rect>, file: &mut dyn Write, path: &Path) -> Result<()> {
    let (scenario, size) = (world.scenario().clone(), world.scenario().size());
    check_rule(&scenario.parameters)?;
    let rect = match bounding_box(world, part.unwrap_or(size.rect()))? {
        None if part.is_some() => refuse!("nothing is alive in the selection"),
        found => found.unwrap_or(Rect::new(size.width() / 2, size.height() / 2, 0, 0)),
    };
    let corner = [i64::from(rect.x) - i64::from(size.width() / 2), i64::from(rect.y) - i64::from(size.height() / 2)];
    let suffix = match scenario.edges() {
        _ if part.is_some() => String::new(),
        Edges::Plane => String::new(),
        Edges::Torus => format!(":T{},{}", size.width(), size.height()),
        Edges::Walls => format!(":P{},{}", size.width(), size.height()),
    };
    let frame = Frame { corner, width: rect.width, height: rect.height, generation: world.tick() };
    let frame = if part.is_some() { Frame { generation: 0, ..frame.centred() } } else { frame };
    let mut writer = RleWriter::default();
    writer.text = written_header(frame, Some(&format!("{}{suffix}", scenario.parameters.get(&RULE))));
    for_each_run(world, rect, |run| {
        writer.add(run);
        let written = file.write_all(writer.text.as_bytes());
        writer.text.clear();
        written.map_err(Error::writing(path))
    })?;
    writeln!(file, "{}", writer.finish()).map_err(Error::writing(path))
}

pub static OUTPUTS: OutputTable = OutputTable {
    files: &[PATTERN],
    options: &[],
    writers: |request| {
        let content = Some(Content { what: "RLE", extensions: &["rle"] });
        let paths = request.files.iter().filter(|(spec, _)| **spec == PATTERN);
        Ok(paths.map(|(spec, path)| OutputWriter::single(spec.at(path.clone(), content), PatternWriter)).collect())
    },
};

const PATTERN: OutputSpec =
    OutputSpec::new("pattern", "rle").with_flag("--pattern-out", "FILE.rle", "Write the final pattern");

struct PatternWriter;

impl FileWriter for PatternWriter {
    fn prepare(&self, source: &Source, _: &Options, _: &mut dyn Watcher) -> Result<()> {
        check_rule(&source.scenario.parameters)
    }

    fn write(&mut self, _: usize, world: &mut Simulation, file: &mut dyn Write, path: &Path) -> Result<()> {
        write_part(world, None, file, path)
    }
}
