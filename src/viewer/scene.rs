//! The part of the window that shows the world: what the pointer does there, and the marks drawn over it.

use egui::{Color32, CursorIcon, Event, PointerButton, Pos2, Rect, Response, Sense, StrokeKind, Ui, Vec2};

use super::action::{Action, Sight, Tool};
use super::messages::{Command, Edit};
use super::navigation::Navigation;
use crate::model::{Role, Stroke};
use crate::render::Camera;
use crate::world::{Site, Size};

/// Points of scrolling that double the zoom.
const SCROLL_TO_DOUBLE: f64 = 160.0;

fn pixel(point: Pos2, camera: &Camera) -> [f64; 2] {
    [point.x, point.y].map(|logical| f64::from(logical) * camera.density)
}

/// Where a point of the world is, in egui's logical pixels.
fn on_screen(world: [f64; 2], camera: &Camera) -> Pos2 {
    let physical = |axis: usize| {
        camera.corner[axis] + camera.extent[axis] / 2.0 + (world[axis] - camera.centre[axis]) * camera.zoom
    };
    Pos2::from([0, 1].map(|axis| (physical(axis) / camera.density) as f32))
}

fn viewport(camera: &Camera) -> Rect {
    let logical = |physical: [f64; 2]| physical.map(|pixels| (pixels / camera.density) as f32);
    Rect::from_min_size(logical(camera.corner).into(), logical(camera.extent).into())
}

pub fn middle(site: Site, camera: &Camera) -> Pos2 {
    on_screen([site.x, site.y].map(|coordinate| f64::from(coordinate) + 0.5), camera)
}

/// A button that went down on the world, and is still held.
struct Drag {
    button: PointerButton,
    pointer: Pos2,
    /// Where the next stroke begins.
    from: Option<Site>,
    has_painted: bool,
}

impl Drag {
    /// The ends of what is left to paint, with the pointer over `site`.
    fn stretch_to(&mut self, site: Option<Site>) -> Option<(PointerButton, Site, Site)> {
        let (from, to) = (std::mem::replace(&mut self.from, site), site?);
        let is_new = !std::mem::replace(&mut self.has_painted, true) || from != site;
        is_new.then_some((self.button, from.unwrap_or(to), to))
    }
}

pub struct Scene {
    pub navigation: Navigation,
    drag: Option<Drag>,
}

impl Scene {
    pub fn new(world: Size) -> Self {
        Self { navigation: Navigation::new(world), drag: None }
    }

