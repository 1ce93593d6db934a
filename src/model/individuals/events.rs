//! The events that kill and release cells.

use std::sync::Arc;

use bytemuck::Zeroable;

use super::cell_event::{CellEvent, KILLING, Question, RELEASING, Ranks};
use super::genomes::{self, Heredity};
use super::labels::{Labels, added_founder, check_numbers_left, hue_of_genome, hue_of_release};
use super::mix::Mix;
use super::saved::Individual;
use super::species::kin;
use super::{KILL, PLACE, RELEASE};
use crate::error::refuse;
use crate::model::{Call, Choice, Event, EventContext, Field, Scenario, Setting, Species, SpeciesKey};
use crate::world::{Chance, Key, Rect, Size, Stream};
use crate::{Result, text};

/// The most sites in one probe of a release whose cells each have a founder.
const RANKED_AT_ONCE: u32 = 1 << 22;

/// Reads an individual's file or its spelling.
pub const READ_INDIVIDUAL: genomes::Reader = |given, folder, files| {
    Individual::named(given, folder, files).map(|(name, individual)| (name, individual.to_string()))
};

pub const KILLED: Setting<f64> = Setting::share("kill", "0", "Chance for each cell to be removed");
/// A model with files of another kind has its own setting of this name.
pub const RELEASED: Setting<Arc<str>> = Setting::files(
    "release",
    "an individual's file",
    |given, folder, notes| genomes::embed_one(given, folder, notes, READ_INDIVIDUAL),
    "Cells to put there",
);
pub const DENSITY: Setting<f64> = Setting::share("density", "1", "Chance for each site to get a released cell");
pub const RECT: Setting<Arc<str>> = Setting::text(
    "rect",
    "[x, y, width, height]",
    |given, _| Ok(corners(given)?.map(|number| number.to_string()).join(",")),
    "0,0,1,1",
    "Where it happens",
);

pub const KEEP: Setting<Arc<str>> = Setting::text(
    "keep",
    "a list of fields",
    |given, _| Ok(listed(given).collect::<Vec<_>>().join("; ")),
    "",
    "Converts living cells, which keep these fields",
);
pub const FOUNDERS: Setting<Founders> = Setting::choice("founders", "one", "Whether each released cell has its own");

/// How many founders the cells of one release have.
#[derive(Clone, Copy, PartialEq)]
pub enum Founders {
    One,
    Each,
}

impl Choice for Founders {
    const ALL: &[Self] = &[Self::One, Self::Each];
    const NAMES: &[&str] = &["one", "each"];
}

fn listed(given: &str) -> impl Iterator<Item = &str> {
    given.split([',', ';']).map(str::trim).filter(|name| !name.is_empty())
}

/// A converted cell is a founder, so it cannot keep its labels.
pub fn keepable_fields(scenario: &Scenario) -> impl Iterator<Item = &'static Field> + use<> {
    let about = scenario.about();
    let labels = about.heredity.map_or(0..0, |heredity| heredity.layout().labels_span());
    about.fields.iter().filter(move |field| !labels.contains(&field.offset))
}

pub fn kept_fields(event: &Event, scenario: &Scenario) -> Result<Vec<&'static Field>> {
    let fields = Vec::from_iter(keepable_fields(scenario));
    let names = Vec::from_iter(fields.iter().map(|field| field.name));
    let given = event.get(&KEEP).unwrap_or_default();
    listed(&given).map(|name| Ok(fields[text::choose("field to keep", name, &names)?])).collect()
}

fn corners(given: &str) -> Result<[i64; 4]> {
    let number = |part: &str| part.trim().parse::<f64>().ok().filter(|it| it.fract() == 0.0 && it.abs() < 9e15);
    let numbers: Option<Vec<i64>> = given.split([',', ';']).map(|part| Some(number(part)? as i64)).collect();
    match numbers.as_deref() {
        Some(&[x, y, width, height]) if width > 0 && height > 0 => Ok([x, y, width, height]),
        _ => {
            refuse!("rect must be whole numbers [x, y, width, height], with sides from 1, not {}", text::quoted(given))
        }
    }
}

/// Clipped to the world.
fn rect_of(event: &Event, size: Size) -> Rect {
    let Some(Ok([x, y, width, height])) = event.get(&RECT).as_deref().map(corners) else { return size.rect() };
    let [west, east] = [x, x + width].map(|column| column.clamp(0, size.width().into()) as u32);
    let [north, south] = [y, y + height].map(|row| row.clamp(0, size.height().into()) as u32);
    Rect::new(west, north, east - west, south - north)
}

pub fn has(event: &Event, key: &str) -> bool {
    event.action.iter().any(|it| it.slot.parameter.name == key)
}

/// Refuses keys that do not go together. `of_release` are more of those that need a release.
pub fn check(event: &Event, scenario: &Scenario, of_release: &[&str]) -> Result<()> {
    let heredity = scenario.about().heredity;
    match event.get(&RELEASED).zip(heredity) {
        Some((spelt, _)) if spelt.is_empty() => refuse!("release takes a genome file"),
        Some((spelt, heredity)) => {
            return heredity.read_spelling(&spelt).and_then(|_| kept_fields(event, scenario)).map(drop);
        }
        None => {}
    }
    if has(event, RECT.name()) && !has(event, KILLED.name()) {
        refuse!("rect goes with {}", if heredity.is_some() { "kill or release" } else { "kill" });
    }
    match [DENSITY.name(), KEEP.name(), FOUNDERS.name()].iter().chain(of_release).find(|key| has(event, key)) {
        Some(key) => refuse!("in an event, {key} goes with release"),
        None => Ok(()),
    }
}

