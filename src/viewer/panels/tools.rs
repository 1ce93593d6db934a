//! The tools, and the options of the one in hand.

use egui::{Color32, Rect, Ui, Vec2};

use super::{as_key, parameters};
use crate::model::{Brush, Emblem, Role, Stroke};
use crate::viewer::action::{Action, Sight, Tool};
use crate::viewer::keys::Shortcut;
use crate::viewer::widgets::{color, heading, named, paint_swatch, primary, spoken};

/// The least, with the gap.
const TILE_PITCH: f32 = 56.0;

fn button(ui: &mut Ui, words: &str, shortcut: Shortcut) -> Option<Action> {
    as_key(ui.button(words), shortcut)
}

pub fn show(sight: &Sight<'_>, ui: &mut Ui) -> Vec<Action> {
    let mut actions = Vec::new();
    if let Some(trade) = &sight.addon().trade {
        let design =
            named(ui.add_sized([ui.available_width(), 30.0], primary(format!("🐛 {}", trade.label))), trade.label);
        actions.extend(as_key(design, Shortcut::Design));
        ui.add_space(4.0);
    }
    actions.extend(palette(sight, ui).map(Action::take));
    actions.extend(brush_options(sight, ui));
    actions.extend(patterns(sight, ui));
    actions
}

fn palette(sight: &Sight<'_>, ui: &mut Ui) -> Option<Tool> {
    let own = |tool, name, help, icon| (tool, Brush::new(name, help, Role::Paint, Emblem::Icon(icon)));
    let mut tools = vec![own(Tool::Inspect, "Inspect", "Click a cell to look inside; drag to pan", '🔍')];
    tools.extend(sight.brushes.iter().cloned().enumerate().map(|(position, brush)| (Tool::Brush(position), brush)));
    tools.extend(
        sight.addon().patterns.as_ref().map(|_| own(Tool::Select, "Select", "Drag over a part to copy or save", '✂')),
    );
    let (zones, tools): (Vec<_>, Vec<_>) =
        tools.into_iter().partition(|(_, it)| matches!(it.role, Role::Ground(Some(_))));
    let mut chosen = None;
    let mut offer = |ui: &mut Ui, (tool, brush): &(Tool, Brush), size: Vec2| {
        let button = egui::Button::new("").selected(sight.controls.tool == *tool).min_size(size);
        let response = named(ui.add(button), &brush.name).on_hover_text(format!("{}: {}", brush.name, brush.help));
        chosen = response.clicked().then_some(*tool).or(chosen);
        response.rect
    };
    let across = (ui.available_width() / TILE_PITCH).floor().max(1.0);
    let width = ((ui.available_width() - 4.0 * across) / across).floor();
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = Vec2::splat(4.0);
        for tool in &tools {
            let tile = offer(ui, tool, Vec2::new(width, 42.0));
            let write = |at, words: &str, size| {
                ui.painter().text(
                    at,
                    egui::Align2::CENTER_CENTER,
                    words,
                    egui::FontId::proportional(size),
                    Color32::from_gray(225),
                )
            };
            let top = tile.center() - Vec2::new(0.0, 7.0);
            match tool.1.emblem {
                Emblem::Icon(icon) => _ = write(top, &icon.to_string(), 17.0),
                Emblem::Swatch(shade) => paint_swatch(ui, Rect::from_center_size(top, Vec2::splat(14.0)), color(shade)),
            }
            write(tile.center() + Vec2::new(0.0, 12.0), &tool.1.name, 11.5);
        }
    });
    if !zones.is_empty() {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = Vec2::splat(3.0);
            ui.add_sized([41.0, 18.0], egui::Label::new("Zones"));
            for zone in &zones {
                if let (tile, Emblem::Swatch(shade)) = (offer(ui, zone, Vec2::new(19.0, 19.0)), zone.1.emblem) {
                    ui.painter().rect_filled(tile.shrink(4.0), 2.0, color(shade));
                }
            }
        });
    }
    chosen
}

fn brush_options(sight: &Sight<'_>, ui: &mut Ui) -> Vec<Action> {
    let Some(brush) = sight.brush() else { return Vec::new() };
    let mut width = sight.controls.brush_width;
    let changed =
        ui.add(egui::Slider::new(&mut width, 1..=Stroke::WIDEST).logarithmic(true).text("Brush size")).changed();
    let mut actions = Vec::from_iter(changed.then(|| Action::control(move |controls| controls.brush_width = width)));
    match (brush.role, &sight.hand.sample) {
        (Role::Copy, None) => _ = ui.weak("First click a cell to pick it."),
        (Role::Copy, Some(sample)) => {
            ui.weak(format!(
                "Paints {}. Ctrl+click picks another cell.",
                sample.name.as_deref().unwrap_or("the picked cell")
            ));
        }
        (Role::Ground(Some(zone)), _) => {
            heading(ui, &format!("Rules in zone {}", zone.number()));
            actions.extend(parameters::in_zone(sight, ui, zone));
        }
        _ => _ = ui.weak(brush.help),
    }
    actions
}

fn patterns(sight: &Sight<'_>, ui: &mut Ui) -> Vec<Action> {
    let (Some(stamps), Some(patterns)) = (sight.scenario.about().stamps, &sight.addon().patterns) else {
        return Vec::new();
    };
    let mut actions = Vec::new();
    ui.horizontal_wrapped(|ui| match (sight.controls.tool, sight.controls.selection) {
        (Tool::Select, None) => _ = ui.weak("Drag over the part that you want."),
        (Tool::Select, Some(part)) => {
            ui.label(format!("{}×{}", part.width, part.height));
            actions.extend(button(ui, "Copy", Shortcut::Copy));
            let save = ui.button(format!("Save as {}", patterns.extension.to_uppercase()));
            actions.extend(save.clicked().then_some(Action::SaveSelection));
        }
        (Tool::Stamp, _) => {
            ui.label("Click to stamp.");
            actions.extend(button(ui, "Rotate", Shortcut::Turn).into_iter().chain(button(
                ui,
                "Mirror",
                Shortcut::Mirror,
            )));
        }
        _ => {}
    });
    heading(ui, "Stamps");
    ui.horizontal_wrapped(|ui| {
        for (name, key) in stamps.names().iter().zip(1..) {
            let is_held =
                sight.controls.tool == Tool::Stamp && sight.hand.stamp.as_ref().is_some_and(|(held, _)| held == name);
            let stamp = ui.add(egui::Button::new(spoken(&name.replace('-', " "))).selected(is_held));
            let stamp = stamp.on_hover_text(format!("The key {key} stamps it at the pointer"));
            actions.extend(stamp.clicked().then(|| Action::HoldStamp((*name).to_owned())));
        }
    });
    ui.add_space(6.0);
    actions.extend(button(ui, "Fit to the pattern", Shortcut::FitPattern));
    actions
}
