//! Threads for parallel loops, in a process that may have been forked and so have lost all but one.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

static FORKS: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static IS_ALONE: Cell<bool> = const { Cell::new(false) };
}

/// Tells a process from those that it was forked from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Process(u32);

impl Process {
    const FIRST: Self = Self(0);

    pub fn current() -> Self {
        Self(FORKS.load(Ordering::Relaxed))
    }

    pub fn is_current(self) -> bool {
        self == Self::current()
    }

    /// Whoever forks must call this in the child.
    pub fn note_fork() {
        FORKS.fetch_add(1, Ordering::Relaxed);
        // Or all children would draw the same seeds.
        let _ = rand::rng().reseed();
    }
}

/// A pool that starts its threads again after a fork.
#[derive(Debug)]
pub struct Pool {
    /// 0 for one on each core.
    count: usize,
    started: Mutex<(Process, Arc<ThreadPool>)>,
}

fn start(count: usize) -> Result<(Process, Arc<ThreadPool>)> {
    let threads = ThreadPoolBuilder::new().num_threads(count).build();
    let threads = threads.map_err(|cause| Error::Device(format!("cannot start {count} threads: {cause}")))?;
    Ok((Process::current(), Arc::new(threads)))
}

impl Pool {
    pub fn new(count: usize) -> Result<Self> {
        Ok(Self { count, started: Mutex::new(start(count)?) })
    }

    /// Runs `work` where its parallel loops get these threads.
    ///
    /// # Panics
    /// As rayon's own pool does, if a forked process can start no thread.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let mut started = self.started.lock().unwrap_or_else(PoisonError::into_inner);
        if !started.0.is_current() {
            std::mem::forget(std::mem::replace(&mut *started, start(self.count).expect("no threads after a fork")));
        }
        let threads = Arc::clone(&started.1);
        drop(started);
        threads.install(work)
    }

    /// As [`Self::install`], for work whose loops all heed [`least_share`]. A pool of one then leaves it to the caller,
    /// since waking another thread can take longer than a tick.
    pub fn install_ticks<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        struct Restore(bool);
        impl Drop for Restore {
            fn drop(&mut self) {
                IS_ALONE.set(self.0);
            }
        }
        if self.count != 1 {
            return self.install(work);
        }
        shared(|| {
            let _restore = Restore(IS_ALONE.replace(true));
            work()
        })
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // Ending a parent's threads would wait for locks that they may have held.
        let (process, threads) = self.started.get_mut().unwrap_or_else(PoisonError::into_inner);
        if !process.is_current() {
            std::mem::forget(Arc::clone(threads));
        }
    }
}

/// Runs `work` where its parallel loops get the caller's pool, or else the one that the whole process shares.
///
/// # Panics
/// As [`Pool::install`].
pub fn shared<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    // rayon's global pool cannot be started again.
    static AFTER_A_FORK: OnceLock<Pool> = OnceLock::new();
    if Process::FIRST.is_current() || rayon::current_thread_index().is_some() {
        return work();
    }
    AFTER_A_FORK.get_or_init(|| Pool::new(0).expect("no threads after a fork")).install(work)
}

/// The cores on which this process may run, in the system's own words, where it says.
#[cfg(feature = "mpi")]
pub fn cores_allowed() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().filter(|line| line.starts_with("Cpus_allowed")).collect()
}

/// Whether this process may run only on the hardware threads of one core, among others.
#[cfg(feature = "mpi")]
pub fn is_bound_to_one_core() -> bool {
    let of_system = |name: &str| std::fs::read_to_string(format!("/sys/devices/system/cpu/{name}")).ok();
    let allowed = cores_allowed();
    let allowed = allowed.rsplit(char::is_whitespace).next().unwrap_or_default();
    let first = allowed.split([',', '-']).next().unwrap_or_default();
    let is_one_core = allowed == first
        || of_system(&format!("cpu{first}/topology/thread_siblings_list")).is_some_and(|it| it.trim() == allowed);
    is_one_core && of_system("online").is_some_and(|all| all.trim() != allowed)
}

/// Pass this to `inspect` in a parallel loop over a whole world. In a page, that loop would otherwise keep the only
/// thread throughout.
pub fn yielding<T>(_: &T) {
    super::tasks::yield_now();
}

/// For `with_min_len` in a tick: the fewest items that a loop may hand to another thread.
pub fn least_share() -> usize {
    if IS_ALONE.get() { usize::MAX } else { 1 }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use rayon::prelude::*;

    use super::*;

    #[test]
    fn only_a_pool_of_one_leaves_ticks_to_the_caller() {
        let caller = thread::current().id();
        for count in [1, 2] {
            let items = || (0..100).into_par_iter().with_max_len(1).with_min_len(least_share());
            let on_caller = || items().filter(|_| thread::current().id() == caller).count();
            assert_eq!(Pool::new(count).unwrap().install_ticks(on_caller), if count == 1 { 100 } else { 0 });
            assert_eq!(least_share(), 1);
        }
    }
}
