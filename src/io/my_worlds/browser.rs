//! The files of My worlds in a page: the browser's IndexedDB, through `web/store.js`. See `folder.rs` for the interface.

use std::io::Write;

use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::files::input::File;
use crate::machine::memory;
use crate::{Error, Result};

#[wasm_bindgen(raw_module = "./store.js")]
extern "C" {
    #[wasm_bindgen(catch)]
    async fn names() -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch)]
    async fn read(name: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch)]
    async fn swap(name: &str, expected: Option<String>, text: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch)]
    async fn write(name: &str, pieces: &Array) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch)]
    async fn remove(name: &str) -> Result<JsValue, JsValue>;
}

#[derive(Clone)]
pub struct Store;

/// Its bytes wait outside the program's own memory, which never shrinks.
pub struct Staged {
    name: String,
    pieces: Array,
    bytes: u64,
}

impl Write for Staged {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.pieces.push(&Uint8Array::from(bytes));
        self.bytes += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// `store.js` fails with a sentence.
fn refused(cause: JsValue) -> Error {
    Error::input(cause.as_string().unwrap_or_else(|| format!("{cause:?}")))
}

impl Store {
    pub const ROOM: u64 = 1 << 30;

    pub async fn names(&self) -> Result<Vec<String>> {
        Ok(Array::from(&names().await.map_err(refused)?).iter().filter_map(|name| name.as_string()).collect())
    }

    pub async fn open(&self, name: &str) -> Result<Option<File>> {
        let Ok(bytes) = read(name).await.map_err(refused)?.dyn_into::<Uint8Array>() else { return Ok(None) };
        memory::check_room("reading the world", bytes.length().into())?;
        Ok(Some(File::new(bytes.to_vec().into())))
    }

    pub async fn read(&self, name: &str) -> Result<Option<String>> {
        Ok(read(name).await.map_err(refused)?.as_string())
    }

    pub async fn swap(&self, name: &str, expected: Option<&str>, text: &str) -> Result<bool> {
        Ok(swap(name, expected.map(str::to_owned), text).await.map_err(refused)?.is_truthy())
    }

    pub fn stage(&self, name: &str, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<(Staged, u64)> {
        let mut staged = Staged { name: name.to_owned(), pieces: Array::new(), bytes: 0 };
        write(&mut staged)?;
        let bytes = staged.bytes;
        Ok((staged, bytes))
    }

    pub async fn commit(&self, staged: Staged) -> Result<()> {
        write(&staged.name, &staged.pieces).await.map(drop).map_err(refused)
    }

    pub async fn remove(&self, name: &str) -> Result<()> {
        remove(name).await.map(drop).map_err(refused)
    }
}
