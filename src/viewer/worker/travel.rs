//! Replacing the present worlds by others: opening, undoing, rewinding and forking.

use std::sync::atomic::Ordering;

use super::kept::Kept;
use super::keyframes::KeyframeReason;
use super::pacer::Pacer;
use super::playback::Playback;
use super::sampling::{self, Sampler};
use super::timeline::{Origin, PaneTimeline};
use super::{Pane, Worker};
use crate::error::refuse;
use crate::experiment::{Source, Watcher};
use crate::io::TemporarySnapshot;
use crate::model::{Scenario, Stroke};
use crate::sim::{Command, Id, Simulation, Timeline};
use crate::viewer::messages::{Edit, Report, Shared};
use crate::{Error, Result, text};

/// Where each of the worlds that stand side by side is.
pub type Checkpoint = Vec<PaneTimeline>;

const MOST_UNDOS: usize = 100;
/// A release is this share of the shorter side of what is in view.
const RELEASE_SHARE: u32 = 8;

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

fn command_for(edit: &Edit, pane: &mut Pane) -> Result<Command> {
    let world = &mut pane.playback.world;
    match edit {
        Edit::Command(command) => Ok(command.clone()),
        Edit::Set { name, given } => Command::setting(world.scenario(), name, given),
        Edit::Release { sample, view } => {
            let Some((entry, brush)) = pane.model_panels.editor_entry.as_ref().zip(world.scenario().copying_brush())
            else {
                refuse!("nothing can be released into a {} world", world.scenario().model())
            };
            let width = (view.width.min(view.height) / RELEASE_SHARE).clamp(5, Stroke::WIDEST);
            let site = (entry.find_room)(world, *view, width)?;
            Ok(Command::Stroke(Stroke { brush, from: site, to: site, width, sample: Some(sample.clone()) }))
        }
    }
}

/// What a command for a world of the scenario `meant` does to `world`, which stands beside that one. Under another text,
/// a brush goes by its name, and whatever does not fit is passed over.
fn adapted(command: &Command, meant: &Scenario, world: &mut Simulation) -> Option<Command> {
    let adapted = match command {
        _ if world.scenario().about().is_same_as(meant.about()) => return Some(command.clone()),
        Command::Rewrite { .. } => return None,
        Command::Stroke(stroke) => {
            let name = meant.brushes().into_iter().nth(stroke.brush)?.name;
            let brush = world.scenario().brushes().iter().position(|brush| brush.name == name)?;
            Command::Stroke(Stroke { brush, ..stroke.clone() })
        }
        other => other.clone(),
    };
    world.check(&adapted).is_ok().then_some(adapted)
}

impl Worker {
    pub(super) fn can_rewind(&self) -> bool {
        self.panes.iter().all(|pane| self.keyframes.has_room_for(&pane.playback.world))
    }

    fn present(&self) -> Checkpoint {
        self.panes.iter().map(|pane| pane.playback.timeline.clone()).collect()
    }

    pub(super) fn consider_keyframes(&mut self, reason: KeyframeReason) -> Result<()> {
        self.panes.iter_mut().try_for_each(|pane| self.keyframes.consider(&mut pane.playback, reason))
    }

    /// If `work` succeeds, the moment before it can be had back.
    fn undoably(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.consider_keyframes(KeyframeReason::Leaving)?;
        let before = Some(self.present()).filter(|present| !present.is_empty() && self.can_rewind());
        work(self)?;
        self.past.extend(before);
        self.past.drain(..self.past.len().saturating_sub(MOST_UNDOS));
        self.future.clear();
        Ok(())
    }

