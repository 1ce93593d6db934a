//! The row of buttons above the world.

use egui::{Color32, RichText, Ui};

use super::as_key;
use crate::text;
use crate::viewer::action::{Action, SPEEDS, Sight};
use crate::viewer::keys::Shortcut;
use crate::viewer::widgets::named;

/// In a narrower window, only the most used buttons have words.
const NARROWEST_WITH_WORDS: f32 = 1000.0;

struct Row<'a> {
    ui: &'a mut Ui,
    actions: Vec<Action>,
}

impl Row<'_> {
    fn add(&mut self, face: RichText, name: &str, shortcut: Shortcut, is_enabled: bool) {
        let button = egui::Button::new(face).frame_when_inactive(false).min_size([28.0, 26.0].into());
        let response = named(self.ui.add_enabled(is_enabled, button), name);
        self.actions.extend(as_key(response, shortcut));
    }

    fn icon(&mut self, icon: char, name: &str, shortcut: Shortcut, is_enabled: bool) {
        self.add(RichText::new(icon).size(16.0), name, shortcut, is_enabled);
    }

    fn worded(&mut self, icon: char, name: &str, shortcut: Shortcut, has_room: bool) {
        if has_room {
            self.add(RichText::new(format!("{icon} {name}")).size(14.0), name, shortcut, true);
        } else {
            self.icon(icon, name, shortcut, true);
        }
    }
}

pub fn show(sight: &Sight<'_>, ui: &mut Ui) -> Vec<Action> {
    let (status, is_wide) = (sight.status, ui.available_width() >= NARROWEST_WITH_WORDS);
    let buttons = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let mut row = Row { ui, actions: Vec::new() };
        row.worded('☰', "Menu", Shortcut::Menu, true);
        row.ui.separator();
        let (icon, name) = if sight.controls.paused { ('⏵', "Run") } else { ('⏸', "Pause") };
        row.add(RichText::new(icon).size(20.0).color(Color32::WHITE), name, Shortcut::Pause, true);
        row.icon('⏭', "Step", Shortcut::Step, true);
        let speed = speed(sight.controls.speed, row.ui);
        row.actions.extend(speed);
        row.ui.separator();
        row.icon('↩', "Undo", Shortcut::Undo, status.can_undo);
        row.icon('↪', "Redo", Shortcut::Redo, status.can_redo);
        row.worded('🔀', "What if", Shortcut::WhatIf, true);
        row.ui.separator();
        row.worded('⟲', "Restart", Shortcut::Restart, is_wide);
        row.worded('🎲', "New seed", Shortcut::Reseed, is_wide);
        row.worded('🗑', "Clear", Shortcut::Clear, is_wide);
        row.worded('✚', "New world", Shortcut::NewWorld, is_wide);
        row.ui.separator();
        row.icon('⛶', "Fit", Shortcut::Fit, true);
        row.icon('🗁', "Open", Shortcut::Open, true);
        row.icon('💾', "Save", Shortcut::Save, true);
        row.icon('📷', "Screenshot", Shortcut::Screenshot, true);
        match status.recorded {
            Some(_) => row.add(
                RichText::new('⏹').size(16.0).color(Color32::LIGHT_RED),
                "Stop recording",
                Shortcut::Record,
                true,
            ),
            None => row.icon('🎥', "Record", Shortcut::Record, true),
        }
        row.icon('❓', "Help", Shortcut::Help, true);
        row.actions
    };
    ui.spacing_mut().interact_size.y = 26.0;
    ui.horizontal_wrapped(buttons).inner
}

fn speed(speed: f64, ui: &mut Ui) -> Option<Action> {
    // The slider runs a little past the fastest set speed, and all of that stretch means flat out.
    let top = SPEEDS.end() * 1.5;
    let mut position = speed.min(top);
    let slider = egui::Slider::new(&mut position, *SPEEDS.start()..=top).logarithmic(true).show_value(false);
    ui.spacing_mut().interact_size.y = 18.0;
    let changed = ui.add(slider).on_hover_text("Speed (Up, Down)").changed();
    let label = if speed.is_finite() { format!("{} ticks/s", text::rate(speed)) } else { "flat out".to_owned() };
    ui.add_sized([78.0, 16.0], egui::Label::new(label));
    let speed = if position > *SPEEDS.end() { f64::INFINITY } else { position };
    changed.then(|| Action::control(move |controls| controls.speed = speed))
}
