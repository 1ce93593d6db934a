//! Taking input one press at a time.

use egui::{Context, Event, FullOutput, RawInput, Ui};

/// A slow frame can hold a click on a field, a word and Enter. egui would take them all at once, and the keys would go
/// to whatever had the focus before. So the panels are run after each press, and once more for what that opened.
pub fn run(context: &Context, mut input: RawInput, mut panels: impl FnMut(&mut Ui)) -> FullOutput {
    let mut output = FullOutput::default();
    for events in passes(std::mem::take(&mut input.events)) {
        output.append(context.run_ui(RawInput { events, ..input.take() }, &mut panels));
    }
    output
}

pub fn is_press(event: &Event) -> bool {
    matches!(
        event,
        Event::Key { pressed: true, repeat: false, .. } | Event::PointerButton { pressed: true, .. } | Event::Paste(_)
    )
}

pub fn passes(events: Vec<Event>) -> Vec<Vec<Event>> {
    let (mut passes, mut is_due) = (vec![Vec::new()], false);
    for event in events {
        // A key's letter comes just after it, and in a browser so does the touch that made a press.
        if is_due && !matches!(event, Event::Text(_) | Event::Touch { .. }) {
            passes.extend([Vec::new(), Vec::new()]);
            is_due = false;
        }
        is_due |= is_press(&event) || matches!(event, Event::PointerButton { .. });
        passes.last_mut().into_iter().zip([event]).for_each(|(pass, event)| pass.push(event));
    }
    passes
}
