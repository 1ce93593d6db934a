//! `bind WASM FOLDER`: the one job of wasm-bindgen's command line that the site needs.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [wasm, folder] = &arguments[..] else { return Err("usage: bind WASM FOLDER".into()) };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    Ok(bindgen.input_path(wasm).web(true)?.omit_default_module_path(false).typescript(true).generate(folder)?)
}
