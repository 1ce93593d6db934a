//! What panels are shown, and what they ask for in return. Only [`App`](super::app::App) changes anything.

use std::path::PathBuf;

use super::addon::{Addon, Catalogue, Game};
use super::keys::Shortcut;
use super::messages::{Command, Notice, Shown, Status};
use crate::Error;
use crate::exec::{Options, Processor};
use crate::model::Scenario;

/// One tick every two seconds, up to the last notch before flat out.
pub const SPEEDS: std::ops::RangeInclusive<f64> = 0.5..=2000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Inspect,
    /// By its position in the model's list.
    Brush(usize),
}

/// What the user has chosen.
#[derive(Clone, Copy)]
pub struct Controls {
    pub paused: bool,
    pub speed: f64,
    pub color_mode: usize,
    pub tool: Tool,
    pub brush_width: u32,
    pub shows_panels: bool,
}

/// All that a panel may show.
pub struct Sight<'a> {
    pub status: &'a Status,
    pub controls: Controls,
    /// With any parameters that were changed on the way.
    pub scenario: &'a Scenario,
    pub catalogue: &'a Catalogue,
    pub processor: &'a Processor,
    pub options: &'a Options,
    /// With the time at which each was first shown.
    pub notices: &'a [(Notice, f64)],
    pub has_unsaved_edits: bool,
    pub frames_per_second: f64,
}

impl Sight<'_> {
    pub fn shown(&self) -> Option<&Shown> {
        self.status.world.as_ref()
    }

    pub fn addon(&self) -> &'static Addon {
        self.catalogue.addon(self.scenario)
    }
}

/// Something that throws the present world away.
#[derive(Debug)]
pub enum Discard {
    Command(Command),
    Quit,
}

pub enum Action {
    Shortcut(Shortcut),
    Send(Command),
    Speed(f64),
    Color(usize),
    Take(Tool),
    BrushWidth(u32),
    /// With `make_room`, the present world may go first.
    Start {
        scenario: Box<Scenario>,
        make_room: bool,
    },
    OpenFile(PathBuf),
    /// If the save works, `then` goes ahead.
    Save {
        path: PathBuf,
        then: Option<Discard>,
    },
    SaveFirst(Discard),
    GoAhead(Discard),
    Play(&'static Game),
    Dismiss(Notice),
    Complain(Error),
}
