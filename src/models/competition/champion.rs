//! Finding the ruleset that prevails.

use std::collections::HashMap;

use super::Genome;
use super::cell::{RULES, Rule, for_each_cell};
use crate::Result;
use crate::error::refuse;
use crate::sim::Simulation;

/// The ruleset that prevails.
///
/// Nearly every cell's ruleset is unique, so this is a consensus: for each neighbourhood, the commonest rule among
/// the largest founder's living descendants. Ties go to the lowest founder and the lowest rule.
///
/// # Errors
/// For a world of another model or with nothing alive, or if the device fails.
pub fn champion(world: &mut Simulation) -> Result<Genome> {
    super::check_model(world.scenario())?;
    let mut families: HashMap<u32, u32> = HashMap::new();
    for_each_cell(world, |cell| *families.entry(cell.founder()).or_default() += 1)?;
    let Some((founder, size)) = families.into_iter().max_by_key(|(founder, size)| (*size, std::cmp::Reverse(*founder)))
    else {
        refuse!("nothing is alive, so there is no champion");
    };
    // 64 MiB, of which only the pages of rules that occur are ever touched.
    let mut votes = vec![0u32; RULES << 16];
    for_each_cell(world, |cell| {
        if cell.founder() == founder {
            cell.rules()
                .iter()
                .enumerate()
                .for_each(|(neighbourhood, rule)| votes[neighbourhood << 16 | usize::from(rule.bits())] += 1);
        }
    })?;
    // Of equal maxima the last is found, so the search runs from the top down.
    let commonest = |neighbourhood: usize| {
        Rule((0..=u16::MAX).rev().max_by_key(|bits| votes[neighbourhood << 16 | usize::from(*bits)]).unwrap_or(0))
    };
    let what = format!("The consensus of the {size} living descendants of founder {founder}");
    Ok(Genome::found(std::array::from_fn(commonest), &what, world.scenario(), world.tick()))
}
