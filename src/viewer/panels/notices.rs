//! News and errors, in a corner.

use std::time::Duration;

use egui::{Align2, Color32, Context, Id, Rect, Vec2};

use crate::viewer::action::{Action, Sight};

/// How long news stays.
pub const NOTICE_SECONDS: f64 = 5.0;

pub fn show(sight: &Sight<'_>, context: &Context, area: Rect) -> Option<Action> {
    if sight.notices.iter().any(|(notice, _)| notice.fault.is_none()) {
        context.request_repaint_after(Duration::from_secs(1));
    }
    if sight.notices.is_empty() && sight.status.busy.is_none() {
        return None;
    }
    let corner = egui::Area::new(Id::unique("notices")).order(egui::Order::Foreground).pivot(Align2::LEFT_BOTTOM);
    let mut dismissed = None;
    corner.fixed_pos(area.left_bottom() + Vec2::new(12.0, -12.0)).show(context, |ui| {
        ui.set_max_width((area.width() - 48.0).clamp(80.0, 520.0));
        let card = egui::Frame::popup(ui.style());
        if let Some(busy) = &sight.status.busy {
            card.show(ui, |ui| ui.strong(format!("{busy}…")));
        }
        for (notice, _) in sight.notices {
            card.show(ui, |ui| {
                ui.colored_label(
                    if notice.fault.is_some() { Color32::LIGHT_RED } else { Color32::WHITE },
                    &notice.text,
                );
                if notice.fault.is_some() && ui.button("Dismiss").clicked() {
                    dismissed = Some(Action::Dismiss(notice.clone()));
                }
            });
        }
    });
    dismissed
}
