//! A cell's rules, in the inspector.

use egui::{Color32, Rect, Sense, StrokeKind, Ui, Vec2};

use super::step;
use crate::model::Surroundings;
use crate::models::competition::tools::cell_in;
use crate::viewer::Figure;
use crate::viewer::widgets::{INSPECTOR_WIDTH as WIDTH, color, heading};
use crate::world::{Direction, Rgb};

const CHILD_COLORS: [Color32; 2] = [Color32::from_rgb(255, 214, 90), Color32::from_rgb(110, 220, 255)];

/// A threshold and two directions for each neighbourhood, and the neighbourhood that holds now.
pub struct RuleChart {
    rules: Vec<(u16, [Direction; 2])>,
    current: u8,
}

impl RuleChart {
    pub fn of(around: &Surroundings) -> Option<Self> {
        let (cell, current) = cell_in(around)?;
        Some(Self {
            rules: cell.rules().iter().map(|rule| (rule.threshold(), [rule.first(), rule.second()])).collect(),
            current,
        })
    }
}

impl Figure for RuleChart {
    fn show(&self, ui: &mut Ui) {
        heading(ui, "Current rule");
        rule(ui, self, self.current);
        heading(ui, "All 256 rules, by threshold");
        rule_map(ui, self);
    }
}

/// The neighbourhood as a 3×3 picture with an arrow for each child, and the same in words.
fn rule(ui: &mut Ui, chart: &RuleChart, neighbourhood: u8) {
    const SIDE: f32 = 28.0;
    let (threshold, children) = chart.rules[usize::from(neighbourhood)];
    ui.horizontal(|ui| {
        let (frame, _) = ui.allocate_exact_size(Vec2::splat(3.0 * SIDE), Sense::hover());
        let square = |offset: Vec2| Rect::from_center_size(frame.center() + offset * SIDE, Vec2::splat(SIDE - 2.0));
        for direction in Direction::ALL {
            let occupied = neighbourhood >> direction as u8 & 1 != 0;
            ui.painter().rect_filled(
                square(step(direction)),
                2.0,
                if occupied { Color32::from_gray(110) } else { color(Rgb::EMPTY) },
            );
        }
        ui.painter().rect_filled(square(Vec2::ZERO), 2.0, Color32::from_rgb(60, 90, 150));
        for ((direction, ink), side) in children.into_iter().zip(CHILD_COLORS).zip([-4.0, 4.0]) {
            let apart =
                if children[0] == children[1] { step(direction).normalized().rot90() * side } else { Vec2::ZERO };
            ui.painter().arrow(frame.center() + apart, step(direction) * SIDE * 1.15, (2.0, ink));
        }
        ui.vertical(|ui| {
            ui.label(format!("Neighbourhood {neighbourhood}"));
            ui.strong(format!("Threshold {threshold}"));
            ui.colored_label(CHILD_COLORS[0], format!("First child {}", children[0]));
            ui.colored_label(CHILD_COLORS[1], format!("Second child {}", children[1]));
        });
    });
}

fn rule_map(ui: &mut Ui, chart: &RuleChart) {
    const SIDE: f32 = WIDTH / 16.0;
    let (frame, response) = ui.allocate_exact_size(Vec2::splat(WIDTH), Sense::hover());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Rule map"));
    let square = |index: u8| {
        Rect::from_min_size(frame.min + Vec2::new((index % 16).into(), (index / 16).into()) * SIDE, Vec2::splat(SIDE))
    };
    let (low, high) = chart
        .rules
        .iter()
        .fold((u16::MAX, 0), |(low, high), (threshold, _)| (low.min(*threshold), high.max(*threshold)));
    for (index, (threshold, children)) in (0..=u8::MAX).zip(&chart.rules) {
        let share = f32::from(threshold - low) / f32::from((high - low).max(1));
        ui.painter().rect_filled(square(index).shrink(0.5), 0.0, color(Rgb::on_ramp(share)));
        let (middle, ink) =
            (square(index).center(), if share < 0.35 { Color32::from_gray(225) } else { Color32::BLACK });
        children
            .iter()
            .for_each(|child| _ = ui.painter().line_segment([middle, middle + step(*child) * SIDE * 0.36], (1.0, ink)));
    }
    ui.painter().rect_stroke(square(chart.current), 0.0, (2.0, Color32::WHITE), StrokeKind::Middle);
    egui::Sides::new().show(ui, |ui| ui.label(format!("purple {low}")), |ui| ui.label(format!("yellow {high}")));
    if let Some(index) =
        response.hover_pos().and_then(|pointer| (0..=u8::MAX).find(|index| square(*index).contains(pointer)))
    {
        egui::Tooltip::always_open(ui.ctx().clone(), ui.layer_id(), response.id, egui::PopupAnchor::Pointer)
            .gap(14.0)
            .show(|ui| rule(ui, chart, index));
    }
}
