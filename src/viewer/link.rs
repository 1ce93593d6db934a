//! The window's hold on the world's thread.

use std::sync::atomic::Ordering;
use std::sync::{Arc, PoisonError, mpsc};
use std::thread::JoinHandle;

use super::messages::{Command, Outfit, Shared, Status};
use super::worker::Worker;
use crate::exec::gpu::Gpu;
use crate::{Error, Result};

pub struct Link {
    commands: Option<mpsc::Sender<Command>>,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
    pub outfit: Outfit,
    pub commands_sent: u64,
    pub edits_sent: u64,
}

impl Link {
    pub fn start(gpu: &Gpu, outfit: Outfit, wake: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let shared = Arc::new(Shared::new(wake));
        let worker = Worker::new(gpu, outfit.clone(), Arc::clone(&shared))?;
        let (sender, receiver) = mpsc::channel();
        let thread = std::thread::Builder::new().name("world".to_owned()).spawn(move || worker.run(&receiver));
        let thread = thread.map_err(|cause| Error::Device(format!("cannot start a thread: {cause}")))?;
        Ok(Self { commands: Some(sender), shared, thread: Some(thread), outfit, commands_sent: 0, edits_sent: 0 })
    }

    pub fn send(&mut self, command: Command) {
        self.commands_sent += u64::from(!matches!(command, Command::Drawn));
        self.edits_sent += u64::from(matches!(command, Command::Edit { .. }));
        // If the thread has gone, `failure` says so.
        let _ = self.commands.as_ref().map(|commands| commands.send(command));
    }

    /// The latest status, with the reports that have not been seen yet.
    pub fn status(&self) -> Status {
        let mut status = self.shared.status();
        let reports = std::mem::take(&mut status.reports);
        Status { reports, ..status.clone() }
    }

    pub fn failure(&self) -> Option<Error> {
        let reported = self.shared.failure.lock().unwrap_or_else(PoisonError::into_inner).take();
        let has_ended = self.thread.as_ref().is_some_and(JoinHandle::is_finished);
        reported.or_else(|| has_ended.then(|| Error::Device("the simulation stopped unexpectedly".to_owned())))
    }

    /// Waits for the world's thread to finish what it is writing, and returns any error from that.
    pub fn close(&mut self) -> Option<Error> {
        self.shared.closing.store(true, Ordering::Relaxed);
        self.commands = None;
        let _ = self.thread.take().map(JoinHandle::join);
        self.failure()
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.close();
    }
}
