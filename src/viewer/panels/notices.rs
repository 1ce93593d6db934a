//! News and errors, in a corner.

use std::ops::RangeInclusive;
use std::time::Duration;

use egui::{Align2, Color32, Context, Id, Rect, Ui, Vec2};

use crate::text;
use crate::viewer::action::{Action, Tool, ViewState};
use crate::viewer::input;
use crate::viewer::messages::Request;
use crate::viewer::model_panels::Stamp;
use crate::viewer::widgets::{ACCENT, message};

/// How long news stays.
pub const NOTICE_SECONDS: f64 = 5.0;

pub fn show(state: &ViewState<'_>, context: &Context, area: Rect) -> Option<Action> {
    if state.notices.iter().any(|(notice, _)| notice.fault.is_none()) {
        context.request_repaint_after(Duration::from_secs(1));
    }
    let stamp = state.hand.stamp.as_ref().filter(|stamp| {
        state.is_world_in_front
            && state.controls.tool == Tool::Stamp
            && (!stamp.warnings.is_empty() || stamp.unmet_setting(state.scenario).is_some())
    });
    if state.notices.is_empty() && state.status.busy.is_none() && state.status.catching_up.is_none() && stamp.is_none()
    {
        return None;
    }
    let corner = egui::Area::new(Id::unique("notices")).order(egui::Order::Foreground).pivot(Align2::LEFT_BOTTOM);
    let mut action = None;
    corner.fixed_pos(area.left_bottom() + Vec2::new(12.0, -12.0)).show(context, |ui| {
        ui.set_max_width((area.width() - 48.0).clamp(80.0, 520.0));
        let card = egui::Frame::popup(ui.style());
        if let Some(busy) = &state.status.busy {
            card.show(ui, |ui| ui.strong(format!("{busy}…")));
        }
        if let Some((ticks, tick)) = &state.status.catching_up {
            action = card.show(ui, |ui| progress(ui, ticks, *tick)).inner;
        }
        if let Some(stamp) = stamp {
            action = card.show(ui, |ui| remarks(state, ui, stamp)).inner.or(action.take());
        }
        for (notice, _) in state.notices {
            card.show(ui, |ui| {
                message(ui, &notice.text, if notice.fault.is_some() { Color32::LIGHT_RED } else { Color32::WHITE });
                if notice.fault.is_some() && ui.button("Dismiss").clicked() {
                    action = Some(Action::Dismiss(notice.clone()));
                }
            });
        }
    });
    action
}

fn progress(ui: &mut Ui, ticks: &RangeInclusive<u64>, tick: u64) -> Option<Action> {
    ui.strong(format!("Catching up: tick {} of {}", text::grouped(tick), text::grouped(*ticks.end())));
    let done = tick.saturating_sub(*ticks.start()) as f32 / (ticks.end() - ticks.start()).max(1) as f32;
    ui.add(egui::ProgressBar::new(done).desired_width(220.0).desired_height(6.0).fill(ACCENT));
    ui.button("Stop here").clicked().then_some(Action::Send(Request::Halt))
}

/// Ways in which the pattern in hand may not run as its author meant.
fn remarks(state: &ViewState<'_>, ui: &mut Ui, stamp: &Stamp) -> Option<Action> {
    for warning in &stamp.warnings {
        ui.colored_label(Color32::YELLOW, format!("The pattern in hand: {warning}"));
    }
    let (name, wanted) = stamp.unmet_setting(state.scenario)?;
    let present = state.scenario.parameter(name).unwrap_or_default();
    ui.colored_label(Color32::YELLOW, format!("This pattern is for the {name} {wanted}, and the world has {present}."));
    let is_taken = ui.button(format!("Use its {name}")).clicked();
    is_taken.then(|| {
        input::ignore_second_click(ui.ctx());
        Action::set(name, wanted.to_owned())
    })
}
