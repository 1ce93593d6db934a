//! The event loop. It sleeps unless there is input, a new canvas, or an animation under way.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};

use super::app::{App, ClipboardRequest, Launch};
use super::automation::Automation;
use super::keys::Shortcut;
use super::messages::ViewerConfig;
use super::screen::{Drawn, Screen};
use super::worker_handle::WorkerHandle;
use super::{input, panels};
use crate::exec::gpu::{Adapters, INSTALL_ADVICE, is_software};
use crate::io::my_worlds::Store;
use crate::machine::signals::{self, SIGINT};
use crate::{Error, Result};

const RETRY_AFTER: Duration = Duration::from_millis(50);

enum Wake {
    Status,
    Signal(i32),
}

/// The status once the window has closed, or why there can be no window at all.
pub fn open(launch: Launch) -> Result<Result<ExitCode, String>> {
    let Ok(events) = EventLoop::<Wake>::with_user_event().build() else {
        return Ok(Err("there is no display".to_owned()));
    };
    let adapters = Adapters::find();
    if adapters.list.is_empty() && adapters.hidden.is_empty() {
        return Ok(Err(format!(
            "drawing needs a GPU adapter, and there is none. {}",
            INSTALL_ADVICE.trim_end_matches('.')
        )));
    }
    forward_signals(events.create_proxy());
    let mut handler = Handler {
        waiting: Some((launch, adapters)),
        open: None,
        proxy: events.create_proxy(),
        outcome: Ok(ExitCode::SUCCESS),
    };
    events.run_app(&mut handler).map_err(|cause| Error::Device(format!("the window failed: {cause}")))?;
    handler.outcome.map(Ok)
}

/// Passes signals to the event loop, so that Ctrl-C still finishes a recording and removes the bookmark. A second
/// Ctrl-C ends the process at once.
fn forward_signals(proxy: EventLoopProxy<Wake>) {
    let Ok(mut next_signal) = signals() else { return };
    std::thread::spawn(move || {
        for (earlier, signal) in std::iter::from_fn(&mut next_signal).enumerate() {
            if earlier > 0 && signal == SIGINT || proxy.send_event(Wake::Signal(signal)).is_err() {
                std::process::exit(128 + signal);
            }
        }
    });
}

/// Something that waits for the next signal to stop.
#[cfg(unix)]
fn signals() -> std::io::Result<impl FnMut() -> Option<i32>> {
    let mut signals = signal_hook::iterator::Signals::new(signals::stopping())?;
    Ok(move || signals.forever().next())
}

/// Windows has no way to sleep until one comes.
#[cfg(windows)]
fn signals() -> std::io::Result<impl FnMut() -> Option<i32>> {
    use std::sync::atomic::{AtomicUsize, Ordering};
    let last = Arc::new(AtomicUsize::new(0));
    for signal in signals::stopping() {
        signal_hook::flag::register_usize(signal, Arc::clone(&last), signal as usize)?;
    }
    Ok(move || {
        loop {
            match last.swap(0, Ordering::Relaxed) {
                0 => std::thread::sleep(Duration::from_millis(200)),
                signal => return Some(signal as i32),
            }
        }
    })
}

fn folder_of_my_worlds() -> Option<PathBuf> {
    let named = std::env::var_os("CELLARIUM_WORLDS").filter(|folder| !folder.is_empty());
    named.map(PathBuf::from).or_else(|| Some(dirs::data_local_dir()?.join("cellarium").join("worlds")))
}

struct Handler {
    waiting: Option<(Launch, Adapters)>,
    open: Option<OpenWindow>,
    proxy: EventLoopProxy<Wake>,
    outcome: Result<ExitCode>,
}

struct OpenWindow {
    app: App,
    screen: Screen,
    input: egui_winit::State,
    window: Arc<Window>,
    title: String,
    redraw_at: Option<Instant>,
    /// With the file that it is written to after each frame.
    automation: Option<(Automation, PathBuf)>,
}

impl OpenWindow {
    fn new(events: &ActiveEventLoop, launch: Launch, adapters: Adapters, proxy: EventLoopProxy<Wake>) -> Result<Self> {
        let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
        let room = monitor.map(|it| it.size().to_logical::<f64>(it.scale_factor())).filter(|room| room.width >= 320.0);
        let size = room.map_or(LogicalSize::new(1280.0, 800.0), |room| {
            let side = |room: f64, usual: f64| room.min(usual).max(0.8 * room);
            LogicalSize::new(side(room.width, 1280.0), side(room.height, 800.0))
        });
        let window = events.create_window(Window::default_attributes().with_title("cellarium").with_inner_size(size));
        let window = Arc::new(window.map_err(|cause| Error::Device(format!("cannot open a window: {cause}")))?);

        let screen = Screen::new(adapters, Arc::clone(&window), &launch.options)?;
        let gpu = &screen.gpu;
        let for_worlds = || match &screen.hiding {
            Some(hiding) => Err(Error::Device(format!("the window's card may run no world, as {hiding}"))),
            None => Ok(gpu.clone()),
        };
        let processor =
            launch.options.processor_with(for_worlds, || screen.hiding.is_none() && !is_software(&gpu.info))?;
        let (options, registry) = (launch.options.clone(), launch.registry.clone());
        let site = std::env::var("CELLARIUM_SITE").unwrap_or_default();
        let (folder, rewind_bytes) = (Default::default(), launch.rewind_bytes);
        let config = ViewerConfig {
            processor,
            options,
            registry,
            folder,
            rewind_bytes,
            store: Store { folder: folder_of_my_worlds() },
            worth_a_snapshot: ViewerConfig::WORTH_A_SNAPSHOT,
            site,
            why_on_cpu: None,
        };
        let worker = WorkerHandle::start(gpu, config, move || _ = proxy.send_event(Wake::Status))?;

        let context = egui::Context::default();
        panels::prepare(&context);
        let automation =
            std::env::var_os("CELLARIUM_AUTOMATION").map(|file| (Automation::start(&context), file.into()));
        let (density, longest) = (window.scale_factor() as f32, gpu.device.limits().max_texture_dimension_2d as usize);
        let input =
            egui_winit::State::new(context, egui::ViewportId::ROOT, &*window, Some(density), None, Some(longest));
        Ok(Self {
            app: App::new(worker, launch),
            screen,
            input,
            window,
            title: String::new(),
            redraw_at: None,
            automation,
        })
    }

