//! When a pane's world goes to My worlds, and with what.
//!
//! An edit is written at once, as the timeline alone. The thumbnail follows once the world rests, and so does a
//! snapshot if that would spare enough computing.

use std::collections::HashMap;
use std::time::Duration;

use web_time::Instant;

use super::kept::{Kept, State};
use super::{Pane, Worker};
use crate::Result;
use crate::io::my_worlds::KeptWorld;
use crate::machine::tasks;
use crate::sim::Id;
use crate::viewer::keeper::{Change, Job};

/// A world that has run in front of the user for so long counts as touched.
const WATCHED_AFTER: Duration = Duration::from_secs(10);
/// The least time between two writes, besides this many times what packing the timeline took.
const WRITE_GAP: Duration = Duration::from_millis(100);
const PACKING_SHARE: u32 = 20;
/// A running world is written this often, and one that stands still gets its thumbnail after this long.
const RUNNING_GAP: Duration = Duration::from_secs(5);
const REST: Duration = Duration::from_secs(1);
/// A running world takes a snapshot once that spares this share of its whole run, or at most so many seconds,
const SPARED_SHARE: f64 = 0.125;
const MOST_SPARED_SECONDS: f64 = 120.0;
/// and it spends no more than one part in this many of its time on them.
const SNAPSHOT_SHARE: f64 = 50.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Activity {
    Running,
    Resting,
    /// The world is about to be closed or replaced.
    Leaving,
}

#[derive(Clone, Copy, PartialEq)]
enum Write {
    Timeline,
    /// With a thumbnail, and a snapshot if one is worth its cost.
    Everything,
}

impl Kept {
    /// Takes note of the world's state, and says what is to be written next, and when.
    fn next_write(&mut self, state: State, activity: Activity, can_be_read: bool) -> Option<(Instant, Write)> {
        let now = Instant::now();
        if self.seen.0 != state {
            self.seen = (state, now);
        }
        let has_been_watched = self.watched_since.is_some_and(|since| since.elapsed() >= WATCHED_AFTER);
        self.is_touched |=
            state.last_edit != self.opened.last_edit || has_been_watched && activity == Activity::Running;
        let has_changed = self.written.is_some() || state.cursor != self.opened.cursor;
        if !(self.is_touched && has_changed || self.was_costly) {
            return None;
        }
        let is_urgent =
            |written: State| written != state && (activity != Activity::Running || written.is_edited(state));
        let timeline = self.written.is_none_or(is_urgent).then_some(self.next_timeline);
        let everything = (can_be_read && self.pictured != Some(state)).then(|| match activity {
            _ if self.thumbnail.is_empty() && self.pictured.is_none() && self.written.is_some() => now,
            Activity::Running => self.pictured_at + RUNNING_GAP,
            Activity::Resting => self.seen.1 + REST,
            Activity::Leaving => now,
        });
        match (timeline, everything.map(|due| due.max(self.retry_at))) {
            (_, Some(_)) if activity == Activity::Leaving => Some((now, Write::Everything)),
            (Some(_), _) if activity == Activity::Leaving => Some((now, Write::Timeline)),
            (Some(first), second) if second.is_none_or(|second| first < second) => Some((first, Write::Timeline)),
            (_, second) => second.map(|due| (due, Write::Everything)),
        }
    }

    fn wants_snapshot(&self, world: &KeptWorld, pane: &Pane, activity: Activity, least: Duration) -> bool {
        let cost = self.seconds_for_snapshot(pane);
        let mut worth_it = least.as_secs_f64() * cost.max(1.0);
        if activity == Activity::Running {
            let share_of_run = (SPARED_SHARE * world.seconds_in_all()).min(MOST_SPARED_SECONDS);
            worth_it = worth_it.max(share_of_run).max(SNAPSHOT_SHARE * cost);
        }
        world.seconds_to_open() > worth_it
    }
}

impl Worker {
    /// Writes whatever is due, and notes when to look again.
    pub(super) fn keep_worlds(&mut self) {
        // A hidden page may be closed without another word.
        let activity = if self.is_still() || tasks::is_hidden() { Activity::Resting } else { Activity::Running };
        self.next_keeping = (0..self.panes.len()).filter_map(|position| self.keep_world(position, activity)).min();
        self.shared.status().edits_taken = self.edits_done;
    }

    /// For the worlds of those panes that `is_leaving` picks.
    pub(super) fn keep_before_leaving(&mut self, is_leaving: impl Fn(&Pane) -> bool) {
        for position in 0..self.panes.len() {
            if is_leaving(&self.panes[position]) {
                self.keep_world(position, Activity::Leaving);
                // Nothing more will be written of it, so nothing may wait for that.
                let item = self.panes[position].playback.timeline.item;
                self.kept.get_mut(&item).into_iter().for_each(|kept| kept.unwritten = None);
            }
        }
    }

