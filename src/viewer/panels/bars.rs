//! The row of buttons above the world, and the line of figures below it.

use egui::{Color32, Ui};

use crate::text;
use crate::viewer::action::{Action, SPEEDS, Sight};
use crate::viewer::keys::{self, Shortcut};

/// A button that does what a key does, and names the key.
fn button(ui: &mut Ui, button: egui::Button<'_>, shortcut: Shortcut) -> Option<Action> {
    ui.add(button).on_hover_text(keys::hint(shortcut)).clicked().then_some(Action::Shortcut(shortcut))
}

pub fn actions(sight: &Sight<'_>, ui: &mut Ui) -> Vec<Action> {
    let mut actions = Vec::new();
    ui.add_space(3.0);
    ui.horizontal_wrapped(|ui| {
        let pause = egui::Button::new(if sight.controls.paused { "Run" } else { "Pause" }).min_size([52.0, 0.0].into());
        actions.extend(button(ui, pause, Shortcut::Pause));
        actions.extend(button(ui, egui::Button::new("Step"), Shortcut::Step));
        actions.extend(speed(sight.controls.speed, ui));
        let record = if sight.status.recorded.is_some() { "Stop recording" } else { "Record" };
        let groups: [&[(&str, Shortcut)]; 4] = [
            &[
                ("Restart", Shortcut::Restart),
                ("New seed", Shortcut::Reseed),
                ("Clear", Shortcut::Clear),
                ("Fit", Shortcut::Fit),
            ],
            &[
                ("Menu", Shortcut::Menu),
                ("New world", Shortcut::NewWorld),
                ("Open", Shortcut::Open),
                ("Save", Shortcut::Save),
            ],
            &[("Bookmark", Shortcut::Bookmark), ("Return", Shortcut::Return)],
            &[("Screenshot", Shortcut::Screenshot), (record, Shortcut::Record), ("Help", Shortcut::Help)],
        ];
        for group in groups {
            ui.separator();
            for (label, shortcut) in group {
                if *shortcut != Shortcut::Return || sight.status.bookmark_tick.is_some() {
                    actions.extend(button(ui, egui::Button::new(*label), *shortcut));
                }
            }
        }
    });
    ui.add_space(1.0);
    actions
}

fn speed(speed: f64, ui: &mut Ui) -> Option<Action> {
    // The slider runs a little past the fastest set speed, and all of that stretch means flat out.
    let top = SPEEDS.end() * 1.5;
    let mut position = speed.min(top);
    let slider = egui::Slider::new(&mut position, *SPEEDS.start()..=top).logarithmic(true).show_value(false);
    let changed = ui.add(slider).on_hover_text("Speed (Up, Down)").changed();
    let label = if speed.is_finite() { format!("{} ticks/s", text::rate(speed)) } else { "flat out".to_owned() };
    ui.add_sized([78.0, 16.0], egui::Label::new(label));
    changed.then_some(Action::Speed(if position > *SPEEDS.end() { f64::INFINITY } else { position }))
}

pub fn status(sight: &Sight<'_>, ui: &mut Ui) {
    let status = sight.status;
    ui.horizontal(|ui| {
        // Fixed widths, so that the line does not jitter as the figures change.
        let mut field = |width: f32, figure: String| {
            ui.allocate_ui_with_layout([width, 18.0].into(), egui::Layout::left_to_right(egui::Align::Center), |ui| {
                ui.set_min_width(width);
                ui.label(figure);
            });
        };
        if let Some(shown) = &status.world {
            field(104.0, format!("Tick {}", text::grouped(shown.tick)));
            field(
                92.0,
                if sight.controls.paused {
                    "paused".to_owned()
                } else {
                    format!("{} ticks/s", text::rate(status.ticks_per_second))
                },
            );
            field(
                80.0,
                if sight.controls.paused { String::new() } else { format!("{:.0} frames/s", sight.frames_per_second) },
            );
            ui.add(egui::Label::new(format!("Seed {}", shown.scenario.seed().unwrap_or_default())).selectable(true));
            ui.separator();
            ui.label(format!("{} {} {}", shown.scenario.model(), shown.scenario.size(), shown.scenario.edges()));
            ui.separator();
            ui.label(format!("{}: {}", shown.backend, shown.device));
            if shown.statistics.as_ref().is_some_and(|statistics| statistics.population() == 0) {
                ui.separator();
                ui.colored_label(Color32::YELLOW, "Nothing is alive");
            }
        }
        if let Some(frames) = status.recorded {
            ui.separator();
            ui.colored_label(Color32::LIGHT_RED, format!("Recording, {frames} frames"));
        }
    });
}
