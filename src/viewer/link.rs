//! What the window's thread and the world's thread say to each other.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::JoinHandle;

use super::series::Series;
use super::worker::Worker;
use crate::engine::{Atlas, Backend, Canvas, Inspection, Options, Place, Scenario, Statistics, Stroke};
use crate::gpu::Gpu;
use crate::render::Camera;
use crate::run::Source;
use crate::world::{Legend, Site};
use crate::{Error, Result};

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
    Hold(Vec<u8>),
    SaveCell(Site),
    Atlas(bool),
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

/// The world as last seen.
#[derive(Clone)]
pub struct Shown {
    /// Rises with each world that is opened.
    pub serial: u64,
    pub scenario: Scenario,
    pub backend: Backend,
    pub device: String,
    pub tick: u64,
    pub canvas: Option<Arc<Canvas>>,
    /// The whole world, coarsely: the minimap, and what shows while the canvas catches up with the camera.
    pub overview: Option<Arc<Canvas>>,
    pub legend: Option<Arc<Legend>>,
    pub statistics: Option<Statistics>,
    pub series: Arc<Series>,
    pub atlas: Option<Arc<Atlas>>,
    pub inspection: Option<(Site, Arc<Inspection>)>,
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
    pub sample: Option<Arc<Vec<u8>>>,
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
    pub fn status(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the status, and has the window look at it.
    pub fn publish(&self, change: impl FnOnce(&mut Status)) {
        change(&mut self.status());
        (self.wake)();
    }
}

/// The window's end.
pub struct Link {
    commands: Option<mpsc::Sender<Command>>,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
    pub place: Place,
    pub options: Options,
    pub commands_sent: u64,
    pub edits_sent: u64,
}

impl Link {
    /// Screenshots and recordings go into `folder`.
    pub fn start(
        gpu: &Gpu,
        place: Place,
        options: Options,
        folder: PathBuf,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self> {
        let shared = Arc::new(Shared {
            status: Mutex::default(),
            failure: Mutex::default(),
            closing: false.into(),
            wake: Box::new(wake),
        });
        let worker = Worker::new(gpu, place.clone(), options.clone(), folder, Arc::clone(&shared))?;
        let (sender, receiver) = mpsc::channel();
        let thread = std::thread::Builder::new().name("world".to_owned()).spawn(move || worker.run(&receiver));
        let thread = thread.map_err(|cause| Error::Device(format!("cannot start a thread: {cause}")))?;
        Ok(Self {
            commands: Some(sender),
            shared,
            thread: Some(thread),
            place,
            options,
            commands_sent: 0,
            edits_sent: 0,
        })
    }

    pub fn send(&mut self, command: Command) {
        self.commands_sent += u64::from(!matches!(command, Command::Drawn));
        self.edits_sent += u64::from(matches!(command, Command::Edit(_)));
        // If the thread has gone, `failure` says so.
        let _ = self.commands.as_ref().map(|commands| commands.send(command));
    }

    /// The latest status, with the notices that have not been seen yet.
    pub fn status(&self) -> Status {
        let mut status = self.shared.status();
        let notices = std::mem::take(&mut status.notices);
        Status { notices, ..status.clone() }
    }

    pub fn failure(&self) -> Option<Error> {
        let reported = self.shared.failure.lock().unwrap_or_else(PoisonError::into_inner).take();
        let has_ended = self.thread.as_ref().is_some_and(JoinHandle::is_finished);
        reported.or_else(|| has_ended.then(|| Error::Device("the simulation stopped unexpectedly".to_owned())))
    }

    /// Waits for the world's thread to finish what it is writing, and returns any error from that.
    pub fn close(&mut self) -> Option<Error> {
        self.shared.closing.store(true, Ordering::Relaxed);
        self.commands = None;
        let _ = self.thread.take().map(JoinHandle::join);
        self.failure()
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.close();
    }
}
