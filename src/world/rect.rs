//! Rectangles of sites.

use std::ops::Range;

use super::{Site, Size};
use crate::Result;

/// A rectangle of sites. It does not wrap around a torus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Rect {
    /// The westmost column.
    pub x: u32,
    /// The northmost row.
    pub y: u32,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl Rect {
    /// The rectangle whose north-west corner is (`x`, `y`).
    pub const fn new(x: u32, y: u32, width: u32, height: u32) -> Self {
        Self { x, y, width, height }
    }

    /// Its sites, in row order.
    pub fn sites(self) -> impl Iterator<Item = Site> {
        let left = self.columns().len() as u64 * self.rows().len() as u64;
        Sites { columns: self.columns(), next: Site::new(self.x, self.y), left }
    }

    /// Whether `site` lies in it.
    pub fn contains(self, site: Site) -> bool {
        self.columns().contains(&site.x) && self.rows().contains(&site.y)
    }

    pub(crate) const fn corner(self) -> Site {
        Site::new(self.x, self.y)
    }

    /// The smallest rectangle that holds both.
    pub(crate) fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let (east, south) = (self.columns().end.max(other.columns().end), self.rows().end.max(other.rows().end));
        Self::new(x, y, east - x, south - y)
    }

    /// The sites that lie in both, if any do.
    pub(crate) fn intersection(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (east, south) = (self.columns().end.min(other.columns().end), self.rows().end.min(other.rows().end));
        (x < east && y < south).then(|| Self::new(x, y, east - x, south - y))
    }

    pub(crate) const fn area(self) -> u64 {
        self.width as u64 * self.height as u64
    }

    pub(crate) const fn columns(self) -> Range<u32> {
        self.x..self.x.saturating_add(self.width)
    }

    pub(crate) const fn rows(self) -> Range<u32> {
        self.y..self.y.saturating_add(self.height)
    }

    /// With `margin` more sites on each side, as far as `world` goes. It must lie in the world.
    pub(crate) fn grown(self, margin: u32, world: Size) -> Self {
        let [x, y] = [self.x, self.y].map(|start| start.saturating_sub(margin));
        let east = (self.columns().end + margin).min(world.width());
        let south = (self.rows().end + margin).min(world.height());
        Self::new(x, y, east - x, south - y)
    }

    /// The words that hold its sites, where 32 sites across are kept in each.
    pub(crate) const fn in_words(self) -> Self {
        Self::new(self.x / 32, self.y, self.columns().end.div_ceil(32) - self.x / 32, self.height)
    }

    /// Pieces of at most `most_sites` whose sites, one piece after another, are in row order.
    pub(crate) fn chunks(self, most_sites: u32) -> impl Iterator<Item = Self> {
        let width = self.width.min(most_sites).max(1);
        let height = if width < self.width { 1 } else { (most_sites / width).max(1) };
        let (columns, rows) = (self.columns(), self.rows());
        self.rows().step_by(height as usize).flat_map(move |y| {
            let piece = move |x| Self::new(x, y, width.min(columns.end - x), height.min(rows.end - y));
            self.columns().step_by(width as usize).map(piece)
        })
    }
}

/// It knows its length, so that a list of a world's sites takes no more memory than was counted for it.
struct Sites {
    columns: Range<u32>,
    next: Site,
    left: u64,
}

impl Iterator for Sites {
    type Item = Site;

    #[inline]
    fn next(&mut self) -> Option<Site> {
        self.left = self.left.checked_sub(1)?;
        let Site { x, y } = self.next;
        self.next = if x + 1 < self.columns.end { Site::new(x + 1, y) } else { Site::new(self.columns.start, y + 1) };
        Some(Site::new(x, y))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = usize::try_from(self.left).ok();
        (left.unwrap_or(usize::MAX), left)
    }
}

impl From<Site> for Rect {
    fn from(site: Site) -> Self {
        Self::new(site.x, site.y, 1, 1)
    }
}

impl std::fmt::Display for Rect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x{} at ({}, {})", self.width, self.height, self.x, self.y)
    }
}

impl Size {
    /// The rectangle of all sites.
    pub const fn rect(self) -> Rect {
        Rect::new(0, 0, self.width(), self.height())
    }

    /// The sites of a world of the size `part`, with its middle on this one's.
    pub(crate) const fn centred(self, part: Self) -> Rect {
        let (middle, half) = (self.middle(), part.middle());
        Rect::new(middle.x - half.x, middle.y - half.y, part.width(), part.height())
    }

    pub(crate) fn holds(self, rect: Rect) -> bool {
        let fits = |start: u32, length: u32, side: u32| start.checked_add(length).is_some_and(|end| end <= side);
        fits(rect.x, rect.width, self.width()) && fits(rect.y, rect.height, self.height())
    }

    pub(crate) fn check_holds(self, rect: Rect) -> Result<()> {
        let refusal = || self.refusal_of(self.coordinates(rect.corner()), [rect.width, rect.height]);
        if self.holds(rect) { Ok(()) } else { Err(refusal()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_are_bounded_and_keep_row_order() {
        for rect in [Rect::new(2, 5, 7, 4), Rect::new(1, 1, 0, 3), Rect::new(0, 0, 1, 9)] {
            for most in 1..40 {
                assert!(rect.chunks(most).all(|chunk| (1..=most.into()).contains(&chunk.area())));
                assert_eq!(rect.sites().size_hint().0 as u64, rect.area());
                assert!(rect.chunks(most).flat_map(Rect::sites).eq(rect.sites()));
            }
        }
    }
}
