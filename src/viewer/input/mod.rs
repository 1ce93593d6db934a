//! Input on its way to the panels: one press at a time, to whatever has the focus, and without the user's slips.

mod double_clicks;
mod focus;
mod swipes;

use egui::{Context, Event, FullOutput, RawInput, Ui};

pub use self::double_clicks::ignore_second_click;
pub use self::focus::{Focus, is_dismissed, is_pressed};
pub use self::swipes::scrolling;

pub fn install(context: &Context) {
    context.add_plugin(double_clicks::DoubleClicks::default());
    context.add_plugin(focus::LastFocus::default());
    context.add_plugin(swipes::Swipes::default());
}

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
    // A tap takes two passes, and Safari allows some things only in the frame in which the finger lifts.
    if passes.iter().flatten().any(|event| matches!(event, Event::PointerButton { pressed: false, .. })) {
        passes.push(Vec::new());
    }
    passes
}
