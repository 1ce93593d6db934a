//! The world's task: it runs ticks, carries out requests between them, and paints when the window is ready.

mod keeping;
mod kept;
mod keyframes;
mod pacer;
mod pane;
mod playback;
mod reopening;
mod requests;
mod sampling;
mod timeline;
mod travel;

use std::collections::{HashMap, VecDeque};
use std::ops::RangeInclusive;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use web_time::Instant;

use self::kept::Kept;
use self::keyframes::{KeyframeReason, Keyframes};
use self::pacer::Pacer;
use self::pane::{Pane, Subscriptions};
use self::requests::Saved;
use self::sampling::Sampling;
use self::timeline::Cursor;
use self::travel::Checkpoint;
use super::keeper::Jobs;
use super::messages::{Look, Notice, Priority, Report, Request, Shared, Topic, ViewerConfig};
use super::recording::Recorder;
use crate::exec::Backend;
use crate::exec::gpu::{Gpu, drivers, is_software};
use crate::experiment::Replay;
use crate::machine::tasks;
use crate::render::Camera;
use crate::sim::Id;
use crate::{Error, Result};

const SLICE: Duration = Duration::from_millis(12);

pub struct Worker {
    gpu: Gpu,
    config: ViewerConfig,
    shared: Arc<Shared>,
    /// The worlds that stand side by side.
    panes: Vec<Pane>,
    subscriptions: Subscriptions,
    /// Requests that wait for the worlds to reach their cursors, and any that came after those.
    waiting: VecDeque<Request>,
    /// What the world must be once it gets to the end of a picture's or a link's history.
    expected_end: Option<(Cursor, Replay)>,
    pacer: Pacer,
    /// Paces worlds that are on their way to another tick.
    catch_up_pacer: Pacer,
    /// The longest that the world runs between looks at its requests, unless one tick is longer.
    slice: Duration,
    keyframes: Keyframes,
    past: Vec<Checkpoint>,
    future: Vec<Checkpoint>,
    bookmark: Option<Checkpoint>,
    /// The gesture of the last edit, if more of it may follow.
    gesture: Option<Id>,
    saved: Saved,
    keeper: Jobs,
    /// By [item](timeline::PaneTimeline::item), every world that has been open, since Undo may bring it back.
    kept: HashMap<Id, Kept>,
    next_keeping: Option<Instant>,
    recorder: Recorder,
    has_had_a_world: bool,
    requests_done: u64,
    edits_done: u64,
    /// False until the window has drawn the last canvas, so a hidden window costs no painting.
    window_is_ready: bool,
    next_frame: Instant,
    framed_tick: Option<u64>,
}

impl Worker {
    pub fn new(gpu: &Gpu, config: ViewerConfig, shared: Arc<Shared>, keeper: Jobs) -> Self {
        Self {
            gpu: gpu.clone(),
            recorder: Recorder::new(gpu, config.folder.clone()),
            keyframes: Keyframes::new(config.rewind_bytes),
            config,
            shared,
            panes: Vec::new(),
            subscriptions: Subscriptions::default(),
            waiting: VecDeque::new(),
            expected_end: None,
            pacer: Pacer::new(),
            catch_up_pacer: Pacer::flat_out(),
            slice: SLICE,
            past: Vec::new(),
            future: Vec::new(),
            bookmark: None,
            gesture: None,
            saved: Saved::default(),
            keeper,
            kept: HashMap::new(),
            next_keeping: None,
            has_had_a_world: false,
            requests_done: 0,
            edits_done: 0,
            window_is_ready: true,
            next_frame: Instant::now(),
            framed_tick: None,
        }
    }

    pub async fn run(mut self, requests: &Receiver<Request>) {
        loop {
            let first = match tasks::receive(requests, self.idle_time()).await {
                Err(RecvTimeoutError::Disconnected) => break,
                received => received.ok(),
            };
            // Only the requests that are there now are taken, so that a stream of them cannot starve the picture.
            self.waiting.extend(first.into_iter().chain(requests.try_iter()));
            self.take_requests();
            if self.is_closing() {
                continue;
            }
            self.keep_worlds();
            if tasks::is_hidden() {
                continue;
            }
            // Shown before the next tick as well as after it, since that tick may take seconds.
            for work in [Self::show, Self::advance, Self::show] {
                self.reporting(Topic::Running, work);
            }
            self.keep_worlds();
        }
        while self.waiting.iter().any(|request| request.topic() == Some(Topic::Writing)) {
            self.reporting(Topic::Running, Self::catch_up);
            self.take_requests();
        }
        self.reporting(Topic::Writing, Self::stop_recording);
        self.flush();
    }

