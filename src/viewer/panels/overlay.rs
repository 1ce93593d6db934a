//! A model's own floating panel, and the button for it.

use egui::{Context, Rect, Ui, Vec2};

use crate::viewer::action::{Action, ViewState};
use crate::viewer::keys::Shortcut;
use crate::viewer::messages::Request;

pub fn button(state: &ViewState<'_>, ui: &mut Ui) -> Option<Action> {
    let overlay = state.model_panels().overlay.as_ref()?;
    let button = ui.button(overlay.button).on_hover_text(format!("{} ({})", overlay.help, overlay.key.name()));
    button.clicked().then_some(Action::Shortcut(Shortcut::Overlay))
}

pub fn show(state: &ViewState<'_>, context: &Context, area: Rect) -> Option<Action> {
    let figure = state.shown()?.overlay.as_ref()?;
    let mut open = true;
    let window = egui::Window::new(state.model_panels().overlay.as_ref()?.title).open(&mut open);
    let window = window.default_pos(area.min + Vec2::splat(12.0)).resizable(false).collapsible(false);
    // A figure is about square, with a few lines of text.
    let width = (area.width() - 40.0).min(area.height() - 170.0).clamp(160.0, 720.0);
    window.constrain_to(area).fixed_size([width, 0.0]).show(context, |ui| figure.show(ui));
    (!open).then_some(Action::Send(Request::Overlay(false)))
}
