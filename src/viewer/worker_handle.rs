//! The window's hold on the world's task, and on the one that keeps My worlds.

use std::sync::atomic::Ordering;
use std::sync::{Arc, PoisonError, mpsc};

use super::keeper::{Change, Job, Jobs, Keeper};
use super::messages::{Request, Shared, Status, ViewerConfig};
use super::worker::Worker;
use crate::exec::gpu::Gpu;
use crate::io::my_worlds::Item;
use crate::machine::tasks::{self, Task};
use crate::sim::Id;
use crate::{Error, Result};

pub struct WorkerHandle {
    requests: Option<mpsc::Sender<Request>>,
    shared: Arc<Shared>,
    task: Option<Task<()>>,
    keeper: Option<(Jobs, Task<()>)>,
    pub config: ViewerConfig,
    pub requests_sent: u64,
    pub edits_sent: u64,
    pub jobs_sent: u64,
}

impl WorkerHandle {
    pub fn start(gpu: &Gpu, config: ViewerConfig, wake: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let shared = Arc::new(Shared::new(wake));
        let (jobs, receiver) = futures_channel::mpsc::unbounded();
        let keeper = Keeper::new(config.store.clone(), config.registry.clone(), Arc::clone(&shared));
        let worker = Worker::new(gpu, config.clone(), Arc::clone(&shared), jobs.clone());
        let keeper = Some((jobs, Task::spawn("my worlds", async move || keeper.run(receiver).await)?));
        let (sender, receiver) = mpsc::channel();
        let task = Task::spawn("world", async move || worker.run(&receiver).await)?;
        Ok(Self {
            requests: Some(sender),
            shared,
            task: Some(task),
            keeper,
            config,
            requests_sent: 0,
            edits_sent: 0,
            jobs_sent: 0,
        })
    }

    pub fn send(&mut self, request: Request) {
        self.requests_sent += u64::from(!matches!(request, Request::Drawn));
        self.edits_sent += u64::from(matches!(request, Request::Edit { .. }));
        // If the task has gone, `failure` says so.
        let _ = self.requests.as_ref().map(|requests| requests.send(request));
        tasks::nudge();
    }

    pub fn ask_keeper(&mut self, job: Job) {
        self.jobs_sent += u64::from(job.is_awaited());
        let _ = self.keeper.as_ref().map(|(jobs, _)| jobs.unbounded_send(job));
    }

    /// Calls `then` once the item is written.
    pub fn keep(&mut self, id: Id, item: Item, then: fn()) {
        self.ask_keeper(Job::Keep(Change { then, ..Change::new(id, item, Some(self.shared.unwritten())) }.into()));
    }

    /// For another thread to report through.
    #[cfg(desktop)]
    pub fn shared(&self) -> Arc<Shared> {
        Arc::clone(&self.shared)
    }

    /// Whether closing now would lose something that the user has done.
    pub fn has_work_at_risk(&self) -> bool {
        // In the order in which work passes through them, so that none slips between two looks.
        let is_waiting = self.shared.status().edits_taken != self.edits_sent;
        is_waiting || self.shared.has_unwritten_work() || self.shared.status().unkept.is_some()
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

    /// Waits for both tasks to finish what they are writing, and returns any error from that.
    pub fn close(&mut self) -> Option<Error> {
        self.shared.closing.store(true, Ordering::Relaxed);
        self.requests = None;
        tasks::nudge();
        self.task.take().map(Task::join);
        self.keeper.take().map(|(_, task)| task).map(Task::join);
        self.failure()
    }
}

impl Drop for WorkerHandle {
    fn drop(&mut self) {
        self.close();
    }
}
