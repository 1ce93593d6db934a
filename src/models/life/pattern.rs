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

/// A pattern is kept as RLE in scenarios, snapshots and pictures, whose headers have a limit.
const LONGEST_RLE: usize = 60 << 20;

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

#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    pub frame: Frame,
    /// In row order, apart from one another, and counted from the frame's corner.
    pub runs: Vec<Run>,
}

impl Pattern {
    /// From a built-in name, or from the text of a pattern file.
    pub fn read(given: &str) -> Result<Self> {
        let picture =
            NAMES.iter().position(|name| text::same_name(given, name)).map(|index| PICTURES[index].replace(' ', "\n"));
        match files::read(picture.as_deref().unwrap_or(given)) {
            Some(file) => Ok(file?.pattern),
            None => refuse!(
                "{} is not a pattern{}: use {}, or RLE. A pattern file goes in the place of SOURCE",
                text::quoted(given),
                text::suggestion(given, &NAMES),
                [&[SOUP], &NAMES[..]].concat().join(", ")
            ),
        }
    }

    /// The spelling that the parameter keeps: a name, or RLE with its position and no rule.
    pub fn spelling(given: &str) -> Result<String> {
        match NAMES.iter().chain([&SOUP]).find(|name| text::same_name(given, name)) {
            Some(name) => Ok((*name).to_owned()),
            None => Self::read(given)?.to_parameter(),
        }
    }

    pub fn to_parameter(&self) -> Result<String> {
        let mut writer = files::RleWriter::new(self.frame, None);
        self.runs.iter().for_each(|run| writer.add(*run));
        match writer.finish() {
            rle if rle.len() > LONGEST_RLE => {
                refuse!("the pattern takes more than {} as RLE", text::bytes(LONGEST_RLE as u64))
            }
            rle => Ok(rle.trim_end().to_owned()),
        }
    }

    /// The pattern that the parameter holds, or `None` for a soup.
    pub fn from_parameter(spelling: &str) -> Result<Option<Self>> {
        (spelling != SOUP).then(|| Self::read(spelling)).transpose()
    }

    /// Its frame alone, which is quick however large the pattern is.
    pub fn frame_from_parameter(spelling: &str) -> Option<Frame> {
        files::written_frame(spelling).or_else(|| Some(Self::from_parameter(spelling).ok()??.frame))
    }

    /// Its living sites within `part`, when its frame lies on `placed`.
    pub fn sites_within(&self, placed: Rect, part: Rect) -> impl Iterator<Item = Site> {
        let [start, end] = [part.y, part.rows().end].map(|y| self.runs.partition_point(|run| placed.y + run.y < y));
        self.runs[start..end].iter().flat_map(move |run| {
            let (west, y) = (placed.x + run.x, placed.y + run.y);
            (west.max(part.x)..(west + run.length).min(part.columns().end)).map(move |x| Site::new(x, y))
        })
    }
}
