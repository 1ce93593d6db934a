//! What panels are shown, and what they ask for in return. Only [`App`](super::app::App) changes anything.

use std::path::{Path, PathBuf};

use super::keys::Shortcut;
use super::messages::{Edit, Notice, PaneStatus, Request, Status, ViewerConfig};
use super::model_panels::{EditorAction, Game, ModelPanels, Stamp};
use super::rules::{RulesAction, RulesEditor};
use crate::Error;
use crate::experiment::Source;
use crate::io::my_worlds::Key;
use crate::model::{Brush, Sample, Scenario};
use crate::world::Rect;

/// One tick every two seconds, up to the last notch before flat out.
pub const SPEEDS: std::ops::RangeInclusive<f64> = 0.5..=2000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Inspect,
    /// By its position in the model's list.
    Brush(usize),
    Select,
    Stamp,
}

/// A page of a side panel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tab {
    Tools,
    Figures,
    Cell,
}

/// What the user has chosen.
#[derive(Clone, Copy, PartialEq)]
pub struct Controls {
    pub paused: bool,
    pub speed: f64,
    pub color_mode: usize,
    pub is_solid: bool,
    pub tool: Tool,
    pub brush_width: u32,
    pub selection: Option<Rect>,
    pub shows_panels: bool,
    pub shows_contenders: bool,
    /// Whether a model file's text stands beside its world.
    pub shows_rules: bool,
    pub tab: Tab,
    /// In a window too narrow for a side panel, whether that page is open below the world.
    pub shows_sheet: bool,
    /// Which of the worlds that stand side by side the panels are about.
    pub focus: usize,
}

/// What tools put on the world.
#[derive(Default)]
pub struct ToolContents {
    pub sample: Option<Sample>,
    pub stamp: Option<Stamp>,
}

/// All that a panel may show.
pub struct ViewState<'a> {
    pub status: &'a Status,
    pub controls: Controls,
    pub hand: &'a ToolContents,
    /// With any parameters that were changed on the way.
    pub scenario: &'a Scenario,
    pub brushes: Vec<Brush>,
    pub config: &'a ViewerConfig,
    pub rules: &'a RulesEditor,
    /// The file whose changes this world takes.
    pub followed: Option<&'a Path>,
    /// With the time at which each was first shown.
    pub notices: &'a [(Notice, f64)],
    /// The title of a game that waits behind the menu.
    pub game: Option<String>,
    pub frames_per_second: f64,
    /// False while a dialog or a menu is open. The tool in hand then does nothing.
    pub is_world_in_front: bool,
    /// Whether the camera follows the cells on the plane.
    pub is_following: bool,
}

impl ViewState<'_> {
    pub fn shown(&self) -> Option<&PaneStatus> {
        self.status.world(self.controls.focus)
    }

    pub fn model_panels(&self) -> &'static ModelPanels {
        self.config.registry.model_panels(self.scenario.model())
    }

    pub fn brush(&self) -> Option<&Brush> {
        if let Tool::Brush(position) = self.controls.tool { self.brushes.get(position) } else { None }
    }
}

/// Something that throws the present world away.
#[derive(Debug)]
pub enum Discard {
    Request(Request),
    Quit,
}

/// Whose picture parameter a picture is for.
#[derive(Clone, Copy)]
pub enum PictureUse {
    ThisWorld,
    /// Of this model.
    NewWorld(&'static str),
}

pub enum Action {
    Shortcut(Shortcut),
    Send(Request),
    Edit(Edit),
    Control(Box<dyn FnOnce(&mut Controls)>),
    /// Takes the brush that paints copies.
    Hold(Sample),
    HoldStamp(String),
    StopFollowing,
    /// Opens the cell editor on a cell.
    Redesign(Sample),
    ForEditor(EditorAction),
    Rules(RulesAction),
    /// With `make_room`, the present world may go first.
    Start {
        scenario: Box<Scenario>,
        make_room: bool,
    },
    /// Answers to an offer of a world.
    Accept(Box<Source>),
    Decline,
    /// These are about an item of My worlds.
    OpenKept(Key),
    AskForName(Key),
    RenameKept(Key, String),
    AskToDelete(Key),
    DeleteKept(Key),
    OpenFile(PathBuf),
    /// Asks for a picture, for a parameter that takes one.
    ChoosePicture,
    UsePicture(PathBuf, PictureUse),
    /// Puts text on the clipboard.
    Copy(String),
    SaveSelection,
    /// If the save works, `then` goes ahead.
    Save {
        path: PathBuf,
        part: Option<Rect>,
        then: Option<Discard>,
    },
    SaveText {
        path: PathBuf,
        text: String,
    },
    SaveFirst(Discard),
    /// Goes ahead if that loses nothing, and otherwise asks.
    Leave(Discard),
    GoAhead(Discard),
    /// As `GoAhead`, though something is not kept.
    GiveUp(Discard),
    /// A game that is already open carries on.
    Play(&'static Game),
    /// From the game that is open to the world, or back.
    Switch,
    Dismiss(Notice),
    ReportError(Error),
}

impl Action {
    /// Whether a user may well ask for it twice in quick succession.
    pub fn is_repeatable(&self) -> bool {
        use Shortcut::{Mirror, Redo, Step, Turn, Undo};
        matches!(
            self,
            Self::Shortcut(Step | Undo | Redo | Turn | Mirror)
                | Self::Send(Request::Inspect { .. } | Request::Pick | Request::Highlight(_) | Request::Seek(_))
                | Self::Edit(_)
                | Self::Rules(RulesAction::Type(_))
                | Self::Control(_)
        )
    }

    /// Starts a model or a preset, at a size that suits this machine.
    pub fn start(config: &ViewerConfig, name: &str) -> Self {
        let start = |scenario| Self::Start { scenario: Box::new(config.suited(scenario)), make_room: false };
        config.registry.scenario(name).map_or_else(Self::ReportError, start)
    }

    pub fn control(change: impl FnOnce(&mut Controls) + 'static) -> Self {
        Self::Control(Box::new(change))
    }

    pub fn take(tool: Tool) -> Self {
        Self::control(move |controls| (controls.tool, controls.tab) = (tool, Tab::Tools))
    }

    pub fn set(name: impl ToString, given: String) -> Self {
        Self::Edit(Edit::Set { name: name.to_string(), given })
    }
}
