//! What happens to cells between ticks: events that kill and release them, and the laying of terrain.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::cell::{Cell, Labels, Ruleset};
use super::counts::event;
use super::founders::FIRST_GENOME_HUE;
use super::settings::{ENERGY, KILL, RELEASE};
use super::terrain::{Ground, TERRAIN, Terrain, changed_rows};
use super::{Competition, genome, species};
use crate::error::refuse;
use crate::model::shader::shared_struct;
use crate::model::{
    Answer, Call, Event, EventActions, EventContext, Parameter, Parameters, Probe, Scenario, Setting, Species,
    SpeciesKey, Zone,
};
use crate::world::{Chance, Key, Rect, Site, Size, Stream};
use crate::{Result, text};

const fn probe(name: &'static str) -> Probe {
    Probe { name, answer: Answer::Counts(event::COUNT) }
}

/// These probes are each asked with a [`CellEvent`].
pub const KILLING: Probe = probe("kill");
pub const RELEASING: Probe = probe("release");
/// Counts, as released, the cells of generation 0 whose founders lie in a range.
pub const RECOUNTING: Probe = probe("recount");
/// Asked with a [`Ground`] for each site.
pub const LAYING: Probe = probe("lay");

const LAID_AT_ONCE: u32 = 1 << 22;
/// A turn over the square of the golden ratio, which keeps any few hues apart.
const HUE_STEP: u32 = 25_032;

const KILLED: Setting<f64> = Setting::share("kill", "0", "Chance for each cell to be removed");
const RELEASED: Setting<Arc<str>> = Setting::files("release", "a genome file", genome::embed_one, "Cells to put there");
const DENSITY: Setting<f64> = Setting::share("density", "1", "Chance for each site to get a released cell");
const RECT: Setting<Arc<str>> = Setting::text(
    "rect",
    "[x, y, width, height]",
    |given, _| Ok(corners(given)?.map(|number| number.to_string()).join(",")),
    "0,0,1,1",
    "Where it happens",
);
const ZONE: Setting<u32> = Setting::integer("zone", [1, Zone::LAST as u32], "1", "Where it happens");
const KEYS: &[Parameter] = &[
    KILLED.parameter(),
    RELEASED.parameter(),
    DENSITY.parameter(),
    ENERGY.parameter(),
    RECT.parameter(),
    ZONE.parameter(),
];

shared_struct! {
    pub struct CellEvent {
        pub key: [u32; 2],
        pub chance: [u32; 2],
        /// The event's, among the scenario's.
        pub position: u32,
        /// 0 for any ground but rock.
        pub zone: u32,
        /// The first and the last.
        pub founders: [u32; 2],
        pub cell: Cell,
    }
}

