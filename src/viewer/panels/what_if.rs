//! The dialog that forks the present.

use egui::{Color32, ComboBox, Context, Id, Modal, Ui};

use super::parameters;
use crate::model::{Kind, Parameter, Scenario};
use crate::sim::Command;
use crate::viewer::action::{Action, ViewState};
use crate::viewer::input;
use crate::viewer::messages::{Edit, Request};
use crate::viewer::widgets::{primary, set_dialog_width, spoken};

const MOST_WORLDS: usize = 4;

struct Alternative {
    scenario: Scenario,
    /// The one whose control is shown. What was done to others stands.
    parameter: Option<&'static Parameter>,
    is_reseeded: bool,
    has_other_rules: bool,
}

/// Another text of the world's model file, which its cells fit.
pub struct OtherRules {
    pub label: &'static str,
    pub command: Command,
}

pub struct WhatIf {
    present: Scenario,
    other_rules: Option<OtherRules>,
    alternatives: Vec<Alternative>,
    complaint: Option<String>,
}

fn live(scenario: &Scenario) -> impl Iterator<Item = &'static Parameter> + use<> {
    scenario
        .about()
        .parameters
        .iter()
        .filter(|it| it.live && !matches!(it.kind, Kind::Raster { .. } | Kind::Files { .. }))
}

impl WhatIf {
    pub fn new(present: &Scenario, other_rules: Option<OtherRules>) -> Self {
        let mut this = Self { present: present.clone(), other_rules, alternatives: Vec::new(), complaint: None };
        this.add();
        this
    }

    /// Adds a world with rules or a choice that no other world has, or else with another seed.
    fn add(&mut self) {
        let parameter = live(&self.present).next();
        let untried = |parameter: &Parameter| {
            let Kind::Choice(choices) = parameter.kind else { return None };
            let worlds = || self.alternatives.iter().map(|it| &it.scenario).chain([&self.present]);
            let is_new = |choice: &&&str| worlds().all(|it| it.parameter(parameter.name).as_deref() != Some(**choice));
            self.present.clone().with(parameter.name, choices.iter().rfind(is_new)?).ok()
        };
        let has_other_rules = self.other_rules.is_some() && self.alternatives.iter().all(|it| !it.has_other_rules);
        let changed = parameter.and_then(untried).filter(|_| !has_other_rules);
        let is_reseeded = changed.is_none() && !has_other_rules && self.present.about().ticks_draw;
        self.alternatives.push(Alternative {
            scenario: changed.unwrap_or_else(|| self.present.clone()),
            parameter,
            is_reseeded,
            has_other_rules,
        });
    }

    /// Each parameter that differs, with its value.
    fn differences(&self, scenario: &Scenario) -> Vec<(String, String)> {
        let slots = self.present.parameters.differences(&scenario.parameters);
        slots.map(|slot| (slot.to_string(), scenario.parameters.held(slot).to_string())).collect()
    }

    /// Returns whether it stays open, and the fork to make.
    pub fn show(&mut self, state: &ViewState<'_>, context: &Context) -> (bool, Option<Action>) {
        let modal = Modal::new(Id::unique("what if")).show(context, |ui| {
            set_dialog_width(ui, 400.0);
            ui.heading("What if…");
            ui.label("World 1 goes on as it is. Copies of it run beside it, and you keep the one that you like.");
            let mut position = 0;
            while position < self.alternatives.len() {
                ui.separator();
                if ui.push_id(position, |ui| self.alternative(state, ui, position)).inner {
                    position += 1;
                } else {
                    self.alternatives.remove(position);
                }
            }
            self.complaint.iter().for_each(|complaint| _ = ui.colored_label(Color32::LIGHT_RED, complaint));
            ui.separator();
            let differs = |it: &Alternative| {
                it.is_reseeded || it.has_other_rules || it.scenario.parameters != self.present.parameters
            };
            let is_ready = self.alternatives.iter().all(differs);
            let buttons = ui.horizontal(|ui| {
                let fork =
                    ui.add_enabled(is_ready, primary("Fork")).on_disabled_hover_text("Change something in each world");
                if ui.add_enabled(self.alternatives.len() + 1 < MOST_WORLDS, egui::Button::new("Add a world")).clicked()
                {
                    self.add();
                }
                (fork.clicked(), ui.button("Cancel").clicked())
            });
            buttons.inner
        });
        let (forks, is_cancelled) = modal.inner;
        let edits = |it: &Alternative| {
            let reseed = it.is_reseeded.then(|| Edit::Command(Command::reseed(Scenario::random_seed())));
            let rules = self.other_rules.as_ref().filter(|_| it.has_other_rules);
            self.differences(&it.scenario)
                .into_iter()
                .map(|(name, given)| Edit::Set { name, given })
                .chain(reseed)
                .chain(rules.map(|rules| Edit::Command(rules.command.clone())))
                .collect()
        };
        let fork = forks.then(|| Action::Send(Request::Fork(self.alternatives.iter().map(edits).collect())));
        (!(forks || is_cancelled || input::is_dismissed(&modal)), fork)
    }

    /// Returns whether it stays.
    fn alternative(&mut self, state: &ViewState<'_>, ui: &mut Ui, position: usize) -> bool {
        let (differences, is_alone) =
            (self.differences(&self.alternatives[position].scenario), self.alternatives.len() == 1);
        let Alternative { scenario, parameter, is_reseeded, has_other_rules } = &mut self.alternatives[position];
        let top = |ui: &mut Ui| {
            let label = ui.strong(format!("World {}", position + 2));
            if let Some(shown) = *parameter {
                let list = ComboBox::from_id_salt("parameter").selected_text(spoken(shown.name)).show_ui(ui, |ui| {
                    let clicked = live(scenario)
                        .filter(|it| ui.selectable_label(it.name == shown.name, spoken(it.name)).clicked());
                    *parameter = clicked.last().or(Some(shown));
                });
                list.response.labelled_by(label.id);
            }
            if scenario.about().ticks_draw {
                ui.checkbox(is_reseeded, "Another seed");
            }
            is_alone || !ui.button("Remove").clicked()
        };
        let stays = ui.horizontal_wrapped(top).inner;
        self.other_rules.iter().for_each(|rules| _ = ui.checkbox(has_other_rules, rules.label));
        if let Some((parameter, value)) =
            parameter.and_then(|it| Some((it, scenario.parameters.value(it.name)?.clone())))
            && let Some(given) = parameters::edit(ui, state.model_panels(), parameter, &value)
        {
            self.complaint = scenario.set(parameter.name, &given).err().map(|error| error.to_string());
        }
        if differences.len() > 1 || differences.iter().any(|(name, _)| parameter.is_none_or(|it| it.name != name)) {
            ui.weak(differences.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", "));
        }
        stays
    }
}
