//! A small dialog with a few answers.

use egui::{Context, Id, Key, Modal, Ui};

use crate::viewer::input;
use crate::viewer::widgets::{primary, set_dialog_width, spoken};

pub enum Answer {
    /// A position among the choices.
    Chosen(usize),
    /// The last button, Esc, or a click outside.
    Left,
}

/// Enter takes the first of the `choices`, or with none, leaves.
pub fn show(
    context: &Context,
    heading: &str,
    body: impl FnOnce(&mut Ui),
    choices: &[&str],
    leave: &str,
) -> Option<Answer> {
    let modal = Modal::new(Id::unique("card")).show(context, |ui| {
        set_dialog_width(ui, 420.0);
        ui.heading(heading);
        ui.add_space(4.0);
        body(ui);
        ui.add_space(8.0);
        let buttons = |ui: &mut Ui| {
            let plain = |words: &str| egui::Button::new(words.to_owned()).min_size([60.0, 28.0].into());
            let mut answer = None;
            for (position, words) in choices.iter().enumerate() {
                if ui.add(if position == 0 { primary(*words) } else { plain(words) }).clicked() {
                    answer = Some(Answer::Chosen(position));
                }
            }
            ui.add(plain(leave)).clicked().then_some(Answer::Left).or(answer)
        };
        ui.horizontal_wrapped(buttons).inner
    });
    let by_enter = if choices.is_empty() { Answer::Left } else { Answer::Chosen(0) };
    let by_key =
        input::is_pressed(context, Key::Enter).then_some(by_enter).or(modal.should_close().then_some(Answer::Left));
    modal.inner.or(by_key)
}

/// An error's message, with a capital.
pub fn sentence(message: &str) -> String {
    let (first, rest) = message.split_at(message.ceil_char_boundary(1));
    format!("{}{rest}", spoken(first))
}
