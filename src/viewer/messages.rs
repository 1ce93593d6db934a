//! What the window's thread and the world's thread say to each other.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::addon::Figure;
use super::series::Series;
use crate::Error;
use crate::exec::{Backend, Canvas};
use crate::experiment::Source;
use crate::model::{Fact, Sample, Scenario, Statistics, Stroke};
use crate::render::Camera;
use crate::world::{Legend, Site};

/// Carried out in order, between ticks.
#[derive(Debug)]
pub enum Command {
    /// With `make_room`, the present world goes first, so that the two need not fit together.
    Open {
        source: Box<Source>,
        make_room: bool,
    },
    /// Ticks a second: 0 is paused, and infinity is flat out.
    Speed(f64),
    Step,
    Set(&'static str, String),
    Edit(Edit),
    Pick(Site),
    /// A record from a file, for the brush that paints copies.
    Hold(Sample),
    SaveCell(Site),
    Overlay(bool),
    Inspect(Option<Site>),
    Look(Look),
    /// The last canvas has been drawn, so the next is worth painting.
    Drawn,
    Save(PathBuf),
    Screenshot,
    ToggleRecording,
    Bookmark,
    Return,
}

#[derive(Debug)]
pub enum Edit {
    Stroke(Stroke),
    /// A pattern, by its name or as pasted.
    Stamp(String, Site),
    Clear,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    pub camera: Camera,
    pub color_mode: usize,
    /// The [`Shown::serial`] of the world that it is meant for.
    pub serial: u64,
}

/// What the inspector shows of a site.
pub struct Inspection {
    pub site: Site,
    pub facts: Vec<Fact>,
    pub details: Option<Arc<dyn Figure>>,
}

/// The world as last seen.
#[derive(Clone)]
pub struct Shown {
    /// Rises with each world that is opened.
    pub serial: u64,
    pub scenario: Scenario,
    /// The same without what events have set.
    pub start: Scenario,
    pub backend: Backend,
    pub device: String,
    pub tick: u64,
    pub canvas: Option<Arc<Canvas>>,
    /// The whole world, coarsely: the minimap, and what shows while the canvas catches up with the camera.
    pub overview: Option<Arc<Canvas>>,
    pub legend: Option<Arc<Legend>>,
    pub statistics: Option<Statistics>,
    pub series: Arc<Series>,
    pub overlay: Option<Arc<dyn Figure>>,
    pub inspection: Option<Arc<Inspection>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub text: String,
    pub is_error: bool,
}

#[derive(Clone, Default)]
pub struct Status {
    pub world: Option<Shown>,
    /// Rises with each canvas.
    pub frame: u64,
    pub ticks_per_second: f64,
    /// A long job under way.
    pub busy: Option<String>,
    pub notices: Vec<Notice>,
    pub sample: Option<Arc<Sample>>,
    /// Frames so far, while recording.
    pub recorded: Option<u64>,
    pub bookmark_tick: Option<u64>,
    /// How many edits had been made when the world last held none that would be lost with it.
    pub clean_at: Option<u64>,
    /// The same, counting the bookmark as a safe place.
    pub bookmarked_at: Option<u64>,
    /// How many commands have been carried out and shown.
    pub commands_done: u64,
}

pub struct Shared {
    status: Mutex<Status>,
    /// Why the first world could not start, which ends the program.
    pub failure: Mutex<Option<Error>>,
    pub closing: AtomicBool,
    wake: Box<dyn Fn() + Send + Sync>,
}

impl Shared {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { status: Mutex::default(), failure: Mutex::default(), closing: false.into(), wake: Box::new(wake) }
    }

    pub fn status(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the status, and has the window look at it.
    pub fn publish(&self, change: impl FnOnce(&mut Status)) {
        change(&mut self.status());
        (self.wake)();
    }
}
