//! The row of buttons above the world.

use egui::{Color32, RichText, Ui};

use super::as_key;
use crate::text;
use crate::viewer::action::{Action, SPEEDS, ViewState};
use crate::viewer::keys::Shortcut;
use crate::viewer::widgets::{is_narrow, named, slider, with_key};

/// In a narrower window, only the most used buttons have words.
const NARROWEST_WITH_WORDS: f32 = 1060.0;
/// In a narrower one still, the others are in a list.
const NARROWEST_WITH_ALL: f32 = 860.0;

/// How much room a row has for words.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Room {
    None,
    Little,
    Much,
    /// Each button has a line of its own.
    List,
}

struct Row<'a> {
    ui: &'a mut Ui,
    room: Room,
    actions: Vec<Action>,
}

impl<'a> Row<'a> {
    fn new(ui: &'a mut Ui, room: Room) -> Self {
        Self { ui, room, actions: Vec::new() }
    }

    fn flat(&self, face: RichText) -> egui::Button<'static> {
        let size = if is_narrow(self.ui.ctx()) { [38.0, 34.0] } else { [28.0, 26.0] };
        egui::Button::new(face).frame_when_inactive(false).min_size(size.into())
    }

    fn add(&mut self, face: RichText, name: &str, shortcut: Shortcut, is_enabled: bool) {
        let response = named(self.ui.add_enabled(is_enabled, self.flat(face)), name);
        self.actions.extend(as_key(response, shortcut));
    }

    /// With its name as well, from `worded` room on.
    fn face(&self, icon: char, name: &str, worded: Room) -> RichText {
        if self.room >= worded {
            RichText::new(format!("{icon} {name}")).size(14.0)
        } else {
            RichText::new(icon).size(16.0)
        }
    }

    fn button(&mut self, icon: char, name: &str, shortcut: Shortcut, worded: Room) {
        self.add(self.face(icon, name, worded), name, shortcut, true);
    }

    fn most_used(&mut self, state: &ViewState<'_>) {
        self.button('☰', "Menu", Shortcut::Menu, Room::Little);
        self.ui.separator();
        let (icon, name) = if state.controls.paused { ('⏵', "Run") } else { ('⏸', "Pause") };
        self.add(RichText::new(icon).size(20.0).color(Color32::WHITE), name, Shortcut::Pause, true);
        self.button('⏭', "Step", Shortcut::Step, Room::List);
        if self.room > Room::None {
            let chosen = speed(state.controls.speed, self.ui);
            self.actions.extend(chosen);
        }
        self.ui.separator();
        self.add(self.face('⮪', "Undo", Room::List), "Undo", Shortcut::Undo, state.status.can_undo);
        self.add(self.face('⮫', "Redo", Room::List), "Redo", Shortcut::Redo, state.status.can_redo);
        self.button('🔀', "What if", Shortcut::WhatIf, Room::Little);
        self.add(RichText::new("Share").size(14.0), "Share", Shortcut::Share, true);
        if self.room > Room::None {
            self.ui.separator();
        }
    }

    fn others(&mut self, state: &ViewState<'_>) {
        self.button('⟲', "Restart", Shortcut::Restart, Room::Much);
        self.button('🎲', "New seed", Shortcut::Reseed, Room::Much);
        self.button('🗑', "Clear", Shortcut::Clear, Room::Much);
        self.button('✚', "New world", Shortcut::NewWorld, Room::Much);
        self.ui.separator();
        self.button('⛶', "Fit", Shortcut::Fit, Room::List);
        self.button('🗁', "Open", Shortcut::Open, Room::List);
        self.button('💾', "Save", Shortcut::Save, Room::List);
        self.button('📷', "Screenshot", Shortcut::Screenshot, Room::List);
        if state.status.recorded.is_some() {
            let face = self.face('⏹', "Stop recording", Room::List).color(Color32::LIGHT_RED);
            self.add(face, "Stop recording", Shortcut::Record, true);
        } else {
            self.button('🎥', "Record", Shortcut::Record, Room::List);
        }
    }

    fn help(&mut self) {
        self.button('？', "Help", Shortcut::Help, Room::List);
    }
}

pub fn show(state: &ViewState<'_>, ui: &mut Ui) -> Vec<Action> {
    let has_all = ui.available_width() >= NARROWEST_WITH_ALL;
    let room = match ui.available_width() {
        _ if is_narrow(ui.ctx()) => Room::None,
        NARROWEST_WITH_WORDS.. => Room::Much,
        _ => Room::Little,
    };
    let list = |ui: &mut Ui| {
        let slider = (room == Room::None).then(|| ui.horizontal(|ui| speed(state.controls.speed, ui)).inner);
        let mut actions = Vec::from_iter(slider.flatten());
        let mut list = Row::new(ui, Room::List);
        list.others(state);
        list.button('📋', "Paste", Shortcut::Paste, Room::List);
        if room == Room::None {
            list.help();
        }
        if !list.actions.is_empty() {
            list.ui.close();
        }
        actions.append(&mut list.actions);
        actions
    };
    let buttons = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let mut row = Row::new(ui, room);
        row.most_used(state);
        if has_all {
            row.others(state);
        } else {
            let more = row.ui.add(row.flat(RichText::new("More").size(14.0)));
            let menu = egui::Popup::menu(&more).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
            row.actions.extend(menu.show(list).into_iter().flat_map(|shown| shown.inner));
        }
        if room > Room::None {
            row.help();
        }
        row.actions
    };
    ui.spacing_mut().interact_size.y = 26.0;
    ui.horizontal_wrapped(buttons).inner
}

fn speed(speed: f64, ui: &mut Ui) -> Option<Action> {
    // The slider runs a little past the fastest set speed, and all of that stretch means flat out.
    let top = SPEEDS.end() * 1.5;
    let mut position = speed.min(top);
    let slider = slider(&mut position, *SPEEDS.start()..=top).logarithmic(true).show_value(false);
    ui.spacing_mut().interact_size.y = 18.0;
    let changed = ui.add(slider).on_hover_text(with_key(ui.ctx(), "Speed", "Up, Down")).changed();
    let label = if speed.is_finite() { format!("{} ticks/s", text::rate(speed)) } else { "flat out".to_owned() };
    ui.add_sized([78.0, 16.0], egui::Label::new(label));
    let speed = if position > *SPEEDS.end() { f64::INFINITY } else { position };
    changed.then(|| Action::control(move |controls| controls.speed = speed))
}
