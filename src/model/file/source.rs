//! A model file's text, and its compiled form for as long as that is in use.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::compile::Compiled;
use super::engine::Loaded;
use crate::error::refuse;
use crate::model::shader::Generator;
use crate::{Result, text};

pub const LONGEST: usize = 256 << 10;
/// So many files stay compiled after their last world has gone.
const KEPT: usize = 16;

static RECENT: Mutex<VecDeque<Arc<Compiled>>> = Mutex::new(VecDeque::new());

pub struct Source {
    pub name: &'static str,
    pub text: &'static str,
    compiled: Mutex<Weak<Compiled>>,
}

/// naga recurses deeply, and the caller's own thread may have a small stack.
#[cfg(native)]
fn with_large_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(16 << 20).spawn_scoped(scope, work);
        let thread = thread.map_err(|cause| crate::Error::too_large(format!("cannot start a thread: {cause}")))?;
        thread.join().unwrap_or_else(|_| refuse!("the WGSL compiler failed on this file"))
    })
}

/// `scripts/web` gives a page as much.
#[cfg(not(native))]
fn with_large_stack<T>(work: impl FnOnce() -> T) -> T {
    work()
}

pub fn compile(text: &str) -> Result<Arc<Compiled>> {
    if text.len() > LONGEST {
        refuse!("a model file may have up to {}", text::bytes(LONGEST as u64));
    }
    let compiled = Arc::new(with_large_stack(|| Compiled::new(text).map_err(|mistake| mistake.into_error(text)))?);
    let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
    recent.truncate(KEPT - 1);
    recent.push_front(Arc::clone(&compiled));
    Ok(compiled)
}

impl Source {
    pub fn new(name: &'static str, text: &'static str, compiled: &Arc<Compiled>) -> Self {
        Self { name, text, compiled: Mutex::new(Arc::downgrade(compiled)) }
    }

    /// Compiles it again if it has been dropped.
    pub fn loaded(&self) -> Result<Loaded> {
        let weak = || self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = weak().upgrade();
        let compiled = kept.map_or_else(|| compile(self.text).inspect(|it| *weak() = Arc::downgrade(it)), Ok)?;
        Ok(Loaded { compiled, name: self.name, text: self.text })
    }
}

impl Generator for Source {
    fn source(&self, entry: &str, part: usize) -> String {
        self.loaded().map(|file| file.compiled.generated(entry, part)).unwrap_or_default()
    }
}
