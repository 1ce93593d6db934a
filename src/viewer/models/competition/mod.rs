//! What the game adds to the window: the creature editor, strategies in words, the atlas, and a cell's rules.

mod atlas;
mod creature;
mod design;
mod editor;
mod release;
mod rules;
mod strategy;
#[cfg(test)]
mod tests;
mod trial;

use std::sync::Arc;

use egui::Vec2;

use crate::models::competition::Atlas;
use crate::viewer::{EditorEntry, ModelPanels, Overlay, thumbnails};
use crate::world::Direction;

const WELCOME: &str = r#"
model = "competition"
parameters = { density = 0.0004, threshold_min = 4, threshold_max = 24 }
"#;

pub static PANELS: ModelPanels = ModelPanels {
    story: &[
        "Each dot is a cell. It saves up energy, splits in two, and its children fight for room. Children inherit \
         their parent's rules with small changes, so strategies evolve.",
        "A cell sees which of the eight sites around it are taken, and has a rule for each of those 256 cases. The \
         rule says how much energy to wait for, and where the two children go. Each gets half of the energy.",
        "Where several want one site, the one with the most energy takes it. So hasty cells spread quickly over empty \
         ground, and patient ones win fights. Relatives have similar colours.",
        "Zoom in, and each cell is a disc that grows with its energy. Arrows show where its children are about to go. \
         A white ring is a birth, and a red ring is a fight.",
    ],
    welcome: Some(WELCOME),
    as_file: Some("open-competition"),
    thumbnails: thumbnails!(
        "competition",
        "colonies",
        "empires",
        "blooms",
        "attrition",
        "drift",
        "turmoil",
        "mosaic",
        "islands",
        "frontier",
        "disasters",
        "coexistence",
        "labyrinth"
    ),
    extensions: &["json"],
    details: |around| Some(Arc::new(rules::RuleChart::of(around)?)),
    strategy: Some(strategy::strategy),
    can_be_solid: true,
    overlay: Some(Overlay {
        button: "Strategy atlas",
        title: "How the rules are used",
        key: egui::Key::A,
        help: "Show or hide the strategy atlas",
        survey: |world| Ok(Arc::new(Atlas::of(world)?)),
    }),
    editor_entry: Some(EditorEntry {
        label: "Design a creature",
        help: "Give it habits and a name, and set it loose",
        open: || Box::new(editor::Editor::new()),
        find_room: release::find_room,
    }),
    ..ModelPanels::NONE
};

fn step(direction: Direction) -> Vec2 {
    let (dx, dy) = direction.offset();
    Vec2::new(dx as f32, dy as f32)
}

fn is_occupied(neighbourhood: u8, direction: Direction) -> bool {
    neighbourhood >> direction as u8 & 1 != 0
}

/// What the editor and the table of who is winning both call a crowd.
fn is_crowd(neighbourhood: u8) -> bool {
    neighbourhood.count_ones() >= 5
}

/// The direction that is nearest to a way on the screen.
fn compass_point(way: Vec2) -> Direction {
    Direction::numbered(((way.angle() / std::f32::consts::TAU * 8.0).round() as i32 + 10) as u32)
}

fn compass(direction: Direction) -> &'static str {
    ["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"][direction as usize]
}
