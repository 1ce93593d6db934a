//! Positions on the endless plane, and the part of it that a picture shows.
//!
//! Sites there are unsigned like any others. Users count from the middle, so their positions have signs.

use super::{Rect, Site, Size};
use crate::{Error, Result, text};

/// A column and a row as users count them: from the middle of the plane, or from the corner of any other world.
pub type Coordinates = [i64; 2];

impl Size {
    fn origin(self) -> Site {
        if self == Self::PLANE { self.middle() } else { Site::new(0, 0) }
    }

    pub(crate) fn coordinates(self, site: Site) -> Coordinates {
        let origin = self.origin();
        [i64::from(site.x) - i64::from(origin.x), i64::from(site.y) - i64::from(origin.y)]
    }

    /// The rectangle with these sides whose corner is at `corner`, if the world holds it.
    pub(crate) fn rect_at(self, corner: Coordinates, [width, height]: [u32; 2]) -> Result<Rect> {
        let origin = self.origin();
        let start = |given: i64, origin: u32| u32::try_from(given.checked_add(origin.into())?).ok();
        let starts = start(corner[0], origin.x).zip(start(corner[1], origin.y));
        let rect = starts.map(|(x, y)| Rect::new(x, y, width, height)).filter(|rect| self.holds(*rect));
        rect.ok_or_else(|| self.refusal_of(corner, [width, height]))
    }

    pub(super) fn refusal_of(self, [x, y]: Coordinates, [width, height]: [u32; 2]) -> Error {
        let world = if self == Self::PLANE { Self::plane_in_words() } else { format!("the {self} world") };
        Error::input(format!("the rectangle {width}x{height} at ({x}, {y}) reaches outside {world}"))
    }

    pub(crate) fn plane_in_words() -> String {
        format!("the plane, whose coordinates end {} sites from its middle", text::grouped(Self::PLANE.middle().x))
    }

    /// Such as `(-3, 12)`.
    pub(crate) fn name_site(self, site: Site) -> String {
        let [x, y] = self.coordinates(site);
        format!("({x}, {y})")
    }

    /// Such as `40x30 sites at (-3, 12)`.
    pub(crate) fn name_rect(self, rect: Rect) -> String {
        format!("{}x{} sites at {}", rect.width, rect.height, self.name_site(rect.corner()))
    }
}

impl Rect {
    /// The same part of the plane with a narrow margin, for a still picture.
    pub(crate) fn with_margin(self) -> Self {
        self.grown(2 + self.width.max(self.height) / 20, Size::PLANE)
    }

    /// The same part of a world with a wide margin, so that a moving picture seldom has to change its view.
    pub(crate) fn with_room_to_grow(self, world: Size) -> Self {
        self.grown(20 + self.width.max(self.height) / 4, world)
    }

    /// This view of the plane for as long as it suits the `extent` of the cells, and then a new one.
    pub(crate) fn following(self, extent: Self) -> Self {
        let fitted = extent.with_room_to_grow(Size::PLANE);
        let is_too_wide = self.width.max(self.height) / 3 > fitted.width.max(fitted.height);
        if self.union(extent) == self && !is_too_wide { self } else { fitted }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coordinates_count_from_the_middle_of_the_plane_and_end_with_it() {
        let (plane, reach) = (Size::PLANE, 1 << 30);
        assert_eq!(plane.name_rect(plane.rect_at([-3, 12], [40, 30]).unwrap()), "40x30 sites at (-3, 12)");
        assert_eq!(plane.rect_at([-reach, -reach], [1 << 31; 2]).unwrap(), plane.rect());
        for corner in [[-reach - 1, 0], [0, reach - 1], [i64::MAX, i64::MIN]] {
            assert!(plane.rect_at(corner, [2, 2]).unwrap_err().to_string().contains("1,073,741,824"));
        }
        assert!(Size::fixed(9, 9).rect_at([-1, 0], [2, 2]).unwrap_err().to_string().ends_with("the 9x9 world"));
    }

    #[test]
    fn a_view_always_holds_what_it_follows_and_seldom_changes() {
        let growing = (1..100_000).map(|side| Rect::new(500_000 - side / 2, 500_000, side, 9));
        let (mut view, mut changes) = (Rect::new(0, 0, 1, 1), 0);
        for extent in growing.clone().chain(growing.rev()) {
            let next = view.following(extent);
            assert!(next.union(extent) == next && next.width < 5 * extent.width + 200);
            (changes, view) = (changes + u32::from(next != view), next);
        }
        assert!(changes < 30, "{changes}");
    }
}
