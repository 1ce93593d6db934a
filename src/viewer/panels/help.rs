//! What the world is, and every control.

use egui::{Context, Id, Modal, Ui};

use crate::viewer::action::ViewState;
use crate::viewer::input;
use crate::viewer::keys::{self, Shortcut};
use crate::viewer::widgets::{has_keyboard, set_dialog_width};

/// Returns whether it stays open.
pub fn show(state: &ViewState<'_>, context: &Context) -> bool {
    let rows = keys::help(&state.config.registry);
    let modal = Modal::new(Id::unique("help")).show(context, |ui| {
        set_dialog_width(ui, 730.0);
        let height = context.content_rect().height().max(150.0) - 90.0;
        input::scrolling(ui, egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height), |ui| {
            let (about, story) = (state.scenario.about(), state.model_panels().story);
            ui.heading("What you are looking at");
            for paragraph in if story.is_empty() { std::slice::from_ref(&about.help) } else { story } {
                ui.label(egui::RichText::new(*paragraph).size(14.0));
                ui.add_space(4.0);
            }
            ui.add_space(6.0);
            ui.heading("Controls");
            if has_keyboard(context) {
                table(ui, "keys", &rows);
            } else {
                table(ui, "fingers", keys::FINGERS);
                egui::CollapsingHeader::new("With a mouse and keys").show_unindented(ui, |ui| table(ui, "keys", &rows));
            }
        });
        ui.add_space(6.0);
        let buttons = |ui: &mut egui::Ui| {
            let is_closed = ui.button("Close").clicked();
            if cfg!(page) {
                ui.add(egui::Hyperlink::from_label_and_url("Certify this GPU", "certify.html").open_in_new_tab(true));
            }
            is_closed
        };
        ui.horizontal(buttons).inner
    });
    !(modal.inner || modal.should_close() || keys::is_pressed(context, Shortcut::Help))
}

fn table(ui: &mut Ui, name: &str, rows: &[(&str, &str)]) {
    let (left, right) = rows.split_at(rows.len().div_ceil(if ui.available_width() < 700.0 { 1 } else { 2 }));
    let (grid, half) = (egui::Grid::new(name).spacing([14.0, 5.0]), ui.available_width() / 2.0 - 14.0);
    let grid = if right.is_empty() { grid.min_col_width(half).max_col_width(half) } else { grid };
    grid.show(ui, |ui| {
        for (position, row) in left.iter().enumerate() {
            for (label, help) in std::iter::once(row).chain(right.get(position)) {
                ui.strong(*label);
                ui.label(*help);
            }
            ui.end_row();
        }
    });
}
