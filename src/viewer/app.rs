//! The window's state, and what each action does to it.

use std::path::Path;
use std::sync::Arc;

use super::action::{Action, Controls, Discard, SPEEDS, Sight, Tool};
use super::addon::{Catalogue, Playing};
use super::keys::{self, Shortcut};
use super::link::Link;
use super::messages::{Command, Edit, Look, Notice, Shown, Status};
use super::navigation::Navigation;
use super::panels::{self, Dialog};
use super::scene::Scene;
use crate::exec::{Canvas, Options};
use crate::experiment::Source;
use crate::io::{input, paths};
use crate::model::{Sample, Scenario, Stroke};
use crate::render::Camera;
use crate::{Error, Result, text};

const MOST_NOTICES: usize = 4;

/// What the window starts with.
pub struct Launch {
    pub catalogue: Catalogue,
    pub source: Source,
    pub options: Options,
    pub color_mode: usize,
    /// Ticks a second; infinite for flat out. By default the model's own.
    pub speed: Option<f64>,
    pub paused: bool,
    /// In front of the world.
    pub game: Option<Box<dyn Playing>>,
}

impl Launch {
    pub fn new(catalogue: Catalogue, source: Source) -> Self {
        Self { catalogue, source, options: Options::default(), color_mode: 0, speed: None, paused: false, game: None }
    }
}

