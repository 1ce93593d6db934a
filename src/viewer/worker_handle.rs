//! The window's hold on the world's task.

use std::sync::atomic::Ordering;
use std::sync::{Arc, PoisonError, mpsc};

use super::messages::{Request, Shared, Status, ViewerConfig};
use super::worker::Worker;
use crate::exec::gpu::Gpu;
use crate::machine::tasks::{self, Task};
use crate::{Error, Result};

pub struct WorkerHandle {
    requests: Option<mpsc::Sender<Request>>,
    shared: Arc<Shared>,
    task: Option<Task<()>>,
    pub config: ViewerConfig,
    pub requests_sent: u64,
    pub edits_sent: u64,
}

impl WorkerHandle {
    pub fn start(gpu: &Gpu, config: ViewerConfig, wake: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let shared = Arc::new(Shared::new(wake));
        let worker = Worker::new(gpu, config.clone(), Arc::clone(&shared));
        let (sender, receiver) = mpsc::channel();
        let task = Task::spawn("world", async move || worker.run(&receiver).await)?;
        Ok(Self { requests: Some(sender), shared, task: Some(task), config, requests_sent: 0, edits_sent: 0 })
    }

    pub fn send(&mut self, request: Request) {
        self.requests_sent += u64::from(!matches!(request, Request::Drawn));
        self.edits_sent += u64::from(matches!(request, Request::Edit { .. }));
        // If the task has gone, `failure` says so.
        let _ = self.requests.as_ref().map(|requests| requests.send(request));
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
        self.requests = None;
        tasks::nudge();
        self.task.take().map(Task::join);
        self.failure()
    }
}

impl Drop for WorkerHandle {
    fn drop(&mut self) {
        self.close();
    }
}
