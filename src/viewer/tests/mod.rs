//! The panels, driven through egui_kittest against a real world on its own thread.

mod claims;
mod links;
mod model_files;
mod models;
mod my_worlds;
mod panels;
mod plane;
mod rules;
mod slips;
mod time;
mod touch;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Key, Modifiers, PointerButton, Pos2, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::Launch;
use super::app::App;
use super::keeper::Job;
use super::messages::{PaneStatus, Request, ViewerConfig};
use super::worker_handle::WorkerHandle;
use crate::exec::{Backend, Options};
use crate::io::my_worlds::Store;
use crate::model::{Registry, Scenario};
use crate::sim::Simulation;
use crate::world::{Digest, Site, Size};

const MY_WORLDS: &str = ".my worlds";

pub struct Window {
    pub harness: Harness<'static, App>,
    folder: Arc<tempfile::TempDir>,
}

pub fn small_world() -> Scenario {
    Scenario::new("competition").unwrap().with_size(Size::fixed(60, 40)).with_seed(1).with("density", 0.5).unwrap()
}

impl Window {
    pub fn on(scenario: Scenario, backend: Backend) -> Self {
        Self::launched(scenario, backend, [1200.0, 900.0], |launch| launch)
    }

    pub fn launched(scenario: Scenario, backend: Backend, size: [f32; 2], prepare: fn(Launch) -> Launch) -> Self {
        Self::launched_in(Arc::new(tempfile::tempdir().unwrap()), scenario, backend, size, prepare, |_| {})
    }

    /// Another window of the same user, which shares this one's files and My worlds.
    pub fn another(&self, prepare: impl FnOnce(Launch) -> Launch) -> Self {
        let hurry = |config: &mut ViewerConfig| config.worth_a_snapshot = self.app().worker.config.worth_a_snapshot;
        Self::launched_in(Arc::clone(&self.folder), small_world(), Backend::Cpu, [1200.0, 900.0], prepare, hurry)
    }

    fn launched_in(
        folder: Arc<tempfile::TempDir>,
        scenario: Scenario,
        backend: Backend,
        size: [f32; 2],
        prepare: impl FnOnce(Launch) -> Launch,
        configure: impl FnOnce(&mut ViewerConfig),
    ) -> Self {
        let gpu = crate::exec::gpu::tests::gpu();
        let options = Options { backend, band_rows: Some(16), ..Options::default() };
        let (registry, processor) = (Registry::for_tests(), options.processor().unwrap());
        let launch = prepare(Launch { paused: true, ..Launch::new(registry.clone(), scenario.into()) });
        let (site, rewind_bytes) = ("https://site.invalid/".to_owned(), launch.rewind_bytes);
        let mut config = ViewerConfig {
            processor,
            options,
            registry,
            folder: folder.path().into(),
            rewind_bytes,
            store: Store { folder: Some(folder.path().join(MY_WORLDS)) },
            worth_a_snapshot: Duration::MAX,
            site,
            why_on_cpu: None,
        };
        configure(&mut config);
        let app = App::new(WorkerHandle::start(&gpu, config, || {}).unwrap(), launch);
        let builder = Harness::builder().with_size(size).with_pixels_per_point(2.0).with_step_dt(0.05);
        let harness = builder.build_ui_state(|ui, app: &mut App| app.ui(ui), app);
        super::panels::prepare(&harness.ctx);
        let mut window = Self { harness, folder };
        window.settle();
        window
    }

    pub fn new() -> Self {
        Self::on(small_world(), Backend::Cpu)
    }

    pub fn app(&self) -> &App {
        self.harness.state()
    }

