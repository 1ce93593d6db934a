//! The help, and the question before something is lost.

use egui::{Context, Id, Key, Modal};

use crate::viewer::action::{Discard, ViewState};
use crate::viewer::keys;
use crate::viewer::widgets::set_dialog_width;

/// Returns whether it stays open.
pub fn help(state: &ViewState<'_>, context: &Context) -> bool {
    let rows = keys::help(&state.config.registry);
    let modal = Modal::new(Id::unique("help")).show(context, |ui| {
        set_dialog_width(ui, 730.0);
        let height = context.content_rect().height().max(150.0) - 90.0;
        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            let (about, story) = (state.scenario.about(), state.model_panels().story);
            ui.heading("What you are looking at");
            for paragraph in if story.is_empty() { std::slice::from_ref(&about.help) } else { story } {
                ui.label(egui::RichText::new(*paragraph).size(14.0));
                ui.add_space(4.0);
            }
            ui.add_space(6.0);
            ui.heading("Controls");
            let (left, right) = rows.split_at(rows.len().div_ceil(if ui.available_width() < 700.0 { 1 } else { 2 }));
            let (grid, half) = (egui::Grid::new("keys").spacing([14.0, 5.0]), ui.available_width() / 2.0 - 14.0);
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
    !(modal.inner || modal.should_close())
}

pub enum Answer {
    SaveFirst,
    Discard,
    Cancel,
}

pub fn confirm(context: &Context, discard: &Discard) -> Option<Answer> {
    let modal = Modal::new(Id::unique("confirm")).show(context, |ui| {
        let (question, why) = match discard {
            Discard::Quit => ("Discard your edits?", "This world has been painted on since it was last saved."),
            Discard::Request(_) => ("Lose this world?", "It has not been saved, and it is too large for undo."),
        };
        ui.heading(question);
        ui.label(why);
        ui.add_space(8.0);
        ui.horizontal(|ui| ["Save first", "Discard (D)", "Cancel (Esc)"].map(|label| ui.button(label).clicked())).inner
    });
    match modal.inner {
        [true, ..] => Some(Answer::SaveFirst),
        [_, discarded, _] if discarded || context.input(|input| input.key_pressed(Key::D)) => Some(Answer::Discard),
        [.., cancelled] => (cancelled || modal.should_close()).then_some(Answer::Cancel),
    }
}
