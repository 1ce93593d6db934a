//! The panels and dialogs around the world. Each takes what it shows, and returns the actions that it was asked for.

mod bars;
mod controls;
mod dialog;
mod files;
mod inspector;
mod menu;
mod new_world;
mod notices;
mod overlay;
mod plots;
mod questions;

use egui::{Color32, Context, Ui};

pub use self::dialog::Dialog;
pub use self::notices::NOTICE_SECONDS;
use super::action::{Action, Sight};

/// Narrower windows have no room for the side panels.
const NARROWEST_WITH_PANELS: f32 = 560.0;

pub fn set_style(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.visuals.panel_fill = Color32::from_rgb(20, 21, 26);
        style.visuals.window_fill = Color32::from_rgb(24, 25, 31);
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(185);
        style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(215);
        style.spacing.button_padding.x = 6.0;
        style.spacing.item_spacing.x = 5.0;
        style.interaction.selectable_labels = false;
    });
}

/// `scene` fills the room that the panels leave.
pub fn show(sight: &Sight<'_>, ui: &mut Ui, scene: impl FnOnce(&mut Ui) -> Vec<Action>) -> Vec<Action> {
    let mut actions = Vec::new();
    if sight.controls.shows_panels {
        actions.extend(egui::Panel::top("actions").show(ui, |ui| bars::actions(sight, ui)).inner);
        egui::Panel::bottom("status").show(ui, |ui| bars::status(sight, ui));
        if ui.available_width() >= NARROWEST_WITH_PANELS {
            egui::Panel::left("controls").resizable(false).exact_size(264.0).show(ui, |ui| {
                egui::ScrollArea::vertical().show(ui, |ui| {
                    actions.extend(controls::show(sight, ui));
                    actions.extend(overlay::button(sight, ui));
                    plots::show(sight, ui);
                });
            });
        }
    }
    let middle = egui::CentralPanel::no_frame().show(ui, scene);
    let area = middle.response.rect;
    actions.extend(middle.inner);
    actions.extend(inspector::show(sight, ui.ctx(), area));
    actions.extend(overlay::show(sight, ui.ctx(), area));
    actions.extend(notices::show(sight, ui.ctx(), area));
    actions
}
