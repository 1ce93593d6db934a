//! The world's thread: it runs ticks, carries out commands between them, and paints when the window is ready.

mod commands;
mod pace;
mod showing;

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use self::commands::Bookmark;
use self::pace::Pace;
use self::showing::Showing;
use super::addon::Catalogue;
use super::messages::{Command, Notice, Shared};
use super::recording::Recorder;
use crate::exec::gpu::{Gpu, drivers, is_software};
use crate::exec::{Options, Processor};
use crate::{Error, Result};

pub struct Worker {
    gpu: Gpu,
    processor: Processor,
    options: Options,
    catalogue: Catalogue,
    shared: Arc<Shared>,
    showing: Option<Showing>,
    pace: Pace,
    recorder: Recorder,
    bookmark: Option<Bookmark>,
    worlds_opened: u64,
    commands_done: u64,
    edits_done: u64,
    /// False until the window has drawn the last canvas, so a hidden window costs no painting.
    window_is_ready: bool,
    next_frame: Instant,
    framed_tick: Option<u64>,
}

impl Worker {
    pub fn new(
        gpu: &Gpu,
        processor: Processor,
        options: Options,
        catalogue: Catalogue,
        folder: PathBuf,
        shared: Arc<Shared>,
    ) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            processor,
            options,
            catalogue,
            shared,
            showing: None,
            pace: Pace::new(),
            recorder: Recorder::new(gpu, folder)?,
            bookmark: None,
            worlds_opened: 0,
            commands_done: 0,
            edits_done: 0,
            window_is_ready: true,
            next_frame: Instant::now(),
            framed_tick: None,
        })
    }

    pub fn run(mut self, commands: &Receiver<Command>) {
        loop {
            let first = match self.idle_time().map_or_else(|| Ok(commands.recv()?), |time| commands.recv_timeout(time))
            {
                Err(RecvTimeoutError::Disconnected) => break,
                received => received.ok(),
            };
            // Only those that wait now, so that a stream of them cannot starve the picture.
            let waiting: Vec<Command> = first.into_iter().chain(commands.try_iter()).collect();
            for command in waiting {
                self.commands_done += u64::from(!matches!(command, Command::Drawn));
                // Once the window is closing, only what writes a file, or changes what is written, still matters.
                if !(self.shared.closing.load(Ordering::Relaxed)
                    && matches!(command, Command::Open { .. } | Command::Step))
                {
                    self.reporting(|this| this.carry_out(command));
                }
            }
            if self.shared.closing.load(Ordering::Relaxed) {
                continue;
            }
            // Shown before the next tick as well as after it, since that tick may take seconds.
            self.reporting(Self::show);
            self.reporting(Self::advance);
            self.reporting(Self::show);
        }
        self.reporting(Self::stop_recording);
    }

    /// How long there is nothing to do; `None` for as long as no command comes.
    fn idle_time(&self) -> Option<Duration> {
        let to_tick = self.showing.as_ref().and_then(|_| self.pace.wait());
        let to_frame = self.frame_due().map(|due| due.saturating_duration_since(Instant::now()));
        to_tick.into_iter().chain(to_frame).min()
    }

    fn frame_due(&self) -> Option<Instant> {
        let stale_from = self.showing.as_ref().filter(|_| self.window_is_ready)?.stale_from(self.pace.is_paused())?;
        Some(stale_from.max(self.next_frame))
    }

    fn advance(&mut self) -> Result<()> {
        let Some(showing) = &mut self.showing else { return Ok(()) };
        let warning = |showing: &Showing| showing.world.scenario().horizon_warning(showing.world.tick());
        let has_warned = warning(showing).is_some();
        self.pace.run(|ticks| showing.change().advance(ticks)).inspect_err(|_| self.pace.set_speed(0.0))?;
        if let Some(warning) = warning(showing).filter(|_| !has_warned) {
            self.tell(warning);
        }
        Ok(())
    }

    fn show(&mut self) -> Result<()> {
        let (due, commands_done) = (self.frame_due(), self.commands_done);
        let Some(showing) = self.showing.as_mut().filter(|_| due.is_some_and(|due| due <= Instant::now())) else {
            if due.is_none() && self.window_is_ready {
                self.shared.status().commands_done = commands_done;
            }
            return Ok(());
        };
        // Drawing in software takes the cores that the world needs.
        let interval = Duration::from_millis(if is_software(&self.gpu.info) { 50 } else { 6 });
        (self.window_is_ready, self.next_frame) = (false, Instant::now() + interval);
        let mut outcome = showing.refresh(self.pace.is_paused());
        if let Some(look) = showing.look
            && self.recorder.frames().is_some()
            && self.framed_tick.replace(showing.world.tick()) != Some(showing.world.tick())
        {
            outcome = outcome.and(self.recorder.add_frame(&mut showing.world, look));
        }
        self.shared.publish(|status| {
            status.world = Some(showing.shown.clone());
            status.frame += 1;
            status.ticks_per_second = self.pace.measured;
            status.recorded = self.recorder.frames();
            status.commands_done = commands_done;
        });
        outcome
    }

    /// Runs `work`, and shows the user any error. Without a first world there is nothing to keep the window for.
    fn reporting(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        let Err(error) = drivers::surviving_panics(|| work(self)) else { return };
        let is_fatal = self.worlds_opened == 0 || self.shared.closing.load(Ordering::Relaxed);
        self.shared.publish(|status| {
            status.busy = None;
            status.notices.push(Notice { text: error.to_string(), is_error: true });
            if is_fatal {
                self.shared.failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
            }
        });
    }

    fn tell(&self, text: String) {
        self.shared.publish(|status| status.notices.push(Notice { text, is_error: false }));
    }

    fn open_world(&mut self) -> Result<&mut Showing> {
        self.showing.as_mut().ok_or_else(|| Error::Input("there is no world open".to_owned()))
    }
}