    fn redraw(&mut self) -> Result<()> {
        let (context, app) = (self.input.egui_ctx().clone(), &mut self.app);
        let raw_input = self.input.take_egui_input(&self.window);
        self.automation.iter_mut().for_each(|(automation, _)| automation.note_input(&raw_input));
        let mut output = input::run(&context, raw_input, |ui| app.ui(ui));
        self.automation.iter_mut().for_each(|(automation, _)| automation.note_frame(&output, app.is_world_done()));
        self.input.handle_platform_output(&self.window, output.platform_output);
        match app.clipboard_request.take() {
            Some(ClipboardRequest::Copy(text)) => {
                self.input.set_clipboard_text(text.clone());
                app.copied(self.input.clipboard_text() == Some(text));
                self.window.request_redraw();
            }
            Some(ClipboardRequest::Paste) => {
                app.paste(Some(&self.input.clipboard_text().unwrap_or_default()));
                self.window.request_redraw();
            }
            None => {}
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let drawn = self.screen.draw(&app.layers(), &shapes, &mut output.textures_delta, output.pixels_per_point)?;

        let animation =
            output.viewport_output.get(&egui::ViewportId::ROOT).map_or(Duration::MAX, |it| it.repaint_delay);
        self.redraw_at = Instant::now().checked_add(match drawn {
            Drawn::Shown => animation,
            Drawn::Hidden => Duration::MAX,
            Drawn::TryAgain | Drawn::Starved => RETRY_AFTER,
        });
        let title = app.title() + if drawn == Drawn::Starved { " (waiting for GPU memory to draw with)" } else { "" };
        if self.title != title {
            self.title = title;
            self.window.set_title(&self.title);
        }
        app.frames.count(drawn == Drawn::Shown);
        match self.automation.as_ref().filter(|_| drawn == Drawn::Shown) {
            Some((automation, file)) => std::fs::write(file, automation.to_json()).map_err(Error::writing(file)),
            None => Ok(()),
        }
    }
}

impl Handler {
    fn close(&mut self, events: &ActiveEventLoop, outcome: Result<ExitCode>) {
        self.outcome = outcome;
        events.exit();
    }
}

impl ApplicationHandler<Wake> for Handler {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some((launch, adapters)) = self.waiting.take() else { return };
        match OpenWindow::new(events, launch, adapters, self.proxy.clone()) {
            Ok(open) => self.open = Some(open),
            Err(error) => self.close(events, Err(error)),
        }
    }

    fn user_event(&mut self, events: &ActiveEventLoop, wake: Wake) {
        match wake {
            Wake::Status => self.open.iter().for_each(|open| open.window.request_redraw()),
            Wake::Signal(signal) => self.close(events, Ok(signals::exit_status(signal))),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = self.open.as_mut().filter(|_| !events.exiting()) else { return };
        match event {
            WindowEvent::RedrawRequested => {
                if let Err(error) = open.redraw() {
                    self.close(events, Err(error));
                }
            }
            WindowEvent::Destroyed => {
                self.open = None;
                events.exit();
            }
            WindowEvent::CloseRequested => {
                open.app.press(Shortcut::Quit);
                open.window.request_redraw();
            }
            _ if open.input.on_window_event(&open.window, &event).repaint => open.window.request_redraw(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(open) = self.open.as_mut().filter(|_| !events.exiting()) else { return };
        if open.redraw_at.take_if(|at| *at <= Instant::now()).is_some() {
            open.window.request_redraw();
        }
        events.set_control_flow(open.redraw_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        match open.app.worker.failure() {
            Some(error) => self.close(events, Err(error)),
            None if open.app.quitting => events.exit(),
            None => {}
        }
    }

    /// The surface must go while the connection to the display is still there.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        let Some(mut open) = self.open.take() else { return };
        // The world may need a moment to finish a tick or a file.
        open.window.set_visible(false);
        if let Some(error) = open.app.worker.close().filter(|_| self.outcome.is_ok()) {
            self.outcome = Err(error);
        }
        // A signal leaves no time for a question.
        if let Some(why) = open.app.worker.status().unkept.filter(|_| !open.app.quitting) {
            eprintln!("warning: {why}");
        }
    }
}
