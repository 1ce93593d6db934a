//! A finite pattern, and how the parameter `pattern` holds one.

use super::files;
use crate::error::refuse;
use crate::world::{Rect, Site, Size};
use crate::{Result, text};

pub const SOUP: &str = "soup";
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

/// Runs between the points from which a body can be read.
const RUNS_BETWEEN_BOOKMARKS: usize = 1024;

/// Living cells side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    pub y: u32,
    pub x: u32,
    pub length: u32,
}

/// The smallest rectangle around a pattern, and its moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Frame {
    /// Counted from the middle of the world, as Golly counts.
    pub corner: [i64; 2],
    pub width: u32,
    pub height: u32,
    pub generation: u64,
}

impl Frame {
    #[must_use]
    pub fn centred(self) -> Self {
        Self { corner: [self.width, self.height].map(|side| -i64::from(side / 2)), ..self }
    }

    /// For an endless plane: one that lies far out is brought to the middle, not given a world that reaches it.
    #[must_use]
    pub fn nearby(self) -> Self {
        const FURTHEST: u64 = 1024;
        let is_near =
            self.corner.iter().zip(self.centred().corner).all(|(corner, centred)| corner.abs_diff(centred) <= FURTHEST);
        if is_near { self } else { self.centred() }
    }

    /// Where it lies in a world. It is never cropped.
    pub fn place_in(self, world: Size) -> Result<Rect> {
        let Self { corner, width, height, .. } = self;
        if width > world.width() || height > world.height() {
            refuse!("the pattern is {width}x{height}, which is larger than its {world} world");
        }
        let start = |corner: i64, side: u32| u32::try_from(corner + i64::from(side / 2)).ok();
        let rect = start(corner[0], world.width())
            .zip(start(corner[1], world.height()))
            .map(|(x, y)| Rect::new(x, y, width, height));
        match rect.filter(|rect| world.check_holds(*rect).is_ok()) {
            Some(rect) => Ok(rect),
            None => refuse!(
                "the {width}x{height} pattern at ({}, {}) from the middle reaches outside its {world} world",
                corner[0],
                corner[1]
            ),
        }
    }

    /// A world whose edges nothing from the pattern can reach in `ticks`, at one site a tick.
    pub fn room_for(self, ticks: u64) -> Result<Size> {
        let side = |corner: i64, length: u32| {
            let reach = corner.unsigned_abs().max((corner + i64::from(length)).unsigned_abs());
            u32::try_from((reach + 2).saturating_add(ticks).saturating_mul(2)).unwrap_or(u32::MAX)
        };
        match Size::new(side(self.corner[0], self.width), side(self.corner[1], self.height)) {
            Ok(size) => Ok(size),
            Err(_) => refuse!(
                "giving the pattern room for {} ticks needs a world with a side above {}. Choose a world with --size",
                text::grouped(ticks),
                text::grouped(Size::MAX_SIDE)
            ),
        }
    }
}

/// A point between two runs of a body: its byte, and the site that comes next.
#[derive(Clone, Copy, Debug, Default)]
struct Bookmark {
    byte: usize,
    x: u32,
    y: u32,
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub frame: Frame,
    /// As an [`files::RleWriter`] wrote it, counted from the frame's corner.
    body: String,
    bookmarks: Vec<Bookmark>,
}

/// The runs of a body from some point on, each with the point after it.
fn runs_from(body: &str, Bookmark { byte, mut x, mut y }: Bookmark) -> impl Iterator<Item = (Run, Bookmark)> {
    let mut count = 0;
    body.bytes().enumerate().skip(byte).filter_map(move |(at, letter)| {
        if letter.is_ascii_digit() {
            count = count * 10 + u32::from(letter - b'0');
            return None;
        }
        let length = std::mem::take(&mut count).max(1);
        match letter {
            b'$' => (x, y) = (0, y + length),
            b'b' | b'o' => x += length,
            _ => {}
        }
        (letter == b'o').then(|| (Run { y, x: x - length, length }, Bookmark { byte: at + 1, x, y }))
    })
}

impl Pattern {
    pub fn new(frame: Frame, body: String) -> Self {
        let later = runs_from(&body, Bookmark::default()).step_by(RUNS_BETWEEN_BOOKMARKS).map(|(_, after)| after);
        Self { frame, bookmarks: later.collect(), body }
    }

    /// From a built-in name, or from the text of a pattern file.
    pub fn read(given: &str) -> Result<Self> {
        Self::read_file(given).map(|file| file.pattern)
    }

    fn read_file(given: &str) -> Result<files::PatternFile> {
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
    pub fn spelling(given: &str, remarks: &mut crate::model::Remarks) -> Result<String> {
        match NAMES.iter().chain([&SOUP]).find(|name| text::same_name(given, name)) {
            Some(name) => Ok((*name).to_owned()),
            None => {
                let file = Self::read_file(given)?;
                remarks.warnings.extend(file.warnings.iter().map(|warning| format!("the pattern: {warning}")));
                if let Some(rule) = file.rule.filter(|rule| rule.counts() != Some(super::rule::Counts::CONWAY)) {
                    remarks.warnings.push(format!("the pattern names {}, but only `rule` sets the rule", rule.name));
                }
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

    /// Its living sites within `part`, when its frame lies on `placed`.
    pub fn sites_within(&self, placed: Rect, part: Rect) -> impl Iterator<Item = Site> {
        let above = &self.bookmarks[..self.bookmarks.partition_point(|bookmark| placed.y + bookmark.y < part.y)];
        let runs = runs_from(&self.body, above.last().copied().unwrap_or_default()).map(|(run, _)| run);
        let runs = runs.skip_while(move |run| placed.y + run.y < part.y);
        runs.take_while(move |run| placed.y + run.y < part.rows().end).flat_map(move |run| {
            let (west, y) = (placed.x + run.x, placed.y + run.y);
            (west.max(part.x)..(west + run.length).min(part.columns().end)).map(move |x| Site::new(x, y))
        })
    }
}
