//! wgpu, winit and the keyboard library report some failures only by panicking. This makes errors of them.

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;

use crate::{Error, Result};

/// The start of a crate's folder name, and what its panics mean.
const KNOWN: [(&str, &str); 3] = [
    ("wgpu-", "the GPU failed"),
    // On X11, another program can destroy the window between two of winit's calls.
    ("winit-", "the window failed"),
    ("xkbcommon-dl-", "the window needs a keyboard library (`apt install libxkbcommon-x11-0`)"),
];

thread_local! {
    static MEANING: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// Installs a hook that keeps the known panics off the terminal, and marks them for [`surviving_panics`]. Only a
/// program may call this, since the hook is the whole process's.
pub fn quieten_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let file = Path::new(panic.location().map_or("", |at| at.file()));
        let known = KNOWN.iter().find(|(name, _)| file.iter().any(|part| part.to_string_lossy().starts_with(name)));
        MEANING.set(known.map(|(_, meaning)| *meaning));
        if known.is_none() {
            report(panic);
        }
    }));
}

/// Turns a known panic in `work` into an error. Any other panic is a bug, and is passed on.
pub fn surviving_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let Some(meaning) = MEANING.take() else { resume_unwind(panic) };
        Err(Error::Device(format!("{meaning}: {}", cause_of(&*panic))))
    })
}

pub fn cause_of(panic: &(dyn Any + Send)) -> &str {
    let said = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    said.unwrap_or("no cause was given").trim()
}