    pub fn show(&mut self, sight: &Sight<'_>, ui: &mut Ui, takes_keys: bool) -> Vec<Action> {
        let (area, density) = (ui.available_rect_before_wrap(), f64::from(ui.pixels_per_point()));
        let physical = |logical: Vec2| [logical.x, logical.y].map(|points| (f64::from(points) * density).round());
        let seconds = ui.input(|input| input.stable_dt).into();
        if self.navigation.update(
            physical(area.min.to_vec2()),
            physical(area.size().max(Vec2::splat(1.0))),
            density,
            seconds,
        ) {
            ui.ctx().request_repaint();
        }
        let response = ui.allocate_rect(area, Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "World"));
        if sight.shown().is_none() {
            return Vec::new();
        }
        self.navigate(sight, ui, &response);
        let mut commands = self.use_tool(sight, ui, &response);
        if takes_keys && !ui.ctx().text_edit_focused() {
            commands.extend(self.stamp(sight, ui, &response));
        }
        self.draw_marks(sight, ui, &response);
        self.minimap(ui);
        commands.into_iter().map(Action::Send).collect()
    }

    fn site_under(&self, point: Pos2) -> Option<Site> {
        self.navigation.site_at(pixel(point, &self.navigation.camera))
    }

    fn navigate(&mut self, sight: &Sight<'_>, ui: &Ui, response: &Response) {
        let (scroll, pinch, shift) =
            ui.input(|input| (input.smooth_scroll_delta().y, input.zoom_delta(), input.modifiers.shift));
        let factor = (f64::from(scroll) / SCROLL_TO_DOUBLE).exp2() * f64::from(pinch);
        if let Some(pointer) = response.hover_pos().filter(|_| factor != 1.0) {
            self.navigation.zoom_at(pixel(pointer, &self.navigation.camera), factor);
        }
        if response.dragged_by(PointerButton::Middle)
            || (response.dragged() && (shift || sight.controls.tool == Tool::Inspect))
        {
            self.navigation.pan(pixel(response.drag_delta().to_pos2(), &self.navigation.camera));
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        }
    }

    fn use_tool(&mut self, sight: &Sight<'_>, ui: &Ui, response: &Response) -> Vec<Command> {
        let (brushes, modifiers) = (sight.scenario.brushes(), ui.input(|input| input.modifiers));
        let site = response.interact_pointer_pos().and_then(|pointer| self.site_under(pointer));
        let stretches = self.follow_drags(ui, response.rect);
        let copying = matches!(sight.controls.tool, Tool::Brush(brush) if brushes[brush].role == Role::Copy);
        let picking = modifiers.command || (copying && sight.status.sample.is_none());

        let (Tool::Brush(in_hand), false, false) = (sight.controls.tool, picking, modifiers.shift) else {
            let pick = site.filter(|_| picking && sight.scenario.copying_brush().is_some()).map(Command::Pick);
            return [Command::Inspect(site)].into_iter().chain(pick).filter(|_| response.clicked()).collect();
        };
        let stroke = |(button, from, to)| {
            let brush = match button {
                PointerButton::Primary => in_hand,
                PointerButton::Secondary => brushes.iter().position(|brush| brush.role == Role::Erase)?,
                _ => return None,
            };
            let (width, sample) = (sight.controls.brush_width, sight.status.sample.as_deref().cloned());
            Some(Command::Edit(Edit::Stroke(Stroke { brush, from, to, width, sample })))
        };
        stretches.into_iter().filter_map(stroke).collect()
    }

    /// What was dragged over since the last frame. This reads the events themselves, since a slow frame can hold
    /// a whole drag, or several, and egui's responses keep only where the pointer ended.
    fn follow_drags(&mut self, ui: &Ui, area: Rect) -> Vec<(PointerButton, Site, Site)> {
        // The panels' edges can be grabbed from a little way inside the world.
        let area = area.shrink(ui.style().interaction.resize_grab_radius_side);
        let minimap = self.navigation.minimap().map_or(Rect::NOTHING, |map| viewport(&map));
        let is_on_world = |point: Pos2| {
            let is_covered = ui.ctx().layer_id_at(point).is_some_and(|layer| layer != ui.layer_id());
            area.contains(point) && !minimap.contains(point) && !is_covered
        };
        let (mut held, mut stretches) = (self.drag.take(), Vec::new());
        for event in ui.input(|input| input.events.clone()) {
            match (event, &mut held) {
                (Event::PointerButton { pos, button, pressed: true, .. }, None) if is_on_world(pos) => {
                    held = Some(Drag { button, pointer: pos, from: self.site_under(pos), has_painted: false });
                }
                (Event::PointerMoved(pos), Some(drag)) => drag.pointer = pos,
                (Event::PointerButton { pos, button, pressed: false, .. }, Some(drag)) if button == drag.button => {
                    stretches.extend(drag.stretch_to(self.site_under(pos)));
                    held = None;
                }
                _ => {}
            }
        }
        if let Some(drag) = &mut held {
            stretches.extend(drag.stretch_to(self.site_under(drag.pointer)));
        }
        self.drag = held.filter(|drag| ui.input(|input| input.pointer.button_down(drag.button)));
        stretches
    }

    /// A number key or a paste puts a pattern under the pointer, or in the middle of the view if that is elsewhere.
    fn stamp(&self, sight: &Sight<'_>, ui: &Ui, response: &Response) -> Vec<Command> {
        let stamps = sight.scenario.about().stamps.map_or(&[][..], |stamps| stamps.names());
        let pattern_of = |event: &Event| match event {
            Event::Paste(text) => crate::io::input::decode(text.as_bytes()),
            Event::Key { key, pressed: true, repeat: false, .. } => {
                Some((*stamps.get(key.name().parse::<usize>().ok()?.checked_sub(1)?)?).to_owned())
            }
            _ => None,
        };
        let hovered = response.hover_pos().and_then(|pointer| self.site_under(pointer));
        let Some(site) = hovered.or_else(|| self.site_under(response.rect.center())) else { return Vec::new() };
        let stamp = |pattern| Command::Edit(Edit::Stamp(pattern, site));
        ui.input(|input| input.events.iter().filter_map(pattern_of).map(stamp).collect())
    }

    fn draw_marks(&self, sight: &Sight<'_>, ui: &Ui, response: &Response) {
        let (camera, painter) = (&self.navigation.camera, ui.painter_at(response.rect));
        let site_side = (camera.zoom / camera.density) as f32;
        // White on black, so that a mark shows on any colour.
        let inks = [egui::Stroke::new(3.5, Color32::BLACK), egui::Stroke::new(1.5, Color32::WHITE)];
        if let Some(inspection) = sight.shown().and_then(|shown| shown.inspection.as_ref()) {
            let square = Rect::from_center_size(middle(inspection.site, camera), Vec2::splat(site_side.max(9.0)));
            inks.iter().for_each(|ink| _ = painter.rect_stroke(square, 0.0, *ink, StrokeKind::Middle));
        }
        if let (Tool::Brush(_), Some(site)) =
            (sight.controls.tool, response.hover_pos().and_then(|at| self.site_under(at)))
        {
            let radius = (sight.controls.brush_width as f32 * site_side / 2.0).max(2.0);
            inks.iter().for_each(|ink| _ = painter.circle_stroke(middle(site, camera), radius - ink.width / 2.0, *ink));
        }
    }

    /// The picture itself is a layer of the render pass. This is its frame, and its use for moving about.
    fn minimap(&mut self, ui: &Ui) {
        let Some(map) = self.navigation.minimap() else { return };
        let (frame, camera) = (viewport(&map), self.navigation.camera);
        let response = ui.interact(frame, ui.scope_id().with("minimap"), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Minimap"));
        if let Some(pointer) = response.interact_pointer_pos() {
            self.navigation.centre_on(map.world_point(pixel(pointer, &map)));
        }
        let corners = [viewport(&camera).min, viewport(&camera).max]
            .map(|corner| on_screen(camera.world_point(pixel(corner, &camera)), &map));
        let seen = Rect::from_two_pos(corners[0], corners[1]);
        let seen = Rect::from_center_size(seen.center(), seen.size().max(Vec2::splat(5.0))).intersect(frame);
        ui.painter().rect_stroke(frame, 0.0, (3.0, Color32::BLACK), StrokeKind::Outside);
        ui.painter().rect_stroke(frame, 0.0, (1.0, Color32::GRAY), StrokeKind::Outside);
        ui.painter().rect_stroke(seen, 0.0, (1.5, Color32::WHITE), StrokeKind::Middle);
    }
}
