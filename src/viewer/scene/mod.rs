//! The part of the window that shows the world, or several side by side under one camera.

mod geometry;
mod marks;
mod pointer;

use egui::{Color32, CursorIcon, PointerButton, Pos2, Rect, Response, Sense, StrokeKind, Ui, Vec2};

#[cfg(test)]
pub use self::geometry::middle;
use self::geometry::{HEADER_HEIGHT, on_screen, pixel, viewport};
use self::pointer::Drag;
use super::action::{Action, Tool, ViewState};
use super::input::Focus;
use super::messages::{PaneStatus, Request};
use super::navigation::Navigation;
use crate::model::Scenario;
use crate::model::rewriting::first_change;
use crate::render::Camera;
use crate::text;
use crate::world::{Site, Size};

/// Points of scrolling that double the zoom.
const SCROLL_TO_DOUBLE: f64 = 160.0;

pub struct Scene {
    /// For the first pane. The others differ only in where they are.
    pub navigation: Navigation,
    panes: Vec<Rect>,
    drag: Option<Drag>,
    /// Where something has just landed, how wide, and when.
    impact: Option<(Site, u32, f64)>,
}

impl Scene {
    pub fn new(world: Size) -> Self {
        Self { navigation: Navigation::new(world), panes: Vec::new(), drag: None, impact: None }
    }

    pub fn show(&mut self, state: &ViewState<'_>, ui: &mut Ui) -> Vec<Action> {
        let (area, density) = (ui.available_rect_before_wrap(), f64::from(ui.pixels_per_point()));
        let sides = Vec2::new(self.navigation.world.width() as f32, self.navigation.world.height() as f32);
        self.panes = geometry::panes(area, state.status.worlds.len(), sides);
        let physical = |logical: Vec2| [logical.x, logical.y].map(|points| (f64::from(points) * density).round());
        let (corner, extent) = (self.panes[0].min.to_vec2(), self.panes[0].size().max(Vec2::splat(1.0)));
        if self.navigation.update(physical(corner), physical(extent), density, ui.input(|input| input.stable_dt).into())
        {
            ui.ctx().request_repaint();
        }
        let response = ui.allocate_rect(area, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "World"));
        if state.shown().is_none() {
            return Vec::new();
        }
        self.navigate(state, ui, &response);
        let mut actions = Vec::new();
        if state.is_world_in_front {
            actions = self.use_tool(state, ui, &response);
            if Focus::of(ui.ctx()) != Focus::Text {
                actions.extend(self.stamp(state, ui, &response));
            }
        } else {
            self.drag = None;
        }
        self.draw_marks(state, ui, &response);
        if self.panes.len() > 1 {
            let headers = state.status.worlds.iter().zip(&self.panes).enumerate();
            actions.extend(headers.filter_map(|(at, (shown, pane))| header(state, ui, at, shown, *pane)));
        }
        self.minimap(ui);
        actions
    }

    /// One for each pane.
    pub fn cameras(&self) -> impl Iterator<Item = Camera> {
        let camera = self.navigation.camera;
        self.panes.iter().map(move |pane| Camera { corner: pixel(pane.min, &camera).map(f64::round), ..camera })
    }

    pub fn minimap_camera(&self) -> Option<Camera> {
        self.navigation.minimap().filter(|_| self.panes.len() == 1)
    }

    fn middle_site(&self) -> Option<Site> {
        self.site_under(self.panes.first()?.center())
    }

    pub fn flash(&mut self, site: Site, width: u32, now: f64) {
        self.impact = Some((site, width, now));
    }

    fn pane_under(&self, point: Pos2) -> Option<usize> {
        self.panes.iter().position(|pane| pane.contains(point))
    }

    /// The pixel that matches `point` in the first pane.
    fn pixel_under(&self, point: Pos2) -> Option<[f64; 2]> {
        let pane = self.pane_under(point).or((self.panes.len() == 1).then_some(0))?;
        Some(pixel(point - (self.panes[pane].min - self.panes[0].min), &self.navigation.camera))
    }

    /// The point of the world under `point`, were that pane to reach so far.
    fn point_under(&self, point: Pos2, pane: usize) -> [f64; 2] {
        let offset = self.panes.get(pane).map_or(Vec2::ZERO, |pane| pane.min - self.panes[0].min);
        self.navigation.camera.world_point(pixel(point - offset, &self.navigation.camera))
    }

    fn site_under(&self, point: Pos2) -> Option<Site> {
        self.navigation.site_at(self.pixel_under(point)?)
    }

    fn navigate(&mut self, state: &ViewState<'_>, ui: &Ui, response: &Response) {
        let (scroll, pinch, shift) =
            ui.input(|input| (input.smooth_scroll_delta().y, input.zoom_delta(), input.modifiers.shift));
        let factor = (f64::from(scroll) / SCROLL_TO_DOUBLE).exp2() * f64::from(pinch);
        let is_on_world = |fingers: &egui::MultiTouchInfo| {
            let is_covered = ui.ctx().layer_id_at(fingers.start_pos).is_some_and(|layer| layer != ui.layer_id());
            response.rect.contains(fingers.start_pos) && !is_covered
        };
        let fingers = ui.input(egui::InputState::multi_touch).filter(is_on_world);
        let pivot = fingers.map(|fingers| fingers.center_pos).or(response.hover_pos());
        fingers.inspect(|it| self.navigation.pan(pixel(it.translation_delta.to_pos2(), &self.navigation.camera)));
        if let Some(pixel) = pivot.filter(|_| factor != 1.0).and_then(|at| self.pixel_under(at)) {
            self.navigation.zoom_at(pixel, factor);
        }
        if fingers.is_some() {
            return;
        }
        if response.dragged_by(PointerButton::Middle)
            || (response.dragged() && (shift || state.controls.tool == Tool::Inspect))
        {
            self.navigation.pan(pixel(response.drag_delta().to_pos2(), &self.navigation.camera));
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        }
    }

    /// The picture itself is a layer of the render pass. This is its frame, and its use for moving about.
    fn minimap(&mut self, ui: &Ui) {
        let Some(map) = self.minimap_camera() else { return };
        let (frame, camera) = (viewport(&map), self.navigation.camera);
        let response = ui.interact(frame, ui.scope_id().with("minimap"), Sense::CLICK | Sense::DRAG);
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

fn header(state: &ViewState<'_>, ui: &mut Ui, position: usize, shown: &PaneStatus, pane: Rect) -> Option<Action> {
    let strip = Rect::from_min_max(pane.min - Vec2::new(0.0, HEADER_HEIGHT), pane.right_top());
    ui.painter().rect_filled(strip, 0.0, ui.visuals().panel_fill);
    let layout = egui::Layout::right_to_left(egui::Align::Center);
    let mut ui = ui.new_child(
        egui::UiBuilder::new().id_salt(position).max_rect(strip.shrink2(Vec2::new(4.0, 0.0))).layout(layout),
    );
    let keep = ui.button(format!("Keep {}", position + 1)).on_hover_text("Go on with this world alone");
    let cells = shown.statistics.as_ref().map_or(0, |statistics| statistics.population());
    let label = what_differs(&shown.scenario, &state.status.worlds);
    let title =
        egui::Button::selectable(state.controls.focus == position, format!("{label}: {} cells", text::grouped(cells)));
    let title = ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| ui.add(title.truncate())).inner;
    let focus = title
        .on_hover_text("Show this world's figures")
        .clicked()
        .then(|| Action::control(move |it| it.focus = position));
    keep.clicked().then_some(Action::Send(Request::Keep(position))).or(focus)
}

