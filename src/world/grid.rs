//! A world's size, its edges, and the sites on it.

use std::fmt;
use std::str::FromStr;

use super::Direction;
use crate::{Error, Result, text};

/// A place in the world. x grows eastwards and y southwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Site {
    /// The column, from 0.
    pub x: u32,
    /// The row, from 0.
    pub y: u32,
}

impl Site {
    /// The site in column `x` of row `y`.
    pub const fn new(x: u32, y: u32) -> Self {
        Self { x, y }
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

/// A width and a height, each 3 to 1,048,576, or else [`Size::PLANE`]. Parses from `640x480`, or `512` for a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    width: u32,
    height: u32,
}

impl Size {
    /// Below this, a site on a torus would have one neighbour twice.
    pub(crate) const MIN_SIDE: u32 = 3;
    /// A random draw has 20 bits for x.
    pub(crate) const MAX_SIDE: u32 = 1 << 20;

    /// The size of the [endless plane](Edges::Plane): as far as its coordinates go, which is 2³⁰ sites from
    /// [the middle](Self::middle) in each direction.
    pub const PLANE: Self = Self { width: 1 << 31, height: 1 << 31 };

    /// Checks that both sides are in range.
    pub fn new(width: u32, height: u32) -> Result<Self> {
        let allowed = Self::MIN_SIDE..=Self::MAX_SIDE;
        if allowed.contains(&width) && allowed.contains(&height) {
            Ok(Self { width, height })
        } else {
            Err(Self::refusal(&format!("{width}x{height}")))
        }
    }

    /// For sizes written in the source.
    pub(crate) const fn fixed(width: u32, height: u32) -> Self {
        assert!(width >= Self::MIN_SIDE && height >= Self::MIN_SIDE);
        assert!(width <= Self::MAX_SIDE && height <= Self::MAX_SIDE);
        Self { width, height }
    }

    fn refusal(given: &str) -> Error {
        Error::input(format!(
            "size must be WIDTHxHEIGHT or one number, with each side from {} to {}, not {}",
            Self::MIN_SIDE,
            text::grouped(Self::MAX_SIDE),
            text::quoted(given)
        ))
    }

    /// The number of columns.
    pub const fn width(self) -> u32 {
        self.width
    }

    /// The number of rows.
    pub const fn height(self) -> u32 {
        self.height
    }

    /// The number of sites.
    pub const fn area(self) -> u64 {
        self.width as u64 * self.height as u64
    }

    /// The site from which pattern files count. On the plane, so do all positions that a user sees.
    pub const fn middle(self) -> Site {
        Site::new(self.width / 2, self.height / 2)
    }

    /// The least size that holds it and whose sides are multiples of a number, or else the largest such.
    pub(crate) fn rounded_up_to(self, multiple: u32) -> Self {
        let side = |side: u32| side.next_multiple_of(multiple).min(Self::MAX_SIDE / multiple * multiple);
        if multiple == 1 { self } else { Self::fixed(side(self.width), side(self.height)) }
    }

    /// A site's position in row order.
    pub const fn index(self, site: Site) -> usize {
        site.y as usize * self.width as usize + site.x as usize
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let (width, height) = given.split_once(['x', 'X', '×']).unwrap_or((given, given));
        match (width.trim().parse(), height.trim().parse()) {
            (Ok(width), Ok(height)) => Self::new(width, height).map_err(|_| Self::refusal(given)),
            _ => Err(Self::refusal(given)),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::PLANE { f.write_str("endless") } else { write!(f, "{}x{}", self.width, self.height) }
    }
}

/// What lies beyond the edge of the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edges {
    /// The opposite edge.
    Torus,
    /// Nothing: it looks empty, and whatever is sent there is lost.
    Walls,
    /// More of the world, which grows wherever its cells go. Not every model can run on it.
    Plane,
}

impl Edges {
    pub(crate) const ALL: [Self; 3] = [Self::Torus, Self::Walls, Self::Plane];
    pub(crate) const NAMES: [&str; 3] = ["torus", "walls", "plane"];
}

impl FromStr for Edges {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        Ok(Self::ALL[text::choose("edges", given, &Self::NAMES)?])
    }
}

impl fmt::Display for Edges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}

/// A size with its edges: all that is needed to find a site's neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grid {
    /// Its width and height.
    pub size: Size,
    /// What lies beyond them.
    pub edges: Edges,
}

impl Grid {
    pub(crate) const PLANE: Self = Self { size: Size::PLANE, edges: Edges::Plane };

    /// The site one step away, or `None` beyond a wall.
    pub fn neighbour(self, site: Site, direction: Direction) -> Option<Site> {
        let (dx, dy) = direction.offset();
        Some(Site::new(self.column((site.x as i32).wrapping_add(dx))?, self.row((site.y as i32).wrapping_add(dy))?))
    }

    /// The world's column that `x` stands for, or `None` beyond a wall.
    #[inline]
    pub fn column(self, x: i32) -> Option<u32> {
        self.wrap(x, self.size.width)
    }

    /// The world's row that `y` stands for, or `None` beyond a wall.
    #[inline]
    pub fn row(self, y: i32) -> Option<u32> {
        self.wrap(y, self.size.height)
    }

    #[inline]
    fn wrap(self, coordinate: i32, side: u32) -> Option<u32> {
        match self.edges {
            _ if (coordinate as u32) < side => Some(coordinate as u32),
            Edges::Torus => Some(coordinate.rem_euclid(side as i32) as u32),
            Edges::Walls | Edges::Plane => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_parse_as_people_write_them() {
        for given in ["1024x768", "1024 x 768", " 1024X768 ", "1024×768"] {
            assert_eq!(given.parse::<Size>().unwrap(), Size::fixed(1024, 768));
        }
        assert_eq!("3".parse::<Size>().unwrap(), Size::fixed(3, 3));
        for given in ["", "2", "5x", "x5", "1048577x3", "-4", "4x4x4", "99999999999"] {
            assert!(given.parse::<Size>().unwrap_err().to_string().contains("3 to 1,048,576"));
        }
    }
}