    /// The present worlds stay unless they have to make room.
    pub(super) fn start(&mut self, source: &Source, make_room: bool) -> Result<Simulation> {
        self.while_busy("Building the world", |this| {
            let (processor, options) = (this.config.processor.clone(), this.config.options.clone());
            let start = |this: &Self| source.start_in(processor.clone(), &options, &mut Rebuilding(&this.shared, 0));
            let bytes = |scenario: &Scenario| scenario.bytes(&processor, options.band_rows);
            let present = this.panes.first().map(|pane| bytes(pane.playback.world.scenario()));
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

    fn new_pane(&self, playback: Playback) -> Pane {
        let model_panels = self.config.registry.model_panels(playback.world.scenario().model());
        Pane::new(playback, model_panels)
    }

    /// Puts the world that `build` makes in the place of the present ones.
    pub(super) fn replace_world(&mut self, build: impl FnOnce(&mut Self) -> Result<(Playback, Kept)>) -> Result<()> {
        self.keep_before_leaving(|_| true);
        self.undoably(|this| {
            let (playback, kept) = build(this)?;
            this.saved.add(&playback.timeline);
            this.kept.insert(playback.timeline.item, kept);
            (this.expected_end, this.catch_up_pacer) = (None, Pacer::flat_out());
            this.pacer.start_small();
            (this.panes, this.has_had_a_world) = (vec![this.new_pane(playback)], true);
            Ok(())
        })
    }

    /// A world that is made by running another is shown on its way, and can be rewound to its beginning.
    pub(super) fn open(&mut self, source: Source, make_room: bool) -> Result<()> {
        let (replay, link, path) = (source.plain_replay(), source.link(), source.path.clone());
        let mut source = replay.as_ref().map_or(source, |replay| replay.timeline.origin.clone().into());
        self.replace_world(|this| {
            let started = web_time::Instant::now();
            let world = this.start(&source, make_room)?;
            (source.scenario.seed, source.path) = (Some(world.seed()), path);
            let (tick, past) = (world.tick(), world.history().timeline.clone());
            let mut timeline = PaneTimeline::from(Origin { serial: Id::fresh(), source, tick, past, temporary: None });
            replay.iter().for_each(|replay| timeline.take_on(Timeline::clone(&replay.timeline), replay.end));
            let (kept, playback) =
                (Kept::untouched(&timeline, link), Playback::new(world, timeline.beginning(), timeline));
            Ok((Playback { replay_cost: started.elapsed(), ..playback }, kept))
        })?;
        let wanted = self.focused()?.playback.timeline.wanted;
        self.expected_end = replay.map(|replay| (wanted, replay));
        self.check_expected_end()
    }

    pub(super) fn halt(&mut self) {
        for playback in self.panes.iter_mut().map(Pane::change) {
            playback.timeline.wanted = playback.at;
        }
    }

    /// Sends each world to its cursor, from the present or the nearest keyframe, or else from its source. The worlds
    /// catch up over the following frames.
    fn go(&mut self, checkpoint: Checkpoint) -> Result<()> {
        self.keep_before_leaving(|pane| checkpoint.iter().all(|timeline| timeline.item != pane.playback.timeline.item));
        self.consider_keyframes(KeyframeReason::Leaving)?;
        let mut fresh = Vec::new();
        for (position, timeline) in checkpoint.iter().enumerate() {
            let at = self.panes.get(position).map(|pane| pane.playback.at).filter(|at| timeline.passes(*at));
            let keyframe = self.keyframes.nearest(timeline);
            fresh.push(match keyframe.filter(|it| at.is_none_or(|at| at.position() < it.cursor.position())) {
                Some(keyframe) => Some((keyframe.world(&self.config)?, keyframe.cursor)),
                None if at.is_some() => None,
                None => Some((self.start(&timeline.origin.source, !self.can_rewind())?, timeline.beginning())),
            });
        }
        let mut present = std::mem::take(&mut self.panes).into_iter();
        for (timeline, fresh) in checkpoint.into_iter().zip(fresh) {
            let kept = present.next().map(|pane| Playback { timeline: timeline.clone(), ..pane.playback });
            let playback = fresh.map(|(world, at)| Playback::new(world, at, timeline)).or(kept);
            let pane = playback.map(|playback| self.new_pane(playback));
            self.panes.extend(pane);
        }
        (self.catch_up_pacer, self.gesture) = (Pacer::flat_out(), None);
        self.pacer.start_small();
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
        let mut checkpoint = self.present();
        for timeline in &mut checkpoint {
            timeline.aim_at(tick(timeline.wanted.tick).clamp(timeline.origin.tick, timeline.end));
        }
        self.go(checkpoint)
    }

    pub(super) fn undo(&mut self) -> Result<()> {
        self.retrace("undo", |this| (&mut this.past, &mut this.future))
    }

    pub(super) fn redo(&mut self) -> Result<()> {
        self.retrace("redo", |this| (&mut this.future, &mut this.past))
    }

    /// Goes to the last moment of one list, and puts the present on the other.
    fn retrace(
        &mut self,
        verb: &str,
        lists: fn(&mut Self) -> (&mut Vec<Checkpoint>, &mut Vec<Checkpoint>),
    ) -> Result<()> {
        self.check_can_rewind()?;
        let Some(checkpoint) = lists(self).0.last().cloned() else {
            self.shared.tell(format!("There is nothing to {verb}"));
            return Ok(());
        };
        let present = Some(self.present()).filter(|present| !present.is_empty());
        self.go(checkpoint)?;
        let (from, to) = lists(self);
        from.pop();
        to.extend(present);
        Ok(())
    }

    pub(super) fn edit(&mut self, edit: &Edit, gesture: Id) -> Result<()> {
        let command = command_for(edit, self.focused()?)?;
        let meant = self.focused()?.playback.world.scenario().clone();
        let is_rewrite = matches!(command, Command::Rewrite { .. });
        if command == Command::Clear && self.is_still_cleared()? || is_rewrite && command == Command::rewrite_as(&meant)
        {
            return Ok(());
        }
        let commands =
            Vec::from_iter(self.panes.iter_mut().map(|it| adapted(&command, &meant, &mut it.playback.world)));
        // A refusal by one world must not leave those before it changed. New rules are tried on the first one too.
        for (pane, command) in self.panes.iter_mut().zip(&commands).skip(usize::from(!is_rewrite)) {
            command.iter().try_for_each(|command| pane.playback.world.check(command))?;
        }
        self.pacer.start_small();
        let work = |this: &mut Self| {
            let mut due = this.panes.iter_mut().zip(commands).filter_map(|(pane, command)| Some((pane, command?)));
            due.try_for_each(|(pane, command)| pane.change().change(command, gesture))
        };
        if self.gesture == Some(gesture) {
            return work(self);
        }
        // The plots show the world both just before the edit and just after it.
        for pane in
            self.panes.iter_mut().filter(|pane| pane.playback.timeline.series.last_tick() < Some(pane.playback.at.tick))
        {
            sampling::take(&mut pane.playback, pane.model_panels, self.subscriptions.wants_contenders())?;
        }
        self.keeping_futures(|this| this.undoably(work))?;
        for pane in &mut self.panes {
            pane.refresh_now();
            pane.sampler = Sampler::new();
        }
        self.gesture = Some(gesture);
        match (edit, command) {
            (Edit::Release { .. }, Command::Stroke(stroke)) => self.shared.report(Report::Released(stroke)),
            (_, Command::Clear) if self.can_rewind() => self.shared.tell("Cleared. Undo brings it back.".to_owned()),
            (_, Command::Rewrite { .. }) => {
                self.shared.tell("The world goes on under the new rules.".to_owned());
                let warnings = self.focused()?.playback.world.warnings().to_vec();
                warnings.into_iter().for_each(|warning| self.shared.tell(warning));
            }
            _ => {}
        }
        Ok(())
    }

    /// Clearing such worlds again would only give Undo a step that does nothing.
    fn is_still_cleared(&mut self) -> Result<bool> {
        for Playback { world, timeline, .. } in self.panes.iter_mut().map(|pane| &mut pane.playback) {
            let was_cleared = timeline.entries().last().is_some_and(|entry| entry.command == Command::Clear);
            if !was_cleared || world.statistics()?.population() > 0 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn fork(&mut self, alternatives: &[Vec<Edit>]) -> Result<()> {
        self.undoably(|this| {
            let mut forks = Vec::new();
            for edits in alternatives {
                let options = this.config.options.clone();
                let Playback { world, at, timeline, replay_cost, ran } = &mut this.focused()?.playback;
                let (parent, world) = (timeline.item, world.copy(&options)?);
                let mut copy =
                    Playback { world, at: *at, timeline: timeline.clone(), replay_cost: *replay_cost, ran: *ran };
                copy.timeline.item = Id::fresh();
                let kept = this.kept.get(&parent).map(|parent| parent.forked(&copy.timeline));
                this.kept.extend(kept.map(|kept| (copy.timeline.item, kept)));
                let fork = forks.push_mut(this.new_pane(copy));
                for edit in edits {
                    let command = command_for(edit, fork)?;
                    fork.playback.world.check(&command)?;
                    fork.playback.change(command, Id::fresh())?;
                }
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
        if let Some(staying) = self.panes.get(position).map(|pane| pane.playback.timeline.item) {
            self.keep_before_leaving(|pane| pane.playback.timeline.item != staying);
            self.panes = vec![self.panes.swap_remove(position)];
            self.panes[0].refresh_now();
        }
    }

    /// A world that is too large for a keyframe goes to a temporary file, as it may be far larger than the host's
    /// memory.
    pub(super) fn set_bookmark(&mut self) -> Result<()> {
        self.consider_keyframes(KeyframeReason::Asked)?;
        let tick = self.focused()?.playback.at.tick;
        self.bookmark = Some(if self.can_rewind() { self.present() } else { vec![self.put_aside()?] });
        self.shared.publish(|status| status.bookmark_tick = Some(tick));
        self.shared.tell(format!("Bookmarked tick {}", text::grouped(tick)));
        Ok(())
    }

    fn put_aside(&mut self) -> Result<PaneTimeline> {
        let file = self.while_busy("Setting the bookmark", |this| {
            TemporarySnapshot::holding(&mut this.focused()?.playback.world)
        })?;
        let source = Source::from_file(&self.config.registry, file.path())?;
        let now = self.focused()?.playback.timeline.clone();
        let temporary = Some((file, self.saved.lacks_paint_of(&now)));
        let (tick, past) = (now.wanted.tick, source.history().timeline);
        let mut timeline = PaneTimeline::from(Origin { serial: Id::fresh(), source, tick, past, temporary });
        (timeline.item, timeline.series, timeline.shares) = (now.item, now.series, now.shares);
        Ok(timeline)
    }

    pub(super) fn return_to_bookmark(&mut self) -> Result<()> {
        let Some(bookmark) = self.bookmark.clone() else { refuse!("there is no bookmark yet") };
        self.undoably(|this| this.go(bookmark))
    }
}
