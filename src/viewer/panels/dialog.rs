//! Whatever is in front of the world and has to be answered.

use std::path::PathBuf;
use std::time::Duration;

use egui::{Context, Id, Key, Modal};

use super::card::{self, Answer};
use super::files::FileDialog;
use super::my_worlds::{self, Naming};
use super::new_world::NewWorld;
use super::sharing::{self, Copying, Offer};
use super::what_if::WhatIf;
use super::{help, menu, picture};
use crate::viewer::action::{Action, Discard, ViewState};
use crate::viewer::input;
use crate::viewer::messages::Sharing;
use crate::viewer::model_panels::{CellEditor, EditorAction};
use crate::viewer::widgets::with_key;

pub enum Dialog {
    /// The menu, as the first thing that is seen.
    Welcome,
    Menu,
    Help,
    /// That of this model. It is shown by [`cell_editor`], as its state outlasts it.
    CellEditor(&'static str),
    NewWorld(Box<NewWorld>),
    WhatIf(Box<WhatIf>),
    File(Box<FileDialog>),
    /// With why it would be lost.
    Confirm(Discard, String),
    /// Waits for My worlds to be brought up to date.
    Keeping(Discard),
    Naming(Naming),
    Deleting(crate::io::my_worlds::Key),
    Offer(Box<Offer>),
    Shared(Sharing, Copying),
    /// A picture that holds no world.
    Picture(PathBuf),
    /// Why a link did not open.
    #[cfg_attr(not(page), allow(dead_code, reason = "a desktop says that in its terminal"))]
    Trouble(String),
    /// Waits until this many commands have been carried out, the last of them a save. If that failed, the world stays.
    Saving {
        then: Discard,
        commands: u64,
    },
}

impl Dialog {
    pub fn holds_the_world(&self) -> bool {
        !matches!(self, Self::Help | Self::Welcome)
    }

    /// What the dialog says, if it is one that comes unasked.
    #[cfg(page)]
    pub fn words(&self) -> Option<String> {
        match self {
            Self::Offer(offer) => Some(format!("{} {}", offer.question, offer.words)),
            Self::Shared(sharing, copying) => {
                let (heading, words) = sharing::words_on(sharing, *copying);
                Some(format!("{heading}. {words}"))
            }
            Self::Trouble(message) => Some(message.clone()),
            _ => None,
        }
    }

    /// Returns itself if it stays open. `is_playing` is set where closing it leads back to a game.
    pub fn show(mut self, state: &ViewState<'_>, context: &Context, is_playing: bool) -> (Option<Self>, Vec<Action>) {
        let one = |(stays, action): (bool, Option<Action>)| (stays, Vec::from_iter(action));
        let (stays, actions) = match &mut self {
            Self::Welcome => menu::show(state, context, menu::Behind::NewWorld),
            Self::Menu => menu::show(state, context, if is_playing { menu::Behind::Game } else { menu::Behind::World }),
            Self::Help => (help::show(state, context), Vec::new()),
            Self::CellEditor(_) | Self::Keeping(_) => (true, Vec::new()),
            Self::Naming(naming) => one(naming.show(state, context)),
            Self::Deleting(key) => one(my_worlds::confirm_deletion(state, context, key)),
            Self::NewWorld(dialog) => one(dialog.show(state, context)),
            Self::WhatIf(dialog) => one(dialog.show(state, context)),
            Self::File(dialog) => one(dialog.show(context)),
            Self::Offer(offer) => one(offer.show(context)),
            Self::Shared(sharing, copying) => one(sharing::shared(context, sharing, *copying)),
            Self::Picture(path) => one(picture::show(state, context, path)),
            Self::Trouble(message) => (sharing::trouble(context, message), Vec::new()),
            Self::Confirm(..) | Self::Saving { .. } => {
                let (staying, action) = self.settle(state, context);
                return (staying, Vec::from_iter(action));
            }
        };
        (stays.then_some(self), actions)
    }

    /// For those that hold something that would throw the world away.
    fn settle(self, state: &ViewState<'_>, context: &Context) -> (Option<Self>, Option<Action>) {
        match self {
            Self::Confirm(discard, why) => {
                let question = if let Discard::Quit = discard { "Quit, and lose it?" } else { "Lose this world?" };
                let [lose, cancel] =
                    [("Discard", "D"), ("Cancel", "Esc")].map(|(verb, key)| with_key(context, verb, key));
                let answer = card::show(
                    context,
                    question,
                    |ui| _ = ui.label(format!("{why}.")),
                    &["Save first", &lose],
                    &cancel,
                );
                match answer.or(input::is_pressed(context, Key::D).then_some(Answer::Chosen(1))) {
                    None => (Some(Self::Confirm(discard, why)), None),
                    Some(Answer::Chosen(0)) => (None, Some(Action::SaveFirst(discard))),
                    Some(Answer::Chosen(_)) => (None, Some(Action::GiveUp(discard))),
                    Some(Answer::Left) => (None, None),
                }
            }
            Self::Saving { then, commands } if state.status.requests_done >= commands => {
                (None, state.shown().is_some_and(|shown| shown.is_safe).then_some(Action::Leave(then)))
            }
            waiting => {
                context.request_repaint_after(Duration::from_millis(50));
                (Some(waiting), None)
            }
        }
    }
}

pub fn cell_editor(state: &ViewState<'_>, context: &Context, cell_editor: &mut dyn CellEditor) -> Option<EditorAction> {
    let modal = Modal::new(Id::unique("cell editor")).show(context, |ui| cell_editor.show(ui, state.scenario));
    let is_closed = input::is_dismissed(&modal);
    modal.inner.or(is_closed.then_some(EditorAction::Close))
}
