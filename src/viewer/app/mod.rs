//! The window's state, and one frame of it.

mod actions;
mod files;
mod links;
mod status;

use std::path::PathBuf;
use std::sync::Arc;

use super::action::{Action, Controls, Tab, Tool, ToolContents, ViewState};
use super::keys::{self, Shortcut};
use super::messages::{Look, Notice, PaneStatus, Request, Status};
use super::model_panels::{CellEditor, ModelPanels, Playing};
use super::panels::{self, Dialog};
use super::rate::Rate;
use super::scene::Scene;
use super::worker_handle::WorkerHandle;
use crate::exec::{Canvas, Options};
use crate::experiment::Source;
use crate::model::{Registry, Scenario};
use crate::render::Camera;
use crate::sim::Id;
use crate::text;

/// What the window starts with.
pub struct Launch {
    pub registry: Registry,
    pub source: Source,
    pub options: Options,
    /// If this is set, pictures start as files show them, and not solid.
    pub color_mode: Option<usize>,
    /// Ticks a second; infinite for flat out. By default the model's own.
    pub speed: Option<f64>,
    pub paused: bool,
    pub rewind_bytes: Option<u64>,
    /// Whether the menu greets the user, in front of the running world.
    pub welcomes: bool,
    /// A game to show in front of the world.
    pub game: Option<Box<dyn Playing>>,
}

impl Launch {
    pub fn new(registry: Registry, source: Source) -> Self {
        let (options, color_mode, speed, paused, rewind_bytes, welcomes, game) = Default::default();
        Self { registry, source, options, color_mode, speed, paused, rewind_bytes, welcomes, game }
    }
}

pub struct App {
    pub worker: WorkerHandle,
    pub status: Status,
    pub controls: Controls,
    hand: ToolContents,
    /// For the world whose origin is in `look`.
    pub scene: Scene,
    pub frames: Rate,
    pub quitting: bool,
    /// Only the last is shown.
    dialogs: Vec<Dialog>,
    /// With the time at which each was first shown.
    notices: Vec<(Notice, f64)>,
    /// The game stays as it is while the window shows something else.
    game: Option<Box<dyn Playing>>,
    is_playing: bool,
    /// The editor keeps its design while it is closed.
    cell_editor: Option<Box<dyn CellEditor>>,
    /// Where a file was last chosen.
    folder: PathBuf,
    /// The scenario that the latest world started with, and once it has, its origin.
    opened: (Scenario, Option<Id>),
    gesture: Id,
    /// Whether the last frame ended with the focus in a field.
    was_typing: bool,
    now: f64,
    look: Option<Look>,
    speed_sent: f64,
}

impl App {
    pub fn new(worker: WorkerHandle, launch: Launch) -> Self {
        let scenario = launch.source.scenario.clone();
        let mut app = Self {
            status: Status::default(),
            controls: Controls {
                paused: launch.paused,
                speed: launch.speed.unwrap_or(0.0),
                color_mode: launch.color_mode.unwrap_or(0),
                is_solid: launch.color_mode.is_none(),
                tool: Tool::Inspect,
                brush_width: 16,
                selection: None,
                shows_panels: true,
                shows_contenders: true,
                tab: Tab::Tools,
                shows_sheet: true,
                focus: 0,
            },
            hand: ToolContents::default(),
            scene: Scene::new(scenario.size()),
            frames: Rate::from(0.0),
            quitting: false,
            dialogs: Vec::from_iter(launch.welcomes.then_some(Dialog::Welcome)),
            notices: Vec::new(),
            is_playing: launch.game.is_some(),
            game: launch.game,
            cell_editor: None,
            folder: worker.config.folder.join("."),
            opened: (scenario, None),
            gesture: Id::fresh(),
            was_typing: false,
            now: 0.0,
            look: None,
            speed_sent: 0.0,
            worker,
        };
        app.follow(launch.source);
        app
    }

