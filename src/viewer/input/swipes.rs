//! Scrolling by finger, whatever the finger comes down on.
//!
//! egui gives a drag to the widget under it, so a swipe would move a slider, or do nothing on a plot. Here a finger's
//! press in a scrolling area is held back until it shows its direction. Up or down, it becomes a turn of the wheel.

use egui::{Context, Event, LayerId, Plugin, Pos2, RawInput, Rect, ScrollArea, TouchPhase, Ui, Vec2};

/// A finger that has moved by fewer points may still be tapping.
const SLOP: f32 = 8.0;
/// The time in which a glide loses most of its speed, and the points a second at which it ends.
const GLIDE_SECONDS: f32 = 0.25;
const SLOWEST_GLIDE: f32 = 30.0;
/// A finger that has rested for so many seconds starts no glide.
const REST_SECONDS: f64 = 0.1;

#[derive(Default)]
enum Swipe {
    #[default]
    None,
    Undecided {
        press: Event,
        start: Pos2,
    },
    Tapped,
    Scrolling {
        y: f32,
        time: f64,
        speed: f32,
    },
    Gliding {
        speed: f32,
    },
}

#[derive(Default)]
pub(super) struct Swipes {
    /// The scrolling areas of the last pass.
    areas: Vec<(LayerId, Rect)>,
    swipe: Swipe,
    /// A tap's release, and what came after it. A slider would miss a press that ended in the same pass.
    deferred: Vec<Event>,
}

/// Shows an area that scrolls up and down.
pub fn scrolling<T>(ui: &mut Ui, area: ScrollArea, contents: impl FnOnce(&mut Ui) -> T) -> T {
    #[expect(clippy::disallowed_methods, reason = "this is the one place")]
    let shown = area.show(ui, contents);
    ui.ctx().with_plugin(|swipes: &mut Swipes| swipes.areas.push((ui.layer_id(), shown.inner_rect)));
    shown.inner
}

fn wheel(phase: TouchPhase, down: f32) -> Event {
    let (unit, source) = (egui::MouseWheelUnit::Point, egui::MouseWheelSource::Trackpad);
    Event::MouseWheel { unit, delta: Vec2::new(0.0, down), phase, source, modifiers: egui::Modifiers::NONE }
}

impl Swipe {
    /// The next state, with what egui is to be told. The pointer stays where the swipe began, and so over its area.
    fn after(self, event: Event, starts_swipe: bool, now: f64) -> (Self, Vec<Event>) {
        match (self, &event) {
            (Self::None | Self::Gliding { .. }, &Event::PointerButton { pos, pressed: true, .. }) if starts_swipe => {
                (Self::Undecided { press: event, start: pos }, vec![Event::PointerMoved(pos)])
            }
            (Self::Undecided { press, start }, &Event::PointerMoved(pos)) => match pos - start {
                way if way.length() < SLOP => (Self::Undecided { press, start }, Vec::new()),
                way if way.x.abs() > way.y.abs() => (Self::None, vec![press]),
                way => {
                    let turn = vec![wheel(TouchPhase::Start, 0.0), wheel(TouchPhase::Move, way.y)];
                    (Self::Scrolling { y: pos.y, time: now, speed: 0.0 }, turn)
                }
            },
            (Self::Undecided { press, .. }, Event::PointerButton { pressed: false, .. }) => (Self::Tapped, vec![press]),
            (Self::Scrolling { y, time, speed }, &Event::PointerMoved(pos)) => {
                let speed = if now > time { (speed + (pos.y - y) / (now - time) as f32) / 2.0 } else { speed };
                (Self::Scrolling { y: pos.y, time: now, speed }, vec![wheel(TouchPhase::Move, pos.y - y)])
            }
            (Self::Scrolling { time, speed, .. }, Event::PointerButton { pressed: false, .. }) => {
                (Self::Gliding { speed: if now - time < REST_SECONDS { speed } else { 0.0 } }, Vec::new())
            }
            (gliding @ Self::Gliding { .. }, Event::PointerGone) => (gliding, Vec::new()),
            (Self::Gliding { .. }, Event::PointerMoved(_) | Event::PointerButton { pressed: true, .. })
            | (_, Event::Touch { phase: TouchPhase::Cancel, .. }) => (Self::None, vec![event]),
            (unchanged, _) => (unchanged, vec![event]),
        }
    }
}

impl Plugin for Swipes {
    fn debug_name(&self) -> &'static str {
        "swipes"
    }

    fn input_hook(&mut self, context: &Context, input: &mut RawInput) {
        let (before, was_touching) = context.input(|last| (last.time, last.any_touches()));
        let (now, areas) = (input.time.unwrap_or(before), std::mem::take(&mut self.areas));
        let is_finger = was_touching || input.events.iter().any(|event| matches!(event, Event::Touch { .. }));
        let scrolls = |point: Pos2| {
            let on_top = context.layer_id_at(point).unwrap_or_else(LayerId::background);
            areas.iter().any(|(layer, area)| *layer == on_top && area.contains(point))
        };
        let mut events = [std::mem::take(&mut self.deferred), std::mem::take(&mut input.events)].concat().into_iter();
        while let Some(event) = events.next() {
            let starts_swipe = is_finger && matches!(event, Event::PointerButton { pos, .. } if scrolls(pos));
            let (swipe, told) = std::mem::take(&mut self.swipe).after(event.clone(), starts_swipe, now);
            self.swipe = swipe;
            input.events.extend(told);
            if let Swipe::Tapped = self.swipe {
                (self.swipe, self.deferred) = (Swipe::None, std::iter::once(event).chain(&mut events).collect());
            }
        }
        if let Swipe::Gliding { speed } = &mut self.swipe {
            let seconds = (now - before) as f32;
            *speed *= (-seconds / GLIDE_SECONDS).exp();
            if speed.abs() < SLOWEST_GLIDE {
                self.swipe = Swipe::None;
                input.events.push(Event::PointerGone);
            } else {
                input.events.push(wheel(TouchPhase::Move, *speed * seconds));
            }
        }
    }

    fn on_end_pass(&mut self, ui: &mut Ui) {
        if matches!(self.swipe, Swipe::Gliding { .. }) || !self.deferred.is_empty() {
            ui.ctx().request_repaint();
        }
    }
}
