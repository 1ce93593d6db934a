//! What the site's scripts can call. They are in `web/`.

use js_sys::{JSON, Uint8Array};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::exec::shared_adapters;
use crate::experiment::Watcher;
use crate::experiment::certify::{self, TimeBox};
use crate::machine::page::files;
use crate::machine::tasks::Task;
use crate::viewer::page::{self, Visit};
use crate::{Backend, Registry};

/// A panic ends the program, so at least the user is told.
#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| page::fail(&format!("cellarium has stopped: {panic}"))));
}

#[wasm_bindgen]
pub struct Window(page::Page);

#[wasm_bindgen]
impl Window {
    /// `link` is the page's whole address. See [`Visit`] for the rest.
    pub async fn open(
        canvas: web_sys::HtmlCanvasElement,
        link: String,
        has_webgpu: bool,
        item: Option<String>,
        last_world: Option<String>,
    ) -> Result<Self, JsError> {
        Ok(Self(page::Page::open(canvas, Registry::built_in(), Visit { link, has_webgpu, item, last_world }).await?))
    }

    /// The tick, the population, the digest and the backend; or null while no world is open.
    pub async fn state(&self) -> Result<JsValue, JsValue> {
        let state = self.0.describe().await.map(|it| {
            json!({ "tick": it.tick, "population": it.population, "digest": it.digest.to_string(), "backend": it.backend.to_string() })
        });
        JSON::parse(&json!(state).to_string())
    }

    /// The widgets by name, and whether the page has settled.
    pub fn automation(&self) -> Result<JsValue, JsValue> {
        JSON::parse(&self.0.automation())
    }

    /// Whether leaving now would lose something.
    #[wasm_bindgen(js_name = hasWorkAtRisk)]
    pub fn has_work_at_risk(&self) -> bool {
        self.0.has_work_at_risk()
    }

    pub fn follow(&self, link: &str) {
        self.0.follow(link);
    }

    /// Opens the first. The others are there for it to name.
    #[wasm_bindgen(js_name = openFiles)]
    pub fn open_files(&self, names: Vec<String>, contents: Vec<Uint8Array>) {
        let Some(first) = names.first().cloned() else { return };
        let bytes = contents.iter().map(|file| u64::from(file.length())).sum();
        if let Err(error) = crate::machine::memory::check_room("reading the file", bytes) {
            return self.0.show_error(&error.to_string());
        }
        files::receive(names.into_iter().zip(contents.iter().map(Uint8Array::to_vec)));
        self.0.open_file(&first);
    }

    #[wasm_bindgen(js_name = showError)]
    pub fn show_error(&self, message: &str) {
        self.0.show_error(message);
    }
}

struct Progress(js_sys::Function);

impl Watcher for Progress {
    fn runs_done(&mut self, done: u64, all: u64) -> bool {
        self.0.call1(&JsValue::NULL, &(done as f64 / all as f64).into()).is_ok()
    }
}

/// Checks and times the browser's GPU, and gives the report as Markdown. `model` may name the only one to
/// try, and `progress` hears the share that is done.
#[wasm_bindgen]
pub async fn certify(
    is_quick: bool,
    model: String,
    system: String,
    progress: js_sys::Function,
) -> Result<String, JsError> {
    let (sender, report) = futures_channel::oneshot::channel();
    let work = move || -> crate::Result<String> {
        let time = if is_quick { TimeBox::QUICK } else { TimeBox::FULL };
        let all = Registry::built_in();
        let models = if model.is_empty() { certify::models(&all)? } else { vec![all.find(&model)?] };
        let report = certify::run(&models, &Backend::Gpu.into(), time, &mut Progress(progress))?;
        Ok(report.to_markdown(&shared_adapters().to_json(shared_adapters().choose(None)?), &system))
    };
    Task::spawn("certify", async move || drop(sender.send(work())))?;
    Ok(report.await??)
}
