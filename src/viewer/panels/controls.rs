//! Colours, tools and live parameters.

use egui::{Sense, Ui};

use crate::model::{Kind, Parameter, Role, Stroke, Value};
use crate::viewer::action::{Action, Sight, Tool};
use crate::viewer::messages::Command;
use crate::viewer::widgets::{color, heading, spoken};
use crate::world::Legend;

pub fn show(sight: &Sight<'_>, ui: &mut Ui) -> Vec<Action> {
    let mut actions = Vec::from_iter(colors(sight, ui));
    actions.extend(tools(sight, ui));
    actions.extend(brush_width(sight, ui));
    let live: Vec<_> = sight.scenario.parameters.iter().filter(|(parameter, _)| parameter.live).collect();
    for group in live.chunk_by(|(one, _), (next, _)| one.group == next.group) {
        ui.add_space(6.0);
        let title = egui::RichText::new(group[0].0.group).strong();
        egui::CollapsingHeader::new(title).default_open(group.len() <= 4).show_unindented(ui, |ui| {
            for (parameter, value) in group {
                let changed = edit_parameter(ui, parameter, value);
                actions.extend(changed.map(|changed| Action::Send(Command::Set(parameter.name, changed))));
            }
        });
    }
    actions
}

fn colors(sight: &Sight<'_>, ui: &mut Ui) -> Option<Action> {
    let mut chosen = sight.controls.color_mode;
    heading(ui, "Colour");
    ui.horizontal_wrapped(|ui| {
        for (mode, named) in sight.scenario.about().colors.iter().enumerate() {
            ui.selectable_value(&mut chosen, mode, spoken(named.name)).on_hover_text(named.help);
        }
    });
    if let Some(shown) = sight.shown().and_then(|shown| shown.legend.as_ref()) {
        legend(ui, shown);
    }
    (chosen != sight.controls.color_mode).then_some(Action::Color(chosen))
}

fn legend(ui: &mut Ui, legend: &Legend) {
    if !legend.colors.is_empty() {
        strip(ui, legend);
    }
    for (shade, words) in &legend.swatches {
        ui.horizontal(|ui| {
            let (square, _) = ui.allocate_exact_size(egui::Vec2::splat(12.0), Sense::hover());
            ui.painter().rect(square, 2.0, color(*shade), (1.0, egui::Color32::GRAY), egui::StrokeKind::Outside);
            ui.label(words);
        });
    }
}

fn strip(ui: &mut Ui, legend: &Legend) {
    let (strip, _) = ui.allocate_exact_size([ui.available_width(), 12.0].into(), Sense::hover());
    let (mut mesh, step) = (egui::Mesh::default(), strip.width() / legend.colors.len() as f32);
    for (position, shade) in legend.colors.iter().enumerate() {
        let west = strip.left() + step * position as f32;
        mesh.add_colored_rect(egui::Rect::from_x_y_ranges(west..=west + step, strip.y_range()), color(*shade));
    }
    ui.painter().add(mesh);
    let [low, high] = &legend.ends;
    egui::Sides::new().show(ui, |ui| ui.label(low), |ui| ui.label(high));
}

fn tools(sight: &Sight<'_>, ui: &mut Ui) -> Option<Action> {
    let mut chosen = sight.controls.tool;
    let brushes = sight.scenario.brushes();
    heading(ui, "Tool");
    ui.horizontal_wrapped(|ui| {
        ui.selectable_value(&mut chosen, Tool::Inspect, "Inspect")
            .on_hover_text("Click a cell to look inside; drag to pan (I)");
        for (position, brush) in brushes.iter().enumerate() {
            ui.selectable_value(&mut chosen, Tool::Brush(position), brush.name)
                .on_hover_text(format!("{} (B)", brush.help));
        }
    });
    let stamps = sight.scenario.about().stamps;
    if let Some(stamps) = stamps {
        let keys: Vec<String> = stamps
            .names()
            .iter()
            .zip(1..)
            .map(|(name, key)| format!("{key}\u{A0}{}", name.replace('-', "\u{A0}")))
            .collect();
        ui.label(format!("Keys stamp at the pointer: {}", keys.join(", ")));
    }
    (chosen != sight.controls.tool).then_some(Action::Take(chosen))
}

fn brush_width(sight: &Sight<'_>, ui: &mut Ui) -> Option<Action> {
    let Tool::Brush(in_hand) = sight.controls.tool else { return None };
    let mut width = sight.controls.brush_width;
    ui.add(egui::Slider::new(&mut width, 1..=Stroke::WIDEST).logarithmic(true).text("Brush size"));
    if sight.scenario.brushes()[in_hand].role == Role::Copy {
        ui.label(if sight.status.sample.is_some() {
            "Ctrl+click picks another cell."
        } else {
            "First click a cell to pick it."
        });
    }
    (width != sight.controls.brush_width).then_some(Action::BrushWidth(width))
}

/// A control that suits the parameter's kind. Returns the new value when the user changes it.
pub fn edit_parameter(ui: &mut Ui, parameter: &Parameter, value: &Value) -> Option<String> {
    let name = spoken(parameter.name);
    match (parameter.kind, value) {
        (Kind::Choice(choices), _) => {
            let choose = |ui: &mut Ui| {
                ui.label(name).on_hover_text(parameter.help);
                let clicked = choices
                    .iter()
                    .filter(|choice| ui.selectable_label(value.to_string() == **choice, **choice).clicked());
                clicked.last().map(|choice| (*choice).to_owned())
            };
            ui.horizontal_wrapped(choose).inner
        }
        (Kind::Switch, _) => {
            let mut is_on = value.to_string() == "on";
            ui.checkbox(&mut is_on, name).on_hover_text(parameter.help).changed().then(|| is_on.to_string())
        }
        (Kind::Share, Value::Number(share)) => {
            let mut share = *share;
            let slider = egui::Slider::new(&mut share, 0.0..=1.0).logarithmic(true).smallest_positive(1e-5);
            let slider = slider
                .clamping(egui::SliderClamping::Edits)
                .custom_formatter(|share, _| format!("{}", (share * 1e5).round() / 1e5));
            ui.add(slider.text(name)).on_hover_text(parameter.help).changed().then(|| share.to_string())
        }
        (Kind::Integer { min, max }, Value::Integer(number)) => {
            let mut number = *number;
            let slider = egui::Slider::new(&mut number, min..=max).logarithmic(true).text(name);
            ui.add(slider).on_hover_text(parameter.help).changed().then(|| number.to_string())
        }
        (_, Value::Text(text)) if text.contains('\n') || text.len() > 1000 => {
            ui.label(format!("{name}: from a file"));
            None
        }
        _ => {
            // The text being typed is kept apart until Enter or a click elsewhere, as half of it is rarely valid.
            let id = ui.scope_id().with(parameter.name);
            let mut typed = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_else(|| value.to_string());
            let field = ui.horizontal(|ui| {
                let label = ui.label(name).on_hover_text(parameter.help);
                ui.text_edit_singleline(&mut typed).labelled_by(label.id)
            });
            let (editing, finished) = (field.inner.has_focus(), field.inner.lost_focus());
            ui.data_mut(
                |data| if editing { _ = data.insert_temp(id, typed.clone()) } else { data.remove::<String>(id) },
            );
            (finished && typed != value.to_string()).then_some(typed)
        }
    }
}
