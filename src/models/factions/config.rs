//! The classic `config.txt`.

use super::Factions;
use super::plot::MOST_FACTIONS;
use super::roster::{self, Faction};
use super::settings::{DISEASE, FACTIONS, MUTATION, MUTATION_CHANCE};
use crate::error::{Position, refuse};
use crate::model::{Scenario, lattice};
use crate::{Error, Result, text};

/// A line without its comment and its label, such as `fac1 ->`.
fn value_of(line: &str) -> &str {
    let line = line.split('#').next().unwrap_or_default();
    let line = line.split("//").next().unwrap_or_default();
    ["->", "=>", "→", ":"].iter().fold(line, |line, arrow| line.rsplit(arrow).next().unwrap_or(line)).trim()
}

/// `None` unless the text starts with a count.
pub fn read(text: &str) -> Option<Result<Scenario>> {
    let lines = text.lines().map(value_of).zip(1..).filter(|(value, _)| !roster::tokens(value).is_empty());
    let (first, _) = lines.clone().next()?;
    let [count] = roster::tokens(first)[..] else { return None };
    Some(read_lines(count.parse().ok()?, lines, text.lines().count() + 1))
}

fn read_lines<'a>(
    count: i64,
    mut lines: impl Iterator<Item = (&'a str, usize)>,
    past_the_end: usize,
) -> Result<Scenario> {
    let mut next = |what: &str, read: &mut dyn FnMut(&str) -> Result<()>| {
        let Some((value, number)) = lines.next() else {
            return Err(Error::on_line(past_the_end, format!("the file ends before {what}")));
        };
        read(value).map(|()| number).map_err(|cause| Error::on_line(number, format!("{what}: {cause}")))
    };
    next("the number of factions", &mut |_| match count {
        1.. if count <= MOST_FACTIONS as i64 => Ok(()),
        _ => refuse!("there must be 1 to {MOST_FACTIONS} factions, not {count}"),
    })?;
    let (mut scenario, mut factions, mut origins) =
        (Scenario::of(lattice::model::<Factions>())?, Vec::new(), Vec::new());
    for number in 1..=count {
        let line = next(&format!("faction {number} of {count}"), &mut |value| {
            Faction::parse(value).map(|faction| factions.push(faction))
        })?;
        origins.push((FACTIONS.subject(Some(number as usize)), Position { file: None, line: Some(line) }));
    }
    scenario.set(FACTIONS.name(), &roster::spelling(&factions))?;
    for (what, parameter) in [
        ("the mutation range", MUTATION.name()),
        ("the mutation chance", MUTATION_CHANCE.name()),
        ("disease", DISEASE.name()),
    ] {
        next(what, &mut |value| match Faction::parse(value) {
            Ok(_) => refuse!("here stands one more faction than the {count} that the first line counts"),
            Err(_) => scenario.set(parameter, &roster::tokens(value).join(",")),
        })?;
    }
    if let Some((value, number)) = lines.next() {
        return Err(Error::on_line(number, format!("{} comes after the last setting", text::quoted(value))));
    }
    Ok(Scenario { origins, ..scenario })
}
