//! What the window shows, as data, so that a test or a script can find a widget by name and wait without sleeping.

use std::time::Duration;

use egui::{Context, Event, FullOutput, Key, RawInput, ViewportId};
use serde::Serialize;

/// As of the last frame. `docs/testing.md` says how to ask for it.
#[derive(Default, Serialize)]
pub struct Automation {
    frames: u64,
    /// How often Insert has been pressed. It does nothing else, so it can mark the end of some input.
    marks: usize,
    /// Whether the world has done all that it was asked to, that has been drawn, and no panel is still moving.
    settled: bool,
    /// Each name with the west, north, east and south edges of its widget, in points.
    widgets: Vec<(String, [f64; 4])>,
}

impl Automation {
    pub fn start(context: &Context) -> Self {
        context.enable_accesskit();
        Self::default()
    }

    pub fn note_input(&mut self, input: &RawInput) {
        let is_mark =
            |event: &&Event| matches!(event, Event::Key { key: Key::Insert, pressed: true, repeat: false, .. });
        self.marks += input.events.iter().filter(is_mark).count();
    }

    pub fn note_frame(&mut self, output: &FullOutput, is_world_done: bool) {
        let is_moving =
            output.viewport_output.get(&ViewportId::ROOT).is_some_and(|it| it.repaint_delay == Duration::ZERO);
        self.frames += 1;
        self.settled = is_world_done && !is_moving;
        let Some(tree) = &output.platform_output.accesskit_update else { return };
        let node = |id| tree.nodes.iter().find(|(known, _)| *known == id).map(|(_, node)| node);
        let widget = |it: &egui::accesskit::Node| {
            let name = it.label().or_else(|| node(*it.labelled_by().first()?)?.value())?;
            it.bounds().map(|edges| (name.to_owned(), [edges.x0, edges.y0, edges.x1, edges.y1]))
        };
        self.widgets = tree.nodes.iter().filter_map(|(_, node)| widget(node)).collect();
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}
