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
use crate::model::Parameters;
use crate::models::life::files::{RleWriter, written_header};
use crate::models::life::pattern::{Frame, Run};
use crate::models::life::settings::{self, RULE};
use crate::sim::Simulation;
use crate::world::{Edges, Rect};
use crate::{Error, Result};

/// Chunks of Life hold whole rows, so no run is cut in two.
fn for_each_run(world: &mut Simulation, rect: Rect, mut visit: impl FnMut(Run) -> Result<()>) -> Result<()> {
    world.read(rect, |cells| {
        for (row, y) in cells.bytes.chunks(rect.width as usize).zip(cells.rect().y - rect.y..) {
            let mut x = 0;
            for alike in row.chunk_by(|a, b| a == b) {
                if alike[0] != 0 {
                    visit(Run { y, x, length: alike.len() as u32 })?;
                }
                x += alike.len() as u32;
            }
        }
        Ok(())
    })
}

/// The smallest rectangle around the living cells of `part`.
pub fn extent(world: &mut Simulation, part: Rect) -> Result<Option<Rect>> {
    let [mut west, mut north, mut east, mut south] = [u32::MAX, u32::MAX, 0, 0];
    for_each_run(world, part, |run| {
        [west, north, east, south] = [west.min(run.x), north.min(run.y), east.max(run.x + run.length), run.y + 1];
        Ok(())
    })?;
    Ok((east != 0).then(|| Rect::new(part.x + west, part.y + north, east - west, south - north)))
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
    let rect = match extent(world, part.unwrap_or(size.rect()))? {
        None if part.is_some() => refuse!("nothing is alive in the selection"),
        found => found.unwrap_or(Rect::new(size.width() / 2, size.height() / 2, 0, 0)),
    };
    let corner = [i64::from(rect.x) - i64::from(size.width() / 2), i64::from(rect.y) - i64::from(size.height() / 2)];
    let suffix = match scenario.edges() {
        _ if part.is_some() || scenario.horizon.is_some_and(|horizon| world.tick() <= horizon) => String::new(),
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
