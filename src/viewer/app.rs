//! The window's state, and what each action does to it.

use std::path::Path;
use std::sync::Arc;

use super::Launch;
use super::duel::Duel;
use super::keys::{self, Action};
use super::link::{Command, Edit, Link, Look, Notice, Shown, Status};
use super::navigation::Navigation;
use super::panels::{self, Dialog};
use crate::engine::{Canvas, Scenario, Stroke};
use crate::io::input;
use crate::render::Camera;
use crate::run::Source;
use crate::world::Site;
use crate::{Error, Result, text};

/// One tick every two seconds, up to the last notch before flat out.
pub const SPEEDS: std::ops::RangeInclusive<f64> = 0.5..=2000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Inspect,
    /// By its position in the model's list.
    Brush(usize),
}

/// Something that throws the present world away.
#[derive(Debug)]
pub enum Discard {
    Command(Command),
    Quit,
}

pub struct App {
    pub link: Link,
    pub status: Status,
    /// For the world whose serial is in `look`.
    pub navigation: Navigation,
    pub paused: bool,
    pub speed: f64,
    pub color_mode: usize,
    pub tool: Tool,
    pub brush_width: u32,
    /// Where the brush was in the last frame of a drag.
    pub brush_trail: Option<Site>,
    pub dialog: Option<Dialog>,
    pub shows_panels: bool,
    /// With the time at which each was first shown.
    pub notices: Vec<(Notice, f64)>,
    pub frames_per_second: f64,
    pub quitting: bool,
    /// While it is there, the game has the whole window.
    pub duel: Option<Duel>,
    /// The scenario that the latest world started with.
    origin: Scenario,
    serial: u64,
    look: Option<Look>,
    speed_sent: f64,
}

impl App {
    pub fn new(mut link: Link, launch: Launch) -> Self {
        let origin = launch.source.scenario.clone();
        link.send(Command::Open { source: Box::new(launch.source), make_room: false });
        Self {
            link,
            status: Status::default(),
            navigation: Navigation::new(origin.size()),
            paused: launch.paused,
            speed: launch.speed.unwrap_or(0.0),
            color_mode: launch.color_mode,
            tool: Tool::Inspect,
            brush_width: 16,
            brush_trail: None,
            dialog: None,
            shows_panels: true,
            notices: Vec::new(),
            frames_per_second: 0.0,
            quitting: false,
            duel: launch.duel.map(Duel::new),
            origin,
            serial: 0,
            look: None,
            speed_sent: 0.0,
        }
    }

