//! What a model can add to the window.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use egui::Ui;

use crate::Result;
use crate::model::{Registry, Sample, Scenario, Surroundings};
use crate::sim::Simulation;
use crate::world::{Rect, Rgb, Site};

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
    pub thumbnail: &'static [u8],
    pub start: fn() -> Box<dyn Playing>,
}

/// Where cells are designed.
pub trait CellEditor {
    /// Starts from the cell in `record`.
    fn load(&mut self, record: &[u8]);

    fn show(&mut self, ui: &mut Ui, scenario: &Scenario) -> Option<EditorAction>;
}

/// What a cell editor asks of the window.
pub enum EditorAction {
    /// Releases the cell in the middle of the view, and puts it into the brush that paints copies.
    Release(Sample),
    /// Only puts the cell into that brush.
    Hold(Sample),
    Save {
        name: String,
        text: String,
    },
    Close,
}

/// A cell editor's entry among the tools.
pub struct EditorEntry {
    pub label: &'static str,
    pub help: &'static str,
    pub open: fn() -> Box<dyn CellEditor>,
}

/// A row in the table of who is winning.
#[derive(Clone, Debug)]
pub struct Contender {
    pub name: String,
    /// `None` where too few of its cells were seen.
    pub color: Option<Rgb>,
    /// Its share of all living cells.
    pub share: f64,
    /// Set if its cells were counted, and not estimated.
    pub cells: Option<u64>,
    pub strategy: String,
    /// What makes a picture show only its cells.
    pub highlight: Vec<u32>,
}

/// A pattern's frame, and as many of its sites as are worth drawing.
pub struct Outline {
    pub sides: [u32; 2],
    pub sites: Vec<Site>,
}

/// For a model with stamps, whose cells can be copied as text.
pub struct Patterns {
    /// The extension of a file of such text.
    pub extension: &'static str,
    /// A part of the world, or else all of it.
    pub write: fn(&mut Simulation, Option<Rect>, &mut dyn Write, &Path) -> Result<()>,
    /// The smallest rectangle that holds every cell.
    pub extent: fn(&mut Simulation) -> Result<Option<Rect>>,
    pub outline: fn(&str) -> Result<Outline>,
    /// By a quarter, clockwise.
    pub turn: fn(&str) -> Result<String>,
    /// West to east.
    pub mirror: fn(&str) -> Result<String>,
}

/// Shows a parameter's value, and returns the new one when the user changes it.
type Editor = fn(&mut Ui, &str) -> Option<String>;
/// Largest first.
type Contenders = fn(&mut Simulation) -> Result<Vec<Contender>>;

/// A model's part in the [`Registry`].
pub struct ModelPanels {
    /// Paragraphs that tell a newcomer what they are looking at.
    pub story: &'static [&'static str],
    /// A scenario file for the world behind the welcome.
    pub welcome: Option<&'static str>,
    /// A picture of the model and of each preset, by name.
    pub thumbnails: &'static [(&'static str, &'static [u8])],
    /// The extensions of the model's own kinds of file.
    pub extensions: &'static [&'static str],
    /// What the inspector shows below its facts.
    pub details: fn(&Surroundings) -> Option<Arc<dyn Figure>>,
    pub contenders: Option<Contenders>,
    /// Whether its pictures can be [solid](crate::world::Shading).
    pub can_be_solid: bool,
    pub overlay: Option<Overlay>,
    pub editor_entry: Option<EditorEntry>,
    pub patterns: Option<Patterns>,
    /// For parameters that deserve more than a line of text, by name.
    pub editors: &'static [(&'static str, Editor)],
    pub game: Option<Game>,
    /// Keys and what they do, for the help.
    pub help: &'static [(&'static str, &'static str)],
}

impl ModelPanels {
    /// What a model gets that adds nothing.
    pub const NONE: Self = Self {
        story: &[],
        welcome: None,
        thumbnails: &[],
        extensions: &[],
        details: |_| None,
        contenders: None,
        can_be_solid: false,
        overlay: None,
        editor_entry: None,
        patterns: None,
        editors: &[],
        game: None,
        help: &[],
    };

    pub fn editor(&self, parameter: &str) -> Option<Editor> {
        self.editors.iter().find(|(name, _)| *name == parameter).map(|(_, editor)| *editor)
    }
}

/// The thumbnails of these names, which `scripts/thumbnails` makes.
macro_rules! thumbnails {
    ($($name:literal),*) => {
        &[$(($name, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/presets/thumbnails/", $name, ".jpg")))),*]
    };
}
pub(crate) use thumbnails;

impl Registry {
    /// The world behind the welcome.
    pub(crate) fn welcome(&self) -> Result<Scenario> {
        let model = self.default_model();
        let file = self.model_panels(model.about().name).welcome;
        file.map_or_else(|| Scenario::of(model), |file| self.scenario_from_toml(file))
    }

    pub(crate) fn model_panels(&self, model: &str) -> &'static ModelPanels {
        self.part(model).unwrap_or(&ModelPanels::NONE)
    }

    pub(crate) fn all_panels(&self) -> impl Iterator<Item = &'static ModelPanels> {
        self.parts().map(|(_, model_panels)| model_panels)
    }
}
