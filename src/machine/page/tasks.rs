//! Tasks that share a page's one thread with the panels, with the interface of `machine/tasks.rs`.
//!
//! A task runs on a stack that the browser can set aside (JavaScript Promise Integration), so the code that blocks a
//! thread elsewhere runs here unchanged. A browser without that can still run whatever waits only at an `await`.

#![expect(deprecated, reason = "wasm-bindgen marks its JSPI as experimental, and Cargo.lock fixes its version")]

use std::cell::{Cell, OnceCell, RefCell};
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, TryRecvError};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use futures_channel::{mpsc, oneshot};
use futures_lite::StreamExt;
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise, jspi_block_on_promise, spawn_local};
use web_time::Instant;

use crate::{Error, Result};

/// How long a task may keep the thread before it lets input and frames in.
const TURN: Duration = Duration::from_millis(12);

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[wasm_bindgen(js_name = canSuspend)]
    pub fn can_suspend() -> bool;
    #[wasm_bindgen(js_name = isHidden)]
    pub fn is_hidden() -> bool;
    pub fn nudge();
    fn rest(milliseconds: f64) -> Promise;
    #[wasm_bindgen(js_name = giveWay)]
    fn give_way() -> Promise;
}

type Job = Pin<Box<dyn Future<Output = ()>>>;

thread_local! {
    static JOBS: OnceCell<mpsc::UnboundedSender<Job>> = const { OnceCell::new() };
    /// When the task that is running took the thread. `None` while the panels have it.
    static TURN_BEGAN: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Only what is spawned from within such a call can be suspended, so all tasks are handed to this one.
#[wasm_bindgen(jspi, js_name = openTasks)]
pub fn open_tasks() {
    let (sender, mut jobs) = mpsc::unbounded::<Job>();
    JOBS.with(|jobs| drop(jobs.set(sender)));
    spawn_local(async move {
        while let Some(mut job) = jobs.next().await {
            spawn_local(std::future::poll_fn(move |context| {
                TURN_BEGAN.set(Some(Instant::now()));
                let progress = job.as_mut().poll(context);
                TURN_BEGAN.set(None);
                progress
            }));
        }
    });
}

fn suspend(until: &Promise) {
    TURN_BEGAN.set(None);
    let _never_rejected = jspi_block_on_promise(until);
    TURN_BEGAN.set(Some(Instant::now()));
}

/// The panels never can.
pub fn can_wait() -> bool {
    TURN_BEGAN.get().is_some() && can_suspend()
}

pub fn yield_now() {
    if TURN_BEGAN.get().is_some_and(|began| began.elapsed() > TURN) && can_suspend() {
        suspend(&give_way());
    }
}

struct Signal(Mutex<Option<oneshot::Sender<()>>>);

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}

/// Outside a task, `future` must be ready, as a host backend's always are.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    yield_now();
    let mut future = pin!(future);
    loop {
        let (sender, mut woken) = oneshot::channel();
        let waker = Waker::from(Arc::new(Signal(Mutex::new(Some(sender)))));
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(outcome) => return outcome,
            Poll::Pending if woken.try_recv().is_err() => {}
            Poll::Pending => suspend(&future_to_promise(async { Ok(woken.await.is_ok().into()) })),
        }
    }
}

/// Lets the page handle input and frames, and then looks for a message. While the page is hidden, only a message ends
/// the wait.
pub async fn receive<T>(from: &Receiver<T>, patience: Option<Duration>) -> Result<T, RecvTimeoutError> {
    let _never_rejected = JsFuture::from(rest(patience.map_or(f64::INFINITY, |time| 1e3 * time.as_secs_f64()))).await;
    from.try_recv().map_err(|why| match why {
        TryRecvError::Empty => RecvTimeoutError::Timeout,
        TryRecvError::Disconnected => RecvTimeoutError::Disconnected,
    })
}

pub struct Task<T>(Rc<RefCell<Option<T>>>);

impl<T: 'static> Task<T> {
    pub fn spawn(name: &str, work: impl AsyncFnOnce() -> T + 'static) -> Result<Self> {
        let outcome = Rc::new(RefCell::new(None));
        let task = Self(Rc::clone(&outcome));
        let job = Box::pin(async move { drop(outcome.replace(Some(work().await))) });
        let sent = JOBS.with(|jobs| jobs.get()?.unbounded_send(job).ok());
        sent.map(|()| task).ok_or_else(|| Error::Device(format!("the page cannot start the task `{name}`")))
    }

    pub fn is_finished(&self) -> bool {
        self.0.borrow().is_some()
    }

    /// `None` if it has not finished, as the panels cannot wait.
    pub fn join(self) -> Option<T> {
        self.0.take()
    }
}
