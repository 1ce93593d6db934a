//! What the tool in hand does to the world.

use egui::{Event, PointerButton, Pos2, Response, Ui};

use super::Scene;
use super::geometry::{clipped, nearest_site, viewport};
use crate::model::{Brush, Role, Stroke};
use crate::sim::Command;
use crate::viewer::action::{Action, Tab, Tool, ViewState};
use crate::viewer::messages::{Edit, Request};
use crate::world::{Rect, Site, Size};

/// A click finds a cell within so many logical pixels, and no more than so many sites.
const REACH: f64 = 8.0;
/// A strike is so many brushes wide.
const STRIKE_WIDTH: u32 = 6;
/// A finger paints only once it has been down for so long, or is lifted, since a second may be coming to pinch.
const LONE_FINGER_SECONDS: f64 = 0.15;

/// A button that went down on the world, and is still held. Its points are the world's, and may lie outside it.
pub struct Drag {
    button: PointerButton,
    /// The drag goes on in this pane, wherever the pointer is.
    pane: usize,
    pointer: Pos2,
    first: [f64; 2],
    /// Where the next stretch begins.
    from: [f64; 2],
    has_painted: bool,
    /// When it went down.
    since: f64,
}

/// A part of a drag.
struct Stretch {
    button: PointerButton,
    first: [f64; 2],
    from: [f64; 2],
    to: [f64; 2],
    is_first: bool,
}

impl Drag {
    /// What is left to paint, with the pointer over `to`.
    fn stretch_to(&mut self, to: [f64; 2]) -> Option<Stretch> {
        let (from, is_first) = (std::mem::replace(&mut self.from, to), !std::mem::replace(&mut self.has_painted, true));
        let has_moved = from.map(f64::floor) != to.map(f64::floor);
        (is_first || has_moved).then_some(Stretch { button: self.button, first: self.first, from, to, is_first })
    }
}

impl Stretch {
    /// Where the drag began, for a tool that acts once.
    fn click(&self, world: Size) -> Option<Site> {
        clipped(self.first, self.first, world).map(|[site, _]| site).filter(|_| self.is_first)
    }
}

pub fn width_of(brush: &Brush, chosen: u32) -> u32 {
    if brush.role == Role::Strike { (STRIKE_WIDTH * chosen).min(Stroke::WIDEST) } else { chosen }
}

impl Scene {
    pub(super) fn use_tool(&mut self, state: &ViewState<'_>, ui: &Ui, response: &Response) -> Vec<Action> {
        let (modifiers, stretches) = (ui.input(|input| input.modifiers), self.follow_drags(ui, response.rect));
        if !stretches.is_empty() && state.controls.tool != Tool::Inspect {
            // The world must not slide under a tool.
            self.navigation.stop_following();
        }
        let copying = state.brush().is_some_and(|brush| brush.role == Role::Copy);
        let picking = modifiers.command || (copying && state.hand.sample.is_none());
        let primary = || stretches.iter().filter(|it| it.button == PointerButton::Primary);
        match state.controls.tool {
            tool if tool == Tool::Inspect || picking || modifiers.shift => self.inspect(state, response, picking),
            Tool::Brush(in_hand) => {
                let now = ui.input(|input| input.time);
                stretches.iter().filter_map(|stretch| self.stroke(state, in_hand, stretch, now)).collect()
            }
            Tool::Select => {
                let select = |stretch: &Stretch| {
                    let [first, to] =
                        [stretch.first, stretch.to].map(|point| nearest_site(point, self.navigation.world));
                    let [width, height] = [first.x.abs_diff(to.x) + 1, first.y.abs_diff(to.y) + 1];
                    let selection =
                        (first != to).then(|| Rect::new(first.x.min(to.x), first.y.min(to.y), width, height));
                    Action::control(move |controls| controls.selection = selection)
                };
                primary().map(select).collect()
            }
            _ => {
                let stamp = |it: &Stretch| {
                    let site = it.click(self.navigation.world)?;
                    Some(Command::Stamp { pattern: state.hand.stamp.as_ref()?.pattern.clone(), site })
                };
                primary().filter_map(stamp).map(|it| Action::Edit(Edit::Command(it))).collect()
            }
        }
    }

