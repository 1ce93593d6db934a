//! The menu: the models, games and help.

use egui::{Context, Id, Modal, Ui};

use crate::model::Scenario;
use crate::viewer::action::{Action, Sight};
use crate::viewer::keys::Shortcut;
use crate::viewer::widgets::spoken;

fn entry(ui: &mut Ui, label: &str, help: &str) -> bool {
    let clicked = ui.add_sized([150.0, 26.0], egui::Button::new(label)).clicked();
    ui.label(help);
    ui.end_row();
    clicked
}

/// Returns whether it stays open, and what was chosen.
pub fn show(sight: &Sight<'_>, context: &Context) -> (bool, Option<Action>) {
    let mut chosen = None;
    let modal = Modal::new(Id::unique("menu")).show(context, |ui| {
        ui.heading("cellarium");
        let entries = egui::Grid::new("entries").spacing([12.0, 6.0]).show(ui, |ui| {
            for model in &sight.catalogue.registry.all {
                if entry(ui, &spoken(model.about().name), model.about().help) {
                    let start = |scenario| Action::Start { scenario: Box::new(scenario), make_room: false };
                    chosen = Some(Scenario::of(*model).map_or_else(Action::Complain, start));
                }
            }
            for game in sight.catalogue.addons.iter().filter_map(|addon| addon.game.as_ref()) {
                if entry(ui, game.label, game.help) {
                    chosen = Some(Action::Play(game));
                }
            }
            for (label, help, shortcut) in [("Controls", "Every key", Shortcut::Help), ("Quit", "", Shortcut::Quit)] {
                if entry(ui, label, help) {
                    chosen = Some(Action::Shortcut(shortcut));
                }
            }
            entry(ui, "Back", "To the world behind (Esc)")
        });
        entries.inner
    });
    (!(modal.inner || modal.should_close() || chosen.is_some()), chosen)
}
