//! The window as a web page's canvas. eframe brings the input, a phone's keyboard and the frames.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use egui::{Context, FontData, FontDefinitions, FontFamily, FontTweak, FullOutput, RawInput, Ui};
use epaint_default_fonts::{EMOJI_ICON, UBUNTU_LIGHT};
use wasm_bindgen::prelude::*;
use web_time::Instant;

use super::app::{App, Launch};
use super::automation::Automation;
use super::messages::{Description, Request, ViewerConfig};
use super::worker_handle::WorkerHandle;
use super::{input, panels};
use crate::exec::gpu::Gpu;
use crate::exec::{Backend, Options};
use crate::experiment::Source;
use crate::io::Provenance;
use crate::io::link::{Destination, Link};
use crate::model::Registry;
use crate::render::{Drawing, Presenter};
use crate::world::Rgb;
use crate::{Error, Result};

/// The key of the last world in the browser's storage. It holds a [`Provenance`].
const LAST_WORLD: &str = "cellarium.last";
/// Enough for three keyframes of a world of the usual size.
const REWIND_BYTES: u64 = 448 << 20;

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    fn announce(title: &str, messages: Vec<String>);
    /// Covers the page with a message, for good.
    pub fn fail(message: &str);
    fn mark(name: &str);
}

/// How the page was come to.
pub struct Visit {
    pub link: String,
    pub has_webgpu: bool,
    pub is_reload: bool,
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
    time_to_keep: Duration,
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
            site: crate::io::link::site_of(&visit.link).to_owned(),
            why_on_cpu: (!gpu.computes()).then_some(why_on_cpu),
        };
        let welcomes = linked.is_none();
        let last = creation.storage.filter(|_| welcomes || visit.is_reload).and_then(|it| recall(it, &registry));
        let source = linked.map_or_else(|| registry.welcome().map(|scenario| config.suited(scenario).into()), Ok)?;

        context.set_fonts(fonts());
        panels::set_style(&context);
        let worker = WorkerHandle::start(&gpu, config, wake)?;
        let mut app = App::new(worker, Launch { welcomes, ..Launch::new(registry, source) });
        match (trouble, last) {
            (Some(error), _) => app.show_error(&error),
            (None, Some(last)) => app.offer("Carry on with your last world?", last),
            (None, None) => {}
        }
        Ok(Self {
            page: Page { app: Rc::new(app.into()), context, automation: Rc::default() },
            presenter: Presenter::new(&gpu, state.target_format)?,
            gpu,
            earlier: FullOutput::default(),
            said: Default::default(),
            has_shown_a_world: false,
            time_to_keep: Duration::ZERO,
        })
    }

    fn frame(&mut self, ui: &mut Ui) -> Result<()> {
        self.gpu.check()?;
        let (app, beneath) = (&mut *self.page.app.borrow_mut(), ui.painter().add(egui::Shape::Noop));
        app.worker.failure().inspect(|error| app.show_error(error));
        app.ui(ui);
        app.frames.count(true);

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

/// Two of egui's five, since the rest would be a tenth of the download. The browser draws any other letter.
fn fonts() -> FontDefinitions {
    let icons = FontData::from_static(EMOJI_ICON).tweak(FontTweak { scale: 0.9, ..Default::default() });
    let fonts = [("letters", FontData::from_static(UBUNTU_LIGHT)), ("icons", icons)];
    let names = Vec::from_iter(fonts.iter().map(|(name, _)| (*name).to_owned()));
    FontDefinitions {
        font_data: fonts.map(|(name, font)| (name.to_owned(), Arc::new(font))).into(),
        families: [FontFamily::Proportional, FontFamily::Monospace].map(|family| (family, names.clone())).into(),
    }
}

/// The last world. If anything is wrong with it, the page starts as if there were none.
fn recall(storage: &dyn eframe::Storage, registry: &Registry) -> Option<Source> {
    let provenance = Provenance::from_json(storage.get_string(LAST_WORLD)?.as_bytes()).ok()?;
    let recorded = provenance.recorded(registry).ok().filter(|recorded| recorded.history.timeline.is_some())?;
    Source::at(Destination::Shared(Box::new(recorded)))
}

impl eframe::App for Shell {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        if let Err(error) = self.frame(ui) {
            let cause = error.to_string();
            fail(&format!("{}. Reload the page, and it will offer your world again.", cause.trim_end_matches('.')));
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

    /// Saving needs no cells, so it is quick, and works even once the device is lost.
    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        let (app, started) = (self.page.app.borrow(), Instant::now());
        if let Some(shown) = app.shown().filter(|_| app.is_worth_keeping()) {
            let json = Provenance::undigested(&shown.scenario, &shown.history).to_json();
            storage.set_string(LAST_WORLD, json.unwrap_or_default());
        }
        self.time_to_keep = started.elapsed();
    }

    fn auto_save_interval(&self) -> Duration {
        Duration::from_secs(2).max(50 * self.time_to_keep)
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
