//! What a model can add to the window.

use std::sync::Arc;

use egui::Ui;

use crate::Result;
use crate::model::{Registry, Scenario, Surroundings};
use crate::sim::Simulation;

/// Something that was worked out on the world's thread, and that the window draws.
pub trait Figure: Send + Sync {
    fn show(&self, ui: &mut Ui);
}

/// A floating panel about the whole world, kept fresh while it is open.
pub struct Overlay {
    pub button: &'static str,
    pub title: &'static str,
    pub key: egui::Key,
    pub help: &'static str,
    pub survey: fn(&mut Simulation) -> Result<Arc<dyn Figure>>,
}

/// A game that has the whole window while it lasts.
pub trait Playing {
    fn title(&self) -> String;

    /// Returns false to go back to the menu.
    fn show(&mut self, ui: &mut Ui) -> bool;
}

/// A game's entry in the menu.
pub struct Game {
    pub label: &'static str,
    pub help: &'static str,
    pub start: fn() -> Box<dyn Playing>,
}

pub struct Addon {
    pub model: &'static str,
    /// What the inspector shows below its facts.
    pub details: fn(&Surroundings) -> Option<Arc<dyn Figure>>,
    pub overlay: Option<Overlay>,
    pub game: Option<Game>,
    /// Keys and what they do, for the help.
    pub help: &'static [(&'static str, &'static str)],
}

impl Addon {
    /// One that adds nothing.
    pub const fn for_model(model: &'static str) -> Self {
        Self { model, details: |_| None, overlay: None, game: None, help: &[] }
    }
}

/// The models that the window can open, and what they add to it.
#[derive(Clone)]
pub struct Catalogue {
    pub registry: Registry,
    pub addons: Vec<&'static Addon>,
}

impl Catalogue {
    pub fn addon(&self, scenario: &Scenario) -> &'static Addon {
        static NOTHING: Addon = Addon::for_model("");
        self.addons.iter().find(|addon| addon.model == scenario.model()).copied().unwrap_or(&NOTHING)
    }
}
