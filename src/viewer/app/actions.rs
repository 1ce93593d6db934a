//! What each action and each key does.

use super::App;
use crate::Result;
use crate::experiment::Source;
use crate::files::image_file;
use crate::files::output::Output;
use crate::model::{Sample, Scenario, Stroke};
use crate::sim::Command;
use crate::viewer::action::{Action, Discard, SPEEDS, Tab, Tool};
use crate::viewer::keys::Shortcut;
use crate::viewer::messages::{Edit, Request, Topic};
use crate::viewer::model_panels::{EditorAction, Patterns};
use crate::viewer::panels::{Dialog, NewWorld, Purpose, WhatIf};

/// A release is this share of the shorter side of what is in view.
const RELEASE_SHARE: u32 = 8;

impl App {
    pub(super) fn act(&mut self, action: Action) {
        match action {
            Action::Shortcut(shortcut) => self.press(shortcut),
            Action::Send(command) => {
                // The request may depend on which world has the focus, so that is sent first.
                self.send_look();
                self.worker.send(command);
            }
            Action::Edit(edit) => self.worker.send(Request::Edit { edit, gesture: self.gesture }),
            Action::Control(change) => {
                change(&mut self.controls);
                self.send_speed();
            }
            Action::Hold(sample) => self.hold(sample),
            Action::HoldStamp(pattern) => self.hold_stamp(Ok(pattern)),
            Action::Redesign(record) => self.open_cell_editor(Some(&record)),
            Action::Start { scenario, make_room } => {
                self.is_playing = false;
                self.open((*scenario).into(), make_room);
            }
            Action::Accept(source) => self.accept(*source),
            Action::Decline => self.greet_if_idle(),
            Action::OpenFile(path) => self.open_file(&path),
            Action::ChoosePicture => self.ask_for_file(Purpose::Open(image_file::EXTENSIONS.into()), String::new()),
            Action::SaveSelection => self.ask_where_to_save(true, None),
            Action::Save { path, part, then } => {
                self.remember_folder(&path);
                self.worker.send(Request::Save { path, part });
                self.dialogs.extend(then.map(|then| Dialog::Saving { then, commands: self.worker.requests_sent }));
            }
            Action::SaveText { path, text } => {
                self.remember_folder(&path);
                match Output::now(&path).and_then(|output| output.write_text(&text)) {
                    Ok(()) => self.tell(format!("Saved {}", path.display())),
                    Err(error) => self.report_error(Topic::Writing, &error),
                }
            }
            Action::SaveFirst(then) => self.ask_where_to_save(false, Some(then)),
            Action::GoAhead(Discard::Request(command)) => self.worker.send(command),
            Action::GoAhead(Discard::Quit) => self.quitting = true,
            Action::Play(game) => {
                self.game.get_or_insert_with(game.start);
                self.is_playing = true;
            }
            Action::Switch => self.is_playing = !self.is_playing,
            Action::Dismiss(notice) => self.notices.retain(|(shown, _)| *shown != notice),
            Action::ReportError(error) => self.report_error(Topic::Opening, &error),
        }
    }

    pub(super) fn hold(&mut self, sample: Sample) {
        if let Some(brush) = self.scenario().copying_brush() {
            (self.hand.sample, self.controls.tool) = (Some(sample), Tool::Brush(brush));
        }
    }

    pub(super) fn hold_stamp(&mut self, pattern: Result<String>) {
        let Some(patterns) = &self.model_panels().patterns else { return };
        match pattern.and_then(|pattern| Ok(((patterns.outline)(&pattern)?, pattern))) {
            Ok((outline, pattern)) => (self.hand.stamp, self.controls.tool) = (Some((pattern, outline)), Tool::Stamp),
            Err(error) => self.report_error(Topic::Painting, &error),
        }
    }

    fn alter_stamp(&mut self, alter: fn(&Patterns, &str) -> Result<String>) {
        if let Some((patterns, (pattern, _))) = self.model_panels().patterns.as_ref().zip(self.hand.stamp.as_ref()) {
            self.hold_stamp(alter(patterns, pattern));
        }
    }

    fn open_cell_editor(&mut self, record: Option<&[u8]>) {
        let Some(editor_entry) = &self.model_panels().editor_entry else { return };
        let cell_editor = self.cell_editor.get_or_insert_with(editor_entry.open);
        record.inspect(|record| cell_editor.load(record));
        self.dialogs = vec![Dialog::CellEditor];
    }

    pub(super) fn act_for_editor(&mut self, editor_action: EditorAction) {
        match editor_action {
            EditorAction::Save { name, text } => return self.ask_for_file(Purpose::Text(text), name),
            EditorAction::Close => {}
            EditorAction::Hold(sample) => self.hold(sample),
            EditorAction::Release(sample) => self.release(sample),
        }
        self.dialogs.clear();
    }

    fn release(&mut self, sample: Sample) {
        let Some((brush, site)) = self.scenario().copying_brush().zip(self.scene.middle_site()) else { return };
        let visible = self.scene.navigation.camera.visible(self.scene.navigation.world);
        let width = (visible.width.min(visible.height) / RELEASE_SHARE).clamp(5, Stroke::WIDEST);
        let stroke = Stroke { brush, from: site, to: site, width, sample: Some(sample.clone()) };
        self.act(Action::Edit(Edit::Command(Command::Stroke(stroke))));
        self.scene.flash(site, width, self.now);
        self.tell(format!("Released {}. Paint to release more.", sample.name.as_deref().unwrap_or("it")));
        self.hold(sample);
        (self.controls.tab, self.controls.shows_contenders) = (Tab::Figures, true);
    }

