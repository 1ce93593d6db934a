//! The signals by which users, terminals and schedulers end a job.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

pub use signal_hook::consts::SIGINT;
use signal_hook::consts::SIGTERM;

/// Whether a job has been asked to stop. Clones share the answer.
#[derive(Clone, Debug, Default)]
pub struct StopSignal {
    signal: Arc<AtomicUsize>,
    pub stopping: Arc<AtomicBool>,
}

impl StopSignal {
    /// Where a handler cannot be set, the signal keeps its default, which is to end the process.
    pub fn listen(&self) {
        for signal in stopping() {
            let _ = signal_hook::flag::register_usize(signal, Arc::clone(&self.signal), signal as usize);
            let _ = signal_hook::flag::register(signal, Arc::clone(&self.stopping));
        }
    }

    pub fn signal(&self) -> Option<i32> {
        Some(self.signal.load(Relaxed) as i32).filter(|signal| *signal != 0)
    }

    /// Acts as if this process had been sent the signal.
    #[cfg(feature = "mpi")]
    pub fn note(&self, signal: i32) {
        self.signal.store(signal as usize, Relaxed);
        self.stopping.store(true, Relaxed);
    }
}

/// The signals that ask for an orderly stop.
#[cfg(unix)]
pub fn stopping() -> Vec<i32> {
    use signal_hook::consts::{SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU};
    // One that was ignored when we started, as SIGHUP is under nohup, stays so.
    let heeded = [SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU].into_iter().filter(|signal| !is_ignored(*signal));
    [SIGINT, SIGTERM].into_iter().chain(heeded).collect()
}

#[cfg(not(unix))]
pub fn stopping() -> Vec<i32> {
    vec![SIGINT, SIGTERM]
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe call tells what a signal is set to do")]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills in the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Makes a write past `ulimit -f` fail as it would on a full disk, and not end the process.
pub fn survive_the_file_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// Keeps signals from a child whose work we want to finish. A terminal sends them to a whole group, and a scheduler to
/// every process of a job.
pub fn shelter(child: &mut Command) {
    #[cfg(unix)]
    #[expect(unsafe_code, reason = "a child's signal mask can only be set between fork and exec")]
    // SAFETY: both calls are safe in a forked child, and touch only a set on its stack.
    unsafe {
        use std::os::unix::process::CommandExt;
        child.process_group(0).pre_exec(|| {
            let mut all: libc::sigset_t = std::mem::zeroed();
            libc::sigfillset(&raw mut all);
            // A stand-in or a wrapper script must still hear of its own children.
            libc::sigdelset(&raw mut all, libc::SIGCHLD);
            libc::sigprocmask(libc::SIG_BLOCK, &raw const all, std::ptr::null_mut());
            Ok(())
        });
    }
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(child, CREATE_NEW_PROCESS_GROUP);
    }
}

/// What a shell expects of a program that this signal has stopped.
pub fn exit_status(signal: i32) -> std::process::ExitCode {
    (128 + signal as u8).into()
}
