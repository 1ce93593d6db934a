//! The strategy atlas, live.

use egui::{Color32, Rect, Sense, Ui, Vec2};

use super::{is_occupied, step};
use crate::models::competition::atlas::{Atlas, AtlasEntry};
use crate::text;
use crate::viewer::Figure;
use crate::viewer::widgets::color;
use crate::world::{Direction, Rgb};

impl Figure for Atlas {
    fn show(&self, ui: &mut Ui) {
        let side = (ui.available_width() / 16.0).floor();
        let scale = side / 32.0;
        ui.label(self.summary());
        let (frame, response) = ui.allocate_exact_size(Vec2::splat(16.0 * side), Sense::hover());
        let mut hovered = None;
        for ((entry, looks), neighbourhood) in self.0.iter().zip(self.looks()).zip(0..=u8::MAX) {
            let tile = Rect::from_min_size(
                frame.min + Vec2::new((neighbourhood % 16).into(), (neighbourhood / 16).into()) * side,
                Vec2::splat(side),
            );
            let square =
                |offset: Vec2| Rect::from_center_size(tile.center() + offset * side / 4.0, Vec2::splat(side / 4.0));
            for direction in Direction::ALL {
                let ground =
                    if is_occupied(neighbourhood, direction) { Color32::from_gray(80) } else { color(Rgb::EMPTY) };
                ui.painter().rect_filled(square(step(direction)), 0.0, ground);
                let radius = 5.0 * scale * entry.share_sent(direction).unwrap_or(0.0).sqrt() as f32;
                ui.painter().circle_filled(square(step(direction)).center(), radius, Color32::from_rgb(255, 140, 70));
            }
            if let Some([threshold, commonness]) = looks {
                ui.painter().rect_filled(square(Vec2::ZERO), 0.0, color(Rgb::on_ramp(threshold)));
                let bar = Rect::from_min_size(
                    tile.left_bottom() + Vec2::new(4.0, -3.5) * scale,
                    Vec2::new(24.0 * commonness, 2.0) * scale,
                );
                ui.painter().rect_filled(bar, 0.0, Color32::WHITE);
            }
            hovered = hovered
                .or(response.hover_pos().filter(|pointer| tile.contains(*pointer)).map(|_| (neighbourhood, entry)));
        }
        ui.label(self.key());
        ui.strong(hovered.map_or_else(
            || "Point at a neighbourhood for its figures.".to_owned(),
            |(neighbourhood, entry)| figures(neighbourhood, entry),
        ));
    }
}

fn figures(neighbourhood: u8, entry: &AtlasEntry) -> String {
    let Some(threshold) = entry.mean_threshold() else { return format!("Neighbourhood {neighbourhood}: no cells") };
    let attacks = 50.0 * entry.attacks(neighbourhood.into()) as f64 / entry.cells as f64;
    format!(
        "Neighbourhood {neighbourhood}: {} cells, threshold {threshold:.1}, {attacks:.0}% aimed at cells",
        text::grouped(entry.cells)
    )
}