pub struct App {
    pub link: Link,
    pub status: Status,
    pub controls: Controls,
    /// For the world whose serial is in `look`.
    pub scene: Scene,
    pub frames_per_second: f64,
    pub quitting: bool,
    dialog: Option<Dialog>,
    /// With the time at which each was first shown. News fades by itself, and an error stays until it is dismissed.
    notices: Vec<(Notice, f64)>,
    /// While it is there, it has the whole window.
    game: Option<Box<dyn Playing>>,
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
            controls: Controls {
                paused: launch.paused,
                speed: launch.speed.unwrap_or(0.0),
                color_mode: launch.color_mode,
                tool: Tool::Inspect,
                brush_width: 16,
                shows_panels: true,
            },
            scene: Scene::new(origin.size()),
            frames_per_second: 0.0,
            quitting: false,
            dialog: None,
            notices: Vec::new(),
            game: launch.game,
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
        if let Some(game) = self.game.as_mut().filter(|_| self.dialog.is_none()) {
            if !game.show(ui) {
                self.game = None;
                self.dialog = Some(Dialog::Menu);
            }
            if context.input(|input| input.modifiers.command && input.key_pressed(egui::Key::Q)) {
                self.press(Shortcut::Quit);
            }
            return self.send_speed();
        }
        if self.dialog.as_ref().is_none_or(Dialog::lets_keys_through) && !context.text_edit_focused() {
            let addon = self.link.catalogue.addon(self.scenario());
            keys::take_shortcuts(&context, addon).into_iter().for_each(|shortcut| self.press(shortcut));
        }
        if let Some(path) = context.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            self.open_file(&path).unwrap_or_else(|error| self.complain(&error));
        }
        for action in self.show_panels(ui) {
            self.act(action);
            // The panels were drawn before it.
            context.request_repaint();
        }

        let look =
            Look { camera: self.scene.navigation.camera, color_mode: self.controls.color_mode, serial: self.serial };
        if self.look.replace(look) != Some(look) {
            self.link.send(Command::Look(look));
        }
        self.send_speed();
    }

    fn show_panels(&mut self, ui: &mut egui::Ui) -> Vec<Action> {
        let sight = Sight {
            has_unsaved_edits: self.has_unsaved_edits(),
            status: &self.status,
            controls: self.controls,
            scenario: self.status.world.as_ref().map_or(&self.origin, |shown| &shown.scenario),
            catalogue: &self.link.catalogue,
            processor: &self.link.processor,
            options: &self.link.options,
            notices: &self.notices,
            frames_per_second: self.frames_per_second,
        };
        let mut actions = panels::show(&sight, ui, |ui| self.scene.show(&sight, ui, self.dialog.is_none()));
        if let Some(dialog) = self.dialog.take() {
            let answer;
            (self.dialog, answer) = dialog.show(&sight, ui.ctx());
            actions.extend(answer);
        }
        actions
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Shortcut(shortcut) => self.press(shortcut),
            Action::Send(command) => self.link.send(command),
            Action::Speed(speed) => self.controls.speed = speed,
            Action::Color(mode) => self.controls.color_mode = mode,
            Action::Take(tool) => self.controls.tool = tool,
            Action::BrushWidth(width) => self.controls.brush_width = width,
            Action::Start { scenario, make_room } => self.open((*scenario).into(), make_room),
            // The dialog stays only to say why the file did not open.
            Action::OpenFile(path) => {
                let dialog = self.dialog.take();
                if let (Err(error), Some(Dialog::File(mut dialog))) = (self.open_file(&path), dialog) {
                    dialog.complaint = Some(error.to_string());
                    self.dialog = Some(Dialog::File(dialog));
                }
            }
            Action::Save { path, then } => {
                self.link.send(Command::Save(path));
                self.dialog = then.map(|then| Dialog::Saving { then, commands: self.link.commands_sent });
            }
            Action::SaveFirst(then) => self.ask_where_to_save(Some(then)),
            Action::GoAhead(discard) => self.go_ahead(discard),
            Action::Play(game) => self.game = Some((game.start)()),
            Action::Dismiss(notice) => self.notices.retain(|(shown, _)| *shown != notice),
            Action::Complain(error) => self.complain(&error),
        }
    }

    fn ask_where_to_save(&mut self, then: Option<Discard>) {
        let tick = self.status.world.as_ref().map_or(0, |shown| shown.tick);
        self.dialog = Some(Dialog::save_file(format!("{}-{tick}.cells", self.scenario().model()), then));
    }

    fn send_speed(&mut self) {
        // The world holds still behind a question about it.
        let waiting = self.controls.paused
            || self.dialog.as_ref().is_some_and(Dialog::holds_the_world)
            || self.game.is_some()
            || self.serial == 0;
        let speed = if waiting { 0.0 } else { self.controls.speed };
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
        self.notices.retain(|(notice, since)| notice.is_error || now - since < panels::NOTICE_SECONDS);
        self.notices.drain(..self.notices.len().saturating_sub(MOST_NOTICES));
        if let Some(Shown { serial, scenario, .. }) =
            self.status.world.as_ref().filter(|shown| shown.serial != self.serial)
        {
            let about = scenario.about();
            let opening = about.looks.opening(scenario);
            let (is_first, is_another_model) = (self.serial == 0, scenario.model() != self.origin.model());
            // A restart or a return to the bookmark keeps the camera and the speed.
            if is_first
                || is_another_model
                || scenario.size() != self.origin.size()
                || opening != self.origin.about().looks.opening(&self.origin)
            {
                self.scene.navigation = Navigation::new(scenario.size());
                self.scene.navigation.fit(opening.sites);
                self.controls.speed =
                    if is_first && self.controls.speed != 0.0 { self.controls.speed } else { opening.ticks_per_second };
            }
            if is_first || is_another_model || scenario.brushes() != self.origin.brushes() {
                (self.controls.tool, self.controls.brush_width) = about
                    .tools
                    .first_brush()
                    .map_or((Tool::Inspect, (scenario.size().width() / 32).clamp(1, 64)), |(brush, width)| {
                        (Tool::Brush(brush), width)
                    });
                self.controls.color_mode = if is_first { self.controls.color_mode } else { 0 };
            }
            (self.serial, self.origin) = (*serial, scenario.clone());
        }
    }

    /// What a restart begins with: the user's changes stand, and those of events do not.
    fn start(&self) -> &Scenario {
        self.status.world.as_ref().map_or(&self.origin, |shown| &shown.start)
    }

    /// The scenario as it is now, with any parameters that were changed on the way.
    pub fn scenario(&self) -> &Scenario {
        self.status.world.as_ref().map_or(&self.origin, |shown| &shown.scenario)
    }

    /// What the render pass draws, from the bottom up.
    pub fn layers(&self) -> Vec<(&Arc<Canvas>, Camera)> {
        let Some(Shown { canvas, overview, .. }) = self.status.world.as_ref().filter(|_| self.game.is_none()) else {
            return Vec::new();
        };
        let (camera, world) = (self.scene.navigation.camera, self.scene.navigation.world);
        let lags = canvas.as_ref().is_none_or(|canvas| canvas.view.blocks != camera.view(world).blocks);
        let layers = [
            (overview, Some(camera).filter(|_| lags)),
            (canvas, Some(camera)),
            (overview, self.scene.navigation.minimap()),
        ];
        layers.into_iter().filter_map(|(canvas, camera)| canvas.as_ref().zip(camera)).collect()
    }

    pub fn title(&self) -> String {
        if let Some(game) = &self.game {
            return format!("cellarium: {}", game.title());
        }
        let Some(shown) = &self.status.world else { return "cellarium".to_owned() };
        let edited = if self.has_unsaved_edits() { ", edited" } else { "" };
        let paused = if self.controls.paused {
            format!(", paused at tick {}", text::grouped(shown.tick))
        } else {
            String::new()
        };
        format!("cellarium: {} {}{edited}{paused}", shown.scenario.model(), shown.scenario.size())
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.status.world.is_some() && self.status.clean_at != Some(self.link.edits_sent)
    }

    fn complain(&mut self, error: &Error) {
        self.notices.push((Notice { text: error.to_string(), is_error: true }, 0.0));
    }

    /// A file that holds one cell goes into the brush that paints copies. Any other starts a world.
    fn open_file(&mut self, path: &Path) -> Result<()> {
        let held = self.scenario().copying_brush().and_then(|brush| {
            let text = input::open(path).and_then(|file| input::read_text(file, path, "text")).ok()?;
            Some((self.scenario().about().specimens?.read(&text)?, brush))
        });
        match held {
            Some((record, brush)) => {
                let record = record.map_err(|error| error.of_file(path))?;
                self.link.send(Command::Hold(Sample { record, name: Some(paths::stem(path)) }));
                self.controls.tool = Tool::Brush(brush);
            }
            None => self.open(Source::from_file(&self.link.catalogue.registry, path)?, false),
        }
        Ok(())
    }

    fn open(&mut self, source: Source, make_room: bool) {
        self.ask_before(Discard::Command(Command::Open { source: Box::new(source), make_room }));
    }

    fn ask_before(&mut self, discard: Discard) {
        let bookmarked = self.status.bookmarked_at == Some(self.link.edits_sent);
        if self.has_unsaved_edits() && !(bookmarked && matches!(discard, Discard::Command(Command::Return))) {
            self.dialog = Some(Dialog::Confirm(discard));
        } else {
            self.go_ahead(discard);
        }
    }

    fn go_ahead(&mut self, discard: Discard) {
        match discard {
            Discard::Command(command) => self.link.send(command),
            Discard::Quit => self.quitting = true,
        }
    }

    pub fn press(&mut self, shortcut: Shortcut) {
        let about = self.scenario().model.about();
        match shortcut {
            Shortcut::Pause => self.controls.paused = !self.controls.paused,
            Shortcut::Step => {
                self.controls.paused = true;
                self.send_speed();
                self.link.send(Command::Step);
            }
            Shortcut::Clear => self.ask_before(Discard::Command(Command::Edit(Edit::Clear))),
            Shortcut::Restart => self.open(self.start().clone().into(), true),
            Shortcut::Reseed => self.open(self.start().clone().with_seed(Scenario::random_seed()).into(), true),
            Shortcut::Faster => {
                self.controls.speed = if self.controls.speed >= *SPEEDS.end() {
                    f64::INFINITY
                } else {
                    (2.0 * self.controls.speed).min(*SPEEDS.end())
                }
            }
            Shortcut::Slower => self.controls.speed = (self.controls.speed / 2.0).clamp(*SPEEDS.start(), *SPEEDS.end()),
            Shortcut::ZoomIn => self.scene.navigation.ease_zoom(2.0),
            Shortcut::ZoomOut => self.scene.navigation.ease_zoom(0.5),
            Shortcut::Fit => self.scene.navigation.fit(self.scene.navigation.world.rect()),
            Shortcut::NextColor => self.controls.color_mode = (self.controls.color_mode + 1) % about.colors.len(),
            Shortcut::Inspect => self.controls.tool = Tool::Inspect,
            Shortcut::Overlay => self
                .link
                .send(Command::Overlay(self.status.world.as_ref().is_some_and(|shown| shown.overlay.is_none()))),
            Shortcut::NextBrush => {
                self.controls.tool = Tool::Brush(if let Tool::Brush(brush) = self.controls.tool {
                    (brush + 1) % self.scenario().brushes().len()
                } else {
                    0
                });
            }
            Shortcut::WiderBrush => self.controls.brush_width = (2 * self.controls.brush_width).min(Stroke::WIDEST),
            Shortcut::NarrowerBrush => self.controls.brush_width = (self.controls.brush_width / 2).max(1),
            Shortcut::NewWorld => self.dialog = Some(Dialog::new_world(self.start())),
            Shortcut::Open => self.dialog = Some(Dialog::open_file()),
            Shortcut::Save => self.ask_where_to_save(None),
            Shortcut::Screenshot => self.link.send(Command::Screenshot),
            Shortcut::Record => self.link.send(Command::ToggleRecording),
            Shortcut::Bookmark => self.link.send(Command::Bookmark),
            Shortcut::Return if self.status.bookmark_tick.is_none() => self.link.send(Command::Return),
            Shortcut::Return => self.ask_before(Discard::Command(Command::Return)),
            Shortcut::Panels => self.controls.shows_panels = !self.controls.shows_panels,
            Shortcut::Help => self.dialog = self.dialog.is_none().then_some(Dialog::Help),
            Shortcut::Menu => self.dialog = self.dialog.is_none().then_some(Dialog::Menu),
            Shortcut::Quit => self.ask_before(Discard::Quit),
        }
    }
}
