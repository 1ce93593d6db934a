//! The question of what a picture is for, when it holds no world.

use std::path::Path;

use egui::{Context, Ui};

use super::card::{self, Answer};
use crate::text;
use crate::viewer::action::{Action, PictureUse, ViewState};

/// Returns whether it stays open, and the answer.
pub fn show(state: &ViewState<'_>, context: &Context, path: &Path) -> (bool, Option<Action>) {
    let mut models = Vec::from_iter(state.config.registry.models());
    models.sort_by_key(|about| about.name != state.scenario.model());
    let (mut choices, mut uses) = (Vec::new(), Vec::new());
    for about in models {
        let Some(parameter) = about.picture_parameter() else { continue };
        if about.name == state.scenario.model() && parameter.live {
            choices.push(format!("The {} of this world", parameter.name));
            uses.push(PictureUse::ThisWorld);
        }
        choices.push(format!("The {} of a new {} world", parameter.name, about.name));
        uses.push(PictureUse::NewWorld(about.name));
    }
    let name = text::own_name(&path.to_string_lossy()).to_owned();
    let body = |ui: &mut Ui| {
        ui.label(format!(
            "{name} holds no world. Only the pictures that cellarium writes do, and editors and websites often strip \
             it from those."
        ));
    };
    let choices = Vec::from_iter(choices.iter().map(String::as_str));
    match card::show(context, "What is this picture for?", body, &choices, "Cancel") {
        Some(Answer::Chosen(choice)) => (false, Some(Action::UsePicture(path.to_owned(), uses[choice]))),
        answer => (answer.is_none(), None),
    }
}
