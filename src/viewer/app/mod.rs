//! The window's state, and one frame of it.

mod actions;
mod clipboard;
mod files;
mod links;
mod my_worlds;
mod rules;
mod status;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

pub use self::clipboard::ClipboardRequest;
pub use self::my_worlds::Sought;
use super::action::{Action, Controls, Tab, Tool, ToolContents, ViewState};
use super::input::{self, Focus};
use super::keeper::Job;
use super::keys::{self, Shortcut};
use super::messages::{Look, Notice, PaneStatus, Request, Status};
use super::model_panels::{CellEditor, ModelPanels, Playing};
use super::panels::{self, Dialog};
use super::rate::Rate;
use super::rules::RulesEditor;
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
    /// By model. An editor keeps its designs while it is closed.
    cell_editors: HashMap<&'static str, Box<dyn CellEditor>>,
    pub rules: RulesEditor,
    /// The text that the world was last asked to take on.
    rules_sent: Option<&'static str>,
    #[cfg(desktop)]
    followed: Option<super::rules::following::FollowedFile>,
    /// What was in hand in each of the other models.
    other_hands: HashMap<&'static str, ToolContents>,
    /// The last that is found is offered.
    sought: Vec<Sought>,
    /// Where a file was last chosen.
    folder: PathBuf,
    /// The scenario that the latest world started with, and once it has, its origin.
    opened: (Scenario, Option<Id>),
    gesture: Id,
    /// Set while the pause is not the user's own, but came with a saved world.
    is_paused_for_opening: bool,
    /// Set from a click that asks for a parameter's picture until that comes.
    awaits_picture: bool,
    pub clipboard_request: Option<ClipboardRequest>,
    /// The last of [`panels::scale_for`]. The user may have zoomed the panels since.
    scale: f32,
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
                shows_rules: false,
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
            cell_editors: HashMap::new(),
            rules: RulesEditor::default(),
            rules_sent: None,
            #[cfg(desktop)]
            followed: None,
            other_hands: HashMap::new(),
            sought: Vec::new(),
            folder: worker.config.folder.join("."),
            opened: (scenario, None),
            gesture: Id::fresh(),
            is_paused_for_opening: false,
            awaits_picture: false,
            clipboard_request: None,
            scale: 1.0,
            now: 0.0,
            look: None,
            speed_sent: 0.0,
            worker,
        };
        app.follow(launch.source);
        if launch.welcomes {
            app.worker.ask_keeper(Job::List);
        }
        // A speed on the command line asks for a running world.
        if launch.speed.is_some() {
            app.end_pause_for_opening();
        }
        app
    }

    /// One frame of input and panels.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let context = ui.ctx().clone();
        self.now = context.input(|input| input.time);
        let scale = panels::scale_for(&context);
        if std::mem::replace(&mut self.scale, scale) != scale {
            context.set_zoom_factor(scale);
        }
        let in_front = self.in_front(&context);
        self.take_status(&context);
        self.take_input(ui);
        let has_changed = self.in_front(&context) != in_front;
        if has_changed {
            input::ignore_second_click(&context);
        }
        // Another window may have changed My worlds since it was last in sight.
        let has_returned = context.input(|input| input.events.contains(&egui::Event::WindowFocused(true)));
        if (has_changed || has_returned) && matches!(self.dialogs.last(), Some(Dialog::Welcome | Dialog::Menu)) {
            self.worker.ask_keeper(Job::List);
        }
        if !context.input(|input| input.pointer.any_down()) {
            self.keep_drafts();
        }
        if self.has_editor_open() {
            let had_mistake = self.rules.mistake.is_some();
            let wait = self.rules.check_if_due(self.now);
            wait.or((self.rules.mistake.is_some() != had_mistake).then_some(0.0))
                .inspect(|seconds| context.request_repaint_after_secs(*seconds as f32));
        }
        self.send_look();
        self.send_speed();
    }

    /// Something that changes whenever a dialog, a menu or the game comes or goes.
    fn in_front(&self, context: &egui::Context) -> impl PartialEq + use<> {
        (self.dialogs.last().map(std::mem::discriminant), self.is_playing, egui::Popup::is_any_open(context))
    }

    fn take_input(&mut self, ui: &mut egui::Ui) {
        let context = ui.ctx().clone();
        if context.input(|input| input.events.iter().any(input::is_press)) {
            self.gesture = Id::fresh();
            self.awaits_picture &= matches!(self.dialogs.last(), Some(Dialog::File(_)));
        }
        if context.input_mut(|input| input.consume_key(egui::Modifiers::COMMAND, egui::Key::Q)) {
            self.press(Shortcut::Quit);
        }
        if let Some(game) = self.game.as_mut().filter(|_| self.is_playing && self.dialogs.is_empty()) {
            if let Some(why) = &self.status.unkept {
                egui::Panel::top("unkept").show(ui, |ui| ui.colored_label(egui::Color32::LIGHT_RED, why));
            }
            if !game.show(ui) {
                self.dialogs.push(Dialog::Menu);
            }
            return;
        }
        let is_world_in_front = self.dialogs.is_empty() && !egui::Popup::is_any_open(&context);
        if Focus::of(&context) != Focus::Text {
            if is_world_in_front {
                keys::take_shortcuts(&context, self.model_panels())
                    .into_iter()
                    .for_each(|shortcut| self.press(shortcut));
            }
            let pasted =
                |event: &egui::Event| if let egui::Event::Paste(text) = event { Some(text.clone()) } else { None };
            if let Some(text) = context.input(|input| input.events.iter().find_map(pasted))
                && matches!(self.dialogs[..], [] | [Dialog::Welcome | Dialog::Menu])
            {
                self.paste(Some(&text));
            }
        }
        if let Some(path) = context.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            self.act(Action::OpenFile(path));
        }
        for action in self.show_panels(ui, is_world_in_front) {
            if !action.is_repeatable() {
                input::ignore_second_click(&context);
            }
            self.act(action);
            // The panels were drawn before it.
            context.request_repaint();
        }
    }

    fn show_panels(&mut self, ui: &mut egui::Ui, is_world_in_front: bool) -> Vec<Action> {
        let is_welcoming = self.is_welcoming();
        self.scene.navigation.covers = is_welcoming;
        let scenario = self.status.world(self.controls.focus).map_or(&self.opened.0, |shown| &shown.scenario);
        let followed = self.followed_path().map(PathBuf::from);
        let state = ViewState {
            status: &self.status,
            controls: Controls {
                shows_panels: self.controls.shows_panels && !is_welcoming,
                shows_rules: self.has_editor_open(),
                ..self.controls
            },
            rules: &self.rules,
            followed: followed.as_deref(),
            hand: &self.hand,
            scenario,
            brushes: scenario.brushes(),
            config: &self.worker.config,
            notices: &self.notices,
            game: self.game.as_ref().map(|game| game.title()),
            frames_per_second: self.frames.per_second,
            is_world_in_front,
            is_following: self.scene.navigation.is_following,
        };
        let mut actions = panels::show(&state, ui, |ui| self.scene.show(&state, ui));
        if let Some(Dialog::CellEditor(model)) = self.dialogs.last() {
            let editor = self.cell_editors.get_mut(model);
            let answer = editor.and_then(|editor| panels::cell_editor(&state, ui.ctx(), &mut **editor));
            actions.extend(answer.map(Action::ForEditor));
        } else if let Some(dialog) = self.dialogs.pop() {
            let (staying, answer) = dialog.show(&state, ui.ctx(), self.is_playing);
            self.dialogs.extend(staying);
            actions.extend(answer);
        }
        actions
    }

    fn send_look(&mut self) {
        let Controls { color_mode, is_solid, shows_contenders: wants_contenders, focus, .. } = self.controls;
        let color_mode = self.scenario().about().colors.get(color_mode).map_or("", |mode| mode.name);
        let (camera, is_backdrop) = (self.scene.navigation.camera, self.is_welcoming());
        let look = self.opened.1.map(|origin| Look {
            camera,
            is_following: self.scene.navigation.is_following,
            color_mode,
            is_solid,
            wants_contenders,
            is_backdrop,
            focus,
            origin,
        });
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

    /// Whether the world and My worlds have carried out every request, and the status shows the result.
    pub fn is_world_done(&self) -> bool {
        (self.status.requests_done, self.status.jobs_done) == (self.worker.requests_sent, self.worker.jobs_sent)
    }

    pub fn is_welcoming(&self) -> bool {
        matches!(self.dialogs.first(), Some(Dialog::Welcome))
    }

    pub fn shown(&self) -> Option<&PaneStatus> {
        self.status.world(self.controls.focus)
    }

    /// What a restart begins with: the user's rules and ground stand, and what events changed does not.
    fn start(&self) -> crate::Result<Scenario> {
        self.shown().map_or_else(|| Ok(self.opened.0.clone()), |shown| shown.history.restart())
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
        let layers = worlds.zip(self.scene.cameras()).flat_map(|(shown, camera)| {
            let PaneStatus { canvas, overview, empty_plane, scenario, .. } = shown;
            let lags = canvas.as_ref().is_none_or(|canvas| canvas.view.blocks != camera.view(scenario.size()).blocks);
            [
                (empty_plane, Some(camera).filter(|_| lags)),
                (overview, Some(camera).filter(|_| lags)),
                (canvas, Some(camera)),
                (empty_plane, self.scene.minimap_camera()),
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
        format!("cellarium: {} {}{edited}{paused}", shown.scenario.model(), shown.scenario.size_in_words())
    }

    /// Edits that are still on their way to the world count too.
    pub fn has_unsaved_edits(&self) -> bool {
        self.shown().is_some_and(|shown| shown.has_unsaved_edits || self.status.edits_done != self.worker.edits_sent)
    }
}
