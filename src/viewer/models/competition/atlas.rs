//! The strategy atlas, live.

use egui::{Color32, Rect, Sense, Ui, Vec2};

use super::{is_occupied, step};
use crate::models::competition::atlas::{Atlas, AtlasEntry};
use crate::text;
use crate::viewer::Figure;
use crate::viewer::widgets::{color, is_narrow};
use crate::world::{Direction, Rgb};

impl Figure for Atlas {
    fn show(&self, ui: &mut Ui) {
        // A phone scrolls through rows of half the length, and so has its key first.
        let is_narrow = is_narrow(ui.ctx());
        let columns = if is_narrow { 8 } else { 16 };
        let side = (ui.available_width() / f32::from(columns)).floor();
        let scale = side / 32.0;
        ui.label(self.summary());
        if is_narrow {
            ui.label(format!("{} Tap one for its figures.", self.key()));
        }
        let size = Vec2::new(columns.into(), 256.0 / f32::from(columns)) * side;
        let (frame, response) = ui.allocate_exact_size(size, Sense::CLICK);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Atlas"));
        // A finger leaves no pointer behind, so the last tap stands in for one.
        if let Some(tap) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            ui.data_mut(|data| data.insert_temp(response.id, tap - frame.min));
        }
        let tapped = ui.data(|data| data.get_temp::<Vec2>(response.id)).map(|offset| frame.min + offset);
        let pointer = if is_narrow { tapped } else { response.hover_pos().or(tapped) };
        let mut chosen = None;
        for ((entry, looks), neighbourhood) in self.0.iter().zip(self.looks()).zip(0..=u8::MAX) {
            let tile = Rect::from_min_size(
                frame.min + Vec2::new((neighbourhood % columns).into(), (neighbourhood / columns).into()) * side,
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
            if pointer.is_some_and(|pointer| tile.contains(pointer)) {
                ui.painter().rect_stroke(tile, 0.0, (1.0, Color32::WHITE), egui::StrokeKind::Inside);
                chosen = Some((tile, figures(neighbourhood, entry)));
            }
        }
        if !is_narrow {
            ui.label(self.key());
            ui.strong(
                chosen.map_or_else(|| "Point at a neighbourhood for its figures.".to_owned(), |(_, words)| words),
            );
        } else if let Some((tile, words)) = chosen.filter(|(tile, _)| ui.is_rect_visible(*tile)) {
            egui::Tooltip::always_open(ui.ctx().clone(), ui.layer_id(), response.id, tile).show(|ui| ui.strong(words));
        }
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
