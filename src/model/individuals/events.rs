//! The events that kill and release cells.

use std::sync::Arc;

use bytemuck::Zeroable;

use super::genomes::{self, Heredity};
use super::labels::{Labels, added_founder, hue_of_genome, hue_of_release};
use super::mix::Mix;
use super::saved::Individual;
use super::species::kin;
use super::{KILL, PLACE, RELEASE};
use crate::error::refuse;
use crate::model::shader::shared_struct;
use crate::model::{Answer, Call, Event, EventContext, Probe, Scenario, Setting, Species, SpeciesKey};
use crate::world::{Chance, Key, Rect, Site, Size, Stream};
use crate::{Result, text};

/// These probes are each asked with a [`CellEvent`], and then a record to put on each site that it strikes.
pub const KILLING: &str = "kill";
pub const RELEASING: &str = "release";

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

shared_struct! {
    pub struct CellEvent {
        /// If it has any genomes, the event is part of the start. It then strikes each individual that it gives the
        /// genome at `position`.
        pub mix: Mix,
        pub key: [u32; 2],
        pub chance: [u32; 2],
        /// The event's, among the scenario's.
        pub position: u32,
        /// 0 for any ground that can hold a cell.
        pub zone: u32,
        unused: [u32; 2],
    }
}

impl CellEvent {
    /// Whether it strikes a site of its rectangle and its zone. `shaders/individuals/` does the same.
    pub fn strikes(&self, site: Site, holds_an_individual: impl FnOnce() -> bool) -> bool {
        if self.mix.count == 0 {
            return Chance::from_words(self.chance).happens(Key(self.key).draw(site, self.position)[0]);
        }
        holds_an_individual() && self.mix.genome_of(Key(self.key).draw(site, 0)[1]) == Some(self.position as usize)
    }

    /// The event and the record in a probe's question.
    pub fn asked(question: &[u8]) -> (Self, &[u8]) {
        let (event, record) = question.split_at(size_of::<Self>());
        (bytemuck::pod_read_unaligned(event), record)
    }

    fn call(&self, name: &'static str, scenario: &Scenario, rect: Rect, record: Vec<u8>) -> Call {
        let probe = Probe { name, answer: Answer::Counts(scenario.about().events) };
        let call = probe.asking(rect, &[bytemuck::bytes_of(self), &record].concat());
        Call { record, ..call }
    }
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
pub fn check(event: &Event, heredity: Option<&dyn Heredity>, of_release: &[&str]) -> Result<()> {
    match event.get(&RELEASED).zip(heredity) {
        Some((spelt, _)) if spelt.is_empty() => refuse!("release takes a genome file"),
        Some((spelt, heredity)) => return heredity.read_spelling(&spelt).map(drop),
        None => {}
    }
    if has(event, RECT.name()) && !has(event, KILLED.name()) {
        refuse!("rect goes with {}", if heredity.is_some() { "kill or release" } else { "kill" });
    }
    match [DENSITY.name()].iter().chain(of_release).find(|key| has(event, key)) {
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

/// Kills, and then releases.
pub fn calls(context: EventContext<'_>, zone: u32) -> Vec<Call> {
    let EventContext { event, position, scenario, tick, added, species } = context;
    let (about, rect) = (scenario.about(), rect_of(event, scenario.size()));
    let action = |stream: Stream, chance: f64| CellEvent {
        key: Key::new(scenario.seed().unwrap_or_default(), tick, stream).0,
        chance: Chance::new(chance).words(),
        position: position as u32,
        zone,
        ..CellEvent::zeroed()
    };
    let killing = event
        .get(&KILLED)
        .map(|chance| action(KILL, chance).call(KILLING, scenario, rect, vec![0; about.record_bytes]));
    let releasing = about.heredity.and_then(|heredity| {
        let (kin, genome) = released(event, heredity)?;
        let labels = Labels::of_founder(added_founder(scenario.size(), *added), hue_of_release(position as u64));
        *added += 1;
        species.enrol(labels.founder, &kin);
        let record = heredity.founder(&genome, labels, &scenario.parameters, Some(event));
        Some(action(RELEASE, event.get(&DENSITY).unwrap_or(1.0)).call(RELEASING, scenario, rect, record))
    });
    killing.into_iter().chain(releasing).collect()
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
        species.enrol(labels.founder, &kin(name, genome));
        let event = CellEvent { mix, key: key.0, position: position as u32, ..CellEvent::zeroed() };
        event.call(RELEASING, scenario, size.rect(), heredity.founder(genome, labels, &scenario.parameters, None))
    };
    Ok(genomes.iter().zip(scenario.species()).enumerate().map(release).collect())
}
