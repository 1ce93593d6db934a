//! Patterns by name, and how the parameter `pattern` holds one.

use super::files;
use super::pattern::{Frame, Pattern};
use crate::error::refuse;
use crate::model::{ParseNotes, Value};
use crate::{Result, text};

pub const SOUP: &str = "soup";
/// The parameter that a pattern's own rule goes to.
pub const RULE: &str = "rule";

pub const NAMES: [&str; 8] = [
    "glider",
    "small-exploder",
    "exploder",
    "lightweight-spaceship",
    "tumbler",
    "gosper-gun",
    "pentadecathlon",
    "r-pentomino",
];

/// In the order of [`NAMES`], with a space between rows.
const PICTURES: [&str; 8] = [
    ".O. ..O OOO",
    ".O. OOO O.O .O.",
    "O.O.O O...O O...O O...O O.O.O",
    "O..O. ....O O...O .OOOO",
    ".OO.OO. .OO.OO. ..O.O.. O.O.O.O O.O.O.O OO...OO",
    "........................O ......................O.O ............OO......OO............OO \
     ...........O...O....OO............OO OO........O.....O...OO OO........O...O.OO....O.O \
     ..........O.....O.......O ...........O...O ............OO",
    "..O....O.. OO.OOOO.OO ..O....O..",
    ".OO OO. .O.",
];

impl Pattern {
    /// From a built-in name, or from the text of a pattern file.
    pub fn read(given: &str) -> Result<Self> {
        Self::read_file(given).map(|file| file.pattern)
    }

    /// As [`Self::read`], with all else that the text says.
    pub fn read_file(given: &str) -> Result<files::PatternFile> {
        let picture =
            NAMES.iter().position(|name| text::same_name(given, name)).map(|index| PICTURES[index].replace(' ', "\n"));
        match files::read(picture.as_deref().unwrap_or(given)) {
            Some(file) => file,
            None => refuse!(
                "{} is not a pattern{}: use {}, or RLE. A pattern file goes in the place of SOURCE",
                text::quoted(given),
                text::suggestion(given, &NAMES),
                [&[SOUP], &NAMES[..]].concat().join(", ")
            ),
        }
    }

    /// The spelling that the parameter keeps: a name, or RLE with its position and no rule.
    pub fn spelling(given: &str, notes: &mut ParseNotes) -> Result<String> {
        match NAMES.iter().chain([&SOUP]).find(|name| text::same_name(given, name)) {
            Some(name) => Ok((*name).to_owned()),
            None => {
                let file = Self::read_file(given)?;
                notes.warnings.extend(file.warnings.iter().map(|warning| format!("the pattern: {warning}")));
                notes.implied.extend(file.rule_to_run().map(|rule| (RULE, Value::Text(rule.name.into()))));
                notes.implied_grid = file.bounds;
                Ok(file.pattern.into_parameter())
            }
        }
    }

    pub fn into_parameter(mut self) -> String {
        self.body.insert_str(0, &files::written_header(self.frame, None));
        self.body
    }

    /// The pattern that the parameter holds, or `None` for a soup.
    pub fn from_parameter(spelling: &str) -> Result<Option<Self>> {
        match files::written_parts(spelling) {
            Some((frame, body)) => Ok(Some(Self::new(frame, body.to_owned()))),
            None => (spelling != SOUP).then(|| Self::read(spelling)).transpose(),
        }
    }

    /// Its frame alone, which is quick however large the pattern is.
    pub fn frame_from_parameter(spelling: &str) -> Option<Frame> {
        files::written_parts(spelling)
            .map(|(frame, _)| frame)
            .or_else(|| Some(Self::from_parameter(spelling).ok()??.frame))
    }
}
