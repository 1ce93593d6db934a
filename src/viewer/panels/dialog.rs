//! Whatever is in front of the world and has to be answered.

use std::time::Duration;

use egui::Context;

use super::files::FileDialog;
use super::menu;
use super::new_world::NewWorld;
use super::questions::{self, Answer};
use crate::model::Scenario;
use crate::viewer::action::{Action, Discard, Sight};

pub enum Dialog {
    Menu,
    Help,
    NewWorld(Box<NewWorld>),
    File(Box<FileDialog>),
    Confirm(Discard),
    /// Waits until this many commands have been carried out, the last of them a save. If that failed, the world stays.
    Saving {
        then: Discard,
        commands: u64,
    },
}

impl Dialog {
    pub fn new_world(like: &Scenario) -> Self {
        Self::NewWorld(Box::new(NewWorld::like(like)))
    }

    pub fn open_file() -> Self {
        Self::File(Box::new(FileDialog::to_open()))
    }

    pub fn save_file(name: String, then: Option<Discard>) -> Self {
        Self::File(Box::new(FileDialog::to_save(name, then)))
    }

    pub fn lets_keys_through(&self) -> bool {
        matches!(self, Self::Help)
    }

    pub fn holds_the_world(&self) -> bool {
        !matches!(self, Self::Help)
    }

    /// Returns itself if it stays open.
    pub fn show(mut self, sight: &Sight<'_>, context: &Context) -> (Option<Self>, Option<Action>) {
        let (stays, action) = match &mut self {
            Self::Menu => menu::show(sight, context),
            Self::Help => (questions::help(sight, context), None),
            Self::NewWorld(dialog) => dialog.show(sight, context),
            Self::File(dialog) => dialog.show(context),
            Self::Confirm(_) | Self::Saving { .. } => return self.settle(sight, context),
        };
        (stays.then_some(self), action)
    }

    /// For those that hold something that would throw the world away.
    fn settle(self, sight: &Sight<'_>, context: &Context) -> (Option<Self>, Option<Action>) {
        match self {
            Self::Confirm(discard) => match questions::confirm(context) {
                None => (Some(Self::Confirm(discard)), None),
                Some(Answer::SaveFirst) => (None, Some(Action::SaveFirst(discard))),
                Some(Answer::Discard) => (None, Some(Action::GoAhead(discard))),
                Some(Answer::Cancel) => (None, None),
            },
            Self::Saving { then, commands } if sight.status.commands_done >= commands => {
                (None, (!sight.has_unsaved_edits).then_some(Action::GoAhead(then)))
            }
            waiting => {
                context.request_repaint_after(Duration::from_millis(50));
                (Some(waiting), None)
            }
        }
    }
}
