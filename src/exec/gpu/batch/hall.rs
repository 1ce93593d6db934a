//! Where the threads of a batch wait for one another.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use web_time::Instant;

use super::Errand;
use super::shelf::Shelf;
use crate::exec::Slice;
use crate::exec::gpu::commands::Purpose;
use crate::exec::gpu::staging::POOL_LENGTH;
use crate::{Error, Result};

struct Request {
    shelf: Arc<Shelf>,
    berth: u32,
    errand: Errand,
    reply: mpsc::Sender<Result<Errand>>,
}

struct Attendance {
    members: usize,
    waiting: Vec<Request>,
    /// Only so many threads are awake at once, since each may borrow large buffers.
    free_turns: usize,
    /// Each wakes a thread that lacks nothing but a turn.
    queue: VecDeque<Box<dyn FnOnce() + Send>>,
    slice: Slice,
}

pub struct Hall {
    attendance: Mutex<Attendance>,
}

/// The others wait for it until it is dropped.
pub struct Member<'a> {
    hall: &'a Hall,
    has_turn: bool,
}

impl Member<'_> {
    /// For its thread to call first.
    pub fn wait_for_turn(&mut self) {
        let ((wake, woken), mut attendance) = (mpsc::channel(), self.hall.attendance());
        attendance.queue.push_back(Box::new(move || _ = wake.send(())));
        give_turns(attendance);
        self.has_turn = woken.recv().is_ok();
    }
}

impl Drop for Member<'_> {
    fn drop(&mut self) {
        let mut attendance = self.hall.attendance();
        attendance.members -= 1;
        attendance.free_turns += usize::from(self.has_turn);
        self.hall.step_back(attendance);
    }
}

impl Hall {
    pub fn new() -> Self {
        let (waiting, queue) = Default::default();
        Self {
            attendance: Mutex::new(Attendance {
                members: 0,
                waiting,
                free_turns: POOL_LENGTH,
                queue,
                slice: Slice::FIRST,
            }),
        }
    }

    fn attendance(&self) -> MutexGuard<'_, Attendance> {
        self.attendance.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn member(&self) -> Member<'_> {
        self.attendance().members += 1;
        Member { hall: self, has_turn: false }
    }

    /// It changes only while all are waiting, so worlds that heed it stay in step.
    pub fn slice(&self) -> Slice {
        self.attendance().slice
    }

    /// Returns the errand once it is done.
    pub fn have_done(&self, shelf: &Arc<Shelf>, berth: u32, errand: Errand) -> Result<Errand> {
        let ((reply, done), mut attendance) = (mpsc::channel(), self.attendance());
        attendance.waiting.push(Request { shelf: Arc::clone(shelf), berth, errand, reply });
        attendance.free_turns += 1;
        self.step_back(attendance);
        done.recv().unwrap_or_else(|_| Err(shelf.storage.gpu.failure("was left with a batch half done")))
    }

    /// Lets another thread have a turn, or if all are waiting, serves them.
    fn step_back(&self, mut attendance: MutexGuard<'_, Attendance>) {
        if attendance.waiting.len() < attendance.members.max(1) {
            return give_turns(attendance);
        }
        // Ticks come last, so that worlds with an event or a row to see to can catch up with the rest.
        let is_ticks = |request: &Request| request.errand.purpose == Purpose::Ticks;
        let only_ticks = attendance.waiting.iter().all(is_ticks);
        let due: Vec<Request> = attendance.waiting.extract_if(.., |it| only_ticks || !is_ticks(it)).collect();
        drop(attendance);

        let (rounds, started) = (due.iter().map(|it| it.errand.rounds.count).min().unwrap_or(0), Instant::now());
        let ticks = rounds * due[0].errand.rounds.ticks_each;
        let served = serve(due, rounds);
        let (unfinished, finished): (Vec<_>, Vec<_>) =
            served.into_iter().partition(|(request, outcome)| outcome.is_ok() && request.errand.rounds.count > 0);
        let mut attendance = self.attendance();
        if only_ticks {
            attendance.slice.learn(ticks, started.elapsed());
        }
        attendance.waiting.extend(unfinished.into_iter().map(|(request, _)| request));
        for (Request { errand, reply, .. }, outcome) in finished {
            attendance.queue.push_back(Box::new(move || drop(reply.send(outcome.map(|()| errand)))));
        }
        give_turns(attendance);
    }
}

fn give_turns(mut attendance: MutexGuard<'_, Attendance>) {
    let count = attendance.free_turns.min(attendance.queue.len());
    attendance.free_turns -= count;
    let due: Vec<_> = attendance.queue.drain(..count).collect();
    drop(attendance);
    due.into_iter().for_each(|wake| wake());
}

/// Does so many rounds of each errand.
fn serve(mut requests: Vec<Request>, rounds: u64) -> Vec<(Request, Result<()>)> {
    let mut served = Vec::new();
    requests.sort_by_key(|request| request.berth);
    while let Some(last) = requests.pop() {
        let is_alike = |it: &mut Request| Arc::ptr_eq(&it.shelf, &last.shelf) && it.errand.is_like(&last.errand);
        let mut alike: Vec<Request> = requests.extract_if(.., is_alike).collect();
        let shelf = Arc::clone(&last.shelf);
        alike.push(last);
        let mut errands: Vec<_> = alike.iter_mut().map(|request| (request.berth, &mut request.errand)).collect();
        let outcome = shelf.run(&mut errands, rounds, &[]);
        let for_each = || outcome.as_ref().map_err(|error| Error::Device(error.to_string())).copied();
        served.extend(alike.into_iter().map(|request| (request, for_each())));
    }
    served
}
