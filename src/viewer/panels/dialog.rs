//! Whatever is in front of the world and has to be answered.

use std::time::Duration;

use egui::{Context, Id, Modal};

use super::files::FileDialog;
use super::menu;
use super::new_world::NewWorld;
use super::questions::{self, Answer};
use super::sharing::{self, Offer};
use super::what_if::WhatIf;
use crate::viewer::action::{Action, Discard, ViewState};
use crate::viewer::messages::Sharing;
use crate::viewer::model_panels::{CellEditor, EditorAction};

pub enum Dialog {
    /// The menu, as the first thing that is seen.
    Welcome,
    Menu,
    Help,
    /// It is shown by [`cell_editor`], as its state outlasts it.
    CellEditor,
    NewWorld(Box<NewWorld>),
    WhatIf(Box<WhatIf>),
    File(Box<FileDialog>),
    Confirm(Discard),
    Offer(Box<Offer>),
    Shared(Sharing),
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
    pub fn lets_keys_through(&self) -> bool {
        matches!(self, Self::Help)
    }

    pub fn holds_the_world(&self) -> bool {
        !matches!(self, Self::Help | Self::Welcome)
    }

    /// What the dialog says, if it is one that comes unasked.
    #[cfg(page)]
    pub fn words(&self) -> Option<String> {
        match self {
            Self::Offer(offer) => Some(format!("{} {}", offer.question, offer.cost)),
            Self::Shared(sharing) => Some(sharing::words_on(sharing).to_owned()),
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
            Self::Help => (questions::help(state, context), Vec::new()),
            Self::CellEditor => (true, Vec::new()),
            Self::NewWorld(dialog) => one(dialog.show(state, context)),
            Self::WhatIf(dialog) => one(dialog.show(state, context)),
            Self::File(dialog) => one(dialog.show(context)),
            Self::Offer(offer) => one(offer.show(context)),
            Self::Shared(sharing) => one(sharing::shared(context, sharing)),
            Self::Trouble(message) => (sharing::trouble(context, message), Vec::new()),
            Self::Confirm(_) | Self::Saving { .. } => {
                let (staying, action) = self.settle(state, context);
                return (staying, Vec::from_iter(action));
            }
        };
        (stays.then_some(self), actions)
    }

    /// For those that hold something that would throw the world away.
    fn settle(self, state: &ViewState<'_>, context: &Context) -> (Option<Self>, Option<Action>) {
        match self {
            Self::Confirm(discard) => match questions::confirm(context, &discard) {
                None => (Some(Self::Confirm(discard)), None),
                Some(Answer::SaveFirst) => (None, Some(Action::SaveFirst(discard))),
                Some(Answer::Discard) => (None, Some(Action::GoAhead(discard))),
                Some(Answer::Cancel) => (None, None),
            },
            Self::Saving { then, commands } if state.status.requests_done >= commands => {
                (None, state.shown().is_some_and(|shown| shown.is_safe).then_some(Action::GoAhead(then)))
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
    let is_closed = modal.should_close();
    modal.inner.or(is_closed.then_some(EditorAction::Close))
}
