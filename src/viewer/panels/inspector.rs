//! What is inside the chosen cell.

use egui::{Context, Rect, Ui, Vec2};

use crate::viewer::action::{Action, Sight, Tool};
use crate::viewer::messages::{Command, Inspection};
use crate::viewer::widgets::INSPECTOR_WIDTH;

/// It floats over the world, so that opening it does not move the cell that was clicked.
pub fn show(sight: &Sight<'_>, context: &Context, area: Rect) -> Vec<Action> {
    let Some(inspection) = sight.shown().and_then(|shown| shown.inspection.as_ref()) else { return Vec::new() };
    let mut open = true;
    let mut actions = Vec::new();
    let window =
        egui::Window::new(format!("Site {}", inspection.site)).id(egui::Id::unique("inspector")).open(&mut open);
    let window = window.pivot(egui::Align2::RIGHT_TOP).default_pos(area.right_top() + Vec2::new(-12.0, 12.0));
    let window = window.resizable(false).collapsible(false).constrain_to(area).default_width(INSPECTOR_WIDTH);
    window.show(context, |ui| actions = contents(sight, inspection, ui));
    actions.extend((!open).then_some(Action::Send(Command::Inspect(None))));
    actions
}

fn contents(sight: &Sight<'_>, Inspection { site, facts, details }: &Inspection, ui: &mut Ui) -> Vec<Action> {
    ui.set_width(INSPECTOR_WIDTH);
    if facts.is_empty() {
        ui.label("Empty");
        return Vec::new();
    }
    egui::Grid::new("facts").show(ui, |ui| {
        for (name, fact) in facts {
            ui.label(*name);
            ui.strong(fact);
            ui.end_row();
        }
    });
    details.iter().for_each(|details| details.show(ui));
    let mut actions = Vec::new();
    if let Some(specimens) = sight.scenario.about().specimens
        && ui.button(format!("Save its {}", specimens.noun())).clicked()
    {
        actions.push(Action::Send(Command::SaveCell(*site)));
    }
    if let Some(brush) = sight.scenario.copying_brush()
        && ui.button("Paint its clones").clicked()
    {
        actions.extend([Action::Send(Command::Pick(*site)), Action::Take(Tool::Brush(brush))]);
    }
    actions
}