    fn take_requests(&mut self) {
        let mut requests = std::mem::take(&mut self.waiting);
        while let Some(request) = requests.pop_front() {
            let priority = request.priority();
            if priority != Priority::AtOnce && !self.waiting.is_empty()
                || priority == Priority::OnArrival && !self.has_arrived()
            {
                self.waiting.push_back(request);
                continue;
            }
            self.requests_done += u64::from(!matches!(request, Request::Drawn));
            self.edits_done += u64::from(matches!(request, Request::Edit { .. }));
            let is_moot = match request {
                // Once the window is closing, only what writes a file, or changes what is written, still matters.
                Request::Open { .. } | Request::Reopen(_) | Request::Step | Request::Fork(_) => self.is_closing(),
                Request::Seek(_) => {
                    matches!(requests.iter().find(|it| !matches!(it, Request::Drawn)), Some(Request::Seek(_)))
                }
                _ => false,
            };
            let topic = request.topic();
            if !is_moot && self.reporting(topic.unwrap_or(Topic::Running), |this| this.carry_out(request)) {
                topic.inspect(|topic| self.shared.report(Report::Worked(*topic)));
            }
        }
    }

    fn is_closing(&self) -> bool {
        self.shared.closing.load(Ordering::Relaxed)
    }

    fn has_arrived(&self) -> bool {
        self.panes.iter().all(|pane| pane.playback.has_arrived())
    }

    fn is_still(&self) -> bool {
        self.pacer.is_paused() && self.has_arrived()
    }

    /// How long there is nothing to do; `None` for as long as no request comes.
    fn idle_time(&self) -> Option<Duration> {
        if !self.waiting.is_empty() && !self.is_closing() {
            return Some(Duration::ZERO);
        }
        let to_tick =
            self.panes.first().and_then(|_| if self.has_arrived() { &self.pacer } else { &self.catch_up_pacer }.wait());
        let others = self.frame_due().into_iter().chain(self.next_keeping);
        others.map(|due| due.saturating_duration_since(Instant::now())).chain(to_tick).min()
    }

    fn frame_due(&self) -> Option<Instant> {
        let stale_from = self.panes.iter().filter_map(|pane| pane.stale_from(self.is_still())).min();
        Some(stale_from.filter(|_| self.window_is_ready)?.max(self.next_frame))
    }

    fn advance(&mut self) -> Result<()> {
        if !self.has_arrived() {
            return self.catch_up();
        }
        let mut pacer = self.pacer;
        let outcome = pacer.run(self.slice, |ticks| self.run_ticks(ticks));
        if outcome.is_err() {
            pacer.set_speed(0.0);
            self.shared.report(Report::Halted);
        }
        self.pacer = pacer;
        outcome.and_then(|()| self.consider_keyframes(KeyframeReason::Running))
    }

    fn sampling(&self) -> Sampling {
        let has_time = self.has_arrived() && self.pacer.keeps_up();
        Sampling { wants_contenders: self.subscriptions.wants_contenders(), has_time }
    }

    fn run_ticks(&mut self, ticks: u64) -> Result<()> {
        let sampling = self.sampling();
        for pane in &mut self.panes {
            pane.playback.timeline.aim_at(pane.playback.world.tick_after(ticks)?);
            pane.follow(sampling, ticks)?;
        }
        Ok(())
    }

    /// Moves the worlds towards their cursors for a moment only, so that the window can change its mind.
    fn catch_up(&mut self) -> Result<()> {
        let sampling = self.sampling();
        self.catch_up_pacer
            .run(self.slice, |ticks| self.panes.iter_mut().try_for_each(|pane| pane.follow(sampling, ticks)))?;
        self.check_expected_end()?;
        self.consider_keyframes(KeyframeReason::Rewinding)
    }

    fn check_expected_end(&mut self) -> Result<()> {
        let Some(Pane { playback, .. }) = self.panes.first_mut() else { return Ok(()) };
        let due = self.expected_end.take_if(|(cursor, _)| *cursor == playback.at);
        due.map_or(Ok(()), |(_, replay)| replay.check(&mut playback.world))
    }

    /// A rewind is soon over, and the timeline shows it, so that counts only if something waits for it.
    fn progress(&self) -> Option<(RangeInclusive<u64>, u64)> {
        let Pane { playback, .. } = self.panes.iter().find(|pane| !pane.playback.has_arrived())?;
        let timeline = &playback.timeline;
        (timeline.wanted.tick > timeline.reached || !self.waiting.is_empty())
            .then_some((timeline.origin.tick..=timeline.wanted.tick, playback.at.tick))
    }

