//! The eight compass directions.

/// The way to one of a site's eight neighbours, numbered clockwise from north.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the compass points explain themselves")]
pub enum Direction {
    North,
    NorthEast,
    East,
    SouthEast,
    South,
    SouthWest,
    West,
    NorthWest,
}

impl Direction {
    /// All eight, in the order of their numbers.
    pub const ALL: [Self; 8] = [
        Self::North,
        Self::NorthEast,
        Self::East,
        Self::SouthEast,
        Self::South,
        Self::SouthWest,
        Self::West,
        Self::NorthWest,
    ];

    /// The direction with this number, modulo 8.
    pub(crate) const fn numbered(number: u32) -> Self {
        Self::ALL[(number & 7) as usize]
    }

    /// A loop over all of them, written out. For WebAssembly the compiler would not do that, and so would look up each
    /// step and keep vectors in memory.
    #[inline(always)]
    pub(crate) fn each<T>(mut visit: impl FnMut(Self) -> T) -> [T; 8] {
        let [a, b, c, d, e, f, g, h] = Self::ALL;
        [visit(a), visit(b), visit(c), visit(d), visit(e), visit(f), visit(g), visit(h)]
    }

    /// The step in x (eastwards) and y (southwards).
    pub const fn offset(self) -> (i32, i32) {
        const OFFSETS: [(i32, i32); 8] = [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)];
        OFFSETS[self as usize]
    }

    /// This direction turned clockwise by eighths of a circle.
    pub(crate) const fn turned(self, eighths: i32) -> Self {
        Self::numbered((self as u32).wrapping_add_signed(eighths))
    }

    pub(crate) const fn opposite(self) -> Self {
        self.turned(4)
    }
}

impl std::fmt::Display for Direction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(["N", "NE", "E", "SE", "S", "SW", "W", "NW"][*self as usize])
    }
}
