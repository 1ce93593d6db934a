//! A model's own floating panel, and the button for it.

use egui::{Context, Rect, Ui, Vec2};

use crate::viewer::action::{Action, ViewState};
use crate::viewer::input;
use crate::viewer::keys::Shortcut;
use crate::viewer::messages::Request;
use crate::viewer::widgets::{is_narrow, set_dialog_width, with_key};

pub fn button(state: &ViewState<'_>, ui: &mut Ui) -> Option<Action> {
    let overlay = state.model_panels().overlay.as_ref()?;
    let button = ui.button(overlay.button).on_hover_text(with_key(ui.ctx(), overlay.help, overlay.key.name()));
    button.clicked().then_some(Action::Shortcut(Shortcut::Overlay))
}

pub fn show(state: &ViewState<'_>, context: &Context, area: Rect) -> Option<Action> {
    let (figure, title) = (state.shown()?.overlay.as_ref()?, state.model_panels().overlay.as_ref()?.title);
    let mut open = true;
    if is_narrow(context) {
        // The world's own part of a phone is too small, so the figure has the whole screen.
        let modal = egui::Modal::new(egui::Id::unique("overlay")).show(context, |ui| {
            set_dialog_width(ui, f32::INFINITY);
            ui.heading(title);
            let height = context.content_rect().height().max(220.0) - 120.0;
            let page = egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height);
            input::scrolling(ui, page, |ui| figure.show(ui));
            ui.add(egui::Button::new("Close").min_size([60.0, 28.0].into())).clicked()
        });
        open = !modal.inner && !modal.should_close();
    } else {
        let window = egui::Window::new(title).open(&mut open);
        let window = window.default_pos(area.min + Vec2::splat(12.0)).resizable(false).collapsible(false);
        // A figure is about square, with a few lines of text.
        let width = (area.width() - 40.0).min(area.height() - 170.0).clamp(160.0, 720.0);
        window.constrain_to(area).fixed_size([width, 0.0]).show(context, |ui| figure.show(ui));
    }
    (!open).then_some(Action::Send(Request::Overlay(false)))
}