    fn show(&mut self) -> Result<()> {
        let (due, is_still, can_rewind) = (self.frame_due(), self.is_still(), self.can_rewind());
        let done = (self.has_arrived() && self.waiting.is_empty()).then_some((self.requests_done, self.edits_done));
        if due.is_none_or(|due| due > Instant::now()) {
            if let Some(done) = done.filter(|_| due.is_none() && self.window_is_ready) {
                let is_news = self.shared.status().requests_done != done.0;
                if is_news {
                    self.shared.publish(|status| (status.requests_done, status.edits_done) = done);
                }
            }
            return Ok(());
        }
        // Drawing in software takes the cores that the world needs.
        let interval = Duration::from_millis(if is_software(&self.gpu.info) { 50 } else { 6 });
        let (started, mut outcome) = (Instant::now(), Ok(()));
        (self.window_is_ready, self.next_frame) = (false, started + interval);
        self.follow_cells();
        for pane in &mut self.panes {
            outcome = outcome.and(pane.refresh(&self.subscriptions, is_still, self.pacer.keeps_up() && done.is_some()));
            let timeline = &pane.playback.timeline;
            pane.shown.span = can_rewind.then_some(timeline.origin.tick..=timeline.end);
            pane.shown.has_unsaved_edits = self.saved.lacks_paint_of(timeline);
            pane.shown.is_safe = self.saved.cursors.contains(&timeline.wanted);
        }
        // A browser's GPU may be slow to answer even when it has little to do. Ticks then go in slices that are worth
        // the wait, which holds up nothing else.
        if cfg!(page) && self.config.processor.backend() == Backend::Gpu {
            self.slice = started.elapsed().saturating_mul(2).clamp(SLICE, Duration::from_secs(1));
        }
        outcome = outcome.and(self.record_frame());
        self.shared.publish(|status| {
            status.worlds = self.panes.iter().map(|pane| pane.shown.clone()).collect();
            status.frame += 1;
            status.catching_up = self.progress();
            status.ticks_per_second = self.pacer.measured.per_second;
            status.recorded = self.recorder.frames();
            (status.can_undo, status.can_redo) =
                (can_rewind && !self.past.is_empty(), can_rewind && !self.future.is_empty());
            status.rewind_bytes = [self.keyframes.bytes(), self.keyframes.budget];
            (status.requests_done, status.edits_done) = done.unwrap_or((status.requests_done, status.edits_done));
        });
        outcome
    }

    /// A camera that follows the cells is moved here as well as in the window, since they may have gone far by the time
    /// that the window could say where to paint.
    fn follow_cells(&mut self) {
        self.panes.iter_mut().for_each(Pane::find_whole);
        let whole = self.panes.get(self.focus()).map(|pane| pane.shown.whole);
        if let Some((look, whole)) = self.subscriptions.look.filter(|look| look.is_following).zip(whole) {
            let Camera { corner, extent, density, .. } = look.camera;
            self.look(Look { camera: Camera::fitting(whole, corner, extent, density), ..look });
        }
    }

    fn look(&mut self, look: Look) {
        let before = self.subscriptions.look.replace(look);
        self.panes.iter_mut().for_each(|pane| pane.look_changed(before, look));
    }

    fn record_frame(&mut self) -> Result<()> {
        let focus = self.focus();
        if let Some(pane) = self.panes.get_mut(focus).filter(|_| self.recorder.frames().is_some())
            && let Some((look, shading)) = pane.shading(&self.subscriptions)?
            && self.framed_tick.replace(pane.shown.tick) != Some(pane.shown.tick)
        {
            self.recorder.add_frame(&mut pane.playback.world, &shading, look.camera)?;
        }
        Ok(())
    }

    /// Runs `work`, and shows the user any error. Without a first world there is nothing to keep the window for.
    fn reporting(&mut self, topic: Topic, work: impl FnOnce(&mut Self) -> Result<()>) -> bool {
        let Err(error) = drivers::surviving_panics(|| work(self)) else { return true };
        let is_fatal = (topic == Topic::Opening && !self.has_had_a_world) || self.is_closing();
        self.shared.publish(|status| {
            status.busy = None;
            status.reports.push(Report::Notice(Notice::of_error(topic, &error)));
            if is_fatal {
                self.shared.failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
            }
        });
        false
    }

    fn while_busy<T>(&mut self, what: &str, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.shared.publish(|status| status.busy = Some(what.to_owned()));
        let outcome = work(self);
        self.shared.publish(|status| status.busy = None);
        outcome
    }

    fn focus(&self) -> usize {
        self.subscriptions.look.map(|look| look.focus).filter(|focus| *focus < self.panes.len()).unwrap_or(0)
    }

    fn focused(&mut self) -> Result<&mut Pane> {
        let focus = self.focus();
        self.panes.get_mut(focus).ok_or_else(|| Error::input("there is no world open"))
    }
}
