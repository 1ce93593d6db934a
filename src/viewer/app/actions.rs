//! What each action and each key does.

use super::{App, ClipboardRequest};
use crate::Result;
use crate::experiment::Source;
use crate::files::output::Output;
use crate::model::{Sample, Scenario, Stroke};
use crate::sim::Command;
use crate::viewer::action::{Action, Discard, SPEEDS, Tab, Tool};
use crate::viewer::keeper::Job;
use crate::viewer::keys::Shortcut;
use crate::viewer::messages::{Edit, Request, Topic};
use crate::viewer::model_panels::{CellEditor, EditorAction, Patterns, Stamp};
use crate::viewer::panels::{Dialog, Naming, NewWorld, Purpose};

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
            Action::StopFollowing => self.scene.navigation.stop_following(),
            Action::HoldStamp(pattern) => _ = self.hold_stamp(&pattern),
            Action::Redesign(cell) => {
                self.cell_editor().into_iter().for_each(|editor| editor.load(&cell, None));
                self.press(Shortcut::Design);
            }
            Action::ForEditor(editor_action) => self.act_for_editor(editor_action),
            Action::Rules(rules_action) => self.act_on_rules(rules_action),
            Action::Start { scenario, make_room } => {
                self.is_playing = false;
                self.end_pause_for_opening();
                self.open((*scenario).into(), make_room);
            }
            Action::Accept(source) => self.accept(*source),
            Action::Decline => self.greet_if_idle(),
            Action::OpenKept(key) => self.open_kept(key),
            Action::AskForName(key) => self.dialogs.push(Dialog::Naming(Naming::new(key))),
            Action::RenameKept(key, name) => self.worker.ask_keeper(Job::Rename(key, name)),
            Action::AskToDelete(key) => self.dialogs.push(Dialog::Deleting(key)),
            Action::DeleteKept(key) => self.delete_kept(key),
            Action::OpenFile(path) => self.open_file(&path),
            Action::ChoosePicture => self.ask_for_picture(),
            Action::UsePicture(path, purpose) => {
                self.use_picture(&path, purpose).unwrap_or_else(|error| self.report_error(Topic::Opening, &error));
            }
            Action::Copy(text) => self.clipboard_request = Some(ClipboardRequest::Copy(text)),
            Action::SaveSelection => self.ask_where_to_save(true, None),
            Action::Save { path, part, then } => {
                self.remember_folder(&path);
                self.worker.send(Request::Save { path, part });
                self.dialogs.extend(then.map(|then| Dialog::Saving { then, commands: self.worker.requests_sent }));
            }
            Action::SaveText { path, text } => {
                self.remember_folder(&path);
                match Output::now(&path).and_then(|output| output.write_text(&text)) {
                    Ok(()) => {
                        #[cfg(desktop)]
                        if text == self.rules.text()
                            && self.followed_path() != Some(&crate::files::paths::resolved(&path))
                        {
                            self.follow_file(&path, self.scenario().model(), &text);
                        }
                        self.tell(format!("Saved {}", path.display()));
                    }
                    Err(error) => self.report_error(Topic::Writing, &error),
                }
            }
            Action::SaveFirst(then) => self.ask_where_to_save(false, Some(then)),
            Action::Leave(discard) => self.ask_before(discard),
            Action::GiveUp(discard) => {
                self.worker.ask_keeper(Job::GiveUp);
                self.act(Action::GoAhead(discard));
            }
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

    /// Returns whether it is a pattern.
    pub(super) fn hold_stamp(&mut self, pattern: &str) -> bool {
        let Some(patterns) = &self.model_panels().patterns else { return false };
        match (patterns.read)(pattern) {
            Ok(stamp) => {
                (self.hand.stamp, self.controls.tool, self.controls.tab) = (Some(stamp), Tool::Stamp, Tab::Tools);
                self.dismiss_errors(Topic::Painting);
                true
            }
            Err(error) => {
                self.report_error(Topic::Painting, &error);
                false
            }
        }
    }

    fn alter_stamp(&mut self, alter: fn(&Patterns, &str) -> Result<String>) {
        let Some((patterns, stamp)) = self.model_panels().patterns.as_ref().zip(self.hand.stamp.as_mut()) else {
            return;
        };
        match alter(patterns, &stamp.pattern).and_then(|altered| (patterns.read)(&altered)) {
            Ok(Stamp { pattern, outline, .. }) => {
                (stamp.pattern, stamp.outline, self.controls.tool) = (pattern, outline, Tool::Stamp);
            }
            Err(error) => self.report_error(Topic::Painting, &error),
        }
    }

    /// That of the present model, if it has one.
    pub(super) fn cell_editor(&mut self) -> Option<&mut Box<dyn CellEditor>> {
        let editor_entry = self.model_panels().editor_entry.as_ref()?;
        Some(self.cell_editors.entry(self.scenario().model()).or_insert_with(editor_entry.open))
    }

    fn act_for_editor(&mut self, editor_action: EditorAction) {
        match editor_action {
            EditorAction::Save { name, text } => return self.ask_for_file(Purpose::Text(text), name),
            EditorAction::Close => {}
            EditorAction::Hold(sample) => self.hold(sample),
            EditorAction::Release(sample) => self.release(sample),
        }
        self.dialogs.clear();
    }

    fn release(&mut self, sample: Sample) {
        let view = self.scene.navigation.camera.visible(self.scene.navigation.world);
        self.act(Action::Edit(Edit::Release { sample: sample.clone(), view }));
        self.hold(sample);
        (self.controls.tab, self.controls.shows_contenders) = (Tab::Figures, true);
    }

    pub(super) fn open(&mut self, source: Source, make_room: bool) {
        #[cfg(desktop)]
        if let Some((path, text)) = source.model_file().zip(source.scenario.about().text()) {
            self.follow_file(path, source.scenario.model(), text);
        }
        if source.has_begun() || source.is_replayed() {
            self.pause_for_opening();
        }
        self.ask_before(Discard::Request(Request::Open { source: Box::new(source), make_room }));
    }

    /// A saved world stays at its moment, so that all who open it see the same.
    pub(super) fn pause_for_opening(&mut self) {
        self.is_paused_for_opening |= !std::mem::replace(&mut self.controls.paused, true);
        self.send_speed();
    }

    pub(super) fn end_pause_for_opening(&mut self) {
        self.controls.paused &= !std::mem::take(&mut self.is_paused_for_opening);
    }

    /// Does `work` with the scenario that a restart would begin with.
    fn with_start(&mut self, work: impl FnOnce(&mut Self, Scenario)) {
        match self.start() {
            Ok(start) => work(self, start),
            Err(error) => self.report_error(Topic::Opening, &error),
        }
    }

    fn pause_and(&mut self, command: Request) {
        (self.controls.paused, self.is_paused_for_opening) = (true, false);
        self.send_speed();
        self.worker.send(command);
    }

    pub fn press(&mut self, shortcut: Shortcut) {
        let (about, has_patterns) = (self.scenario().about(), self.model_panels().patterns.is_some());
        match shortcut {
            Shortcut::Pause => {
                (self.controls.paused, self.is_paused_for_opening) = (!self.controls.paused, false);
                if self.controls.paused {
                    self.worker.send(Request::Touch);
                }
            }
            Shortcut::Step => self.pause_and(Request::Step),
            Shortcut::StepBack => self.pause_and(Request::StepBack),
            Shortcut::Undo => self.worker.send(Request::Undo),
            Shortcut::Redo => self.worker.send(Request::Redo),
            Shortcut::Clear => {
                let edit = Edit::Command(Command::Clear);
                self.ask_before(Discard::Request(Request::Edit { edit, gesture: self.gesture }));
            }
            Shortcut::Restart => self.with_start(|this, start| this.open(start.into(), true)),
            Shortcut::Reseed => {
                self.with_start(|this, start| this.open(start.with_seed(Scenario::random_seed()).into(), true));
            }
            Shortcut::Faster if self.controls.speed >= *SPEEDS.end() => self.controls.speed = f64::INFINITY,
            Shortcut::Faster => self.controls.speed = (2.0 * self.controls.speed).min(*SPEEDS.end()),
            Shortcut::Slower => self.controls.speed = (self.controls.speed / 2.0).clamp(*SPEEDS.start(), *SPEEDS.end()),
            Shortcut::ZoomIn => self.scene.navigation.ease_zoom(2.0),
            Shortcut::ZoomOut => self.scene.navigation.ease_zoom(0.5),
            Shortcut::FitPattern if has_patterns => self.worker.send(Request::FindExtent),
            Shortcut::Fit | Shortcut::FitPattern => self.scene.navigation.fit_whole(),
            Shortcut::NextColor => self.controls.color_mode = (self.controls.color_mode + 1) % about.colors.len(),
            Shortcut::Inspect => self.controls.tool = Tool::Inspect,
            Shortcut::Select => self.controls.tool = if has_patterns { Tool::Select } else { self.controls.tool },
            Shortcut::Copy => {
                self.controls.selection.into_iter().for_each(|part| self.worker.send(Request::Copy(part)))
            }
            Shortcut::Paste => self.clipboard_request = Some(ClipboardRequest::Paste),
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
            Shortcut::Design if self.cell_editor().is_none() => {}
            Shortcut::Design => self.dialogs = vec![Dialog::CellEditor(self.scenario().model())],
            Shortcut::WhatIf => self.ask_what_if(),
            Shortcut::Rules => self.toggle_rules(),
            Shortcut::NewWorld => {
                self.with_start(|this, start| this.dialogs = vec![Dialog::NewWorld(Box::new(NewWorld::like(&start)))]);
            }
            Shortcut::Open => self.ask_what_to_open(),
            Shortcut::Save => self.ask_where_to_save(false, None),
            Shortcut::Share => self.worker.send(Request::Share),
            Shortcut::Screenshot => self.worker.send(Request::Screenshot),
            Shortcut::Record => self.worker.send(Request::ToggleRecording),
            Shortcut::Bookmark => self.worker.send(Request::Bookmark),
            Shortcut::Return if self.status.bookmark_tick.is_none() => self.worker.send(Request::Return),
            Shortcut::Return => self.ask_before(Discard::Request(Request::Return)),
            Shortcut::Panels => self.controls.shows_panels = !self.controls.shows_panels,
            Shortcut::Help => self.dialogs = vec![Dialog::Help],
            Shortcut::Menu => self.dialogs = vec![Dialog::Menu],
            Shortcut::Quit if cfg!(page) => {}
            Shortcut::Quit => self.ask_before(Discard::Quit),
        }
    }
}
