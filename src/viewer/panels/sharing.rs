//! Links that go out, and worlds that are offered.

use egui::{Color32, Context, Id, Key, Modal, Ui};

use crate::experiment::Source;
use crate::viewer::action::Action;
use crate::viewer::keys::Shortcut;
use crate::viewer::messages::Sharing;
use crate::viewer::widgets::{primary, set_dialog_width, spoken};

/// A world that opens only if the user says so.
pub struct Offer {
    pub question: &'static str,
    pub cost: String,
    pub source: Source,
}

/// Once it is answered, returns whether that was with the `first` button.
fn card(context: &Context, heading: &str, body: impl FnOnce(&mut Ui), first: Option<&str>, last: &str) -> Option<bool> {
    let modal = Modal::new(Id::unique("sharing")).show(context, |ui| {
        set_dialog_width(ui, 420.0);
        ui.heading(heading);
        ui.add_space(4.0);
        body(ui);
        ui.add_space(8.0);
        ui.horizontal(|ui| {
            let is_taken = first.is_some_and(|first| ui.add(primary(first)).clicked());
            let is_left = ui.add(egui::Button::new(last).min_size([60.0, 28.0].into())).clicked();
            (is_taken || is_left).then_some(is_taken)
        })
        .inner
    });
    let entered = context.input(|input| input.key_pressed(Key::Enter)).then_some(first.is_some());
    modal.inner.or(entered).or(modal.should_close().then_some(false))
}

impl Offer {
    /// Returns whether it stays open, and the answer.
    pub fn show(&self, context: &Context) -> (bool, Option<Action>) {
        let answer = card(context, self.question, |ui| _ = ui.label(&self.cost), Some("Open it"), "Not now");
        let action = |is_taken| if is_taken { Action::Accept(Box::new(self.source.clone())) } else { Action::Decline };
        (answer.is_none(), answer.map(action))
    }
}

/// Returns whether it stays open.
pub fn trouble(context: &Context, message: &str) -> bool {
    let body = |ui: &mut Ui| _ = ui.colored_label(Color32::LIGHT_RED, sentence(message));
    card(context, "This world cannot be opened", body, None, "Close").is_none()
}

fn sentence(message: &str) -> String {
    let (first, rest) = message.split_at(message.ceil_char_boundary(1));
    format!("{}{rest}", spoken(first))
}

pub fn words_on(sharing: &Sharing) -> &'static str {
    match sharing {
        Sharing::Link(_) => "It opens this very moment, with all that you have done to the world.",
        Sharing::TooLong => {
            "This world's history is too long for a link. A picture of it holds the same, and opens in the same way. \
             Send it as a file, since websites often strip pictures."
        }
        Sharing::Unlogged => "Not all of this world's edits are known, so no link can rebuild it. A snapshot holds it.",
    }
}

/// Returns whether it stays open, and the file that was asked for.
pub fn shared(context: &Context, sharing: &Sharing) -> (bool, Option<Action>) {
    let (heading, offer, shortcut) = match sharing {
        Sharing::Link(_) => ("The link is copied", "Copy again", None),
        Sharing::TooLong => ("Share it as a file", "Save a picture", Some(Shortcut::Screenshot)),
        Sharing::Unlogged => ("Share it as a file", "Save a snapshot", Some(Shortcut::Save)),
    };
    let body = |ui: &mut Ui| {
        ui.label(words_on(sharing));
        if let Sharing::Link(link) = sharing {
            ui.add(egui::TextEdit::singleline(&mut link.as_str()).desired_width(f32::INFINITY));
        }
    };
    let answer = card(context, heading, body, Some(offer), "Close");
    if let (Sharing::Link(link), Some(true)) = (sharing, answer) {
        context.copy_text(link.clone());
    }
    (answer.is_none(), shortcut.filter(|_| answer == Some(true)).map(Action::Shortcut))
}
