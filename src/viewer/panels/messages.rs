//! Notices, the help, and questions.

use std::time::Duration;

use egui::{Align2, Color32, Context, Id, Key, Modal, Rect, Vec2};

use super::Dialog;
use crate::viewer::app::{App, Discard};
use crate::viewer::keys::{BINDINGS, POINTER};

const NOTICE_SECONDS: f64 = 5.0;
const MOST_NOTICES: usize = 4;

/// News fades by itself. An error stays until it is dismissed.
pub fn notices(app: &mut App, context: &Context, area: Rect) {
    let now = context.input(|input| input.time);
    app.notices.retain(|(notice, since)| notice.is_error || now - since < NOTICE_SECONDS);
    app.notices.drain(..app.notices.len().saturating_sub(MOST_NOTICES));
    if app.notices.iter().any(|(notice, _)| !notice.is_error) {
        context.request_repaint_after(Duration::from_secs(1));
    }
    if app.notices.is_empty() && app.status.busy.is_none() {
        return;
    }
    let corner = egui::Area::new(Id::unique("notices")).order(egui::Order::Foreground).pivot(Align2::LEFT_BOTTOM);
    corner.fixed_pos(area.left_bottom() + Vec2::new(12.0, -12.0)).show(context, |ui| {
        ui.set_max_width((area.width() - 48.0).clamp(80.0, 520.0));
        let card = egui::Frame::popup(ui.style());
        if let Some(busy) = &app.status.busy {
            card.show(ui, |ui| ui.strong(format!("{busy}…")));
        }
        app.notices.retain(|(notice, _)| {
            let dismissed = card.show(ui, |ui| {
                ui.colored_label(if notice.is_error { Color32::LIGHT_RED } else { Color32::WHITE }, &notice.text);
                notice.is_error && ui.button("Dismiss").clicked()
            });
            !dismissed.inner
        });
    });
}

/// Returns whether it stays open.
pub fn help(context: &Context) -> bool {
    let rows: Vec<_> = POINTER.iter().copied().chain(BINDINGS.iter().map(|it| (it.label, it.help))).collect();
    let modal = Modal::new(Id::unique("help")).show(context, |ui| {
        ui.set_width((context.content_rect().width() - 40.0).clamp(100.0, 730.0));
        ui.heading("Controls");
        egui::ScrollArea::both().max_height(context.content_rect().height() - 110.0).show(ui, |ui| {
            let (left, right) = rows.split_at(rows.len().div_ceil(2));
            egui::Grid::new("keys").spacing([18.0, 5.0]).show(ui, |ui| {
                for (position, row) in left.iter().enumerate() {
                    for (label, help) in std::iter::once(row).chain(right.get(position)) {
                        ui.strong(*label);
                        ui.label(*help);
                    }
                    ui.end_row();
                }
            });
        });
        ui.add_space(6.0);
        ui.button("Close").clicked()
    });
    !(modal.inner || modal.should_close())
}

/// Returns the dialog that comes next, which is this one until it is answered.
pub fn confirm(app: &mut App, context: &Context, discard: Discard) -> Option<Dialog> {
    let modal = Modal::new(Id::unique("confirm")).show(context, |ui| {
        ui.heading("Discard your edits?");
        ui.label("This world has been painted on since it was last saved.");
        ui.add_space(8.0);
        ui.horizontal(|ui| ["Save first", "Discard (D)", "Cancel (Esc)"].map(|label| ui.button(label).clicked())).inner
    });
    match modal.inner {
        [true, ..] => Some(Dialog::save_file(app, Some(discard))),
        [_, discarded, _] if discarded || context.input(|input| input.key_pressed(Key::D)) => {
            app.go_ahead(discard);
            None
        }
        [.., cancelled] => (!cancelled && !modal.should_close()).then_some(Dialog::Confirm(discard)),
    }
}

/// Waits until `commands` have been carried out, the last of them a save. If that failed, the world stays.
pub fn saving(app: &mut App, context: &Context, then: Discard, commands: u64) -> Option<Dialog> {
    if app.status.commands_done < commands {
        context.request_repaint_after(Duration::from_millis(50));
        return Some(Dialog::Saving { then, commands });
    }
    if !app.has_unsaved_edits() {
        app.go_ahead(then);
    }
    None
}
