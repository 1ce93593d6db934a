//! What the window's thread and the world's thread say to each other.

use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_channel::oneshot;

use super::model_panels::{Contender, Figure};
use super::series::Series;
use crate::Error;
use crate::exec::{Backend, Canvas, Options, Processor};
use crate::experiment::Source;
use crate::io::my_worlds::{Item, KeptSnapshot, Listed, Store};
use crate::model::{Fact, Registry, Sample, Scenario, Statistics, Stroke};
use crate::render::Camera;
use crate::sim::{Command, History, Id};
use crate::world::{Digest, Legend, Rect, Site, Size};

/// What both threads are given at the start.
#[derive(Clone)]
pub struct ViewerConfig {
    pub processor: Processor,
    pub options: Options,
    pub registry: Registry,
    /// Where screenshots and recordings go.
    pub folder: PathBuf,
    /// The most that keyframes may take. By default it suits the machine.
    pub rewind_bytes: Option<u64>,
    /// Where My worlds is.
    pub store: Store,
    /// A kept world gets a snapshot once that spares so much computing, for each second or less that it takes to write.
    pub worth_a_snapshot: Duration,
    /// The address of the site that shared links lead to. It is empty if none is known.
    pub site: String,
    /// Why a page has to run its worlds on the CPU, if it has.
    pub why_on_cpu: Option<&'static str>,
}

impl ViewerConfig {
    pub const WORTH_A_SNAPSHOT: Duration = Duration::from_secs(3);

    /// Shrinks one of the gallery's worlds to a size that runs well here.
    pub fn suited(&self, mut scenario: Scenario) -> Scenario {
        const MOST_BYTES: u64 = 64 << 20;
        let of_library = self.registry.library_models().find(|model| Some(model.text) == scenario.about().text());
        if let Some(side) = of_library.and_then(|model| model.smaller_side).filter(|_| self.why_on_cpu.is_some()) {
            return scenario.with_size(Size::fixed(side, side));
        }
        while self.why_on_cpu.is_some() && scenario.bytes(&self.processor, None).is_ok_and(|bytes| bytes > MOST_BYTES) {
            let Ok(half) = Size::new(scenario.size().width() / 2, scenario.size().height() / 2) else { break };
            scenario = scenario.with_size(half);
        }
        scenario
    }
}

/// Carried out in order, between ticks. Edits and ticks go to all worlds that stand side by side, and what concerns
/// one goes to that in [`Look::focus`].
#[derive(Debug)]
pub enum Request {
    /// With `make_room`, the present world goes first, so that the two need not fit together.
    Open {
        source: Box<Source>,
        make_room: bool,
    },
    /// Opens a world from My worlds.
    Reopen(Box<Opened>),
    /// The user has paused the world, which makes it worth keeping.
    Touch,
    /// Brings My worlds up to date, and answers with [`Report::Flushed`].
    Flush,
    /// The user has deleted this item, so its world counts as untouched again.
    Deleted(Id),
    SnapshotLost(String),
    /// Ticks a second: 0 is paused, and infinity is flat out.
    Speed(f64),
    Step,
    StepBack,
    /// The edits of one gesture, such as a drag, are undone together.
    Edit {
        edit: Edit,
        gesture: Id,
    },
    Undo,
    Redo,
    Seek(u64),
    /// Puts a copy beside the world for each list of edits.
    Fork(Vec<Vec<Edit>>),
    /// Keeps only one of the worlds that stand side by side.
    Keep(usize),
    /// The cell nearest to `site`, if one is within `reach`.
    Inspect {
        site: Site,
        reach: u32,
    },
    StopInspecting,
    /// The inspected cell, for the brush that paints copies.
    Pick,
    SaveCell(Site),
    Overlay(bool),
    /// A contender, by name.
    Highlight(Option<String>),
    Look(Look),
    /// The last canvas has been drawn, so the next is worth painting.
    Drawn,
    /// The name chooses between a snapshot and a pattern, which may be of a `part` alone.
    Save {
        path: PathBuf,
        part: Option<Rect>,
    },
    Copy(Rect),
    FindExtent,
    Screenshot,
    ToggleRecording,
    Bookmark,
    Return,
    Share,
    /// Worlds that are on their way to another tick stay where they are.
    Halt,
    /// The world as it is this moment. With none open, there is no answer.
    #[cfg_attr(not(page), allow(dead_code, reason = "only a page's scripts ask"))]
    Describe(oneshot::Sender<Description>),
}

/// An item that has been read from My worlds.
#[derive(Clone, Debug)]
pub struct Opened {
    pub id: Id,
    pub item: Arc<Item>,
    /// Those of its snapshots that are still there.
    pub snapshots: Vec<(KeptSnapshot, Source)>,
}

