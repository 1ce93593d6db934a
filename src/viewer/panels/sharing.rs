//! Links that go out, and worlds that are offered.

use egui::{Color32, Context, Ui};

use super::card::{self, Answer};
use crate::viewer::action::Action;
use crate::viewer::keys::Shortcut;
use crate::viewer::messages::Sharing;
use crate::viewer::widgets;

/// A world that opens only if the user says so.
pub struct Offer {
    pub question: &'static str,
    pub words: String,
    pub verb: &'static str,
    /// It is taken by the answer.
    pub accept: Option<Action>,
}

/// Whether the clipboard has taken a link. A browser may refuse, and says so only later.
#[derive(Clone, Copy, PartialEq)]
pub enum Copying {
    Pending,
    Done,
    Refused,
}

impl Offer {
    /// Returns whether it stays open, and the answer.
    pub fn show(&mut self, context: &Context) -> (bool, Option<Action>) {
        match card::show(context, self.question, |ui| _ = ui.label(&self.words), &[self.verb], "Not now") {
            None => (true, None),
            Some(Answer::Chosen(_)) => (false, self.accept.take()),
            Some(Answer::Left) => (false, matches!(self.accept, Some(Action::Accept(_))).then_some(Action::Decline)),
        }
    }
}

/// Returns whether it stays open.
pub fn trouble(context: &Context, message: &str) -> bool {
    let body = |ui: &mut Ui| widgets::message(ui, &card::sentence(message), Color32::LIGHT_RED);
    card::show(context, "This world cannot be opened", body, &[], "Close").is_none()
}

/// Whether a click on the link can lead someone else to a site.
fn has_public_site(link: &str) -> bool {
    let Some((_, address)) = link.split_once("://") else { return false };
    !["localhost:", "localhost/", "127.", "[::1]"].iter().any(|own| address.starts_with(own))
}

/// A heading, and what stands under it.
pub fn words_on(sharing: &Sharing, copying: Copying) -> (&'static str, String) {
    let link = match sharing {
        Sharing::Link(link) => link,
        Sharing::TooLong => {
            let words = "This world's history is too long for a link. A picture of it holds the same, and opens in the \
                         same way. Send it as a file, since websites often strip pictures.";
            return ("Share it as a file", words.to_owned());
        }
        Sharing::Unlogged => {
            let words = "Not all of this world's edits are known, so no link can rebuild it. A snapshot holds it.";
            return ("Share it as a file", words.to_owned());
        }
    };
    let mut words = "It opens this very moment, with all that you have done to the world.".to_owned();
    if !has_public_site(link) {
        words += " It names no site that others can reach, so they must paste it into their own cellarium. A picture \
                  holds the same.";
    }
    match copying {
        Copying::Pending => ("A link to this moment", words),
        Copying::Done => ("The link is copied", words),
        Copying::Refused => {
            let advice = if cfg!(page) { "Try Copy, or take it from the address bar." } else { "Try Copy." };
            ("The link is not copied", format!("The clipboard refused it. {advice} {words}"))
        }
    }
}

/// Returns whether it stays open, and what was asked for.
pub fn shared(context: &Context, sharing: &Sharing, copying: Copying) -> (bool, Option<Action>) {
    let (heading, words) = words_on(sharing, copying);
    let body = |ui: &mut Ui| {
        ui.label(words);
        if let Sharing::Link(link) = sharing {
            ui.add(egui::TextEdit::singleline(&mut link.as_str()).desired_width(f32::INFINITY));
        }
    };
    let choices: &[&str] = match sharing {
        Sharing::Link(_) => &["Copy", "Save a picture"],
        Sharing::TooLong => &["Save a picture"],
        Sharing::Unlogged => &["Save a snapshot"],
    };
    match (card::show(context, heading, body, choices, "Close"), sharing) {
        (None, _) => (true, None),
        (Some(Answer::Left), _) => (false, None),
        (Some(Answer::Chosen(0)), Sharing::Link(link)) => (true, Some(Action::Copy(link.clone()))),
        (Some(_), Sharing::Unlogged) => (false, Some(Action::Shortcut(Shortcut::Save))),
        (Some(_), _) => (false, Some(Action::Shortcut(Shortcut::Screenshot))),
    }
}
