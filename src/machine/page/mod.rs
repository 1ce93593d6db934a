//! What a web page has in place of threads and files. The other half is `web/host.js`.

pub mod files;
pub mod tasks;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    /// The GPU's maker and family.
    #[wasm_bindgen(js_name = nameOfGpu)]
    pub fn name_of_gpu() -> String;
}
