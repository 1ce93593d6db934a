//! A few habits, from which all 256 rules follow.

use egui::Vec2;
use serde::{Deserialize, Serialize};

use super::{compass_point, is_occupied, step};
use crate::models::competition::aim::aim;
use crate::models::competition::cell::{Rule, Ruleset};
use crate::world::Direction;

/// How much a direction suits a heading, by the eighths of a turn between them.
const ALIGNMENT: [i32; 8] = [100, 70, 0, -70, -100, -70, 0, 70];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Habits {
    /// The threshold of a cell that is alone.
    pub patience: u16,
    /// From -100 for aiming at empty sites to 100 for aiming at cells.
    pub temper: i32,
    /// The number of a [`Direction`].
    pub heading: u8,
    /// From 0 to 100: how much the heading counts.
    pub drive: i32,
    /// From -100 to 100: eight neighbours make the threshold an eighth of its size, or eight times.
    pub crowding: i32,
}

impl Habits {
    pub fn rules(self) -> Ruleset {
        std::array::from_fn(|index| {
            let neighbourhood = index as u8;
            let [first, second] = aim(neighbourhood, |direction| {
                let taken = if is_occupied(neighbourhood, direction) { 100 } else { -100 };
                self.temper * taken + self.drive * ALIGNMENT[(8 + direction as usize - usize::from(self.heading)) % 8]
            });
            Rule::pack(self.threshold(neighbourhood), first, second)
        })
    }

    fn threshold(self, neighbourhood: u8) -> u16 {
        // A child of a cell with less than 2 would have no energy.
        ((f64::from(self.patience) * crowd_factor(self.crowding, neighbourhood)).round() as u16)
            .clamp(2, Rule::MAX_THRESHOLD)
    }

    /// Whether each is within its range, as those from a file may not be.
    pub fn are_valid(&self) -> bool {
        let are_leanings = [self.temper, self.crowding].iter().all(|leaning| (-100..=100).contains(leaning));
        are_leanings && (0..=100).contains(&self.drive) && self.heading < 8
    }

    /// The habits that come nearest to these rules. Many give much the same rules, and then one of `known` is preferred.
    pub fn nearest_to(rules: &Ruleset, known: impl Iterator<Item = Self> + Clone) -> Self {
        let Self { patience, crowding, .. } = Self::nearest_in_thresholds(rules, known.clone());
        Self { patience, crowding, ..Self::nearest_in_aim(rules, known) }
    }

    fn nearest_in_thresholds(rules: &Ruleset, known: impl Iterator<Item = Self>) -> Self {
        let numbered = || (0..=u8::MAX).zip(rules.map(Rule::threshold));
        let tried = outwards(100).flat_map(|crowding| {
            let alone = |(neighbourhood, threshold)| f64::from(threshold) / crowd_factor(crowding, neighbourhood);
            let mut implied = Vec::from_iter(numbered().map(|rule| alone(rule).round() as u16));
            implied.sort_unstable();
            [rules[0].threshold(), implied[implied.len() / 2]].map(|patience| Self { patience, crowding, ..NEUTRAL })
        });
        let error = |habits: &Self| -> usize {
            numbered()
                .map(|(neighbourhood, threshold)| usize::from(habits.threshold(neighbourhood).abs_diff(threshold)))
                .sum()
        };
        or_known(tried.min_by_key(error).unwrap_or(NEUTRAL), known, error)
    }

    /// Evolved rules match no habits one by one, so their attacks and their drift are compared as well.
    fn nearest_in_aim(rules: &Ruleset, known: impl Iterator<Item = Self>) -> Self {
        let (attacks, drift) = aim_of(rules);
        let error = |habits: &Self| {
            let own = habits.rules();
            let (own_attacks, own_drift) = aim_of(&own);
            let misses = own.iter().zip(rules).filter(|(one, other)| children(**one) != children(**other)).count();
            misses + attacks.abs_diff(own_attacks) + (drift - own_drift).length() as usize
        };
        let heading = compass_point(drift) as u8;
        let around = |middle: Self, stride: i32, steps: i32| {
            let moved = move |[more_temper, more_drive]: [i32; 2]| Self {
                temper: middle.temper + stride * more_temper,
                drive: middle.drive + stride * more_drive,
                ..middle
            };
            let grid = outwards(steps).flat_map(move |drive| outwards(steps).map(move |temper| [temper, drive]));
            grid.map(moved).filter(Self::are_valid)
        };
        let roughly = around(Self { heading, ..NEUTRAL }, 5, 20).min_by_key(error).unwrap_or(NEUTRAL);
        or_known(around(roughly, 1, 7).min_by_key(error).unwrap_or(roughly), known, error)
    }
}

const MOST_SLACK: usize = 16;
const NEUTRAL: Habits = Habits { patience: 2, temper: 0, heading: Direction::East as u8, drive: 0, crowding: 0 };

/// A search also fits a cell's mutations, so known habits win even if they are a little further off.
fn or_known(found: Habits, known: impl Iterator<Item = Habits>, error: impl Fn(&Habits) -> usize) -> Habits {
    known
        .min_by_key(&error)
        .filter(|known| error(known) <= error(&found) + (error(&found) / 2).min(MOST_SLACK))
        .unwrap_or(found)
}

/// 0, 1, -1, 2, -2 and so on, so that of two equally good values the milder is found first.
fn outwards(most: i32) -> impl Iterator<Item = i32> {
    (0..=most).flat_map(|value| [-value, value]).skip(1)
}

fn crowd_factor(crowding: i32, neighbourhood: u8) -> f64 {
    (f64::from(3 * crowding * neighbourhood.count_ones() as i32) / 800.0).exp2()
}

fn children(rule: Rule) -> [Direction; 2] {
    [rule.first(), rule.second()]
}

/// How many children are sent at neighbours, and the sum of all their steps.
fn aim_of(rules: &Ruleset) -> (usize, Vec2) {
    let sent = (0..=u8::MAX).zip(rules).flat_map(|(neighbourhood, rule)| children(*rule).map(|to| (neighbourhood, to)));
    sent.fold((0, Vec2::ZERO), |(attacks, drift), (neighbourhood, to)| {
        (attacks + usize::from(is_occupied(neighbourhood, to)), drift + step(to).normalized())
    })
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
        habits: Habits { patience: patience as u16, temper, heading: Direction::East as u8, drive, crowding },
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
