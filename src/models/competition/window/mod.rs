//! What the game adds to the window: the atlas, and a cell's rules in the inspector.

mod atlas;
mod rules;

use std::sync::Arc;

use egui::Vec2;

use super::{Atlas, NAME};
use crate::viewer::{Addon, Overlay};
use crate::world::Direction;

pub static ADDON: Addon = Addon {
    details: |around| Some(Arc::new(rules::RuleChart::of(around)?)),
    overlay: Some(Overlay {
        button: "Strategy atlas",
        title: "How the rules are used",
        key: egui::Key::A,
        help: "Show or hide the strategy atlas",
        survey: |world| Ok(Arc::new(Atlas::of(world)?)),
    }),
    ..Addon::for_model(NAME)
};

fn step(direction: Direction) -> Vec2 {
    let (dx, dy) = direction.offset();
    Vec2::new(dx as f32, dy as f32)
}
