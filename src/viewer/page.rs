//! The window as a web page's canvas. eframe brings the input, a phone's keyboard and the frames.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use egui::{Context, FontData, FontDefinitions, FontFamily, FontTweak, FullOutput, RawInput, Ui};
use epaint_default_fonts::{EMOJI_ICON, HACK_REGULAR, UBUNTU_LIGHT};
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::app::{App, ClipboardRequest, Launch, Sought};
use super::automation::Automation;
use super::messages::{Description, Request, ViewerConfig};
use super::worker_handle::WorkerHandle;
use super::{input, panels};
use crate::exec::gpu::Gpu;
use crate::exec::{Backend, Options};
use crate::experiment::Source;
use crate::io::link::Link;
use crate::io::my_worlds::{Key, Store, last_world};
use crate::model::Registry;
use crate::render::{Drawing, Presenter};
use crate::sim::Id;
use crate::world::Rgb;
use crate::{Error, Result};

/// Enough for three keyframes of a world of the usual size.
const REWIND_BYTES: u64 = 448 << 20;

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    fn announce(title: &str, messages: Vec<String>);
    /// Covers the page with a message, for good.
    pub fn fail(message: &str);
    fn mark(name: &str);
    /// Notes the item to offer if this tab is reloaded.
    fn remember(item: &str);
    #[wasm_bindgen(js_name = forgetLastWorld)]
    fn forget_last_world();
    #[wasm_bindgen(js_name = copyText)]
    fn copy_text(text: &str) -> Promise;
    #[wasm_bindgen(js_name = pastedText)]
    fn pasted_text() -> Promise;
}

/// How the page was come to.
pub struct Visit {
    pub link: String,
    pub has_webgpu: bool,
    /// The item of My worlds that this tab was showing before it was reloaded.
    pub item: Option<String>,
    /// The one world that an earlier version kept.
    pub last_world: Option<String>,
}

/// What the page's scripts keep of the window.
#[derive(Clone)]
pub struct Page {
    app: Rc<RefCell<App>>,
    context: Context,
    /// `None` until a script first asks for it.
    automation: Rc<RefCell<Option<Automation>>>,
}

impl Page {
    pub async fn open(canvas: web_sys::HtmlCanvasElement, registry: Registry, visit: Visit) -> Result<Self> {
        let mut setup = egui_wgpu::WgpuSetupCreateNew::without_display_handle();
        setup.instance_descriptor.backends =
            if visit.has_webgpu { wgpu::Backends::BROWSER_WEBGPU } else { wgpu::Backends::GL };
        setup.power_preference = wgpu::PowerPreference::HighPerformance;
        setup.device_descriptor = Arc::new(|adapter| Gpu::descriptor(adapter, false));
        let mut options = eframe::WebOptions { dithering: false, ..Default::default() };
        options.wgpu_options.wgpu_setup = setup.into();

        let (sender, opened) = futures_channel::oneshot::channel();
        let create: eframe::AppCreator<'_> = Box::new(move |creation| {
            let shell = Shell::new(creation, registry, &visit)?;
            let _ = sender.send(shell.page.clone());
            Ok(Box::new(shell))
        });
        let started = eframe::WebRunner::new().start(canvas, options, create).await;
        let cause = started.err().map(|cause| cause.as_string().unwrap_or_else(|| format!("{cause:?}")));
        opened.await.map_err(|_| Error::Device(cause.unwrap_or_default()))
    }

    fn with_app<T>(&self, work: impl FnOnce(&mut App) -> T) -> T {
        self.context.request_repaint();
        work(&mut self.app.borrow_mut())
    }

    /// `None` while no world is open.
    pub async fn describe(&self) -> Option<Description> {
        let (reply, description) = futures_channel::oneshot::channel();
        self.app.borrow_mut().worker.send(Request::Describe(reply));
        description.await.ok()
    }

    /// As JSON. Asking for it brings on another frame.
    pub fn automation(&self) -> String {
        request_one_frame(&self.context);
        self.automation.borrow_mut().get_or_insert_with(|| Automation::start(&self.context)).to_json()
    }

    pub fn follow(&self, link: &str) {
        self.with_app(|app| match Link::read(link, &app.worker.config.registry) {
            Ok(link) => Source::at(link.destination).into_iter().for_each(|source| app.follow(source)),
            Err(error) => app.show_error(&error),
        });
    }

    pub fn has_work_at_risk(&self) -> bool {
        self.app.try_borrow().is_ok_and(|app| app.worker.has_work_at_risk())
    }

    /// Safari allows this only during a click, which is when eframe runs the panels.
    fn use_clipboard(&self, request: ClipboardRequest) {
        let (page, promise) = match &request {
            ClipboardRequest::Copy(text) => (self.clone(), copy_text(text)),
            ClipboardRequest::Paste => (self.clone(), pasted_text()),
        };
        spawn_local(async move {
            let outcome = JsFuture::from(promise).await;
            page.with_app(|app| match request {
                ClipboardRequest::Copy(_) => app.copied(outcome.is_ok()),
                ClipboardRequest::Paste => app.paste(outcome.ok().and_then(|text| text.as_string()).as_deref()),
            });
        });
    }

    /// One of the files that the page has been given.
    pub fn open_file(&self, name: &str) {
        self.with_app(|app| app.open_file(name.as_ref()));
    }

    pub fn show_error(&self, message: &str) {
        self.with_app(|app| app.show_error(&Error::input(message)));
    }
}

