//! Pictures of rules, for the inspector and the editor.

use egui::{Color32, Rect, Response, Sense, StrokeKind, Ui, Vec2};

use super::{is_occupied, step};
use crate::model::Surroundings;
use crate::models::competition::cell::Ruleset;
use crate::models::competition::tools::cell_in;
use crate::viewer::Figure;
use crate::viewer::widgets::{color, heading};
use crate::world::{Direction, Rgb};

pub const CHILD_COLORS: [Color32; 2] = [Color32::from_rgb(255, 214, 90), Color32::from_rgb(110, 220, 255)];

/// A cell's rules, and the neighbourhood that holds now.
pub struct RuleChart {
    rules: Ruleset,
    current: u8,
}

impl RuleChart {
    pub fn of(around: &Surroundings) -> Option<Self> {
        cell_in(around).map(|(cell, current)| Self { rules: *cell.rules(), current })
    }
}

impl Figure for RuleChart {
    fn show(&self, ui: &mut Ui) {
        heading(ui, "Current rule");
        rule(ui, &self.rules, self.current);
        heading(ui, "All 256 rules, by threshold");
        map(ui, &self.rules, self.current, ui.available_width().min(400.0));
    }
}

/// The neighbourhood as 3×3 squares with an arrow for each child. Also returns the square under the pointer.
pub fn picture(ui: &mut Ui, rules: &Ruleset, neighbourhood: u8, side: f32) -> (Response, Option<Direction>) {
    let rule = rules[usize::from(neighbourhood)];
    let (frame, response) = ui.allocate_exact_size(Vec2::splat(3.0 * side), Sense::click());
    let square = |offset: Vec2| Rect::from_center_size(frame.center() + offset * side, Vec2::splat(side - 2.0));
    for direction in Direction::ALL {
        let ground = if is_occupied(neighbourhood, direction) { Color32::from_gray(110) } else { color(Rgb::EMPTY) };
        ui.painter().rect_filled(square(step(direction)), 2.0, ground);
    }
    ui.painter().rect_filled(square(Vec2::ZERO), 2.0, Color32::from_rgb(60, 90, 150));
    for ((direction, ink), aside) in [rule.first(), rule.second()].into_iter().zip(CHILD_COLORS).zip([-4.0, 4.0]) {
        let apart =
            if rule.first() == rule.second() { step(direction).normalized().rot90() * aside } else { Vec2::ZERO };
        ui.painter().arrow(frame.center() + apart, step(direction) * side * 1.15, (2.0, ink));
    }
    let pointer = response.interact_pointer_pos().or(response.hover_pos());
    (response, pointer.and_then(|at| Direction::ALL.into_iter().find(|it| square(step(*it)).expand(1.0).contains(at))))
}

/// The picture, and the same in words.
fn rule(ui: &mut Ui, rules: &Ruleset, neighbourhood: u8) {
    let rule = rules[usize::from(neighbourhood)];
    ui.horizontal(|ui| {
        picture(ui, rules, neighbourhood, 28.0);
        ui.vertical(|ui| {
            ui.label(format!("Neighbourhood {neighbourhood}"));
            ui.strong(format!("Threshold {}", rule.threshold()));
            ui.colored_label(CHILD_COLORS[0], format!("First child {}", rule.first()));
            ui.colored_label(CHILD_COLORS[1], format!("Second child {}", rule.second()));
        });
    });
}

/// Returns the neighbourhood whose square was clicked.
pub fn map(ui: &mut Ui, rules: &Ruleset, marked: u8, width: f32) -> Option<u8> {
    let side = (width / 16.0).floor();
    let (frame, response) = ui.allocate_exact_size(Vec2::splat(16.0 * side), Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Rule map"));
    let square = |index: u8| {
        Rect::from_min_size(frame.min + Vec2::new((index % 16).into(), (index / 16).into()) * side, Vec2::splat(side))
    };
    let (low, high) =
        rules.iter().fold((u16::MAX, 0), |(low, high), it| (low.min(it.threshold()), high.max(it.threshold())));
    for (index, rule) in (0..=u8::MAX).zip(rules) {
        let share = f32::from(rule.threshold() - low) / f32::from((high - low).max(1));
        ui.painter().rect_filled(square(index).shrink(0.5), 0.0, color(Rgb::on_ramp(share)));
        let (middle, ink) =
            (square(index).center(), if share < 0.35 { Color32::from_gray(225) } else { Color32::BLACK });
        for child in [rule.first(), rule.second()] {
            ui.painter().line_segment([middle, middle + step(child) * side * 0.36], (1.0, ink));
        }
    }
    ui.painter().rect_stroke(square(marked), 0.0, (2.0, Color32::WHITE), StrokeKind::Middle);
    ui.weak(if low == high { format!("all {low}") } else { format!("purple {low} to yellow {high}") });
    let hovered = response.hover_pos().and_then(|pointer| (0..=u8::MAX).find(|index| square(*index).contains(pointer)));
    if let Some(index) = hovered {
        egui::Tooltip::always_open(ui.ctx().clone(), ui.layer_id(), response.id, egui::PopupAnchor::Pointer)
            .gap(14.0)
            .show(|ui| rule(ui, rules, index));
    }
    hovered.filter(|_| response.clicked())
}
