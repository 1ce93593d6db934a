//! The second click of a double click, which would land on whatever the first has put in its place.

use std::time::Duration;

use egui::{Context, Event, Plugin, Pos2, RawInput, Ui};

/// Two clicks are a double click if they are no further apart than this, in seconds and in points.
const SECONDS: f64 = 0.5;
const REACH: f32 = 16.0;

struct Click {
    at: Pos2,
    time: f64,
    ignores_second: bool,
}

#[derive(Default)]
pub(super) struct DoubleClicks {
    /// It is forgotten once a second click is too late, or the pointer has moved on.
    first: Option<Click>,
    /// Set from a press that was dropped until its release.
    is_dropping: bool,
    /// The time of the latest frame.
    time: f64,
}

/// For a widget whose click changes what lies under the pointer, or must not be repeated by a slip.
pub fn ignore_second_click(context: &Context) {
    context.with_plugin(|clicks: &mut DoubleClicks| clicks.first.iter_mut().for_each(|it| it.ignores_second = true));
}

impl DoubleClicks {
    fn lets_through(&mut self, event: &Event) -> bool {
        if let Event::PointerMoved(pos) | Event::PointerButton { pos, .. } = event {
            self.first.take_if(|first| first.at.distance(*pos) > REACH);
        }
        match *event {
            Event::PointerButton { pressed: true, .. } => {
                self.is_dropping = self.first.as_ref().is_some_and(|first| first.ignores_second);
                self.first.take_if(|_| !self.is_dropping);
                !self.is_dropping
            }
            Event::PointerButton { .. } if std::mem::take(&mut self.is_dropping) => false,
            Event::PointerButton { pos, .. } => {
                self.first.get_or_insert(Click { at: pos, time: self.time, ignores_second: false });
                true
            }
            _ => true,
        }
    }
}

impl Plugin for DoubleClicks {
    fn debug_name(&self) -> &'static str {
        "double clicks"
    }

    fn input_hook(&mut self, context: &Context, input: &mut RawInput) {
        let now = input.time.unwrap_or_else(|| context.input(|last| last.time) + f64::from(input.predicted_dt));
        if now > self.time {
            // Events have no times of their own. These came some time after the last frame, however long ago that was.
            self.first.take_if(|first| self.time - first.time >= SECONDS);
            self.time = now;
        }
        input.events.retain(|event| self.lets_through(event));
    }

    fn on_end_pass(&mut self, ui: &mut Ui) {
        if self.first.as_ref().is_some_and(|first| first.ignores_second && self.time - first.time < SECONDS) {
            ui.ctx().request_repaint_after(Duration::from_secs_f64(SECONDS / 4.0));
        }
    }
}
