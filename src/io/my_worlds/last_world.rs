//! The one world that a page of an earlier version kept: a [`Provenance`], under a key of `localStorage`.

use super::item::{Content, Item, KeptWorld, Position};
use crate::io::{Provenance, timeline};
use crate::model::Registry;
use crate::text;

/// `None` if it is damaged, or has no timeline.
pub fn as_item(json: &str, registry: &Registry) -> Option<Item> {
    let recorded = Provenance::from_json(json.as_bytes()).ok()?.recorded(registry).ok()?;
    let (commands, tick) = (recorded.history.timeline?, recorded.history.tick);
    let world = KeptWorld {
        timeline: timeline::pack(&commands)?,
        first_tick: Some(commands.origin.first_tick()),
        at: Position { tick, applied: commands.entries().len() },
        end: tick,
        nanoseconds_per_tick: 0,
        snapshots: Vec::new(),
    };
    let summary = format!("{}, tick {}", recorded.scenario.size_in_words(), text::grouped(tick));
    Some(Item::new(recorded.scenario.model(), "Your last world".to_owned(), summary, Content::World(world)))
}
