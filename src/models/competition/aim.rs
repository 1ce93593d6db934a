//! Where made-up rulesets send their children, so that their cells drift in no direction.
//!
//! A neighbourhood that is a turn or a mirror image of another gets the same aim, turned or mirrored. So one that is
//! its own mirror image needs an aim that is too.

use std::sync::LazyLock;

use super::cell::RULES;
use crate::world::{Direction, threefry};

/// The most that a neighbourhood's own taste adds to a direction's appeal.
const WHIM: u32 = 4000;

/// One of the eight turns and mirror images that leave a square as it is.
#[derive(Clone, Copy)]
struct Symmetry {
    is_mirrored: bool,
    quarter_turns: i32,
}

impl Symmetry {
    fn all() -> impl Iterator<Item = Self> + Clone {
        (0..8).map(|number| Self { is_mirrored: number >= 4, quarter_turns: number % 4 })
    }

    fn of_direction(self, direction: Direction) -> Direction {
        let eighths = if self.is_mirrored { -(direction as i32) } else { direction as i32 };
        Direction::North.turned(eighths + 2 * self.quarter_turns)
    }

    fn of_neighbourhood(self, neighbourhood: u8) -> u8 {
        let mirrored = if self.is_mirrored { neighbourhood.reverse_bits().rotate_left(1) } else { neighbourhood };
        mirrored.rotate_left(2 * self.quarter_turns as u32)
    }

    fn keeps(self, [first, second]: [Direction; 2]) -> bool {
        [[first, second], [second, first]].contains(&[first, second].map(|it| self.of_direction(it)))
    }
}

/// A random liking for each direction in each neighbourhood, which is the same however the two are turned together.
static WHIMS: LazyLock<[[i32; 8]; RULES]> = LazyLock::new(|| {
    let whim = |neighbourhood: u8, direction: Direction| {
        let image = |it: Symmetry| [it.of_neighbourhood(neighbourhood).into(), it.of_direction(direction) as u32];
        (threefry(Symmetry::all().map(image).min().unwrap_or_default(), [0; 2])[0] % WHIM) as i32
    };
    std::array::from_fn(|neighbourhood| Direction::ALL.map(|direction| whim(neighbourhood as u8, direction)))
});

/// The two directions with the most `appeal`, among the pairs that are as symmetric as the neighbourhood and that
/// appeal are. Where appeals are close, the choice is random but fixed.
pub fn aim(neighbourhood: u8, appeal: impl Fn(Direction) -> i32) -> [Direction; 2] {
    let appeals = Direction::ALL.map(appeal);
    let keeps_appeals = |it: &Symmetry| {
        Direction::ALL.iter().all(|way| appeals[it.of_direction(*way) as usize] == appeals[*way as usize])
    };
    let symmetries = Vec::from_iter(
        Symmetry::all().filter(|it| it.of_neighbourhood(neighbourhood) == neighbourhood).filter(keeps_appeals),
    );
    let liking = |way: Direction| appeals[way as usize] + WHIMS[usize::from(neighbourhood)][way as usize];
    let pairs = (0..8).flat_map(|first| (first + 1..8).map(move |second| [first, second].map(Direction::numbered)));
    let allowed = pairs.filter(|pair| symmetries.iter().all(|it| it.keeps(*pair)));
    allowed.max_by_key(|pair| liking(pair[0]) + liking(pair[1])).unwrap_or_else(|| {
        // No pair survives a quarter turn. Opposite directions at least have no drift, and a diagonal treats x and y
        // alike. A lone cell and one that is hemmed in take different diagonals.
        let diagonal = if neighbourhood & 1 == 0 { Direction::NorthEast } else { Direction::SouthEast };
        let beside = diagonal.turned(1);
        let way = if appeals[beside as usize] > appeals[diagonal as usize] { beside } else { diagonal };
        [way, way.opposite()]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blind_aim_turns_with_its_neighbourhood_wherever_a_pair_can() {
        for (neighbourhood, symmetry) in (0..=u8::MAX).flat_map(|it| Symmetry::all().map(move |by| (it, by))) {
            let occupied = Direction::ALL.into_iter().filter(|way| neighbourhood >> *way as u8 & 1 == 1);
            let image: u8 = occupied.map(|way| 1 << symmetry.of_direction(way) as u8).sum();
            assert_eq!(symmetry.of_neighbourhood(neighbourhood), image);

            let [first, second] = aim(neighbourhood, |_| 0).map(|way| symmetry.of_direction(way));
            let follows = [[first, second], [second, first]].contains(&aim(image, |_| 0));
            let keeps_diagonals = symmetry.keeps([Direction::NorthEast, Direction::SouthWest]);
            assert_eq!(follows, keeps_diagonals || neighbourhood.rotate_left(2) != neighbourhood, "{neighbourhood}");
        }
    }
}
