//! Pattern files, told apart by what is in them.

mod macrocell;
mod pictures;
mod reading;
mod rle;
mod writer;

use std::borrow::Cow;

use self::reading::{Reader, Reading};
pub use self::rle::{written_header, written_parts};
pub use self::writer::RleWriter;
use super::pattern::Pattern;
use super::rule::Rule;
use crate::error::refuse;
use crate::world::Grid;
use crate::{Error, Result, text};

/// No coordinate in a real file comes near this, and sums of a few cannot overflow.
const FURTHEST: i64 = 1 << 61;
const LONGEST_RUN: i64 = FURTHEST >> 30;

pub struct PatternFile {
    pub pattern: Pattern,
    pub rule: Option<Rule>,
    pub bounds: Option<Grid>,
    /// Ways in which the pattern may not run as its author meant.
    pub warnings: Vec<String>,
}

impl PatternFile {
    /// Under B0 and S8 all space comes to life for good, so Golly's files hold the cells that are dead.
    pub fn rule_to_run(&self) -> Option<Rule> {
        self.rule.clone().map(|rule| if rule.fills_empty_space_for_good() { rule.inverted() } else { rule })
    }
}

/// A trimmed line, and its number.
type Line<'a> = (&'a str, usize);

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    text.lines().map(str::trim).zip(1..)
}

fn on_line<T>(number: usize, read: impl FnOnce() -> Result<T>) -> Result<T> {
    read().map_err(|cause| cause.of_line(number))
}

/// What a forum or a chat puts before and after a pattern, in lower case.
const WRAPPERS: [[&str; 2]; 3] = [["[code]", "[/code]"], ["```", "```"], ["code: select all", "\0"]];

/// Lines keep their numbers.
fn unwrapped(text: &str) -> Cow<'_, str> {
    let (blank, rest) = text.split_at(text.len() - text.trim_start().len());
    let opens = |[opening, _]: &[&str; 2]| rest.get(..opening.len()).is_some_and(|it| it.eq_ignore_ascii_case(opening));
    let Some([opening, closing]) = WRAPPERS.into_iter().find(opens) else { return text.into() };
    let mut inside = &rest[opening.len()..];
    // A fence may name a language.
    if let Some((word, _)) = inside.split_once('\n').filter(|_| opening == closing)
        && word.bytes().all(|letter| letter.is_ascii_alphabetic())
    {
        inside = &inside[word.len()..];
    }
    let end = inside.to_ascii_lowercase().find(closing).unwrap_or(inside.len());
    [blank, &inside[..end]].concat().into()
}

/// `None` if the text is no kind of pattern.
pub fn read(text: &str) -> Option<Result<PatternFile>> {
    let text = &*unwrapped(text);
    let (opening, _) = lines(text).find(|(line, _)| !line.is_empty())?;
    let mut content = lines(text).map(|(line, _)| line).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let first = content.clone().next().unwrap_or_default();
    let opens_with = |word: &str| opening.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
    let reader: Reader = if opens_with("[m2]") {
        macrocell::read
    } else if rle::is_header(first) && !opens_with("#mcell") {
        rle::read
    } else if first.starts_with('!') {
        pictures::read_rows
    } else if first.contains('=') && !rle::is_body(first) || first.starts_with('[') {
        // A scenario, whatever its comments say.
        return None;
    } else if opens_with("#mcell") {
        |_, _| Err(Error::on_line(1, "MCell files are not supported. Golly can save one as RLE"))
    } else if opens_with("#life 1.06") {
        pictures::read_coordinates
    } else if opens_with("#life") || pictures::is_command(first) || content.all(pictures::is_row) && !first.is_empty() {
        pictures::read_rows
    } else if rle::is_body(first) && (first.contains(['$', '!']) || text.trim_end().ends_with('!')) {
        rle::read
    } else {
        return None;
    };
    Some(Reading::of(text, reader))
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
