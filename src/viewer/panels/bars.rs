//! The row of buttons above the world, and the line of figures below it.

use egui::{Color32, Ui};

use super::action_button;
use crate::text;
use crate::viewer::app::{App, SPEEDS};
use crate::viewer::keys::Action;

pub fn actions(app: &mut App, ui: &mut Ui) {
    ui.add_space(3.0);
    ui.horizontal_wrapped(|ui| {
        let pause = egui::Button::new(if app.paused { "Run" } else { "Pause" }).min_size([52.0, 0.0].into());
        if ui.add(pause).on_hover_text(crate::viewer::keys::hint(Action::Pause)).clicked() {
            app.act(Action::Pause);
        }
        action_button(app, ui, "Step", Action::Step);
        speed(app, ui);
        let record = if app.status.recorded.is_some() { "Stop recording" } else { "Record" };
        let groups: [&[(&str, Action)]; 4] = [
            &[
                ("Restart", Action::Restart),
                ("New seed", Action::Reseed),
                ("Clear", Action::Clear),
                ("Fit", Action::Fit),
            ],
            &[("Menu", Action::Menu), ("New world", Action::NewWorld), ("Open", Action::Open), ("Save", Action::Save)],
            &[("Bookmark", Action::Bookmark), ("Return", Action::Return)],
            &[("Screenshot", Action::Screenshot), (record, Action::Record), ("Help", Action::Help)],
        ];
        for group in groups {
            ui.separator();
            for (label, action) in group {
                if *action != Action::Return || app.status.bookmark_tick.is_some() {
                    action_button(app, ui, label, *action);
                }
            }
        }
    });
    ui.add_space(1.0);
}

fn speed(app: &mut App, ui: &mut Ui) {
    // The slider runs a little past the fastest set speed, and all of that stretch means flat out.
    let top = SPEEDS.end() * 1.5;
    let mut position = app.speed.min(top);
    let slider = egui::Slider::new(&mut position, *SPEEDS.start()..=top).logarithmic(true).show_value(false);
    if ui.add(slider).on_hover_text("Speed (Up, Down)").changed() {
        app.speed = if position > *SPEEDS.end() { f64::INFINITY } else { position };
    }
    let label =
        if app.speed.is_finite() { format!("{} ticks/s", text::rate(app.speed)) } else { "flat out".to_owned() };
    ui.add_sized([78.0, 16.0], egui::Label::new(label));
}

pub fn status(app: &App, ui: &mut Ui) {
    let status = &app.status;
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
                if app.paused {
                    "paused".to_owned()
                } else {
                    format!("{} ticks/s", text::rate(status.ticks_per_second))
                },
            );
            field(80.0, if app.paused { String::new() } else { format!("{:.0} frames/s", app.frames_per_second) });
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