/// What sets a world apart from those beside it, as they are now.
fn what_differs(scenario: &Scenario, all: &[PaneStatus]) -> String {
    let mut parts = Vec::new();
    let text_of = |shown: &PaneStatus| shown.scenario.about().text();
    if let Some((first, own)) = all.first().and_then(text_of).zip(scenario.about().text())
        && all.iter().any(|other| text_of(other) != Some(first))
    {
        parts.push(if own == first { "the first rules".to_owned() } else { first_change(first, own) });
    }
    // Under another text, a world may lack a parameter.
    let differences = all.iter().flat_map(|other| {
        let both = [&scenario.parameters, &other.scenario.parameters];
        both[0].differences(both[1]).filter(move |slot| both.iter().all(|it| it.value(slot.parameter.name).is_some()))
    });
    for slot in differences {
        let part = format!("{slot} = {:.24}", scenario.parameters.held(slot).to_string());
        if !parts.contains(&part) {
            parts.push(part);
        }
    }
    if all.first().is_some_and(|first| first.scenario.seed() != scenario.seed()) {
        parts.push("another seed".to_owned());
    }
    match parts.is_empty() {
        true if all.iter().any(|other| other.scenario.seed() != scenario.seed()) => "the first seed".to_owned(),
        true => "the same rules".to_owned(),
        false => parts.join(", "),
    }
}
