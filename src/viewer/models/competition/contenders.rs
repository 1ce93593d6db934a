//! Who is winning: each species, and the largest wild lineages, with what their cells are doing.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use egui::Vec2;

use super::{compass, compass_point, is_crowd, is_occupied, step};
use crate::Result;
use crate::experiment::models::competition::cells;
use crate::experiment::models::competition::species::SpeciesCounts;
use crate::model::Fact;
use crate::models::competition::poll::Polled;
use crate::models::competition::tools;
use crate::sim::Simulation;
use crate::viewer::Contender;
use crate::world::{Rgb, threefry};

const MOST_LINEAGES: usize = 16;
/// With fewer cells in the sample, neither a share nor a habit means much.
const FEWEST_POLLED: usize = 6;

pub fn of(world: &mut Simulation) -> Result<Vec<Contender>> {
    let (register, mut polled) = (SpeciesCounts::of(world)?, cells::poll(world)?);
    let (population, sampled) = (register.rows.iter().map(|(_, cells)| cells).sum::<u64>().max(1), polled.len());
    let mut of_species: BTreeMap<usize, Vec<Polled>> =
        register.named_rows().into_iter().map(|row| (row, Vec::new())).collect();
    let mut lineages = Vec::new();
    polled.sort_unstable_by_key(|cell| cell.founder);
    for kin in polled.chunk_by(|one, next| one.founder == next.founder) {
        match register.row_of(kin[0].founder) {
            Some(row) => of_species.entry(row).or_default().extend_from_slice(kin),
            None => lineages.extend((kin.len() >= FEWEST_POLLED).then_some(kin)),
        }
    }
    lineages.sort_by_key(|kin| std::cmp::Reverse(kin.len()));
    let species = of_species.iter().map(|(row, kin)| {
        let (name, cells) = register.rows[*row].clone();
        let (share, highlight) = (cells as f64 / population as f64, register.family_of_row(*row));
        Contender { name, color: color(kin), share, cells: Some(cells), strategy: strategy(kin), highlight }
    });
    let lineages = lineages.into_iter().take(MOST_LINEAGES).map(|kin| {
        let (share, highlight) = (kin.len() as f64 / sampled as f64, register.family_of_founder(kin[0].founder));
        Contender {
            name: name_of(kin[0].founder),
            color: color(kin),
            share,
            cells: None,
            strategy: strategy(kin),
            highlight,
        }
    });
    let mut all: Vec<Contender> = species.chain(lineages).collect();
    all.sort_by(|one, other| other.share.total_cmp(&one.share));
    Ok(all)
}

/// The name that the table has for a cell's family.
pub fn family_of(world: &mut Simulation, record: &[u8]) -> Result<Option<Fact>> {
    let Some(cell) = tools::living(record) else { return Ok(None) };
    let register = SpeciesCounts::of(world)?;
    Ok(Some(match register.row_of(cell.founder()) {
        Some(row) => ("Species", register.rows[row].0.clone()),
        None => ("Wild lineage", name_of(cell.founder())),
    }))
}

/// Three syllables that a founder's number gives.
fn name_of(founder: u32) -> String {
    const ONSETS: [&str; 16] = ["b", "d", "f", "g", "k", "l", "m", "n", "p", "r", "s", "t", "v", "z", "th", "br"];
    let syllable = |place: u32| {
        let [onset, vowel] = threefry([founder, place], [1; 2]).map(|word| word as usize);
        format!("{}{}", ONSETS[onset % ONSETS.len()], ["a", "e", "i", "o", "u"][vowel % 5])
    };
    crate::viewer::widgets::spoken(&(0..3).map(syllable).collect::<String>())
}

/// The colour of their mean hue.
fn color(kin: &[Polled]) -> Option<Rgb> {
    let sum = kin.iter().fold(Vec2::ZERO, |sum, cell| sum + Vec2::angled(f32::from(cell.hue) / 255.0 * TAU));
    (!kin.is_empty()).then(|| Rgb::on_wheel(sum.angle() / TAU))
}

fn median_threshold<'a>(cells: impl Iterator<Item = &'a Polled>) -> Option<u16> {
    let mut thresholds: Vec<u16> = cells.map(|cell| cell.rule.threshold()).collect();
    thresholds.sort_unstable();
    thresholds.get(thresholds.len() / 2).copied().filter(|_| thresholds.len() >= FEWEST_POLLED)
}

/// Describes the strategy from the rules in use alone, since the others only drift.
pub fn strategy(kin: &[Polled]) -> String {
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
fn aim(kin: &[Polled]) -> Option<&'static str> {
    let sum = |of: fn(&Polled) -> u32| kin.iter().map(of).sum::<u32>() as f32;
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
