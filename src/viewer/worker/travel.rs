//! Putting other worlds in the present ones' place: opening, undoing, rewinding and forking.

use std::sync::atomic::Ordering;

use super::course::{self, Course, Origin};
use super::journey::Journey;
use super::keyframes::Occasion;
use super::pace::Pace;
use super::{Showing, Worker};
use crate::error::refuse;
use crate::experiment::{Source, Watcher};
use crate::io::Scratch;
use crate::sim::{Command, Id, Simulation};
use crate::viewer::messages::{Edit, Shared};
use crate::{Error, Result, text};

/// Where each of the worlds that stand side by side is.
pub type Moment = Vec<Course>;

const MOST_UNDOS: usize = 100;

/// Shows how far a picture's world has been rebuilt.
struct Rebuilding<'a>(&'a Shared, u64);

impl Watcher for Rebuilding<'_> {
    fn begin(&mut self, _: &str, _: &Simulation, end: u64) {
        self.1 = end;
    }

    fn note(&mut self, message: &str) {
        self.0.tell(message.to_owned());
    }

    fn carry_on(&mut self, world: &Simulation) -> bool {
        let (done, all) = (text::grouped(world.tick()), text::grouped(self.1));
        self.0.publish(|status| status.busy = Some(format!("Rebuilding: tick {done} of {all}")));
        !self.0.closing.load(Ordering::Relaxed)
    }
}

fn command_for(edit: &Edit, world: &Simulation) -> Result<Command> {
    match edit {
        Edit::Command(command) => Ok(command.clone()),
        Edit::Set { name, given } => Command::setting(world.scenario(), name, given),
    }
}

impl Worker {
    pub(super) fn can_rewind(&self) -> bool {
        self.panes.iter().all(|pane| self.keyframes.has_room_for(pane.journey.world.scenario()))
    }

    fn present(&self) -> Moment {
        self.panes.iter().map(|pane| pane.journey.course.clone()).collect()
    }

    pub(super) fn consider_keyframes(&mut self, occasion: Occasion) -> Result<()> {
        self.panes.iter_mut().try_for_each(|pane| self.keyframes.consider(&mut pane.journey, occasion))
    }

    /// If `work` succeeds, the moment before it can be had back.
    fn undoably(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.consider_keyframes(Occasion::Leaving)?;
        let before = Some(self.present()).filter(|present| !present.is_empty() && self.can_rewind());
        work(self)?;
        self.past.extend(before);
        self.past.drain(..self.past.len().saturating_sub(MOST_UNDOS));
        self.future.clear();
        Ok(())
    }

    /// The present worlds stay unless they have to make room.
    fn start(&mut self, source: &Source, make_room: bool) -> Result<Simulation> {
        self.while_busy("Building the world", |this| {
            let (processor, options) = (this.outfit.processor.clone(), this.outfit.options.clone());
            let start = |this: &Self| source.start_in(processor.clone(), &options, &mut Rebuilding(&this.shared, 0));
            let bytes = |scenario: &crate::Scenario| scenario.bytes(&processor, options.band_rows);
            let present = this.panes.first().map(|pane| bytes(pane.journey.world.scenario()));
            let is_no_larger = |present| bytes(&source.scenario).is_ok_and(|wanted| wanted <= present);
            let may_replace = present.transpose()?.is_some_and(|present| make_room || is_no_larger(present));
            match start(this) {
                Err(Error::TooLarge(_)) if may_replace => {
                    source.verify()?;
                    this.panes.clear();
                    this.shared.publish(|status| status.worlds.clear());
                    // The device lets go of memory only when it next finishes something.
                    this.gpu.finish(this.gpu.encoder())?;
                    start(this)
                }
                outcome => outcome,
            }
        })
    }

    fn showing(&self, journey: Journey) -> Showing {
        let addon = self.outfit.registry.addon(journey.world.scenario().model());
        Showing::new(journey, addon)
    }

    /// A world that is made by running another is shown on its way, and can be rewound to its beginning.
    pub(super) fn open(&mut self, source: Source, make_room: bool) -> Result<()> {
        let replay = source.plain_replay();
        let mut source = replay.as_ref().map_or(source, |replay| replay.timeline.origin.clone().into());
        self.undoably(|this| {
            let started = web_time::Instant::now();
            let world = this.start(&source, make_room)?;
            source.scenario.seed = Some(world.seed());
            let mut course = Course::from(Origin { serial: Id::fresh(), source, tick: world.tick(), temporary: None });
            replay.iter().for_each(|replay| course.take_on(replay));
            this.saved.add(&course);
            (this.promise, this.chase) = (replay.map(|replay| (course.wanted, replay)), Pace::flat_out());
            let journey = Journey { debt: started.elapsed(), ..Journey::new(world, course.beginning(), course) };
            (this.panes, this.has_had_a_world) = (vec![this.showing(journey)], true);
            Ok(())
        })?;
        self.check_promise()
    }

    pub(super) fn halt(&mut self) {
        for journey in self.panes.iter_mut().map(Showing::change) {
            journey.course.wanted = journey.at;
        }
    }

