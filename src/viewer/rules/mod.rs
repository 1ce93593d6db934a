//! The text of the running model file, as the user changes it. `panels/rules.rs` shows it, and `app/rules.rs` applies it.

#[cfg(desktop)]
pub mod following;
pub mod highlight;

use std::ops::Range;

use crate::Error;
use crate::files::input;
use crate::io::my_worlds::{Content, Item, KeptRules, Thumbnail};
use crate::model::rewriting::first_change;
use crate::model::{About, file};
use crate::sim::Id;

/// The text is checked once the typing has paused for so many seconds.
const PAUSE_SECONDS: f64 = 0.7;

/// What the editor's panel asks for.
pub enum RulesAction {
    Type(String),
    Apply,
    Restart,
    Compare,
    Save,
    /// Shows the running text again.
    Revert,
    /// Shows the user's text again.
    BringBack,
}

/// Why the editor's text does not run.
pub struct Mistake {
    pub message: String,
    /// In bytes of the text.
    pub span: Option<Range<usize>>,
    /// Changes whenever the panel should scroll to it. `None` for one that was found during the typing.
    pub serial: Option<Id>,
}

/// Text that the user has typed. Each is an item in My worlds.
struct Draft {
    id: Id,
    text: String,
}

/// A draft is never dropped before it is in My worlds, so nothing that replaces the editor's text can lose it.
#[derive(Default)]
pub struct RulesEditor {
    /// The model file that the world has.
    running: Option<&'static About>,
    text: String,
    /// Set if the user has typed in this text.
    draft: Option<Id>,
    /// The draft that the editor showed before this text.
    set_aside: Option<Draft>,
    pub mistake: Option<Mistake>,
    check_at: Option<f64>,
}

impl RulesEditor {
    pub fn text(&self) -> &str {
        &self.text
    }

    fn running_text(&self) -> &'static str {
        self.running.and_then(About::text).unwrap_or_default()
    }

    pub fn is_applied(&self) -> bool {
        self.text == self.running_text()
    }

    /// The draft in the editor, if the world does not run it.
    pub fn unapplied_draft(&self) -> Option<Id> {
        self.draft.filter(|_| !self.is_applied())
    }

    pub fn can_bring_back(&self) -> bool {
        self.is_applied() && self.set_aside.is_some()
    }

    /// Notes the model that the world now has. Typing that is not yet applied stays, unless this is another file.
    pub fn follow(&mut self, about: &'static About) {
        let is_same_file = self.running.is_some_and(|running| running.name == about.name);
        if is_same_file && about.text() == Some(self.running_text()) {
            return;
        }
        let is_typing = is_same_file && self.unapplied_draft().is_some();
        self.running = Some(about);
        if !is_same_file {
            (self.draft, self.set_aside) = (None, None);
        }
        if !is_typing {
            self.revert();
        }
    }

    pub fn revert(&mut self) {
        self.show(self.running_text());
    }

    pub fn bring_back(&mut self) {
        if let Some(text) = self.set_aside.as_ref().map(|draft| draft.text.clone()) {
            self.show(&text);
        }
    }

    /// Shows what another program has saved, unless that would interrupt the user's own typing.
    #[cfg(desktop)]
    pub fn take_saved(&mut self, text: &str) {
        if self.unapplied_draft().is_none() {
            self.show(text);
        }
    }

    /// Takes up a draft from My worlds, for a world that has or is about to have the model `about`.
    pub fn resume(&mut self, about: &'static About, id: Id, text: &str) {
        self.follow(about);
        self.show(text);
        self.draft = Some(id);
    }

    /// Puts in a text that the user has not just typed.
    fn show(&mut self, text: &str) {
        if self.text == text {
            return;
        }
        let returning = self.set_aside.take_if(|draft| draft.text == text).map(|draft| draft.id);
        let earlier = std::mem::replace(&mut self.text, text.to_owned());
        if let Some(id) = std::mem::replace(&mut self.draft, returning) {
            self.set_aside = Some(Draft { id, text: earlier });
        }
        (self.mistake, self.check_at) = (None, Some(0.0));
    }

    /// Returns the item that keeps the new text.
    pub fn take_typed(&mut self, typed: String, now: f64) -> Option<(Id, Item)> {
        // Pasted text may have other line endings, and a mistake's place must be the same here as in the model.
        self.text = input::decode(typed.as_bytes()).unwrap_or(typed);
        (self.mistake, self.check_at) = (None, Some(now + PAUSE_SECONDS));
        let (about, running) = (self.running?, self.running_text());
        let summary = match self.is_applied() {
            true => format!("The text of {}", about.name),
            false => format!("The text of {}, with {}", about.name, first_change(running, &self.text)),
        };
        let rules = KeptRules { text: self.text.clone(), running: running.to_owned() };
        let mut item = Item::new(about.name, format!("Rules of {}", about.stem()), summary, Content::Rules(rules));
        item.thumbnail = Thumbnail::of(&highlight::miniature(&self.text));
        Some((*self.draft.get_or_insert_with(Id::fresh), item))
    }

    /// Looks for a mistake if that is due. Otherwise it returns the seconds until it will be.
    pub fn check_if_due(&mut self, now: f64) -> Option<f64> {
        if self.check_at.take_if(|at| *at <= now).is_some() && !self.is_applied() {
            let found = file::check(&self.text).err();
            self.mistake = found.map(|error| Mistake { message: error.to_string(), span: error.span(), serial: None });
        }
        self.check_at.map(|at| at - now)
    }

    /// Shows an error that is about the editor's text.
    pub fn point_out(&mut self, error: &Error) {
        self.point_at(error.to_string(), error.span());
    }

    pub fn point_at(&mut self, message: String, span: Option<Range<usize>>) {
        (self.mistake, self.check_at) = (Some(Mistake { message, span, serial: Some(Id::fresh()) }), None);
    }
}
