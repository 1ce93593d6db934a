//! What is inside the chosen cell.

use egui::Ui;

use crate::viewer::action::{Action, Sight};
use crate::viewer::messages::{Inspection, Request};
use crate::viewer::widgets::named;

pub fn show(sight: &Sight<'_>, ui: &mut Ui) -> Vec<Action> {
    let Some(Inspection { site, record, facts, details }) = sight.shown().and_then(|shown| shown.inspection.as_deref())
    else {
        ui.label("Take Inspect and click a cell to look inside it. With any tool, Ctrl+click does the same.");
        return Vec::new();
    };
    let close = |ui: &mut Ui| named(ui.small_button("✖"), "Stop inspecting").clicked();
    let (_, closed) = egui::Sides::new().show(ui, |ui| ui.heading(format!("Site {site}")), close);
    let mut actions = Vec::from_iter(closed.then_some(Action::Send(Request::StopInspecting)));
    if facts.is_empty() {
        ui.label("Empty");
        return actions;
    }
    ui.horizontal_wrapped(|ui| {
        if sight.addon().trade.is_some() && ui.button("Edit a copy").clicked() {
            actions.push(Action::Redesign(record.clone()));
        }
        if sight.scenario.copying_brush().is_some() && ui.button("Paint its clones").clicked() {
            actions.push(Action::Hold(record.clone().into()));
        }
        if let Some(specimens) = sight.scenario.about().specimens
            && ui.button(format!("Save its {}", specimens.noun())).clicked()
        {
            actions.push(Action::Send(Request::SaveCell(*site)));
        }
    });
    egui::Grid::new("facts").show(ui, |ui| {
        for (name, fact) in facts {
            ui.label(*name);
            ui.strong(fact);
            ui.end_row();
        }
    });
    details.iter().for_each(|details| details.show(ui));
    actions
}
