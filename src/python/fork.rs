//! What a forked child must do before anything else.

use pyo3::prelude::*;

use crate::machine::threads::Process;

#[pyfunction]
pub fn note_fork() {
    Process::note_fork();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if crate::exec::check_drivers_are_ours().is_err() {
        skip_inherited_exit_handlers();
    }
}

/// Mesa's joins its threads. They are gone, and a thread of the child's that took one's place may never end.
/// Python's own clean-up, and any handler added after the fork, still come first.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "only the C library can reach its exit handlers")]
fn skip_inherited_exit_handlers() {
    use std::ffi::{c_int, c_void};
    use std::ptr::null_mut;

    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }

    extern "C" fn leave(status: c_int, _: *mut c_void) {
        // SAFETY: a null stream means all of them, and `_exit` may be called from a handler.
        unsafe {
            libc::fflush(null_mut());
            libc::_exit(status)
        }
    }

    // SAFETY: the handler ignores its argument, and Python never unloads a module.
    unsafe { on_exit(leave, null_mut()) };
}