    pub fn shown(&self) -> &PaneStatus {
        self.app().shown().unwrap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The panels' clock stands still meanwhile, so that a slow machine does not see a notice expire.
    pub fn wait_until(&mut self, condition: impl Fn(&App) -> bool) {
        let started = Instant::now();
        while !condition(self.app()) {
            assert!(started.elapsed() < Duration::from_secs(120), "gave up waiting");
            std::thread::sleep(Duration::from_millis(2));
            self.harness.input_mut().time = Some(self.harness.ctx.input(|input| input.time));
            self.harness.step();
        }
        self.harness.input_mut().time = None;
    }

    /// Runs frames until the world's thread has done all that it was asked to, and the panels show it.
    pub fn settle(&mut self) {
        for _ in 0..2 {
            self.harness.run_steps(2);
            self.wait_until(App::is_world_done);
        }
    }

    pub fn click(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.settle();
    }

    pub fn press(&mut self, key: Key) {
        self.harness.key_press(key);
        self.settle();
    }

    pub fn press_with_ctrl(&mut self, key: Key) {
        self.harness.key_press_modifiers(Modifiers::COMMAND, key);
        self.settle();
    }

    pub fn clear(&mut self) {
        self.harness.key_press_modifiers(Modifiers::SHIFT, Key::Delete);
        self.settle();
    }

    pub fn paste(&mut self, text: &str) {
        self.harness.event(egui::Event::Paste(text.to_owned()));
        self.harness.run_steps(2);
    }

    /// Lets so much time pass that the next click is not the second of a double click.
    pub fn pause_for_thought(&mut self) {
        self.harness.run_steps(12);
    }

    /// Waits until My worlds is up to date, and has been read again.
    pub fn flush(&mut self) {
        self.settle();
        self.harness.state_mut().worker.send(Request::Flush);
        self.wait_until(App::is_world_done);
        self.harness.state_mut().worker.ask_keeper(Job::List);
        self.settle();
    }

    pub fn run_to(&mut self, tick: u64) {
        (self.shown().tick..tick).for_each(|_| self.harness.state_mut().worker.send(Request::Step));
        self.settle();
    }

    pub fn drop_file(&mut self, name: &str) {
        let file = Arc::new(Dropped(self.path(name)));
        self.harness.input_mut().dropped_files.push(file);
        self.settle();
    }

    pub fn has(&self, words: &str) -> bool {
        self.harness.query_all_by_label_contains(words).next().is_some()
    }

    pub fn fill(&mut self, field: &str, text: &str) {
        self.harness.get_by_role_and_label(Role::TextInput, field).focus();
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.event(egui::Event::Text(text.to_owned()));
        self.settle();
    }

    pub fn point(&self, x: u32, y: u32) -> Pos2 {
        super::scene::middle(Site::new(x, y), &self.app().scene.navigation.camera)
    }

    pub fn drag(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        for (pos, pressed) in [(from, true), (to, false)] {
            self.harness.hover_at(pos);
            self.harness.event(egui::Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
        }
        self.settle();
    }

    pub fn click_site(&mut self, x: u32, y: u32) {
        self.drag(PointerButton::Primary, self.point(x, y), self.point(x, y));
    }

    pub fn population(&self) -> u64 {
        self.shown().statistics.as_ref().unwrap().population()
    }

    fn copy_of_world(&mut self) -> Simulation {
        let path = self.path("digest.cells");
        self.harness.state_mut().worker.send(Request::Save { path: path.clone(), part: None });
        self.settle();
        self.app().worker.config.registry.open(path, &Backend::Cpu.into()).unwrap()
    }

    pub fn digest(&mut self) -> Digest {
        self.copy_of_world().digest().unwrap()
    }

    fn living_site(&mut self) -> Site {
        let mut world = self.copy_of_world();
        let mut sites = world.scenario().size().rect().sites();
        sites.find(|site| world.sample(*site).unwrap().iter().any(|byte| *byte != 0)).unwrap()
    }

    fn erase_a_little(&mut self) {
        self.click("Erase");
        self.click_site(20, 20);
    }
}

pub fn unwatched(ticks: u64) -> Simulation {
    let mut world = Simulation::new(&small_world(), &Backend::Reference.into()).unwrap();
    world.advance(ticks).unwrap();
    world
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &std::path::Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|cause| cause.to_string())
    }
}