    /// One frame of input and panels.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let context = ui.ctx().clone();
        self.now = context.input(|input| input.time);
        self.take_status(&context);
        if context.input(|input| input.events.iter().any(super::input::is_press)) {
            self.gesture = Id::fresh();
        }
        if context.input_mut(|input| input.consume_key(egui::Modifiers::COMMAND, egui::Key::Q)) {
            self.press(Shortcut::Quit);
        }
        if let Some(game) = self.game.as_mut().filter(|_| self.is_playing && self.dialogs.is_empty()) {
            if !game.show(ui) {
                self.dialogs.push(Dialog::Menu);
            }
            return self.send_speed();
        }
        let is_typing = self.was_typing || context.text_edit_focused() || egui::Popup::is_any_open(&context);
        if self.dialogs.last().is_none_or(Dialog::lets_keys_through) && !is_typing && !self.is_playing {
            self.take_pasted_link(&context);
            keys::take_shortcuts(&context, self.model_panels()).into_iter().for_each(|shortcut| self.press(shortcut));
        }
        if let Some(path) = context.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            self.act(Action::OpenFile(path));
        }
        for action in self.show_panels(ui, is_typing) {
            self.act(action);
            // The panels were drawn before it.
            context.request_repaint();
        }
        self.was_typing = context.text_edit_focused();
        self.send_look();
        self.send_speed();
    }

    fn show_panels(&mut self, ui: &mut egui::Ui, is_typing: bool) -> Vec<Action> {
        let is_welcoming = self.is_welcoming();
        self.scene.navigation.covers = is_welcoming;
        let scenario = self.status.world(self.controls.focus).map_or(&self.opened.0, |shown| &shown.scenario);
        let state = ViewState {
            status: &self.status,
            controls: Controls { shows_panels: self.controls.shows_panels && !is_welcoming, ..self.controls },
            hand: &self.hand,
            scenario,
            brushes: scenario.brushes(),
            config: &self.worker.config,
            notices: &self.notices,
            game: self.game.as_ref().map(|game| game.title()),
            frames_per_second: self.frames.per_second,
        };
        let mut actions =
            panels::show(&state, ui, |ui| self.scene.show(&state, ui, self.dialogs.is_empty() && !is_typing));
        match self.dialogs.pop() {
            Some(Dialog::CellEditor) => {
                let editor_action = self
                    .cell_editor
                    .as_mut()
                    .map(|cell_editor| panels::cell_editor(&state, ui.ctx(), &mut **cell_editor));
                self.dialogs.extend(editor_action.is_some().then_some(Dialog::CellEditor));
                editor_action.flatten().into_iter().for_each(|editor_action| self.act_for_editor(editor_action));
            }
            Some(dialog) => {
                let (staying, answer) = dialog.show(&state, ui.ctx(), self.is_playing);
                self.dialogs.extend(staying);
                actions.extend(answer);
            }
            None => {}
        }
        actions
    }

    fn send_look(&mut self) {
        let Controls { color_mode, is_solid, shows_contenders: wants_contenders, focus, .. } = self.controls;
        let camera = self.scene.navigation.camera;
        let look = self.opened.1.map(|origin| Look { camera, color_mode, is_solid, wants_contenders, focus, origin });
        if let Some(look) = look.filter(|_| std::mem::replace(&mut self.look, look) != look) {
            self.worker.send(Request::Look(look));
        }
    }

    fn send_speed(&mut self) {
        // The world holds still behind a question about it.
        let waiting = self.controls.paused
            || self.dialogs.iter().any(Dialog::holds_the_world)
            || self.is_playing
            || self.opened.1.is_none();
        let speed = if waiting { 0.0 } else { self.controls.speed };
        if std::mem::replace(&mut self.speed_sent, speed) != speed {
            self.worker.send(Request::Speed(speed));
        }
    }

    /// Whether the world has carried out every request, and its status shows the result.
    pub fn is_world_done(&self) -> bool {
        self.status.requests_done == self.worker.requests_sent
    }

    pub fn is_welcoming(&self) -> bool {
        matches!(self.dialogs.first(), Some(Dialog::Welcome))
    }

    pub fn shown(&self) -> Option<&PaneStatus> {
        self.status.world(self.controls.focus)
    }

    /// What a restart begins with: the user's changes stand, and those of events do not.
    fn start(&self) -> &Scenario {
        self.shown().map_or(&self.opened.0, |shown| &shown.history.start)
    }

    /// The scenario as it is now, with any parameters that were changed on the way.
    fn scenario(&self) -> &Scenario {
        self.shown().map_or(&self.opened.0, |shown| &shown.scenario)
    }

    fn model_panels(&self) -> &'static ModelPanels {
        self.worker.config.registry.model_panels(self.scenario().model())
    }

    /// What the render pass draws, from the bottom up.
    pub fn layers(&self) -> Vec<(&Arc<Canvas>, Camera)> {
        let worlds = self.status.worlds.iter().filter(|_| !self.is_playing || !self.dialogs.is_empty());
        let layers =
            worlds.zip(self.scene.cameras()).flat_map(|(PaneStatus { canvas, overview, scenario, .. }, camera)| {
                let lags =
                    canvas.as_ref().is_none_or(|canvas| canvas.view.blocks != camera.view(scenario.size()).blocks);
                [
                    (overview, Some(camera).filter(|_| lags)),
                    (canvas, Some(camera)),
                    (overview, self.scene.minimap_camera()),
                ]
            });
        layers.filter_map(|(canvas, camera)| canvas.as_ref().zip(camera)).collect()
    }

    pub fn title(&self) -> String {
        if let Some(game) = self.game.as_ref().filter(|_| self.is_playing && self.dialogs.is_empty()) {
            return format!("cellarium: {}", game.title());
        }
        let Some(shown) = self.shown() else { return "cellarium".to_owned() };
        let edited = if self.has_unsaved_edits() { ", edited" } else { "" };
        let paused = if self.controls.paused {
            format!(", paused at tick {}", text::grouped(shown.tick))
        } else {
            String::new()
        };
        format!("cellarium: {} {}{edited}{paused}", shown.scenario.model(), shown.scenario.size())
    }

    /// Edits that are still on their way to the world count too.
    pub fn has_unsaved_edits(&self) -> bool {
        self.shown().is_some_and(|shown| shown.has_unsaved_edits || self.status.edits_done != self.worker.edits_sent)
    }
}
