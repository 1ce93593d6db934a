//! The window's hold on the world's task.

use std::sync::atomic::Ordering;
use std::sync::{Arc, PoisonError, mpsc};

use super::messages::{Outfit, Request, Shared, Status};
use super::worker::Worker;
use crate::exec::gpu::Gpu;
use crate::machine::tasks::{self, Task};
use crate::{Error, Result};

pub struct Link {
    commands: Option<mpsc::Sender<Request>>,
    shared: Arc<Shared>,
    task: Option<Task<()>>,
    pub outfit: Outfit,
    pub commands_sent: u64,
    pub edits_sent: u64,
}

impl Link {
    pub fn start(gpu: &Gpu, outfit: Outfit, wake: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let shared = Arc::new(Shared::new(wake));
        let worker = Worker::new(gpu, outfit.clone(), Arc::clone(&shared));
        let (sender, receiver) = mpsc::channel();
        let task = Task::spawn("world", async move || worker.run(&receiver).await)?;
        Ok(Self { commands: Some(sender), shared, task: Some(task), outfit, commands_sent: 0, edits_sent: 0 })
    }

    pub fn send(&mut self, command: Request) {
        self.commands_sent += u64::from(!matches!(command, Request::Drawn));
        self.edits_sent += u64::from(matches!(command, Request::Edit { .. }));
        // If the task has gone, `failure` says so.
        let _ = self.commands.as_ref().map(|commands| commands.send(command));
        tasks::nudge();
    }

    /// The latest status, with the reports that have not been seen yet.
    pub fn status(&self) -> Status {
        let mut status = self.shared.status();
        let reports = std::mem::take(&mut status.reports);
        Status { reports, ..status.clone() }
    }

    pub fn failure(&self) -> Option<Error> {
        let reported = self.shared.failure.lock().unwrap_or_else(PoisonError::into_inner).take();
        let has_ended = self.task.as_ref().is_some_and(Task::is_finished);
        reported.or_else(|| has_ended.then(|| Error::Device("the simulation stopped unexpectedly".to_owned())))
    }

    /// Waits for the world's task to finish what it is writing, and returns any error from that.
    pub fn close(&mut self) -> Option<Error> {
        self.shared.closing.store(true, Ordering::Relaxed);
        self.commands = None;
        tasks::nudge();
        self.task.take().map(Task::join);
        self.failure()
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.close();
    }
}
