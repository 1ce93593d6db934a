//! Patterns in the hand: their outlines, and turning them.

use crate::error::refuse;
use crate::experiment::models::life::{bounding_box, write_part};
use crate::models::life::files::{PatternFile, RleWriter};
use crate::models::life::pattern::{Frame, Pattern, Run};
use crate::models::life::settings::RULE;
use crate::viewer::{Outline, Patterns, Stamp};
use crate::world::{Rect, Site};
use crate::{Result, text};

const MOST_DRAWN: usize = 20_000;
const MOST_TURNED: usize = 4_000_000;

pub const PATTERNS: Patterns = Patterns {
    extension: "rle",
    write: write_part,
    extent: |world| bounding_box(world, world.scenario().size().rect()),
    read,
    turn: |given| moved(given, |[x, y], [_, last_row]| [last_row - y, x]),
    mirror: |given| moved(given, |[x, y], [last_column, _]| [last_column - x, y]),
};

fn read(given: &str) -> Result<Stamp> {
    let PatternFile { pattern, rule, warnings, .. } = Pattern::read_file(given)?;
    let setting = rule.map(|rule| (RULE.name(), rule.name));
    Ok(Stamp { pattern: given.to_owned(), outline: outline(&pattern, MOST_DRAWN), warnings, setting })
}

fn outline(pattern: &Pattern, most: usize) -> Outline {
    let whole = Rect::new(0, 0, pattern.frame.width, pattern.frame.height);
    Outline { sides: [whole.width, whole.height], sites: pattern.sites_within(whole, whole).take(most).collect() }
}

/// `to` takes a site and the frame's last.
fn moved(given: &str, to: fn([u32; 2], [u32; 2]) -> [u32; 2]) -> Result<String> {
    let Outline { sides, sites } = outline(&Pattern::read(given)?, MOST_TURNED + 1);
    if sites.len() > MOST_TURNED {
        refuse!("a stamp of over {} cells cannot be turned", text::grouped(MOST_TURNED as u64));
    }
    let run = |site: Site| {
        let [x, y] = to([site.x, site.y], sides.map(|side| side - 1));
        Run { y, x, length: 1 }
    };
    let mut runs: Vec<Run> = sites.into_iter().map(run).collect();
    runs.sort_unstable();
    let (mut writer, mut frame) = (RleWriter::default(), Frame::default());
    for row in runs.chunk_by(|one, next| (one.y, one.x + 1) == (next.y, next.x)) {
        let run = Run { length: row.len() as u32, ..row[0] };
        (frame.width, frame.height) = (frame.width.max(run.x + run.length), run.y + 1);
        writer.add(run);
    }
    Ok(Pattern::new(frame.centred(), writer.finish()).into_parameter())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_is_clockwise_and_four_of_them_or_two_mirrorings_change_nothing() {
        let sites = |given: &str| read(given).map(|it| (it.outline.sides, it.outline.sites)).unwrap();
        assert_eq!(sites(&(PATTERNS.turn)("3o$o!").unwrap()), sites("2o$bo$bo!"));
        assert_eq!(sites(&(PATTERNS.mirror)("3o$o!").unwrap()), sites("3o$2bo!"));
        for (alter, times) in [(PATTERNS.turn, 4), (PATTERNS.mirror, 2)] {
            assert_eq!(
                sites(&(0..times).fold("gosper-gun".to_owned(), |it, _| alter(&it).unwrap())),
                sites("gosper-gun")
            );
        }
    }
}