pub fn find_warnings(scenario: &Scenario) -> impl Iterator<Item = String> {
    let size = scenario.size();
    let outside = scenario.events.iter().filter(move |event| rect_of(event, size).area() == 0);
    outside.map(move |event| format!("the rect of the event at {} is outside the {size} world", event.at))
}

/// The species and the genome that an event releases, if any.
pub fn released(event: &Event, heredity: &dyn Heredity) -> Option<(SpeciesKey, Vec<u8>)> {
    let genome = heredity.read_spelling(&event.get(&RELEASED)?).ok()?;
    Some((kin(event.name.as_deref().unwrap_or_default(), &genome), genome))
}

/// Refuses events whose releases might need more founders' numbers than are left after `added`.
pub fn check_numbers<'a>(events: impl Iterator<Item = &'a Event>, size: Size, added: u64) -> Result<()> {
    let ranked = events.filter(|event| event.get(&FOUNDERS) == Some(Founders::Each));
    check_numbers_left(size, added, ranked.map(|event| rect_of(event, size).area()).sum())
}

fn action(context: &EventContext<'_>, zone: u32, stream: Stream, chance: f64) -> CellEvent {
    let mut action = CellEvent::zeroed();
    action.key = Key::new(context.scenario.seed().unwrap_or_default(), context.tick, stream).0;
    action.chance = Chance::new(chance).words();
    action.position = context.position as u32;
    action.zone = zone;
    action
}

/// Kills, and then releases.
pub fn calls(context: EventContext<'_>, zone: u32) -> Vec<Call> {
    let (scenario, rect) = (context.scenario, rect_of(context.event, context.scenario.size()));
    let empty = || vec![0; scenario.about().record_bytes];
    let kill = |chance| action(&context, zone, KILL, chance).call(KILLING, scenario, rect, empty());
    let killing = context.event.get(&KILLED).map(kill);
    killing.into_iter().chain(release(context, zone, rect).unwrap_or_default()).collect()
}

/// `None` for an event that releases nothing.
fn release(context: EventContext<'_>, zone: u32, rect: Rect) -> Option<Vec<Call>> {
    let mut action = action(&context, zone, RELEASE, context.event.get(&DENSITY).unwrap_or(1.0));
    let EventContext { event, position, scenario, added, species, .. } = context;
    let heredity = scenario.about().heredity?;
    let (kin, genome) = released(event, heredity)?;
    action.converts = has(event, KEEP.name()).into();
    for field in kept_fields(event, scenario).ok()? {
        if field.offset == heredity.layout().genes_span().start {
            action.keeps_genes = 1;
        } else {
            field.span().for_each(|byte| action.keep_word(byte / 4));
        }
    }
    let mut first_of = |founders: u32| {
        let first = added_founder(scenario.size(), *added);
        *added += u64::from(founders);
        species.enrol(first..=first + (founders - 1), &kin);
        let labels = Labels::of_founder(first, hue_of_release(position as u64));
        heredity.founder(&genome, labels, &scenario.parameters, Some(event))
    };
    if event.get(&FOUNDERS) != Some(Founders::Each) {
        return Some(vec![action.call(RELEASING, scenario, rect, first_of(1))]);
    }
    action.ranks_founders = 1;
    let call = |chunk: Rect| {
        let ranks = Some(Ranks::of(&action, chunk)).filter(|ranks| ranks.count() > 0)?;
        Some(Question { event: action, record: first_of(ranks.count()), ranks }.call(RELEASING, scenario, chunk))
    };
    Some(rect.chunks(RANKED_AT_ONCE).filter_map(call).collect())
}

/// For a model whose start knows nothing of the parameter `genomes`: replaces each first individual by one of those.
pub fn calls_at_start(scenario: &Scenario, added: &mut u64, species: &mut Species) -> Result<Vec<Call>> {
    let Some(heredity) = scenario.about().heredity.filter(|it| !it.numbers_genomes_by_site()) else {
        return Ok(Vec::new());
    };
    let (genomes, size) = (genomes::of_start(heredity, &scenario.parameters)?, scenario.size());
    let (mix, key) = (Mix::new(genomes.len(), &scenario.parameters), Key::new(scenario.seed().unwrap_or(0), 0, PLACE));
    let release = |(position, (genome, name)): (usize, (&Vec<u8>, &String))| {
        let labels = Labels::of_founder(added_founder(size, *added), hue_of_genome(position, genomes.len()));
        *added += 1;
        species.enrol(labels.founder..=labels.founder, &kin(name, genome));
        let mut event = CellEvent::zeroed();
        (event.mix, event.key, event.position) = (mix, key.0, position as u32);
        event.call(RELEASING, scenario, size.rect(), heredity.founder(genome, labels, &scenario.parameters, None))
    };
    Ok(genomes.iter().zip(scenario.species()).enumerate().map(release).collect())
}
