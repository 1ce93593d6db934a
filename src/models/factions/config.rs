//! The classic `config.txt`.

use super::Factions;
use super::roster::{self, Faction, MOST_FACTIONS};
use crate::engine::Scenario;
use crate::error::refuse;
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
        let Some((value, number)) = lines.next() else { refuse!("line {past_the_end}: the file ends before {what}") };
        read(value).map(|()| number).map_err(|cause| Error::Input(format!("line {number}: {what}: {cause}")))
    };
    next("the number of factions", &mut |_| match count {
        1.. if count <= MOST_FACTIONS as i64 => Ok(()),
        _ => refuse!("there must be 1 to {MOST_FACTIONS} factions, not {count}"),
    })?;
    let (mut scenario, mut factions, mut origins) = (Scenario::of(&Factions)?, Vec::new(), Vec::new());
    for number in 1..=count {
        let line = next(&format!("faction {number} of {count}"), &mut |value| {
            Faction::parse(value).map(|faction| factions.push(faction))
        })?;
        origins.push((super::home_of(number as usize), format!("line {line}")));
    }
    scenario.set("factions", &roster::spelling(&factions))?;
    for (what, parameter) in
        [("the mutation range", "mutation"), ("the mutation chance", "mutation_chance"), ("disease", "disease")]
    {
        next(what, &mut |value| match Faction::parse(value) {
            Ok(_) => refuse!("here stands one more faction than the {count} that the first line counts"),
            Err(_) => scenario.set(parameter, &roster::tokens(value).join(",")),
        })?;
    }
    if let Some((value, number)) = lines.next() {
        refuse!("line {number}: {} comes after the last setting", text::quoted(value));
    }
    Ok(Scenario { origins, ..scenario })
}
