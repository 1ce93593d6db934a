//! The app's part in My worlds: keeping matches and designs, opening items, and asking before anything is lost.

use super::App;
use crate::Result;
use crate::error::refuse;
use crate::io::my_worlds::{Content, Item, Key, Listed, Thumbnail};
use crate::sim::Id;
use crate::viewer::action::{Action, Discard};
use crate::viewer::keeper::Job;
use crate::viewer::messages::{Opened, Request, Topic};
use crate::viewer::model_panels::Resumable;
use crate::viewer::panels::{Dialog, Offer};
use crate::world::Fingerprint;

/// An item to offer, once My worlds has been read.
pub enum Sought {
    /// What a page was showing before it was reloaded.
    #[cfg_attr(not(page), allow(dead_code, reason = "a window is never reloaded"))]
    Item(Key),
    /// The latest that began as this link.
    Link(Fingerprint),
}

fn take_item(work: &mut dyn Resumable, content: fn(String) -> Content) -> Option<(Id, Item)> {
    let draft = work.take_changes()?;
    let mut item = Item::new(draft.model, draft.title, draft.summary, content(draft.text));
    (item.is_passing, item.thumbnail) = (draft.is_finished, Thumbnail::of(&draft.picture));
    Some((work.id()?, item))
}

impl App {
    pub(super) fn keep_drafts(&mut self) {
        let of_game = self.game.as_mut().and_then(|game| take_item(&mut **game, Content::Match));
        let of_editors = self.cell_editors.values_mut().filter_map(|editor| take_item(&mut **editor, Content::Design));
        of_game.into_iter().chain(of_editors).for_each(|(id, item)| self.worker.keep(id, item, || {}));
    }

    pub fn seek_in_my_worlds(&mut self, sought: Sought) {
        self.sought.push(sought);
        self.worker.ask_keeper(Job::List);
    }

    pub(super) fn offer_what_was_sought(&mut self) {
        let is_it = |sought: &Sought, listed: &Listed| match sought {
            Sought::Item(key) => listed.key == *key,
            Sought::Link(link) => listed.readable().is_some_and(|item| item.link == Some(*link)),
        };
        let sought = std::mem::take(&mut self.sought);
        let found =
            sought.iter().rev().find_map(|sought| self.status.my_worlds.iter().find(|listed| is_it(sought, listed)));
        if let Some((key, item)) = found.and_then(|listed| Some((listed.key.clone(), listed.readable()?))) {
            let words = format!("{}: {}. It stays in My worlds, in the menu.", item.heading(), item.summary);
            let (question, accept) = ("Carry on where you left off?", Some(Action::OpenKept(key)));
            self.dialogs.push(Dialog::Offer(Box::new(Offer { question, words, verb: "Open it", accept })));
        }
    }

    /// The item of the match, the rules that are being typed, or the world that is in front.
    #[cfg(page)]
    pub fn item_in_front(&self) -> Option<&Key> {
        let typing = self.rules.unapplied_draft().filter(|_| self.has_editor_open());
        let id = if self.is_playing { self.game.as_ref()?.id()? } else { typing.unwrap_or(self.shown()?.item) };
        self.status.my_worlds.iter().find(|listed| listed.holder == Some(id)).map(|listed| &listed.key)
    }

    fn holder_of(&self, key: &Key) -> Option<Id> {
        self.status.my_worlds.iter().find(|listed| listed.key == *key)?.holder
    }

    /// A world that is open already only comes to the front, and so keeps its undo and its plots.
    pub(super) fn open_kept(&mut self, key: Key) {
        self.dialogs.clear();
        match self.status.worlds.iter().position(|shown| Some(shown.item) == self.holder_of(&key)) {
            Some(position) => (self.controls.focus, self.is_playing) = (position, false),
            None => self.worker.ask_keeper(Job::Open(key)),
        }
    }

    pub(super) fn delete_kept(&mut self, key: Key) {
        self.holder_of(&key).into_iter().for_each(|item| self.worker.send(Request::Deleted(item)));
        self.worker.ask_keeper(Job::Delete(key));
    }

    pub(super) fn take_opened(&mut self, opened: Box<Opened>) {
        if let Err(error) = self.resume(opened) {
            self.report_error(Topic::Opening, &error);
            self.greet_if_idle();
        }
    }

    fn resume(&mut self, opened: Box<Opened>) -> Result<()> {
        let (config, item) = (&self.worker.config, &opened.item);
        let panels = config.registry.model_panels(&item.model);
        match (&item.content, &panels.game, &panels.editor_entry) {
            (Content::World(_), ..) => {
                self.is_playing = false;
                self.pause_for_opening();
                self.ask_before(Discard::Request(Request::Reopen(opened)));
            }
            (Content::Match(text), Some(game), _) => {
                let mut playing = (game.start)();
                playing.resume(opened.id, text)?;
                (self.game, self.is_playing) = (Some(playing), true);
            }
            (Content::Design(text), _, Some(entry)) => {
                let model = config.registry.find(&item.model)?.about().name;
                self.cell_editors.entry(model).or_insert_with(entry.open).resume(opened.id, text)?;
                if self.shown().is_none_or(|shown| shown.scenario.model() != model) {
                    let scenario = Box::new(config.suited(config.registry.scenario(model)?));
                    self.act(Action::Start { scenario, make_room: false });
                }
                self.is_playing = false;
                self.dialogs.insert(0, Dialog::CellEditor(model));
            }
            (Content::Rules(rules), ..) => self.resume_rules(opened.id, &item.model, rules)?,
            _ => refuse!("{} belongs to another program", item.heading()),
        }
        Ok(())
    }

    /// Asks before discarding something, but only if it could not be had back.
    pub(super) fn ask_before(&mut self, discard: Discard) {
        let is_beyond_undo =
            self.shown().is_some_and(|shown| shown.span.is_none() && (!shown.is_safe || self.has_unsaved_edits()));
        self.dialogs.retain(|dialog| !matches!(dialog, Dialog::Confirm(..) | Dialog::Keeping(_)));
        match discard {
            Discard::Quit if self.shown().is_none() && !self.worker.has_work_at_risk() => self.quitting = true,
            Discard::Request(_) if !is_beyond_undo => self.act(Action::GoAhead(discard)),
            Discard::Quit | Discard::Request(Request::Open { .. } | Request::Reopen(_)) => {
                self.dialogs.push(Dialog::Keeping(discard));
                self.send_speed();
                self.worker.send(Request::Flush);
            }
            Discard::Request(_) => {
                let why = "It has not been saved, and it is too large for undo".to_owned();
                self.dialogs.push(Dialog::Confirm(discard, why));
            }
        }
    }

    /// Goes on with what waited for My worlds to be up to date.
    pub(super) fn leave_or_ask(&mut self) {
        let waiting = self.dialogs.extract_if(.., |dialog| matches!(dialog, Dialog::Keeping(_))).last();
        let Some(Dialog::Keeping(discard)) = waiting else { return };
        let is_edit_waiting = self.status.edits_taken != self.worker.edits_sent;
        let of_edit = || is_edit_waiting.then(|| "An edit is still waiting for the world to catch up".to_owned());
        match self.status.unkept.clone().or_else(of_edit) {
            Some(why) => self.dialogs.push(Dialog::Confirm(discard, why)),
            None => self.act(Action::GoAhead(discard)),
        }
    }
}