struct Shell {
    page: Page,
    gpu: Gpu,
    presenter: Presenter,
    /// The output of the passes that were run ahead of this frame.
    earlier: FullOutput,
    said: (String, Vec<String>),
    has_shown_a_world: bool,
    remembered: Option<Key>,
}

impl Shell {
    fn new(creation: &eframe::CreationContext<'_>, registry: Registry, visit: &Visit) -> Result<Self> {
        let state = creation.wgpu_render_state.clone().ok_or_else(|| Error::Device("nothing draws".to_owned()))?;
        let context = creation.egui_ctx.clone();
        let wake = {
            let context = context.clone();
            move || request_one_frame(&context)
        };
        let gpu = Gpu::around(&state.adapter, state.device, state.queue, wake.clone())?;
        let (backend, linked, trouble) = match Link::read(&visit.link, &registry) {
            Ok(Link { backend, destination }) => (backend, Source::at(destination), None),
            Err(error) => (Backend::Auto, None, Some(error)),
        };
        let why_on_cpu = "WebGPU cannot be used in this browser, so worlds run on the CPU, and start smaller.";
        let options = Options::from(if backend == Backend::Gpu && !gpu.computes() { Backend::Cpu } else { backend });
        let config = ViewerConfig {
            processor: options.processor_with(|| Ok(gpu.clone()), || gpu.computes())?,
            options,
            registry: registry.clone(),
            folder: Default::default(),
            rewind_bytes: Some(REWIND_BYTES),
            store: Store,
            worth_a_snapshot: ViewerConfig::WORTH_A_SNAPSHOT,
            site: crate::io::link::site_of(&visit.link).to_owned(),
            why_on_cpu: (!gpu.computes()).then_some(why_on_cpu),
        };
        let welcomes = linked.is_none();
        let source = linked.map_or_else(|| registry.welcome().map(|scenario| config.suited(scenario).into()), Ok)?;

        context.set_fonts(fonts());
        panels::prepare(&context);
        let mut worker = WorkerHandle::start(&gpu, config, wake)?;
        if let Some(item) = visit.last_world.as_ref().and_then(|json| last_world::as_item(json, &registry)) {
            worker.keep(Id::fresh(), item, forget_last_world);
        }
        let mut app = App::new(worker, Launch { welcomes, ..Launch::new(registry, source) });
        match (trouble, &visit.item) {
            (Some(error), _) => app.show_error(&error),
            (None, Some(item)) => app.seek_in_my_worlds(Sought::Item(Key(item.clone()))),
            (None, None) => {}
        }
        Ok(Self {
            page: Page { app: Rc::new(app.into()), context, automation: Rc::default() },
            presenter: Presenter::new(&gpu, state.target_format)?,
            gpu,
            earlier: FullOutput::default(),
            said: Default::default(),
            has_shown_a_world: false,
            remembered: None,
        })
    }

