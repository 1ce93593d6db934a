//! A finite pattern.

use crate::error::refuse;
use crate::world::{Rect, Site, Size};
use crate::{Result, text};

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

    /// On an endless plane, a pattern that lies far out is brought to the middle, and not given a world that reaches
    /// it.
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
    /// As an `RleWriter` wrote it, counted from the frame's corner.
    pub(super) body: String,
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
