//! What a model can add to the window.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use egui::Ui;

use crate::Result;
use crate::model::individuals::poll::Polled;
use crate::model::{Registry, Sample, Scenario, Surroundings};
use crate::sim::{Id, Simulation};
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

/// A match or a design, as it goes into My worlds.
pub struct Draft {
    pub model: &'static str,
    pub title: String,
    pub summary: String,
    /// All that [`Resumable::resume`] needs.
    pub text: String,
    /// It is enlarged for a thumbnail.
    pub picture: image::RgbImage,
    pub is_finished: bool,
}

/// Work that is no world, but is kept in My worlds all the same.
pub trait Resumable {
    /// Tells the match or the design in hand from any other.
    fn id(&self) -> Option<Id>;

    /// That match or design, if the user has changed it since the last call.
    fn take_changes(&mut self) -> Option<Draft>;

    /// Takes up the text of a draft, under `id`.
    fn resume(&mut self, id: Id, text: &str) -> Result<()>;
}

/// A game that has the whole window while it lasts.
pub trait Playing: Resumable {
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
pub trait CellEditor: Resumable {
    /// Starts from a cell, which may have come from a file with this text.
    fn load(&mut self, cell: &Sample, file: Option<&str>);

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
    /// Where to release a disc of this width: in the middle of these sites, or as near as there is room.
    pub find_room: fn(&mut Simulation, Rect, u32) -> Result<Site>,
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

/// A pattern in the hand.
pub struct Stamp {
    /// Its name, or its text.
    pub pattern: String,
    pub outline: Outline,
    pub warnings: Vec<String>,
    /// A parameter, with the value that the pattern's text gives it.
    pub setting: Option<(&'static str, String)>,
}

impl Stamp {
    /// Its setting, if the world has another.
    pub fn unmet_setting(&self, scenario: &Scenario) -> Option<(&'static str, &str)> {
        let (name, wanted) = self.setting.as_ref()?;
        (scenario.parameter(name).as_ref() != Some(wanted)).then_some((name, wanted))
    }
}

/// For a model with stamps, whose cells can be copied as text.
pub struct Patterns {
    /// The extension of a file of such text.
    pub extension: &'static str,
    /// A part of the world, or else all of it.
    pub write: fn(&mut Simulation, Option<Rect>, &mut dyn Write, &Path) -> Result<()>,
    /// The smallest rectangle that holds every cell.
    pub extent: fn(&mut Simulation) -> Result<Option<Rect>>,
    pub read: fn(&str) -> Result<Stamp>,
    /// By a quarter, clockwise.
    pub turn: fn(&str) -> Result<String>,
    /// West to east.
    pub mirror: fn(&str) -> Result<String>,
}

/// Shows a parameter's value, and returns the new one when the user changes it.
type Editor = fn(&mut Ui, &str) -> Option<String>;

/// A model's part in the [`Registry`].
pub struct ModelPanels {
    /// Paragraphs that tell a newcomer what they are looking at.
    pub story: &'static [&'static str],
    /// A scenario file for the world behind the welcome.
    pub welcome: Option<&'static str>,
    /// The model of the library that has the same rules, as a text that can be changed.
    pub as_file: Option<&'static str>,
    /// A picture of the model and of each preset, by name.
    pub thumbnails: &'static [(&'static str, &'static [u8])],
    /// The extensions of the model's own kinds of file.
    pub extensions: &'static [&'static str],
    /// What the inspector shows below its facts.
    pub details: fn(&Surroundings) -> Option<Arc<dyn Figure>>,
    /// What the table of who is winning says of a family, from a sample of its cells.
    pub strategy: Option<fn(&[Polled]) -> String>,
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
        as_file: None,
        thumbnails: &[],
        extensions: &[],
        details: |_| None,
        strategy: None,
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
        &[$(($name, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/presets/thumbnails/", $name, ".webp")))),*]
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