    /// One frame of input and panels.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let context = ui.ctx().clone();
        self.take_status(context.input(|input| input.time));
        if let Some(duel) = self.duel.as_mut().filter(|_| self.dialog.is_none()) {
            if !duel.show(ui) {
                (self.duel, self.dialog) = (None, Some(Dialog::Menu));
            }
            if context.input(|input| input.modifiers.command && input.key_pressed(egui::Key::Q)) {
                self.act(Action::Quit);
            }
            return self.send_speed();
        }
        if self.dialog.as_ref().is_none_or(Dialog::lets_keys_through) && !context.text_edit_focused() {
            keys::take_actions(&context).into_iter().for_each(|action| self.act(action));
        }
        if let Some(path) = context.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            self.open_file(&path).unwrap_or_else(|error| self.complain(&error));
        }
        panels::show(self, ui);

        let look = Look { camera: self.navigation.camera, color_mode: self.color_mode, serial: self.serial };
        if self.look.replace(look) != Some(look) {
            self.link.send(Command::Look(look));
        }
        self.send_speed();
    }

    fn send_speed(&mut self) {
        // The world holds still behind a question about it.
        let waiting = self.paused
            || self.dialog.as_ref().is_some_and(Dialog::holds_the_world)
            || self.duel.is_some()
            || self.serial == 0;
        let speed = if waiting { 0.0 } else { self.speed };
        if std::mem::replace(&mut self.speed_sent, speed) != speed {
            self.link.send(Command::Speed(speed));
        }
    }

    fn take_status(&mut self, now: f64) {
        let drawn = self.status.frame;
        self.status = self.link.status();
        if self.status.frame != drawn {
            self.link.send(Command::Drawn);
        }
        for notice in std::mem::take(&mut self.status.notices) {
            self.notices.retain(|(old, _)| *old != notice);
            self.notices.push((notice, now));
        }
        if let Some(Shown { serial, scenario, .. }) =
            self.status.world.as_ref().filter(|shown| shown.serial != self.serial)
        {
            let (about, (sites, speed)) = (scenario.model.about(), scenario.model.opening(scenario));
            let (is_first, is_another_model) = (self.serial == 0, scenario.model() != self.origin.model());
            // A restart or a return to the bookmark keeps the camera and the speed.
            if is_first
                || is_another_model
                || scenario.size() != self.origin.size()
                || (sites, speed) != self.origin.model.opening(&self.origin)
            {
                self.navigation = Navigation::new(scenario.size());
                self.navigation.fit(sites);
                self.speed = if is_first && self.speed != 0.0 { self.speed } else { speed };
            }
            if is_first || is_another_model || scenario.brushes() != self.origin.brushes() {
                (self.tool, self.brush_width) = about
                    .first_brush
                    .map_or((Tool::Inspect, (scenario.size().width() / 32).clamp(1, 64)), |(brush, width)| {
                        (Tool::Brush(brush), width)
                    });
                self.color_mode = if is_first { self.color_mode } else { 0 };
            }
            (self.serial, self.origin) = (*serial, scenario.clone());
        }
    }

    /// The scenario as it is now, with any parameters that were changed on the way.
    pub fn scenario(&self) -> &Scenario {
        self.status.world.as_ref().map_or(&self.origin, |shown| &shown.scenario)
    }

    /// What the render pass draws, from the bottom up.
    pub fn layers(&self) -> Vec<(&Arc<Canvas>, Camera)> {
        let Some(Shown { canvas, overview, .. }) = self.status.world.as_ref().filter(|_| self.duel.is_none()) else {
            return Vec::new();
        };
        let (camera, world) = (self.navigation.camera, self.navigation.world);
        let lags = canvas.as_ref().is_none_or(|canvas| canvas.view.blocks != camera.view(world).blocks);
        let layers =
            [(overview, Some(camera).filter(|_| lags)), (canvas, Some(camera)), (overview, self.navigation.minimap())];
        layers.into_iter().filter_map(|(canvas, camera)| canvas.as_ref().zip(camera)).collect()
    }

    pub fn title(&self) -> String {
        if let Some(duel) = &self.duel {
            return format!("cellarium: {}", duel.title());
        }
        let Some(shown) = &self.status.world else { return "cellarium".to_owned() };
        let edited = if self.has_unsaved_edits() { ", edited" } else { "" };
        let paused =
            if self.paused { format!(", paused at tick {}", text::grouped(shown.tick)) } else { String::new() };
        format!("cellarium: {} {}{edited}{paused}", shown.scenario.model(), shown.scenario.size())
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.status.world.is_some() && self.status.clean_at != Some(self.link.edits_sent)
    }

    pub fn complain(&mut self, error: &Error) {
        self.notices.push((Notice { text: error.to_string(), is_error: true }, 0.0));
    }

    /// A file that holds one cell goes into the brush that paints copies. Any other starts a world.
    pub fn open_file(&mut self, path: &Path) -> Result<()> {
        let held = self.scenario().copying_brush().and_then(|brush| {
            let text = input::open(path).and_then(|file| input::read_text(file, path)).ok()?;
            Some((self.scenario().model.record_from_file(&text)?, brush))
        });
        match held {
            Some((record, brush)) => {
                self.link.send(Command::Hold(record.map_err(|error| Error::in_file(path, error))?));
                self.tool = Tool::Brush(brush);
            }
            None => self.open(Source::from_file(path)?, false),
        }
        Ok(())
    }

    pub fn open(&mut self, source: Source, make_room: bool) {
        self.ask_before(Discard::Command(Command::Open { source: Box::new(source), make_room }));
    }

    pub fn ask_before(&mut self, discard: Discard) {
        let bookmarked = self.status.bookmarked_at == Some(self.link.edits_sent);
        if self.has_unsaved_edits() && !(bookmarked && matches!(discard, Discard::Command(Command::Return))) {
            self.dialog = Some(Dialog::Confirm(discard));
        } else {
            self.go_ahead(discard);
        }
    }

    pub fn go_ahead(&mut self, discard: Discard) {
        match discard {
            Discard::Command(command) => self.link.send(command),
            Discard::Quit => self.quitting = true,
        }
    }

    pub fn act(&mut self, action: Action) {
        let about = self.scenario().model.about();
        match action {
            Action::Pause => self.paused = !self.paused,
            Action::Step => {
                self.paused = true;
                self.send_speed();
                self.link.send(Command::Step);
            }
            Action::Clear => self.ask_before(Discard::Command(Command::Edit(Edit::Clear))),
            Action::Restart => self.open(self.scenario().clone().into(), true),
            Action::Reseed => self.open(self.scenario().clone().with_seed(Scenario::random_seed()).into(), true),
            Action::Faster => {
                self.speed =
                    if self.speed >= *SPEEDS.end() { f64::INFINITY } else { (2.0 * self.speed).min(*SPEEDS.end()) }
            }
            Action::Slower => self.speed = (self.speed / 2.0).clamp(*SPEEDS.start(), *SPEEDS.end()),
            Action::ZoomIn => self.navigation.ease_zoom(2.0),
            Action::ZoomOut => self.navigation.ease_zoom(0.5),
            Action::Fit => self.navigation.fit(self.navigation.world.rect()),
            Action::NextColor => self.color_mode = (self.color_mode + 1) % about.colors.len(),
            Action::Inspect => self.tool = Tool::Inspect,
            Action::Atlas => {
                self.link.send(Command::Atlas(self.status.world.as_ref().is_some_and(|shown| shown.atlas.is_none())))
            }
            Action::NextBrush => {
                self.tool = Tool::Brush(if let Tool::Brush(brush) = self.tool {
                    (brush + 1) % self.scenario().brushes().len()
                } else {
                    0
                });
            }
            Action::WiderBrush => self.brush_width = (2 * self.brush_width).min(Stroke::WIDEST),
            Action::NarrowerBrush => self.brush_width = (self.brush_width / 2).max(1),
            Action::NewWorld => self.dialog = Some(Dialog::new_world(self.scenario())),
            Action::Open => self.dialog = Some(Dialog::open_file()),
            Action::Save => self.dialog = Some(Dialog::save_file(self, None)),
            Action::Screenshot => self.link.send(Command::Screenshot),
            Action::Record => self.link.send(Command::ToggleRecording),
            Action::Bookmark => self.link.send(Command::Bookmark),
            Action::Return if self.status.bookmark_tick.is_none() => self.link.send(Command::Return),
            Action::Return => self.ask_before(Discard::Command(Command::Return)),
            Action::Panels => self.shows_panels = !self.shows_panels,
            Action::Help => self.dialog = self.dialog.is_none().then_some(Dialog::Help),
            Action::Menu => self.dialog = self.dialog.is_none().then_some(Dialog::Menu),
            Action::Quit => self.ask_before(Discard::Quit),
        }
    }
}
