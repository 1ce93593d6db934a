//! Rulesets as files, and finding the one that prevails.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;

use super::cell::{Cell, RULES, Rule, Ruleset};
use super::founders::Founders;
use super::settings::Settings;
use crate::engine::Simulation;
use crate::error::refuse;
use crate::io::{input, newer_than_this};
use crate::world::{Direction, Site};
use crate::{Error, Result, text};

const KIND: &str = "cellarium genome";
const VERSION: u32 = 1;
const MOST_GENOMES: usize = 64;
/// Marks a ruleset in the parameter `genomes`, which holds rules and not paths so that snapshots and pictures stand alone.
const EMBEDDED: &str = "rules:";

pub fn is_genome(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

pub fn to_json(rules: &Ruleset, about: &str, world: &Simulation) -> String {
    let scenario = world.scenario();
    let [victory, mutation] = ["victory", "mutation"].map(|name| scenario.parameter(name).unwrap_or_default());
    let note = format!(
        "{about}, at tick {} of seed {} ({}, {victory}, mutation {mutation})",
        world.tick(),
        world.seed(),
        scenario.size()
    );
    let line = |(neighbourhood, rule): (usize, &Rule)| {
        let (threshold, first, second) = (rule.threshold(), rule.first(), rule.second());
        format!(
            r#"    {{"neighbourhood": {neighbourhood}, "threshold": {threshold}, "first": "{first}", "second": "{second}"}}"#
        )
    };
    let (lines, note) =
        (rules.iter().enumerate().map(line).collect::<Vec<_>>().join(",\n"), serde_json::Value::from(note));
    format!(
        "{{\n  \"kind\": \"{KIND}\",\n  \"version\": {VERSION},\n  \"note\": {note},\n  \"rules\": [\n{lines}\n  ]\n}}\n"
    )
}

/// R and pandas often write 5 as `5.0`.
fn whole<'de, D: serde::Deserializer<'de>, T: TryFrom<u64>>(json: D) -> Result<T, D::Error> {
    let given = serde_json::Value::deserialize(json)?.to_string();
    let number = text::whole_number(given.trim_matches('"')).and_then(|number| number.try_into().ok());
    number.ok_or_else(|| serde::de::Error::custom(format!("{} is not a whole number in range", text::quoted(&given))))
}

pub fn parse(json: &str) -> Result<Ruleset> {
    #[derive(Deserialize)]
    struct Head {
        kind: String,
        #[serde(deserialize_with = "whole")]
        version: u32,
    }
    #[derive(Deserialize)]
    struct Body {
        rules: Vec<Entry>,
    }
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Entry {
        #[serde(alias = "neighborhood", deserialize_with = "whole")]
        neighbourhood: u8,
        #[serde(deserialize_with = "whole")]
        threshold: u16,
        first: String,
        second: String,
    }
    let unreadable = |cause: serde_json::Error| Error::Input(format!("this is not a valid genome: {cause}"));
    match serde_json::from_str(json).map_err(unreadable)? {
        Head { kind, .. } if !text::same_name(&kind, KIND) => {
            refuse!("its kind is {}, not `{KIND}`", text::quoted(&kind))
        }
        Head { version: VERSION, .. } => {}
        Head { version, .. } => refuse!("{}", newer_than_this(version, VERSION)),
    }
    let names = Direction::ALL.map(|direction| direction.to_string());
    let direction = |given: &str| {
        text::choose("direction", given, &names.each_ref().map(String::as_str)).map(|index| Direction::ALL[index])
    };
    let mut rules = [None; RULES];
    for Entry { neighbourhood, threshold, first, second } in
        serde_json::from_str::<Body>(json).map_err(unreadable)?.rules
    {
        let rule = direction(&first).and_then(|first| Rule::new(threshold, first, direction(&second)?));
        let rule = rule.map_err(|cause| Error::Input(format!("neighbourhood {neighbourhood}: {cause}")))?;
        if rules[usize::from(neighbourhood)].replace(rule).is_some() {
            refuse!("neighbourhood {neighbourhood} has two rules");
        }
    }
    match rules.iter().position(Option::is_none) {
        Some(missing) => refuse!("neighbourhood {missing} has no rule, and a genome needs all {RULES}"),
        None => Ok(rules.map(|rule| rule.unwrap_or(Rule(0)))),
    }
}

/// Four hex digits for each rule.
pub fn spelling(rules: &Ruleset) -> String {
    rules.iter().fold(EMBEDDED.to_owned(), |spelt, rule| format!("{spelt}{:04x}", rule.bits()))
}

fn from_spelling(spelt: &str) -> Option<Ruleset> {
    let digits = spelt.trim().strip_prefix(EMBEDDED)?.as_bytes().chunks(4);
    let rule = |digits| {
        Some(Rule(u16::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()?)).filter(|rule| rule.threshold() > 0)
    };
    digits.map(rule).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// The value of the parameter `genomes`, with each file replaced by its rules.
pub fn embed(given: &str, folder: &Path) -> Result<String> {
    // A file's own name may have a semicolon.
    let entries = if folder.join(given).is_file() {
        vec![given]
    } else {
        given.split(';').map(str::trim).filter(|entry| !entry.is_empty()).collect()
    };
    if entries.len() > MOST_GENOMES {
        refuse!("a world can start from up to {MOST_GENOMES} genomes, not {}", entries.len());
    }
    let rules_of = |entry: &str| {
        let path = folder.join(entry);
        let read =
            || parse(&input::read_text(input::open(&path)?, &path)?).map_err(|cause| Error::in_file(&path, cause));
        from_spelling(entry).map_or_else(read, Ok)
    };
    Ok(entries.into_iter().map(|entry| Ok(spelling(&rules_of(entry)?))).collect::<Result<Vec<_>>>()?.join(";"))
}

pub fn embedded(spelt: &str) -> Vec<Ruleset> {
    spelt.split(';').filter_map(from_spelling).collect()
}

fn for_each_cell(world: &mut Simulation, mut visit: impl FnMut(&Cell)) -> Result<()> {
    world.read(world.scenario().size().rect(), |cells| {
        cells
            .records()
            .map(bytemuck::pod_read_unaligned::<Cell>)
            .filter(|cell| cell.energy() != 0)
            .for_each(|cell| visit(&cell));
        Ok(())
    })
}

/// Nearly every cell's ruleset is unique, so this is a consensus: for each neighbourhood, the commonest rule among
/// the largest founder's living descendants. Ties go to the lowest founder and the lowest rule.
pub fn champion(world: &mut Simulation) -> Result<String> {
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
    Ok(to_json(
        &std::array::from_fn(commonest),
        &format!("The consensus of the {size} living descendants of founder {founder}"),
        world,
    ))
}

/// How many living cells descend from each of the genomes that the world started with.
pub fn cells_by_genome(world: &mut Simulation) -> Result<Vec<u64>> {
    let (settings, size) = (Settings::new(&world.scenario().parameters), world.scenario().size());
    let (founders, mut counts) = (Founders::new(&settings, size, world.seed()), vec![0; settings.genomes.len()]);
    for_each_cell(world, |cell| {
        let origin = Site::new((cell.founder() - 1) % size.width(), (cell.founder() - 1) / size.width());
        founders.genome_at(origin).into_iter().for_each(|genome| counts[genome] += 1);
    })?;
    Ok(counts)
}
