//! What happens to cells between ticks: events that kill and release them, and the laying of terrain.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::counts::event;
use super::settings::ENERGY;
use super::terrain::{Ground, TERRAIN, Terrain, changed_rows};
use super::{Competition, genome};
use crate::Result;
use crate::error::refuse;
use crate::model::individuals::events::{self, DENSITY, FOUNDERS, KEEP, KILLED, RECT, has};
use crate::model::individuals::labels::added_founder;
use crate::model::{
    Answer, Call, Event, EventActions, EventContext, Parameter, Parameters, Probe, Scenario, Setting, Zone,
};
use crate::world::{Site, Size};

/// Counts, as released, the cells of generation 0 whose founders lie in a range. Asked with its first and its last.
pub const RECOUNTING: Probe = Probe { name: "recount", answer: Answer::Counts(event::COUNT) };
/// Asked with a [`Ground`] for each site.
pub const LAYING: Probe = Probe { name: "lay", answer: Answer::Counts(event::COUNT) };

const LAID_AT_ONCE: u32 = 1 << 22;

const RELEASED: Setting<Arc<str>> =
    Setting::files(events::RELEASED.name(), "a genome file", genome::embed_one, "Cells to put there");
const ZONE: Setting<u32> = Setting::integer("zone", [1, Zone::LAST as u32], "1", "Where it happens");
const KEYS: &[Parameter] = &[
    KILLED.parameter(),
    RELEASED.parameter(),
    DENSITY.parameter(),
    ENERGY.parameter(),
    KEEP.parameter(),
    FOUNDERS.parameter(),
    RECT.parameter(),
    ZONE.parameter(),
];

pub fn releases_any(scenario: &Scenario) -> bool {
    scenario.events.iter().any(|event| event.get(&RELEASED).is_some())
}

impl EventActions for Competition {
    fn keys(&self) -> &'static [Parameter] {
        KEYS
    }

    fn check(&self, event: &Event, scenario: &Scenario) -> Result<()> {
        if has(event, RECT.name()) && has(event, ZONE.name()) {
            refuse!("an event takes either rect or zone, not both");
        }
        let has_action = has(event, KILLED.name()) || has(event, RELEASED.name());
        if let Some(key) = [RECT.name(), ZONE.name()].into_iter().find(|key| has(event, key) && !has_action) {
            refuse!("{key} goes with kill or release. For `set` in one zone, write the name as \"zone1.death\"");
        }
        if has(event, ENERGY.name()) && events::kept_fields(event, scenario)?.iter().any(|it| it.name == ENERGY.name())
        {
            refuse!("a release cannot both give its cells an energy and keep theirs");
        }
        events::check(event, scenario, &[ENERGY.name()])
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
        let absent =
            absent.iter().map(|zone| format!("zone {} is not on the terrain, so nothing happens there", zone.number()));
        absent.chain(events::find_warnings(scenario)).collect()
    }

    fn calls(&self, context: EventContext<'_>) -> Vec<Call> {
        let zone = context.event.get(&ZONE).unwrap_or(0);
        events::calls(context, zone)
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

    fn recount(&self, size: Size, added: Range<u64>) -> Option<Call> {
        let founders = [added.start, added.end - 1].map(|added| added_founder(size, added));
        Some(RECOUNTING.asking(size.rect(), bytemuck::bytes_of(&founders)))
    }

    /// A released cell that is gone within its first tick was never there before the events, so it counts nowhere.
    fn amend(&self, counts: &mut [u64], recount: &[u64]) {
        counts[event::DEATHS] =
            (counts[event::DEATHS] + recount[event::RELEASED]).saturating_sub(counts[event::RELEASED]);
        counts[event::RELEASED] = recount[event::RELEASED];
    }
}