    pub(super) fn open(&mut self, source: Source, make_room: bool) {
        self.ask_before(Discard::Request(Request::Open { source: Box::new(source), make_room }));
    }

    /// Asks before discarding a world, but only if it could not be had back.
    fn ask_before(&mut self, discard: Discard) {
        let is_lost = match (&discard, self.shown()) {
            (Discard::Quit, _) => self.has_unsaved_edits(),
            (_, shown) => {
                shown.is_some_and(|shown| shown.span.is_none() && (!shown.is_safe || self.has_unsaved_edits()))
            }
        };
        if is_lost {
            self.dialogs.retain(|dialog| !matches!(dialog, Dialog::Confirm(_)));
            self.dialogs.push(Dialog::Confirm(discard));
        } else {
            self.act(Action::GoAhead(discard));
        }
    }

    fn pause_and(&mut self, command: Request) {
        self.controls.paused = true;
        self.send_speed();
        self.worker.send(command);
    }

    fn toggle(&mut self, dialog: Dialog) {
        self.dialogs = Vec::from_iter(self.dialogs.is_empty().then_some(dialog));
    }

    pub fn press(&mut self, shortcut: Shortcut) {
        let (about, has_patterns) = (self.scenario().about(), self.model_panels().patterns.is_some());
        match shortcut {
            Shortcut::Pause => self.controls.paused = !self.controls.paused,
            Shortcut::Step => self.pause_and(Request::Step),
            Shortcut::StepBack => self.pause_and(Request::StepBack),
            Shortcut::Undo => self.worker.send(Request::Undo),
            Shortcut::Redo => self.worker.send(Request::Redo),
            Shortcut::Clear => {
                let edit = Edit::Command(Command::Clear);
                self.ask_before(Discard::Request(Request::Edit { edit, gesture: self.gesture }));
                if self.shown().is_some_and(|shown| shown.span.is_some()) {
                    self.tell("Cleared. Ctrl+Z brings it back.".to_owned());
                }
            }
            Shortcut::Restart => self.open(self.start().clone().into(), true),
            Shortcut::Reseed => self.open(self.start().clone().with_seed(Scenario::random_seed()).into(), true),
            Shortcut::Faster if self.controls.speed >= *SPEEDS.end() => self.controls.speed = f64::INFINITY,
            Shortcut::Faster => self.controls.speed = (2.0 * self.controls.speed).min(*SPEEDS.end()),
            Shortcut::Slower => self.controls.speed = (self.controls.speed / 2.0).clamp(*SPEEDS.start(), *SPEEDS.end()),
            Shortcut::ZoomIn => self.scene.navigation.ease_zoom(2.0),
            Shortcut::ZoomOut => self.scene.navigation.ease_zoom(0.5),
            Shortcut::FitPattern if has_patterns => self.worker.send(Request::FindExtent),
            Shortcut::Fit | Shortcut::FitPattern => self.scene.navigation.fit(self.scene.navigation.world.rect()),
            Shortcut::NextColor => self.controls.color_mode = (self.controls.color_mode + 1) % about.colors.len(),
            Shortcut::Inspect => self.controls.tool = Tool::Inspect,
            Shortcut::Select => self.controls.tool = if has_patterns { Tool::Select } else { self.controls.tool },
            Shortcut::Copy => {
                self.controls.selection.into_iter().for_each(|part| self.worker.send(Request::Copy(part)))
            }
            Shortcut::Turn => self.alter_stamp(|patterns, stamp| (patterns.turn)(stamp)),
            Shortcut::Mirror => self.alter_stamp(|patterns, stamp| (patterns.mirror)(stamp)),
            Shortcut::Overlay => {
                self.worker.send(Request::Overlay(self.shown().is_some_and(|it| it.overlay.is_none())))
            }
            Shortcut::Contenders => self.controls.shows_contenders = !self.controls.shows_contenders,
            Shortcut::NextBrush => {
                let next = if let Tool::Brush(brush) = self.controls.tool { brush + 1 } else { 0 };
                self.controls.tool = Tool::Brush(next % self.scenario().brushes().len());
            }
            Shortcut::WiderBrush => self.controls.brush_width = (2 * self.controls.brush_width).min(Stroke::WIDEST),
            Shortcut::NarrowerBrush => self.controls.brush_width = (self.controls.brush_width / 2).max(1),
            Shortcut::Design => self.open_cell_editor(None),
            Shortcut::WhatIf => self.dialogs = vec![Dialog::WhatIf(Box::new(WhatIf::new(self.scenario())))],
            Shortcut::NewWorld => self.dialogs = vec![Dialog::NewWorld(Box::new(NewWorld::like(self.start())))],
            Shortcut::Open => self.ask_what_to_open(),
            Shortcut::Save => self.ask_where_to_save(false, None),
            Shortcut::Share => self.worker.send(Request::Share),
            Shortcut::Screenshot => self.worker.send(Request::Screenshot),
            Shortcut::Record => self.worker.send(Request::ToggleRecording),
            Shortcut::Bookmark => self.worker.send(Request::Bookmark),
            Shortcut::Return if self.status.bookmark_tick.is_none() => self.worker.send(Request::Return),
            Shortcut::Return => self.ask_before(Discard::Request(Request::Return)),
            Shortcut::Panels => self.controls.shows_panels = !self.controls.shows_panels,
            Shortcut::Help => self.toggle(Dialog::Help),
            Shortcut::Menu => self.toggle(Dialog::Menu),
            Shortcut::Quit if cfg!(page) => {}
            Shortcut::Quit => self.ask_before(Discard::Quit),
        }
    }
}
