//! Noticing that another program has saved a model file.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::files::input;

const INTERVAL: Duration = Duration::from_millis(100);

/// It is followed until this is dropped.
pub struct FollowedFile {
    pub path: PathBuf,
    /// The name of the model whose worlds take its changes.
    pub model: &'static str,
    _stop: mpsc::Sender<()>,
}

/// `None` while the file is missing or empty, as it is for a moment when some editors save.
fn read(path: &Path) -> Option<String> {
    let file = path.is_file().then(|| input::open(path))?.ok()?;
    input::read_text(file, path, "a model file").ok().filter(|text| !text.is_empty())
}

impl FollowedFile {
    /// `known` is the file's text so far, and `saved` is given each later one. The file is read by its name, so it is
    /// found however it was replaced, and on a network's disk too.
    pub fn start(
        path: PathBuf,
        model: &'static str,
        mut known: String,
        saved: impl Fn(String) + Send + 'static,
    ) -> Self {
        let (stop, stopped) = mpsc::channel();
        let file = path.clone();
        std::thread::spawn(move || {
            let mut last = None;
            while stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                // Only a text that two readings agree on has been written whole.
                let before = std::mem::replace(&mut last, read(&file));
                if let Some(text) = before.filter(|text| Some(text) == last.as_ref() && *text != known) {
                    known.clone_from(&text);
                    saved(text);
                }
            }
        });
        Self { path, model, _stop: stop }
    }
}
