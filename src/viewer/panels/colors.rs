//! What colour shows, and its legend.

use egui::{Sense, Ui};

use crate::viewer::action::{Action, Controls, ViewState};
use crate::viewer::widgets::{color, heading, spoken, swatch};
use crate::world::Legend;

pub fn show(state: &ViewState<'_>, ui: &mut Ui) -> Option<Action> {
    let Controls { mut color_mode, mut is_solid, .. } = state.controls;
    heading(ui, "Colour");
    ui.horizontal_wrapped(|ui| {
        for (mode, named) in state.scenario.about().colors.iter().enumerate() {
            ui.selectable_value(&mut color_mode, mode, spoken(named.name)).on_hover_text(named.help);
        }
        if state.model_panels().can_be_solid {
            ui.checkbox(&mut is_solid, "Solid")
                .on_hover_text("From afar, close the gaps between cells. Close up, draw them as discs");
        }
    });
    if let Some(legend) = state.shown().and_then(|shown| shown.legend.as_ref()) {
        if !legend.colors.is_empty() {
            strip(ui, legend);
        } else if legend.swatches.is_empty() {
            // A model file's own colours have only their help for a key.
            state.scenario.about().colors.get(color_mode).inspect(|mode| _ = ui.weak(mode.help));
        }
        for (shade, words) in &legend.swatches {
            ui.horizontal(|ui| {
                swatch(ui, color(*shade));
                ui.add(egui::Label::new(words).wrap());
            });
        }
    }
    let has_changed = (color_mode, is_solid) != (state.controls.color_mode, state.controls.is_solid);
    has_changed
        .then(|| Action::control(move |controls| (controls.color_mode, controls.is_solid) = (color_mode, is_solid)))
}

fn strip(ui: &mut Ui, legend: &Legend) {
    let (strip, _) = ui.allocate_exact_size([ui.available_width(), 10.0].into(), Sense::hover());
    let (mut mesh, step) = (egui::Mesh::default(), strip.width() / legend.colors.len() as f32);
    for (position, shade) in legend.colors.iter().enumerate() {
        let west = strip.left() + step * position as f32;
        mesh.add_colored_rect(egui::Rect::from_x_y_ranges(west..=west + step, strip.y_range()), color(*shade));
    }
    ui.painter().add(mesh);
    let [low, high] = &legend.ends;
    egui::Sides::new().show(ui, |ui| ui.weak(low), |ui| ui.weak(high));
}
