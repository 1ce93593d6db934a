//! Where the threads of a batch wait for one another.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use web_time::Instant;

use super::BatchRequest;
use super::arena::Arena;
use crate::exec::Slice;
use crate::exec::gpu::commands::Purpose;
use crate::exec::gpu::staging::POOL_LENGTH;
use crate::{Error, Result};

struct Pending {
    arena: Arc<Arena>,
    slot: u32,
    request: BatchRequest,
    reply: mpsc::Sender<Result<BatchRequest>>,
}

struct SchedulerState {
    members: usize,
    waiting: Vec<Pending>,
    /// Only so many threads are awake at once, since each may borrow large buffers.
    free_turns: usize,
    /// Callbacks that each wake a thread, which is waiting only for its turn.
    queue: VecDeque<Box<dyn FnOnce() + Send>>,
    slice: Slice,
}

pub struct Scheduler {
    state: Mutex<SchedulerState>,
}

/// A thread's membership of a batch. Nothing is dispatched until every member has submitted a request or been dropped.
pub struct BatchThread<'a> {
    scheduler: &'a Scheduler,
    has_turn: bool,
}

impl BatchThread<'_> {
    /// Blocks until the thread may run. Each thread calls this before anything else.
    pub fn wait_for_turn(&mut self) {
        let ((wake, woken), mut state) = (mpsc::channel(), self.scheduler.state());
        state.queue.push_back(Box::new(move || _ = wake.send(())));
        give_turns(state);
        self.has_turn = woken.recv().is_ok();
    }
}

impl Drop for BatchThread<'_> {
    fn drop(&mut self) {
        let mut state = self.scheduler.state();
        state.members -= 1;
        state.free_turns += usize::from(self.has_turn);
        self.scheduler.step_back(state);
    }
}

impl Scheduler {
    pub fn new() -> Self {
        let (waiting, queue) = Default::default();
        Self {
            state: Mutex::new(SchedulerState {
                members: 0,
                waiting,
                free_turns: POOL_LENGTH,
                queue,
                slice: Slice::FIRST,
            }),
        }
    }

    fn state(&self) -> MutexGuard<'_, SchedulerState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn member(&self) -> BatchThread<'_> {
        self.state().members += 1;
        BatchThread { scheduler: self, has_turn: false }
    }

    /// How many ticks each world should ask for. It changes only while all threads are waiting, so the worlds stay in
    /// step.
    pub fn slice(&self) -> Slice {
        self.state().slice
    }

    /// Returns the request once it is done.
    pub fn submit(&self, arena: &Arc<Arena>, slot: u32, request: BatchRequest) -> Result<BatchRequest> {
        let ((reply, done), mut state) = (mpsc::channel(), self.state());
        state.waiting.push(Pending { arena: Arc::clone(arena), slot, request, reply });
        state.free_turns += 1;
        self.step_back(state);
        done.recv().unwrap_or_else(|_| Err(arena.storage.gpu.failure("was left with a batch half done")))
    }

    /// Lets another thread have a turn, or if all are waiting, serves them.
    fn step_back(&self, mut state: MutexGuard<'_, SchedulerState>) {
        if state.waiting.len() < state.members.max(1) {
            return give_turns(state);
        }
        // Ticks come last, so that worlds with an event or a row to see to can catch up with the rest.
        let is_ticks = |pending: &Pending| pending.request.purpose == Purpose::Ticks;
        let only_ticks = state.waiting.iter().all(is_ticks);
        let due: Vec<Pending> = state.waiting.extract_if(.., |it| only_ticks || !is_ticks(it)).collect();
        drop(state);

        let (rounds, started) = (due.iter().map(|it| it.request.rounds.count).min().unwrap_or(0), Instant::now());
        let ticks = rounds * due[0].request.rounds.ticks_each;
        let served = serve(due, rounds);
        let (unfinished, finished): (Vec<_>, Vec<_>) =
            served.into_iter().partition(|(pending, outcome)| outcome.is_ok() && pending.request.rounds.count > 0);
        let mut state = self.state();
        if only_ticks {
            state.slice.learn(ticks, started.elapsed());
        }
        state.waiting.extend(unfinished.into_iter().map(|(pending, _)| pending));
        for (Pending { request, reply, .. }, outcome) in finished {
            state.queue.push_back(Box::new(move || drop(reply.send(outcome.map(|()| request)))));
        }
        give_turns(state);
    }
}

fn give_turns(mut state: MutexGuard<'_, SchedulerState>) {
    let count = state.free_turns.min(state.queue.len());
    state.free_turns -= count;
    let due: Vec<_> = state.queue.drain(..count).collect();
    drop(state);
    due.into_iter().for_each(|wake| wake());
}

/// Does so many rounds of each request.
fn serve(mut requests: Vec<Pending>, rounds: u64) -> Vec<(Pending, Result<()>)> {
    let mut served = Vec::new();
    requests.sort_by_key(|pending| pending.slot);
    while let Some(last) = requests.pop() {
        let is_alike = |it: &mut Pending| Arc::ptr_eq(&it.arena, &last.arena) && it.request.is_like(&last.request);
        let mut alike: Vec<Pending> = requests.extract_if(.., is_alike).collect();
        let arena = Arc::clone(&last.arena);
        alike.push(last);
        let mut requests: Vec<_> = alike.iter_mut().map(|pending| (pending.slot, &mut pending.request)).collect();
        let outcome = arena.run(&mut requests, rounds, &[]);
        let for_each = || outcome.as_ref().map_err(|error| Error::Device(error.to_string())).copied();
        served.extend(alike.into_iter().map(|pending| (pending, for_each())));
    }
    served
}