    fn inspect(&self, state: &ViewState<'_>, response: &Response, picking: bool) -> Vec<Action> {
        let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) else { return Vec::new() };
        let (Some(site), Some(pane)) = (self.site_under(pointer), self.pane_under(pointer)) else {
            return vec![Action::Send(Request::StopInspecting)];
        };
        let camera = self.navigation.camera;
        let reach = (REACH * camera.density / camera.zoom).min(REACH) as u32;
        let mut actions = vec![
            Action::control(move |controls| {
                (controls.focus, controls.tab, controls.shows_sheet) = (pane, Tab::Cell, true)
            }),
            Action::Send(Request::Inspect { site, reach }),
        ];
        actions.extend((picking && state.scenario.copying_brush().is_some()).then_some(Action::Send(Request::Pick)));
        actions
    }

    fn stroke(&mut self, state: &ViewState<'_>, in_hand: usize, stretch: &Stretch, now: f64) -> Option<Action> {
        let is_ground = matches!(state.brush()?.role, Role::Ground(_) | Role::ClearGround);
        let eraser = if is_ground { Role::ClearGround } else { Role::Erase };
        let brush = match stretch.button {
            PointerButton::Primary => in_hand,
            PointerButton::Secondary => state.brushes.iter().position(|brush| brush.role == eraser)?,
            _ => return None,
        };
        let (role, width) = (state.brushes[brush].role, width_of(&state.brushes[brush], state.controls.brush_width));
        let [from, to] = if role == Role::Strike {
            let site = stretch.click(self.navigation.world)?;
            self.flash(site, width, now);
            [site; 2]
        } else {
            clipped(stretch.from, stretch.to, self.navigation.world)?
        };
        let sample = state.hand.sample.clone().filter(|_| role == Role::Copy);
        Some(Action::Edit(Edit::Command(Command::Stroke(Stroke { brush, from, to, width, sample }))))
    }

    /// What was dragged over since the last frame. This reads the events themselves, since egui's responses tell a
    /// drag from a click only once it has gone some way.
    fn follow_drags(&mut self, ui: &Ui, area: egui::Rect) -> Vec<Stretch> {
        let minimap = self.minimap_camera().map_or(egui::Rect::NOTHING, |map| viewport(&map));
        let (mut held, mut stretches) = (self.drag.take(), Vec::new());
        let is_on_world = |point: Pos2| {
            let is_covered = ui.ctx().layer_id_at(point).is_some_and(|layer| layer != ui.layer_id());
            area.contains(point) && self.pane_under(point).is_some() && !minimap.contains(point) && !is_covered
        };
        let (now, is_touch, is_pinching) =
            ui.input(|input| (input.time, input.any_touches(), input.multi_touch().is_some()));
        if is_pinching {
            return stretches;
        }
        for event in ui.input(|input| input.events.clone()) {
            match (event, &mut held) {
                (Event::PointerButton { pos, button, pressed: true, .. }, None) if is_on_world(pos) => {
                    let pane = self.pane_under(pos).unwrap_or(0);
                    let first = self.point_under(pos, pane);
                    held =
                        Some(Drag { button, pane, pointer: pos, first, from: first, has_painted: false, since: now });
                }
                (Event::PointerMoved(pos), Some(drag)) => drag.pointer = pos,
                (Event::PointerButton { pos, button, pressed: false, .. }, Some(drag)) if button == drag.button => {
                    stretches.extend(drag.stretch_to(self.point_under(pos, drag.pane)));
                    held = None;
                }
                _ => {}
            }
        }
        // Waiting for one pass spares a quick drag a dab of its own at its start.
        let is_fresh = ui.input(|input| input.pointer.any_pressed());
        match &mut held {
            Some(drag) if is_fresh || is_touch && now - drag.since < LONE_FINGER_SECONDS => ui.ctx().request_repaint(),
            Some(drag) => stretches.extend(drag.stretch_to(self.point_under(drag.pointer, drag.pane))),
            None => {}
        }
        self.drag = held.filter(|drag| ui.input(|input| input.pointer.button_down(drag.button)));
        stretches
    }

    /// A number key puts a pattern under the pointer, or in the middle of the view if that is elsewhere.
    pub(super) fn stamp(&self, state: &ViewState<'_>, ui: &Ui, response: &Response) -> Vec<Action> {
        let stamps = state.scenario.about().stamps.map_or(&[][..], |stamps| stamps.names());
        let pattern_of = |event: &Event| match event {
            Event::Key { key, pressed: true, repeat: false, modifiers, .. } if !modifiers.command && !modifiers.alt => {
                Some((*stamps.get(key.name().parse::<usize>().ok()?.checked_sub(1)?)?).to_owned())
            }
            _ => None,
        };
        let hovered = response.hover_pos().and_then(|pointer| self.site_under(pointer));
        let Some(site) = hovered.or_else(|| self.middle_site()) else { return Vec::new() };
        let stamp = |pattern| Action::Edit(Edit::Command(Command::Stamp { pattern, site }));
        ui.input(|input| input.events.iter().filter_map(pattern_of).map(stamp).collect())
    }
}
