//! Controls for a model's parameters.

use egui::{DragValue, Response, Ui};

use crate::files::paths;
use crate::model::{Kind, Parameter, Slot, Value, Zone};
use crate::viewer::action::{Action, ViewState};
use crate::viewer::model_panels::ModelPanels;
use crate::viewer::widgets::{self, slider, spoken, text_field};

/// Shows the parameters that can change between ticks.
pub fn live(state: &ViewState<'_>, ui: &mut Ui) -> Vec<Action> {
    let mut actions = Vec::new();
    let live: Vec<_> = state.scenario.parameters.iter().filter(|(parameter, _)| parameter.live).collect();
    // A model file's rules are its text, and its parameters are all in one group.
    let is_file = state.scenario.about().code.is_some();
    for group in live.chunk_by(|(one, _), (next, _)| is_file || one.group == next.group) {
        ui.add_space(6.0);
        let title = egui::RichText::new(if is_file { "Parameters" } else { group[0].0.group }).strong();
        egui::CollapsingHeader::new(title).default_open(is_file || group.len() <= 4).show_unindented(ui, |ui| {
            for (parameter, value) in group {
                actions.extend(
                    edit(ui, state.model_panels(), parameter, value).map(|given| Action::set(parameter.name, given)),
                );
                actions.extend(picture_button(ui, parameter));
            }
        });
    }
    actions
}

/// Each shows the world's value until the zone has its own.
pub fn in_zone(state: &ViewState<'_>, ui: &mut Ui, zone: Zone) -> Vec<Action> {
    let (mut actions, parameters) = (Vec::new(), &state.scenario.parameters);
    for (parameter, worlds) in parameters.iter().filter(|(parameter, _)| parameter.is_zoned) {
        let (slot, own) = (Slot { parameter, zone: Some(zone) }, parameters.value_in(parameter.name, Some(zone)));
        let changed =
            ui.push_id(slot.to_string(), |ui| edit(ui, state.model_panels(), parameter, own.unwrap_or(worlds))).inner;
        actions.extend(changed.map(|given| Action::set(slot, given)));
    }
    let own: Vec<Slot> = parameters.slots().map(|(slot, _)| slot).filter(|slot| slot.zone == Some(zone)).collect();
    if ui.add_enabled(!own.is_empty(), egui::Button::new("Follow the world's rules")).clicked() {
        actions.extend(own.into_iter().map(|slot| Action::set(slot, Zone::UNSET.to_owned())));
    }
    actions
}

pub fn picture_button(ui: &mut Ui, parameter: &Parameter) -> Option<Action> {
    let takes_one = matches!(parameter.kind, Kind::Raster { .. });
    let words = format!("Choose a picture for the {}…", parameter.name);
    (takes_one && ui.button(words).on_hover_text("Or drop one on the window").clicked())
        .then_some(Action::ChoosePicture)
}

/// A control that suits the parameter's kind. Returns the new value when the user changes it.
pub fn edit(ui: &mut Ui, model_panels: &ModelPanels, parameter: &Parameter, value: &Value) -> Option<String> {
    let name = spoken(parameter.name);
    match (parameter.kind, value) {
        _ if let Some(editor) = model_panels.editor(parameter.name) => editor(ui, &value.to_string()),
        (Kind::Choice(choices), _) => {
            let choose = |ui: &mut Ui| {
                with_help(ui.label(name), parameter);
                let clicked = choices
                    .iter()
                    .filter(|choice| ui.selectable_label(value.to_string() == **choice, **choice).clicked());
                clicked.last().map(|choice| (*choice).to_owned())
            };
            ui.horizontal_wrapped(choose).inner
        }
        (Kind::Switch, _) => {
            let mut is_on = value.to_string() == "on";
            with_help(ui.checkbox(&mut is_on, name), parameter).changed().then(|| is_on.to_string())
        }
        (Kind::Share, Value::Number(share)) => {
            let mut share = *share;
            let slider = slider(&mut share, 0.0..=1.0).logarithmic(true).smallest_positive(1e-5);
            let slider = slider.custom_formatter(|share, _| format!("{}", (share * 1e5).round() / 1e5));
            with_help(ui.add(slider.text(name)), parameter).changed().then(|| share.to_string())
        }
        (Kind::Real { min, max }, Value::Number(number)) => {
            let (mut number, speed) = (*number, number.abs().max(0.01) / 100.0);
            // A rounded figure would hide a small value.
            let in_full = |number: f64, _| (number as f32).to_string();
            let control = match max - min < f32::MAX.into() {
                true => ui.add(slider(&mut number, min..=max).custom_formatter(in_full).text(name)),
                false => {
                    labelled(ui, &name, widgets::number(&mut number, min..=max).speed(speed).custom_formatter(in_full))
                }
            };
            with_help(control, parameter).changed().then(|| number.to_string())
        }
        (Kind::Integer { min, max }, Value::Integer(number)) => {
            let mut number = *number;
            let control = match max - min < u32::MAX.into() {
                true => ui.add(slider(&mut number, min..=max).logarithmic(min >= 0).text(name)),
                false => labelled(ui, &name, widgets::number(&mut number, min..=max).speed(0.1)),
            };
            with_help(control, parameter).changed().then(|| number.to_string())
        }
        (_, Value::File(file)) => {
            from_file(ui, &name, paths::stem(std::path::Path::new(&*file.name)).unwrap_or(&file.name)).then(String::new)
        }
        (_, Value::Text(text)) if text.contains('\n') || text.len() > 1000 => {
            from_file(ui, &name, "from a file").then(|| parameter.default.to_owned())
        }
        _ => text_field(ui, &name, parameter.help, &value.to_string()),
    }
}

/// For a number with no range, which no slider could cover.
fn labelled(ui: &mut Ui, name: &str, number: DragValue<'_>) -> Response {
    ui.horizontal(|ui| ui.add(number).labelled_by(ui.label(name).id)).inner
}

fn with_help(control: Response, parameter: &Parameter) -> Response {
    if parameter.help.is_empty() { control } else { control.on_hover_text(parameter.help) }
}

/// Returns whether it is to be removed.
fn from_file(ui: &mut Ui, name: &str, what: &str) -> bool {
    let row = |ui: &mut Ui| {
        ui.label(format!("{name}: {what}"));
        ui.small_button("Remove").clicked()
    };
    ui.horizontal_wrapped(row).inner
}