impl CellEvent {
    /// Whether the event strikes a site of its rectangle. `shaders/competition/action.wgsl` does the same.
    pub fn strikes(&self, site: Site, ground: Ground) -> bool {
        let is_there = if self.zone == 0 { ground != Ground::ROCK } else { u32::from(ground.0) == self.zone };
        is_there && Chance::from_words(self.chance).happens(Key(self.key).draw(site, self.position)[0])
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

/// What an event releases, if anything.
pub fn released(event: &Event) -> Option<(SpeciesKey, Ruleset)> {
    let rules = genome::embedded(&event.get(&RELEASED)?).pop()?;
    Some((species::kin(event.name.as_deref().unwrap_or_default(), &rules), rules))
}

pub fn releases_any(scenario: &Scenario) -> bool {
    scenario.events.iter().any(|event| event.get(&RELEASED).is_some())
}

/// The number of a founder that came after `added` others had been added.
pub fn founder(size: Size, added: u64) -> u32 {
    (size.area() + 1 + added).min(u64::from(Labels::founder_limit(size)) - 1) as u32
}

/// The hue of the cells of one release, by its position among the releases.
pub fn hue(position: u64) -> u32 {
    FIRST_GENOME_HUE.wrapping_add((position as u32).wrapping_add(1).wrapping_mul(HUE_STEP)) & 0xFFFF
}

impl EventActions for Competition {
    fn keys(&self) -> &'static [Parameter] {
        KEYS
    }

    fn check(&self, event: &Event) -> Result<()> {
        let has = |name: &str| event.action.iter().any(|it| it.slot.parameter.name == name);
        if has(RECT.name()) && has(ZONE.name()) {
            refuse!("an event takes either rect or zone, not both");
        }
        if has(RELEASED.name()) && released(event).is_none() {
            refuse!("release takes a genome file");
        }
        let has_action = has(KILLED.name()) || has(RELEASED.name());
        if let Some(key) = [RECT.name(), ZONE.name()].into_iter().find(|key| has(key) && !has_action) {
            refuse!("{key} goes with kill or release. For `set` in one zone, write the name as \"zone1.death\"");
        }
        match [DENSITY.name(), ENERGY.name()].into_iter().find(|key| has(key) && !has(RELEASED.name())) {
            Some(key) => refuse!("in an event, {key} goes with release"),
            None => Ok(()),
        }
    }

    fn find_warnings(&self, scenario: &Scenario) -> Vec<String> {
        let (size, events) = (scenario.size(), &scenario.events);
        let slots = scenario.parameters.slots().map(|(slot, _)| slot);
        let set = slots.chain(events.iter().flat_map(|event| &event.set).map(|it| it.slot)).filter_map(|it| it.zone);
        let struck = Zone::all().filter(|zone| events.iter().any(|it| it.get(&ZONE) == Some(zone.number().into())));
        let mut absent: BTreeSet<Zone> = set.chain(struck).collect();
        let mut parameters = scenario.parameters.clone();
        let laying = events.iter().filter(|event| event.set.iter().any(|it| it.slot.parameter.name == TERRAIN.name()));
        for event in std::iter::once(None).chain(laying.map(Some)) {
            if !absent.is_empty() {
                event.inspect(|event| event.apply_to(&mut parameters));
                let terrain = Terrain::of(&parameters, size);
                absent.retain(|zone| !terrain.has(*zone));
            }
        }
        let outside = events.iter().filter(|event| rect_of(event, size).area() == 0);
        let outside = outside.map(|event| format!("the rect of the event at {} is outside the {size} world", event.at));
        let absent =
            absent.iter().map(|zone| format!("zone {} is not on the terrain, so nothing happens there", zone.number()));
        absent.chain(outside).collect()
    }

    fn calls(&self, EventContext { event, position, scenario, tick, added, species }: EventContext<'_>) -> Vec<Call> {
        let rect = rect_of(event, scenario.size());
        let action = |stream: Stream, chance: f64| CellEvent {
            key: Key::new(scenario.seed().unwrap_or_default(), tick, stream).0,
            chance: Chance::new(chance).words(),
            position: position as u32,
            zone: event.get(&ZONE).unwrap_or(0),
            ..CellEvent::zeroed()
        };
        let killing = event.get(&KILLED).map(|chance| KILLING.asking(rect, bytemuck::bytes_of(&action(KILL, chance))));
        let releasing = released(event).map(|(kin, rules)| {
            let labels = Labels::of_founder(founder(scenario.size(), *added), hue(position as u64));
            *added += 1;
            species.enrol(labels.founder, &kin);
            let energy = event.get(&ENERGY).unwrap_or_else(|| scenario.parameters.get(&ENERGY));
            let cell = Cell::from_parts(energy as u16, labels, &rules);
            let action = CellEvent { cell, ..action(RELEASE, event.get(&DENSITY).unwrap_or(1.0)) };
            Call { record: bytemuck::bytes_of(&cell).to_vec(), ..RELEASING.asking(rect, bytemuck::bytes_of(&action)) }
        });
        killing.into_iter().chain(releasing).collect()
    }

    fn adapt(
        &self,
        size: Size,
        before: Option<&Parameters>,
        after: &Parameters,
    ) -> Box<dyn Iterator<Item = Call> + Send> {
        if before.and_then(|before| before.get(&TERRAIN)) == after.get(&TERRAIN) {
            return Box::new(std::iter::empty());
        }
        let terrain = Terrain::of(after, size);
        let rows = before.map_or(size.rect(), |before| changed_rows(&Terrain::of(before, size), &terrain, size));
        Box::new(rows.chunks(LAID_AT_ONCE).map(move |chunk| {
            let mut grounds = vec![Ground::PLAIN; (chunk.area() as usize).next_multiple_of(4)];
            grounds.par_chunks_exact_mut(chunk.width as usize).zip(chunk.rows()).for_each(|(row, y)| {
                row.iter_mut().zip(chunk.columns()).for_each(|(ground, x)| *ground = terrain.at(Site::new(x, y)));
            });
            LAYING.asking(chunk, bytemuck::cast_slice(&grounds))
        }))
    }

    fn recount(&self, size: Size, added: Range<u64>) -> Call {
        let founders = [added.start, added.end - 1].map(|added| founder(size, added));
        RECOUNTING.asking(size.rect(), bytemuck::bytes_of(&CellEvent { founders, ..CellEvent::zeroed() }))
    }

    fn count_runs(&self, size: Size, species: &Species) -> Call {
        species::count_runs(size, species)
    }

    /// A released cell that is gone within its first tick was never there before the events, so it counts nowhere.
    fn amend(&self, counts: &mut [u64], recount: &[u64]) {
        counts[event::DEATHS] =
            (counts[event::DEATHS] + recount[event::RELEASED]).saturating_sub(counts[event::RELEASED]);
        counts[event::RELEASED] = recount[event::RELEASED];
    }
}
