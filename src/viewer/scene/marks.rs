//! What is drawn over the world: the chosen site, the selection, and what the tool in hand would do.

use egui::{Color32, Painter, Rect, Response, StrokeKind, Ui, Vec2};

use super::Scene;
use super::geometry::{middle, viewport};
use super::pointer::width_of;
use crate::render::Camera;
use crate::viewer::action::{Tool, ViewState};
use crate::viewer::model_panels::Outline;
use crate::viewer::widgets::ACCENT;
use crate::world::Site;

const FLASH_SECONDS: f64 = 0.6;
/// White on black, so that a mark shows on any colour.
const INKS: [(f32, Color32); 2] = [(3.5, Color32::BLACK), (1.5, Color32::WHITE)];

fn site_side(camera: &Camera) -> f32 {
    (camera.zoom / camera.density) as f32
}

fn frame(painter: &Painter, rect: Rect) {
    INKS.into_iter().for_each(|ink| _ = painter.rect_stroke(rect, 0.0, ink, StrokeKind::Middle));
}

impl Scene {
    pub(super) fn draw_marks(&mut self, state: &ViewState<'_>, ui: &Ui, response: &Response) {
        let now = ui.input(|input| input.time);
        self.impact.take_if(|(.., since)| now - *since > FLASH_SECONDS);
        let hovered = response.hover_pos().and_then(|at| self.site_under(at));
        for camera in self.cameras() {
            let (painter, side) = (ui.painter_at(viewport(&camera)), site_side(&camera));
            if let Some(inspection) = state.shown().and_then(|shown| shown.inspection.as_ref()) {
                frame(&painter, Rect::from_center_size(middle(inspection.site, &camera), Vec2::splat(side.max(9.0))));
            }
            if let Some(part) = state.controls.selection.filter(|_| state.controls.tool == Tool::Select) {
                let corner = middle(Site::new(part.x, part.y), &camera) - Vec2::splat(side / 2.0);
                let selection = Rect::from_min_size(corner, Vec2::new(part.width as f32, part.height as f32) * side);
                painter.rect_filled(selection, 0.0, ACCENT.gamma_multiply(0.2));
                frame(&painter, selection);
            }
            if let Some((brush, site)) = state.brush().zip(hovered) {
                let radius = (width_of(brush, state.controls.brush_width) as f32 * side / 2.0).max(2.0);
                INKS.into_iter()
                    .for_each(|ink| _ = painter.circle_stroke(middle(site, &camera), radius - ink.0 / 2.0, ink));
            }
            if let (Tool::Stamp, Some(stamp), Some(site)) = (state.controls.tool, &state.hand.stamp, hovered) {
                preview(&painter, &camera, &stamp.outline, site);
            }
            if let Some((site, width, since)) = self.impact {
                let (left, radius) = (1.0 - ((now - since) / FLASH_SECONDS) as f32, width as f32 * side / 2.0);
                let (fill, ring) =
                    (Color32::WHITE.gamma_multiply(0.6 * left * left), Color32::WHITE.gamma_multiply(left));
                painter.circle(middle(site, &camera), radius * (1.6 - 0.6 * left), fill, (2.0, ring));
                ui.ctx().request_repaint();
            }
        }
    }
}

fn preview(painter: &Painter, camera: &Camera, Outline { sides, sites }: &Outline, at: Site) {
    let (side, as_vector) = (site_side(camera), |[x, y]: [u32; 2]| Vec2::new(x as f32, y as f32));
    let corner = middle(at, camera) - (as_vector(sides.map(|length| length / 2)) + Vec2::splat(0.5)) * side;
    let mut mesh = egui::Mesh::default();
    for site in sites {
        let square = Rect::from_min_size(corner + as_vector([site.x, site.y]) * side, Vec2::splat(side.max(1.0)));
        mesh.add_colored_rect(square, ACCENT.gamma_multiply(0.85));
    }
    painter.add(mesh);
    painter.rect_stroke(Rect::from_min_size(corner, as_vector(*sides) * side), 0.0, (1.0, ACCENT), StrokeKind::Outside);
}