    /// Makes an edit. Where that cuts off a world's future, the item keeps that future, and the world gets a new one.
    pub(super) fn keeping_futures(&mut self, edit: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let mut branches = HashMap::new();
        for Pane { playback, .. } in &self.panes {
            let kept = self.kept.get(&playback.timeline.item);
            let kept = kept.filter(|kept| kept.has_future(playback, self.config.worth_a_snapshot));
            branches.extend(kept.map(|kept| (playback.timeline.item, kept.forked(&playback.timeline))));
        }
        self.keep_before_leaving(|pane| branches.contains_key(&pane.playback.timeline.item));
        edit(self)?;
        for timeline in self.panes.iter_mut().map(|pane| &mut pane.playback.timeline) {
            if let Some(branch) = branches.remove(&timeline.item) {
                timeline.item = Id::fresh();
                self.kept.insert(timeline.item, branch);
            }
        }
        Ok(())
    }

    pub(super) fn touch(&mut self) {
        for pane in &self.panes {
            self.kept.get_mut(&pane.playback.timeline.item).into_iter().for_each(|kept| kept.is_touched = true);
        }
    }

    pub(super) fn flush(&mut self) {
        self.keep_before_leaving(|_| true);
        self.shared.status().edits_taken = self.edits_done;
        let _ = self.keeper.unbounded_send(Job::Flush);
    }

    /// Returns when it next has something to write.
    fn keep_world(&mut self, position: usize, activity: Activity) -> Option<Instant> {
        let is_in_front = self.subscriptions.look.is_some_and(|look| !look.is_backdrop) && !self.pacer.is_paused();
        let playback = &self.panes[position].playback;
        let (id, can_be_read) = (playback.timeline.item, playback.has_arrived() && !tasks::is_hidden());
        let state = State::of(&playback.timeline, self.saved.cursors.contains(&playback.timeline.wanted));
        let kept = self.kept.get_mut(&id)?;
        if is_in_front && can_be_read {
            kept.watched_since.get_or_insert_with(Instant::now);
        }
        kept.was_costly |= can_be_read && state.cursor == kept.opened.cursor && playback.ran.1 >= WATCHED_AFTER;
        let Some((due, write)) = kept.next_write(state, activity, can_be_read) else {
            kept.unwritten = None;
            return None;
        };
        if kept.written.is_none_or(|written| written.is_edited(state)) {
            kept.unwritten.get_or_insert_with(|| self.shared.unwritten());
        }
        if due > Instant::now() && !(tasks::is_hidden() && write == Write::Timeline) {
            return Some(due);
        }
        self.write_world(position, state, activity, write);
        self.kept.get_mut(&id)?.next_write(state, activity, can_be_read).map(|(due, _)| due)
    }

    fn write_world(&mut self, position: usize, state: State, activity: Activity, write: Write) {
        let pane = &mut self.panes[position];
        let id = pane.playback.timeline.item;
        let Some(kept) = self.kept.get_mut(&id) else { return };
        kept.follow(&pane.playback);
        let (mut snapshot, least) = (None, self.config.worth_a_snapshot);
        if write == Write::Everything {
            (kept.pictured, kept.pictured_at) = (Some(state), Instant::now());
            kept.take_thumbnail(pane, &self.subscriptions);
            if kept.wants_snapshot(&kept.outline(&pane.playback.timeline), pane, activity, least) {
                self.shared.publish(|status| status.busy = Some("Keeping the world".to_owned()));
                snapshot = Some(kept.take_snapshot(pane, &self.config.store).map_err(|error| error.to_string()));
                self.shared.publish(|status| status.busy = None);
            }
        }
        let started = Instant::now();
        let item = kept.item(pane, &self.config.registry);
        (kept.written, kept.next_timeline) =
            (Some(state), Instant::now() + WRITE_GAP + PACKING_SHARE * started.elapsed());
        // An undo or a rewind can leave a long run with no snapshot, until the next is taken.
        let seconds = item.world().map_or(0.0, KeptWorld::seconds_to_open);
        let mut unwritten = kept.unwritten.take();
        if write == Write::Timeline && activity != Activity::Leaving && seconds > 2.0 * MOST_SPARED_SECONDS {
            kept.unwritten = Some(self.shared.unwritten());
            if seconds.is_infinite() {
                return;
            }
        } else if snapshot.is_some() {
            unwritten.get_or_insert_with(|| self.shared.unwritten());
        }
        let change = Change { snapshot, is_saved: state.is_saved, ..Change::new(id, item, unwritten) };
        let _ = self.keeper.unbounded_send(Job::Keep(change.into()));
    }
}