    fn frame(&mut self, ui: &mut Ui) -> Result<()> {
        self.gpu.check()?;
        let (app, beneath) = (&mut *self.page.app.borrow_mut(), ui.painter().add(egui::Shape::Noop));
        app.worker.failure().inspect(|error| app.show_error(error));
        app.ui(ui);
        app.frames.count(true);
        app.clipboard_request.take().into_iter().for_each(|request| self.page.use_clipboard(request));
        if let Some(item) = app.item_in_front().filter(|item| self.remembered.as_ref() != Some(item)) {
            remember(&self.remembered.insert(item.clone()).0);
        }

        let drawings = app.layers().into_iter().map(|(canvas, camera)| self.presenter.prepare(canvas, camera));
        let layers = Layers(drawings.collect::<Result<_>>()?);
        if !layers.0.is_empty() && !std::mem::replace(&mut self.has_shown_a_world, true) {
            mark("world shown");
        }
        ui.painter().set(beneath, egui_wgpu::Callback::new_paint_callback(ui.ctx().viewport_rect(), layers));
        let saying = (app.title(), app.announcements());
        if self.said.0.is_empty() {
            mark("panels shown");
        }
        if self.said != saying {
            announce(&saying.0, saying.1.clone());
            self.said = saying;
        }
        Ok(())
    }
}

/// A request with no delay makes egui ask for a second frame, which [`Automation`] reads as a panel still moving.
fn request_one_frame(context: &Context) {
    context.request_repaint_after(Duration::from_nanos(1));
}

/// Three of egui's five, since the rest would add much to the download. The browser draws any other letter.
fn fonts() -> FontDefinitions {
    let icons = FontData::from_static(EMOJI_ICON).tweak(FontTweak { scale: 0.9, ..Default::default() });
    let fonts = [
        ("letters", FontData::from_static(UBUNTU_LIGHT)),
        ("code", FontData::from_static(HACK_REGULAR)),
        ("icons", icons),
    ];
    let families = [(FontFamily::Proportional, "letters"), (FontFamily::Monospace, "code")];
    FontDefinitions {
        font_data: fonts.map(|(name, font)| (name.to_owned(), Arc::new(font))).into(),
        families: families.map(|(family, first)| (family, vec![first.to_owned(), "icons".to_owned()])).into(),
    }
}

impl eframe::App for Shell {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        if let Err(error) = self.frame(ui) {
            let cause = error.to_string();
            fail(&format!("{}. Reload the page, and look in My worlds for your work.", cause.trim_end_matches('.')));
        }
    }

    /// As [`input::run`] does, but eframe runs the last pass.
    fn raw_input_hook(&mut self, context: &Context, input: &mut RawInput) {
        let mut passes = input::passes(std::mem::take(&mut input.events));
        let last = passes.pop().unwrap_or_default();
        for events in passes {
            let panels = |ui: &mut Ui| self.page.app.borrow_mut().ui(ui);
            self.earlier.append(context.run_ui(RawInput { events, ..input.clone() }, panels));
        }
        input.events = last;
    }

    fn output_hook(&mut self, _: &Context, output: &mut FullOutput) {
        self.earlier.append(std::mem::take(output));
        *output = std::mem::take(&mut self.earlier);
        if let Some(automation) = &mut *self.page.automation.borrow_mut() {
            automation.note_frame(output, self.page.app.borrow().is_world_done());
        }
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        super::widgets::color(Rgb::OUTSIDE).to_normalized_gamma_f32()
    }
}

/// The world, drawn in egui's own pass, beneath the panels.
struct Layers(Vec<Drawing>);

impl egui_wgpu::CallbackTrait for Layers {
    fn paint(
        &self,
        info: egui::PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        _: &egui_wgpu::CallbackResources,
    ) {
        self.0.iter().for_each(|drawing| drawing.encode(pass, info.screen_size_px));
    }
}
