//! A page reads only the files that its user has handed it, and writes by offering a download.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, Cursor};
use std::path::Path;
use std::sync::Arc;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    pub fn download(name: &str, bytes: &[u8]);
    /// Shows the browser's own dialog. What is chosen there arrives as a drop does.
    #[wasm_bindgen(js_name = chooseFiles)]
    pub fn choose_files();
}

#[derive(Clone, Debug)]
pub struct Contents(Arc<Vec<u8>>);

impl From<Vec<u8>> for Contents {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Arc::new(bytes))
    }
}

impl AsRef<[u8]> for Contents {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

pub type File = Cursor<Contents>;

thread_local! {
    static GIVEN: RefCell<HashMap<String, Contents>> = RefCell::default();
}

/// Replaces the files that were handed over before. A reader that has one of those open keeps it.
pub fn receive(files: impl IntoIterator<Item = (String, Vec<u8>)>) {
    GIVEN.set(files.into_iter().map(|(name, bytes)| (name, bytes.into())).collect());
}

/// A browser tells no file's folder, so only names are compared.
pub fn open(path: &Path) -> io::Result<File> {
    let found = GIVEN.with_borrow(|given| given.get(&*path.file_name()?.to_string_lossy()).cloned());
    let advice = "a page can read only the files that it is given. Open or drop them all together";
    found.map(Cursor::new).ok_or_else(|| io::Error::other(advice))
}
