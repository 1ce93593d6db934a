//! A few habits, from which all 256 rules follow.

use super::is_occupied;
use crate::models::competition::cell::{Rule, Ruleset};
use crate::world::{Direction, threefry};

/// How much a direction suits a heading, by the eighths of a turn between them.
const ALIGNMENT: [i32; 8] = [100, 70, 0, -70, -100, -70, 0, 70];
/// Among directions that are about as good, each neighbourhood has its own favourites.
const WHIM: u32 = 4000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Habits {
    /// The threshold of a cell that is alone.
    pub patience: u16,
    /// From -100 for aiming at empty sites to 100 for aiming at cells.
    pub temper: i32,
    pub heading: Direction,
    /// From 0 to 100: how much the heading counts.
    pub drive: i32,
    /// From -100 to 100: eight neighbours make the threshold an eighth of its size, or eight times.
    pub crowding: i32,
}

impl Habits {
    pub fn rules(self) -> Ruleset {
        std::array::from_fn(|index| {
            let neighbourhood = index as u8;
            // Neighbourhoods that are turns of one another have the same favourites, turned, so that none is a drift.
            let turn = (0..8).min_by_key(|turn| neighbourhood.rotate_right(*turn)).unwrap_or(0);
            // A cell that is hemmed in likes opposite ways equally, for the same reason.
            let ways = if neighbourhood == u8::MAX { 4 } else { 8 };
            let appeal = |direction: &Direction| {
                let taken = if is_occupied(neighbourhood, *direction) { 100 } else { -100 };
                let way = (8 + *direction as u32 - turn) % ways;
                let whim = threefry([neighbourhood.rotate_right(turn).into(), way], [0; 2])[0] % WHIM;
                self.temper * taken
                    + self.drive * ALIGNMENT[(8 + *direction as usize - self.heading as usize) % 8]
                    + whim as i32
            };
            let mut directions = Direction::ALL;
            directions.sort_by_cached_key(|direction| -appeal(direction));
            let doublings = f64::from(3 * self.crowding * neighbourhood.count_ones() as i32) / 800.0;
            let threshold = (f64::from(self.patience) * doublings.exp2()).round() as u16;
            // A child of a cell with less than 2 would have no energy.
            Rule::pack(threshold.clamp(2, Rule::MAX_THRESHOLD), directions[0], directions[1])
        })
    }
}

#[derive(Clone, Copy)]
pub struct Breed {
    pub name: &'static str,
    pub help: &'static str,
    /// 360 to a turn.
    pub hue: u16,
    pub habits: Habits,
}

const fn breed(
    name: &'static str,
    hue: u16,
    [patience, temper, drive, crowding]: [i32; 4],
    help: &'static str,
) -> Breed {
    Breed {
        name,
        help,
        hue,
        habits: Habits { patience: patience as u16, temper, heading: Direction::East, drive, crowding },
    }
}

pub const BREEDS: [Breed; 6] = [
    breed("Coral", 20, [10, -80, 0, 100], "Quick at its edge, and hard to move inside"),
    breed("Weed", 140, [3, -100, 0, 0], "Fills empty ground at once, and loses it as fast"),
    breed("Wolf", 265, [36, 100, 0, 0], "Saves up, then goes for its neighbours"),
    breed("Nomad", 200, [20, -20, 100, 0], "Marches east, and leaves its home behind"),
    breed("Oak", 100, [110, -100, 0, 20], "Grows slowly, and is almost never beaten"),
    breed("Firework", 325, [64, 0, 0, -100], "Waits while it is alone, and bursts in a crowd"),
];
