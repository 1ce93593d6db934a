//! What the table of who is winning says of a family's way of life.

use egui::Vec2;

use super::{compass, compass_point, is_crowd, is_occupied, step};
use crate::model::individuals::poll::Polled;
use crate::models::competition::Rule;
use crate::viewer::contenders::FEWEST_POLLED;

/// The rule that a cell is using.
struct Habit {
    rule: Rule,
    neighbourhood: u8,
}

fn median_threshold<'a>(cells: impl Iterator<Item = &'a Habit>) -> Option<u16> {
    let mut thresholds: Vec<u16> = cells.map(|cell| cell.rule.threshold()).collect();
    thresholds.sort_unstable();
    thresholds.get(thresholds.len() / 2).copied().filter(|_| thresholds.len() >= FEWEST_POLLED)
}

/// Describes the strategy from the rules in use alone, since the others only drift.
pub fn strategy(kin: &[Polled]) -> String {
    let habit =
        |[low, high, neighbourhood]: [u8; 3]| Habit { rule: Rule(u16::from_le_bytes([low, high])), neighbourhood };
    let kin = &Vec::from_iter(kin.iter().map(|cell| habit(cell.habit)));
    let Some(threshold) = median_threshold(kin.iter()) else { return "Too few to tell how it lives.".to_owned() };
    let pace = match threshold {
        ..6 => "Hasty",
        6..14 => "Brisk",
        14..60 => "Patient",
        _ => "Very patient",
    };
    let [free, crowded] =
        [false, true].map(|wanted| median_threshold(kin.iter().filter(|it| is_crowd(it.neighbourhood) == wanted)));
    let mut clauses = vec![match free.zip(crowded) {
        Some((free, crowded)) if 2 * free.max(crowded) >= 3 * free.min(crowded) => {
            format!("{pace}: splits at {free} with room and {crowded} in a crowd")
        }
        // Cells that are nearly all hemmed in show nothing of how they act with room.
        _ if free.is_none() && crowded.is_some() => format!("{pace}: splits at {threshold} in a crowd"),
        _ => format!("{pace}: splits at {threshold}"),
    }];
    clauses.push(aim(kin).unwrap_or("aims anywhere").to_owned());
    let children = kin.iter().flat_map(|cell| [cell.rule.first(), cell.rule.second()]);
    let drift = children.fold(Vec2::ZERO, |sum, child| sum + step(child).normalized()) / (2 * kin.len()) as f32;
    // Few cells aim one way by chance.
    if drift.length() > 0.25 + (kin.len() as f32).sqrt().recip() {
        clauses.push(format!("heads {}", compass(compass_point(drift))));
    }
    clauses.join(", ") + "."
}

/// Its attacks are set against blind aim, and against the most or fewest that its neighbourhoods allow.
fn aim(kin: &[Habit]) -> Option<&'static str> {
    let sum = |of: fn(&Habit) -> u32| kin.iter().map(of).sum::<u32>() as f32;
    let attacks = sum(|it| {
        [it.rule.first(), it.rule.second()].map(|to| u32::from(is_occupied(it.neighbourhood, to))).iter().sum()
    });
    let blind = sum(|it| it.neighbourhood.count_ones()) / 4.0;
    let (fewest, most) =
        (sum(|it| it.neighbourhood.count_ones().saturating_sub(6)), sum(|it| it.neighbourhood.count_ones().min(2)));
    if (attacks - blind).abs() < (kin.len() as f32 / 2.0).sqrt() {
        None
    } else if attacks > blind + 0.3 * (most - blind) {
        Some("attacks its neighbours")
    } else {
        (attacks < blind - 0.3 * (blind - fewest)).then_some("seeks empty ground")
    }
}
