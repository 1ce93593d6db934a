//! The menu: the models, the game and help.

use egui::{Context, Id, Modal, Ui};

use super::spoken;
use crate::engine::Scenario;
use crate::models;
use crate::viewer::app::App;
use crate::viewer::duel::{Duel, DuelSetup};
use crate::viewer::keys::Action;

fn entry(ui: &mut Ui, label: &str, help: &str) -> bool {
    let clicked = ui.add_sized([150.0, 26.0], egui::Button::new(label)).clicked();
    ui.label(help);
    ui.end_row();
    clicked
}

/// Returns whether it stays open.
pub fn show(app: &mut App, context: &Context) -> bool {
    let modal = Modal::new(Id::unique("menu")).show(context, |ui| {
        ui.heading("cellarium");
        let entries = egui::Grid::new("entries").spacing([12.0, 6.0]).show(ui, |ui| {
            let mut chosen = false;
            for model in models::ALL {
                if entry(ui, &spoken(model.about().name), model.about().help) {
                    chosen = true;
                    match Scenario::of(*model) {
                        Ok(scenario) => app.open(scenario.into(), false),
                        Err(error) => app.complain(&error),
                    }
                }
            }
            if entry(ui, "Two-player game", "Life as a duel, against a person or the computer") {
                (app.duel, chosen) = (Some(Duel::new(DuelSetup::default())), true);
            }
            for (label, help, action) in [("Controls", "Every key", Action::Help), ("Quit", "", Action::Quit)] {
                if entry(ui, label, help) {
                    app.act(action);
                    chosen = true;
                }
            }
            entry(ui, "Back", "To the world behind (Esc)") || chosen
        });
        entries.inner
    });
    !(modal.inner || modal.should_close())
}