    /// Each world sets out from the nearest place that it is at, or can be put at. They arrive over the time to come.
    fn go(&mut self, moment: Moment) -> Result<()> {
        self.consider_keyframes(Occasion::Leaving)?;
        let mut fresh = Vec::new();
        for (position, course) in moment.iter().enumerate() {
            let at = self.panes.get(position).map(|pane| pane.journey.at).filter(|at| course.passes(*at));
            let keyframe = self.keyframes.nearest(course);
            fresh.push(match keyframe.filter(|it| at.is_none_or(|at| at.progress() < it.place.progress())) {
                Some(keyframe) => Some((keyframe.world(&self.outfit)?, keyframe.place)),
                None if at.is_some() => None,
                None => Some((self.start(&course.origin.source, !self.can_rewind())?, course.beginning())),
            });
        }
        let mut present = std::mem::take(&mut self.panes).into_iter();
        for (course, fresh) in moment.into_iter().zip(fresh) {
            let kept = present.next().map(|pane| Journey { course: course.clone(), ..pane.journey });
            let journey = fresh.map(|(world, at)| Journey::new(world, at, course)).or(kept);
            let pane = journey.map(|journey| self.showing(journey));
            self.panes.extend(pane);
        }
        (self.chase, self.gesture) = (Pace::flat_out(), None);
        Ok(())
    }

    fn check_can_rewind(&self) -> Result<()> {
        if !self.can_rewind() {
            let budget = text::bytes(self.keyframes.budget);
            let advice = if cfg!(native) { ". --rewind-memory allows more, and a bookmark needs none" } else { "" };
            refuse!("this world is too large to rewind in {budget}{advice}");
        }
        Ok(())
    }

    pub(super) fn seek(&mut self, tick: impl Fn(u64) -> u64) -> Result<()> {
        self.check_can_rewind()?;
        let mut moment = self.present();
        for course in &mut moment {
            course.aim_at(tick(course.wanted.tick).clamp(course.origin.tick, course.end));
        }
        self.go(moment)
    }

    pub(super) fn undo(&mut self) -> Result<()> {
        self.retrace("undo", |this| (&mut this.past, &mut this.future))
    }

    pub(super) fn redo(&mut self) -> Result<()> {
        self.retrace("redo", |this| (&mut this.future, &mut this.past))
    }

    /// Goes to the last moment of one list, and puts the present on the other.
    fn retrace(&mut self, verb: &str, lists: fn(&mut Self) -> (&mut Vec<Moment>, &mut Vec<Moment>)) -> Result<()> {
        self.check_can_rewind()?;
        let Some(moment) = lists(self).0.last().cloned() else {
            self.shared.tell(format!("There is nothing to {verb}"));
            return Ok(());
        };
        let present = Some(self.present()).filter(|present| !present.is_empty());
        self.go(moment)?;
        let (from, to) = lists(self);
        from.pop();
        to.extend(present);
        Ok(())
    }

    pub(super) fn edit(&mut self, edit: &Edit, gesture: Id) -> Result<()> {
        let command = command_for(edit, &self.focused()?.journey.world)?;
        // A refusal by one world must not leave those before it changed.
        for pane in self.panes.iter_mut().skip(1) {
            pane.journey.world.check(&command)?;
        }
        let work =
            |this: &mut Self| this.panes.iter_mut().try_for_each(|pane| pane.change().change(command.clone(), gesture));
        if self.gesture == Some(gesture) {
            return work(self);
        }
        self.undoably(work)?;
        self.panes.iter_mut().for_each(Showing::refresh_now);
        self.gesture = Some(gesture);
        Ok(())
    }

    pub(super) fn fork(&mut self, alternatives: &[Vec<Edit>]) -> Result<()> {
        self.undoably(|this| {
            let mut forks = Vec::new();
            for edits in alternatives {
                let options = this.outfit.options.clone();
                let Journey { world, at, course, debt } = &mut this.focused()?.journey;
                let mut fork = Journey { debt: *debt, ..Journey::new(world.copy(&options)?, *at, course.clone()) };
                let mut differences = Vec::new();
                for edit in edits {
                    let command = command_for(edit, &fork.world)?;
                    differences.push(course::describe(&command, fork.world.scenario()).0);
                    fork.change(command, Id::fresh())?;
                }
                fork.course.label = differences.join(", ");
                forks.push(this.showing(fork));
            }
            this.keep_only(this.focus());
            this.panes.extend(forks);
            Ok(())
        })
    }

    pub(super) fn keep(&mut self, position: usize) -> Result<()> {
        self.undoably(|this| {
            this.keep_only(position);
            Ok(())
        })
    }

    fn keep_only(&mut self, position: usize) {
        if position < self.panes.len() {
            self.panes = vec![self.panes.swap_remove(position)];
            self.panes[0].change().course.label.clear();
        }
    }

    /// A world that is too large for a keyframe goes to a temporary file, as it may be far larger than the host's memory.
    pub(super) fn set_bookmark(&mut self) -> Result<()> {
        self.consider_keyframes(Occasion::Asked)?;
        let tick = self.focused()?.journey.at.tick;
        self.bookmark = Some(if self.can_rewind() { self.present() } else { vec![self.put_aside()?] });
        self.shared.publish(|status| status.bookmark_tick = Some(tick));
        self.shared.tell(format!("Bookmarked tick {}", text::grouped(tick)));
        Ok(())
    }

    fn put_aside(&mut self) -> Result<Course> {
        let file =
            self.while_busy("Setting the bookmark", |this| Scratch::holding(&mut this.focused()?.journey.world))?;
        let source = Source::from_file(&self.outfit.registry, file.path())?;
        let now = self.focused()?.journey.course.clone();
        let temporary = Some((file, self.saved.lacks_paint_of(&now)));
        let mut course = Course::from(Origin { serial: Id::fresh(), source, tick: now.wanted.tick, temporary });
        (course.series, course.shares) = (now.series, now.shares);
        Ok(course)
    }

    pub(super) fn return_to_bookmark(&mut self) -> Result<()> {
        let Some(bookmark) = self.bookmark.clone() else { refuse!("there is no bookmark yet") };
        self.undoably(|this| this.go(bookmark))
    }
}
