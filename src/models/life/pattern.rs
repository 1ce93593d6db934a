//! A finite pattern.

use crate::Result;
use crate::error::refuse;
use crate::world::{Rect, Site, Size};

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

    /// Whether it lies so far from the middle that its position can only have come from the plane.
    pub fn is_far_out(self) -> bool {
        const FURTHEST: u64 = 1024;
        self.corner.iter().zip(self.centred().corner).any(|(corner, centred)| corner.abs_diff(centred) > FURTHEST)
    }

    /// Where a world starts with it. A bounded one that does not reach so far out takes it in the middle.
    pub fn start_in(self, world: Size) -> Result<Rect> {
        match self.place_in(world) {
            Err(_) if world != Size::PLANE && self.is_far_out() => self.centred().place_in(world),
            placed => placed,
        }
    }

    /// Where it lies in a world. It is never cropped.
    pub fn place_in(self, world: Size) -> Result<Rect> {
        let Self { corner, width, height, .. } = self;
        if world == Size::PLANE {
            return world.rect_at(corner, [width, height]).map_err(|cause| cause.context("the pattern"));
        }
        if width > world.width() || height > world.height() {
            refuse!("the pattern is {width}x{height}, which is larger than its {world} world");
        }
        let start = |corner: i64, side: u32| u32::try_from(corner + i64::from(side / 2)).ok();
        let rect = start(corner[0], world.width())
            .zip(start(corner[1], world.height()))
            .map(|(x, y)| Rect::new(x, y, width, height));
        match rect.filter(|rect| world.holds(*rect)) {
            Some(rect) => Ok(rect),
            None => refuse!(
                "the {width}x{height} pattern at ({}, {}) from the middle reaches outside its {world} world",
                corner[0],
                corner[1]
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

    /// Its runs when its frame lies on `placed`, in a list for each strip of so many of the world's rows that has any.
    pub fn into_strips(self, placed: Rect, rows: u32) -> impl Iterator<Item = Vec<Run>> {
        let mut next = Bookmark::default();
        std::iter::from_fn(move || {
            let mut strip: Vec<Run> = Vec::new();
            for (run, after) in runs_from(&self.body, next) {
                let run = Run { y: placed.y + run.y, x: placed.x + run.x, ..run };
                if strip.first().is_some_and(|first| first.y / rows != run.y / rows) {
                    break;
                }
                strip.push(run);
                next = after;
            }
            (!strip.is_empty()).then_some(strip)
        })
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
