//! The tools, and the options of the one in hand.

use egui::{Color32, Rect, Ui, Vec2};

use super::{as_key, parameters};
use crate::model::{Brush, BrushIcon, Role, Stroke};
use crate::viewer::action::{Action, Tool, ViewState};
use crate::viewer::keys::Shortcut;
use crate::viewer::widgets::{as_title, color, has_keyboard, heading, named, paint_swatch, primary, slider, with_key};

/// The least, with the gap.
const TILE_PITCH: f32 = 56.0;

fn button(ui: &mut Ui, words: &str, shortcut: Shortcut) -> Option<Action> {
    as_key(ui.button(words), shortcut)
}

pub fn show(state: &ViewState<'_>, ui: &mut Ui) -> Vec<Action> {
    let mut actions = Vec::new();
    if let Some(editor_entry) = &state.model_panels().editor_entry {
        let design = named(
            ui.add_sized([ui.available_width(), 30.0], primary(format!("🐛 {}", editor_entry.label))),
            editor_entry.label,
        );
        actions.extend(as_key(design, Shortcut::Design));
        ui.add_space(4.0);
    }
    if state.scenario.about().code.is_some() {
        let rules = if state.controls.shows_rules {
            egui::Button::new("✏ Rules").selected(true)
        } else {
            primary("✏ Rules")
        };
        actions.extend(as_key(named(ui.add_sized([ui.available_width(), 28.0], rules), "Rules"), Shortcut::Rules));
        ui.add_space(4.0);
    }
    actions.extend(palette(state, ui).map(Action::take));
    actions.extend(brush_options(state, ui));
    actions.extend(patterns(state, ui));
    actions
}

/// For a model file, the way to its other parameters and what its heading says. For another, the way to such a file.
pub fn below_parameters(state: &ViewState<'_>, ui: &mut Ui) -> Option<Action> {
    let about = state.scenario.about();
    ui.add_space(6.0);
    if about.code.is_none() {
        state.model_panels().as_file?;
        let change = ui.add_sized([ui.available_width(), 28.0], egui::Button::new("✏ Change this game"));
        return as_key(named(change, "Change this game"), Shortcut::Rules);
    }
    let has_more = about.parameters.iter().any(|parameter| !parameter.live);
    let chosen = has_more.then(|| button(ui, "Parameters of the start…", Shortcut::NewWorld)).flatten();
    heading(ui, "About");
    ui.weak(format!("{}.", about.help));
    chosen
}

fn palette(state: &ViewState<'_>, ui: &mut Ui) -> Option<Tool> {
    let own = |tool, name, help, icon| (tool, Brush::new(name, help, Role::Paint, BrushIcon::Icon(icon)));
    let mut tools = vec![own(Tool::Inspect, "Inspect", "Click a cell to look inside; drag to pan", '🔍')];
    tools.extend(state.brushes.iter().cloned().enumerate().map(|(position, brush)| (Tool::Brush(position), brush)));
    tools.extend(
        state
            .model_panels()
            .patterns
            .as_ref()
            .map(|_| own(Tool::Select, "Select", "Drag over a part to copy or save", '✂')),
    );
    let (zones, tools): (Vec<_>, Vec<_>) =
        tools.into_iter().partition(|(_, it)| matches!(it.role, Role::Ground(Some(_))));
    let mut chosen = None;
    let mut offer = |ui: &mut Ui, (tool, brush): &(Tool, Brush), size: Vec2| {
        let button = egui::Button::new("").selected(state.controls.tool == *tool).min_size(size);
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
            match tool.1.icon {
                BrushIcon::Icon(icon) => _ = write(top, &icon.to_string(), 17.0),
                BrushIcon::Swatch(shade) => {
                    paint_swatch(ui, Rect::from_center_size(top, Vec2::splat(14.0)), color(shade))
                }
            }
            write(tile.center() + Vec2::new(0.0, 12.0), &tool.1.name, 11.5);
        }
    });
    if !zones.is_empty() {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = Vec2::splat(3.0);
            ui.add_sized([41.0, 18.0], egui::Label::new("Zones"));
            for zone in &zones {
                if let (tile, BrushIcon::Swatch(shade)) = (offer(ui, zone, Vec2::new(19.0, 19.0)), zone.1.icon) {
                    ui.painter().rect_filled(tile.shrink(4.0), 2.0, color(shade));
                }
            }
        });
    }
    chosen
}

fn brush_options(state: &ViewState<'_>, ui: &mut Ui) -> Vec<Action> {
    let Some(brush) = state.brush() else { return Vec::new() };
    let mut width = state.controls.brush_width;
    let changed = ui.add(slider(&mut width, 1..=Stroke::WIDEST).logarithmic(true).text("Brush size")).changed();
    let mut actions = Vec::from_iter(changed.then(|| Action::control(move |controls| controls.brush_width = width)));
    match (brush.role, &state.hand.sample) {
        (Role::Copy, None) => _ = ui.weak("First click a cell to pick it."),
        (Role::Copy, Some(sample)) => {
            let another = if has_keyboard(ui.ctx()) { " Ctrl+click picks another cell." } else { "" };
            ui.weak(format!("Paints {}.{another}", sample.name.as_deref().unwrap_or("the picked cell")));
        }
        (Role::Ground(Some(zone)), _) => {
            heading(ui, &format!("Rules in zone {}", zone.number()));
            actions.extend(parameters::in_zone(state, ui, zone));
        }
        _ => _ = ui.weak(brush.help),
    }
    actions
}

fn patterns(state: &ViewState<'_>, ui: &mut Ui) -> Vec<Action> {
    let (Some(stamps), Some(patterns)) = (state.scenario.about().stamps, &state.model_panels().patterns) else {
        return Vec::new();
    };
    let mut actions = Vec::new();
    ui.horizontal_wrapped(|ui| match (state.controls.tool, state.controls.selection) {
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
            let is_held = state.controls.tool == Tool::Stamp
                && state.hand.stamp.as_ref().is_some_and(|held| held.pattern == *name);
            let stamp = ui.add(egui::Button::new(as_title(name)).selected(is_held));
            let stamp =
                stamp.on_hover_text(with_key(ui.ctx(), "Take it in hand", &format!("{key} stamps it at the pointer")));
            actions.extend(stamp.clicked().then(|| Action::HoldStamp((*name).to_owned())));
        }
    });
    ui.add_space(6.0);
    ui.horizontal_wrapped(|ui| {
        actions.extend(button(ui, "Paste a pattern", Shortcut::Paste));
        actions.extend(button(ui, "Fit to the pattern", Shortcut::FitPattern));
    });
    let mut is_following = state.is_following;
    if state.scenario.is_endless() {
        let help = with_key(ui.ctx(), "Keep all cells in view, until you move the view or draw", "F");
        if ui.checkbox(&mut is_following, "Follow the pattern").on_hover_text(help).changed() {
            actions.push(if is_following { Action::Shortcut(Shortcut::Fit) } else { Action::StopFollowing });
        }
    }
    actions
}