#[derive(Debug)]
#[cfg_attr(not(page), allow(dead_code, reason = "only a page's scripts ask"))]
pub struct Description {
    pub tick: u64,
    pub population: u64,
    pub digest: Digest,
    pub backend: Backend,
}

/// When a command may be carried out.
#[derive(PartialEq)]
pub enum Priority {
    /// The request goes ahead of earlier ones that have to wait.
    AtOnce,
    InOrder,
    /// In order, and once the worlds are where the window takes them to be.
    OnArrival,
}

impl Request {
    pub fn priority(&self) -> Priority {
        match self {
            Self::Drawn | Self::Look(_) | Self::Speed(_) | Self::Halt | Self::Describe(_) => Priority::AtOnce,
            Self::Touch | Self::Flush | Self::Deleted(_) | Self::SnapshotLost(_) => Priority::AtOnce,
            Self::Step
            | Self::Edit { .. }
            | Self::Fork(_)
            | Self::Bookmark
            | Self::Save { .. }
            | Self::Copy(_)
            | Self::Screenshot
            | Self::Share => Priority::OnArrival,
            _ => Priority::InOrder,
        }
    }

    pub fn topic(&self) -> Option<Topic> {
        match self {
            Self::Open { .. } | Self::Reopen(_) => Some(Topic::Opening),
            Self::Edit { edit: Edit::Set { .. } | Edit::Command(Command::Rewrite { .. }), .. } => Some(Topic::Rules),
            Self::Edit { .. } | Self::Copy(_) => Some(Topic::Painting),
            Self::Undo
            | Self::Redo
            | Self::Seek(_)
            | Self::StepBack
            | Self::Bookmark
            | Self::Return
            | Self::Fork(_)
            | Self::Keep(_) => Some(Topic::Time),
            Self::Save { .. } | Self::SaveCell(_) | Self::Screenshot | Self::ToggleRecording => Some(Topic::Writing),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub enum Edit {
    Command(Command),
    /// As `--set` takes it.
    Set {
        name: String,
        given: String,
    },
    /// A disc of copies, as near to the middle of `view` as there is room.
    Release {
        sample: Sample,
        view: Rect,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    pub camera: Camera,
    /// Whether the camera is to stay fitted to [`PaneStatus::whole`].
    pub is_following: bool,
    /// By name, since worlds that stand side by side may have other rules.
    pub color_mode: &'static str,
    pub is_solid: bool,
    pub wants_contenders: bool,
    /// Whether the world only runs behind the welcome.
    pub is_backdrop: bool,
    /// One of the worlds that stand side by side.
    pub focus: usize,
    /// The [`PaneStatus::origin`] of the world that it is meant for.
    pub origin: Id,
}

/// What the inspector shows of a site.
pub struct Inspection {
    pub site: Site,
    /// With the name that the table of who is winning has for it.
    pub cell: Sample,
    pub facts: Vec<Fact>,
    pub details: Option<Arc<dyn Figure>>,
}

/// Something that happened at a tick, for plots and the timeline.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub tick: u64,
    pub what: String,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Paint,
    Rule,
    Event,
}

/// A world as last seen.
#[derive(Clone)]
pub struct PaneStatus {
    /// Changes with each world that is opened.
    pub origin: Id,
    /// Its item in My worlds, if it comes to have one.
    pub item: Id,
    pub scenario: Scenario,
    pub history: History,
    pub backend: Backend,
    pub device: String,
    pub tick: u64,
    /// The tick that it is at, or on its way to.
    pub wanted_tick: u64,
    /// The ticks that it has had. `None` for a world that is too large to rewind.
    pub span: Option<RangeInclusive<u64>>,
    pub marks: Arc<[Mark]>,
    pub has_unsaved_edits: bool,
    /// Whether a file holds it as it is now, or it has only just been opened.
    pub is_safe: bool,
    pub canvas: Option<Arc<Canvas>>,
    /// All of a bounded world, or the part of the plane around its cells.
    pub whole: Rect,
    /// Those sites, coarsely: the minimap, and what shows while the canvas catches up with the camera.
    pub overview: Option<Arc<Canvas>>,
    /// The plane with no cells, which then shows around the overview.
    pub empty_plane: Option<Arc<Canvas>>,
    pub legend: Option<Arc<Legend>>,
    pub statistics: Option<Statistics>,
    pub series: Arc<Series>,
    pub contenders: Arc<[Contender]>,
    /// Each contender's share of the cells.
    pub shares: Arc<Series>,
    pub highlighted: Option<String>,
    pub overlay: Option<Arc<dyn Figure>>,
    pub inspection: Option<Arc<Inspection>>,
}

/// What an error is about. It goes once something else of that kind has worked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    Opening,
    Running,
    Rules,
    Painting,
    Time,
    Writing,
    Keeping,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub text: String,
    /// `None` for news.
    pub fault: Option<Topic>,
    /// For a fault of a model file, its bytes in that text.
    pub span: Option<Range<usize>>,
}

impl Notice {
    pub fn news(text: String) -> Self {
        Self { text, fault: None, span: None }
    }

    pub fn of_error(topic: Topic, error: &Error) -> Self {
        Self { text: error.to_string(), fault: Some(topic), span: error.span() }
    }
}

/// What the world's thread says only once.
#[derive(Clone, Debug)]
pub enum Report {
    Notice(Notice),
    Worked(Topic),
    /// A tick has failed, and so the world stands still.
    Halted,
    Picked(Sample),
    Released(Stroke),
    Copied(String),
    Extent(Rect),
    Shared(Sharing),
    /// The model file that is followed now holds this text.
    #[cfg(desktop)]
    FileSaved(String),
    /// [`Status::my_worlds`] has been read anew.
    Listed,
    Opened(Box<Opened>),
    /// All that came before [`Request::Flush`] is kept, or is in [`Status::unkept`].
    Flushed,
    /// A snapshot of this name could not be written, or another window has removed it.
    SnapshotLost(String),
}

#[derive(Clone, Debug)]
pub enum Sharing {
    Link(String),
    /// A picture can still hold its history.
    TooLong,
    /// It has had edits that are on no timeline, so only a snapshot holds it.
    Unlogged,
}

#[derive(Clone, Default)]
pub struct Status {
    /// One, or up to four side by side.
    pub worlds: Vec<PaneStatus>,
    /// Rises with each canvas.
    pub frame: u64,
    pub ticks_per_second: f64,
    /// A long job under way.
    pub busy: Option<String>,
    /// The ticks that a world is going through, and the one it is at, while the user has to wait for that.
    pub catching_up: Option<(RangeInclusive<u64>, u64)>,
    pub reports: Vec<Report>,
    /// Frames so far, while recording.
    pub recorded: Option<u64>,
    pub bookmark_tick: Option<u64>,
    pub my_worlds: Arc<[Listed]>,
    /// A sentence on work that neither My worlds nor a file holds, if there is any.
    pub unkept: Option<String>,
    pub can_undo: bool,
    pub can_redo: bool,
    /// What keyframes take, and may take.
    pub rewind_bytes: [u64; 2],
    /// How many commands have been carried out and shown, and how many of those were edits.
    pub requests_done: u64,
    pub edits_done: u64,
    /// How many edits are in My worlds, or on their way there. These need not have been shown.
    pub edits_taken: u64,
    /// How many of the window's jobs for My worlds have been done.
    pub jobs_done: u64,
}

impl Status {
    pub fn world(&self, focus: usize) -> Option<&PaneStatus> {
        self.worlds.get(focus).or(self.worlds.first())
    }
}

pub struct Shared {
    status: Mutex<Status>,
    /// Why the first world could not start, which ends the program.
    pub failure: Mutex<Option<Error>>,
    pub closing: AtomicBool,
    /// Each [`Unwritten`] holds a clone.
    unwritten: Arc<()>,
    wake: Box<dyn Fn() + Send + Sync>,
}

/// Stands for work that is on its way to My worlds, until it is dropped.
pub struct Unwritten(#[expect(dead_code, reason = "only its count is read")] Arc<()>);

impl Shared {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        let (status, failure, closing, unwritten) = Default::default();
        Self { status, failure, closing, unwritten, wake: Box::new(wake) }
    }

    pub fn unwritten(&self) -> Unwritten {
        Unwritten(Arc::clone(&self.unwritten))
    }

    pub fn has_unwritten_work(&self) -> bool {
        Arc::strong_count(&self.unwritten) > 1
    }

    pub fn status(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the status, and has the window look at it.
    pub fn publish(&self, change: impl FnOnce(&mut Status)) {
        change(&mut self.status());
        (self.wake)();
    }

    pub fn report(&self, report: Report) {
        self.publish(|status| status.reports.push(report));
    }

    pub fn report_error(&self, topic: Topic, text: String) {
        self.report(Report::Notice(Notice::of_error(topic, &Error::input(text))));
    }

    pub fn tell(&self, text: String) {
        self.report(Report::Notice(Notice::news(text)));
    }
}
