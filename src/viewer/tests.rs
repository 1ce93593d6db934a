//! The panels, driven through egui_kittest against a real world on its own thread.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{Key, Modifiers, PointerButton, Pos2, Role, Vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::app::App;
use super::link::Link;
use super::messages::{Command, Shown};
use super::{Catalogue, Launch};
use crate::exec::{Backend, Options};
use crate::model::Scenario;
use crate::sim::Simulation;
use crate::world::{Digest, Site, Size};

pub struct Window {
    pub harness: Harness<'static, App>,
    folder: tempfile::TempDir,
}

fn small_world() -> Scenario {
    Scenario::new("competition").unwrap().with_size(Size::fixed(60, 40)).with_seed(1).with("density", 0.5).unwrap()
}

impl Window {
    pub fn on(scenario: Scenario, backend: Backend) -> Self {
        let (gpu, folder) = (crate::exec::gpu::tests::gpu(), tempfile::tempdir().unwrap());
        let options = Options { backend, band_rows: Some(16), ..Options::default() };
        let catalogue = Catalogue::for_tests();
        let processor = options.processor().unwrap();
        let link = Link::start(&gpu, processor, options.clone(), catalogue.clone(), folder.path().into(), || {});
        let app = App::new(link.unwrap(), Launch { options, paused: true, ..Launch::new(catalogue, scenario.into()) });
        let builder = Harness::builder().with_size([1200.0, 900.0]).with_pixels_per_point(2.0).with_step_dt(0.05);
        let mut window = Self { harness: builder.build_ui_state(|ui, app: &mut App| app.ui(ui), app), folder };
        window.settle();
        window
    }

    fn new() -> Self {
        Self::on(small_world(), Backend::Cpu)
    }

    pub fn app(&self) -> &App {
        self.harness.state()
    }

    pub fn shown(&self) -> &Shown {
        self.app().status.world.as_ref().unwrap()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn wait_until(&mut self, condition: impl Fn(&App) -> bool) {
        let started = Instant::now();
        while !condition(self.app()) {
            assert!(started.elapsed() < Duration::from_secs(120), "gave up waiting");
            std::thread::sleep(Duration::from_millis(2));
            self.harness.step();
        }
    }

    /// Runs frames until the world's thread has done all that it was asked to, and the panels show it.
    pub fn settle(&mut self) {
        for _ in 0..2 {
            self.harness.run_steps(2);
            self.wait_until(|app| app.status.commands_done == app.link.commands_sent);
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

    pub fn has(&self, words: &str) -> bool {
        self.harness.query_all_by_label_contains(words).next().is_some()
    }

    fn fill(&mut self, field: &str, text: &str) {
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
        self.harness.state_mut().link.send(Command::Save(path.clone()));
        self.settle();
        self.app().link.catalogue.registry.open(path, &Backend::Cpu.into()).unwrap()
    }

    fn digest(&mut self) -> Digest {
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

fn unwatched(ticks: u64) -> Simulation {
    let mut world = Simulation::new(&small_world(), &Backend::Reference.into()).unwrap();
    world.advance(ticks).unwrap();
    world
}

#[test]
fn watching_zooming_inspecting_and_recording_never_change_the_world() {
    let mut window = Window::on(small_world(), Backend::Gpu);
    window.press(Key::V);
    window.click("Run");
    for key in [Key::Plus, Key::C, Key::C, Key::C, Key::P, Key::K, Key::ArrowUp] {
        window.press(key);
    }
    window.click_site(30, 20);
    window.wait_until(|app| app.status.world.as_ref().unwrap().tick > 20 && app.status.recorded > Some(2));
    window.press(Key::Space);
    window.click("Stop recording");
    assert_eq!(window.digest(), unwatched(window.shown().tick).digest().unwrap());

    let written: Vec<PathBuf> = window.folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    let with_ending = |ending: &str| written.iter().find(|path| path.extension().unwrap() == ending).unwrap();
    assert!(with_ending("mp4").metadata().unwrap().len() > 1000);
    let mut rebuilt = Simulation::open(with_ending("png"), &Backend::Cpu.into()).unwrap();
    assert_eq!(rebuilt.digest().unwrap(), unwatched(rebuilt.tick()).digest().unwrap());
}

#[test]
fn the_same_edits_give_the_same_world_on_every_backend() {
    let digests = [Backend::Gpu, Backend::Cpu, Backend::Reference].map(|backend| {
        let mut window = Window::on(small_world(), backend);
        window.click("Step");
        window.click("Founders");
        window.drag(PointerButton::Primary, window.point(5, 5), window.point(50, 35));
        window.drag(PointerButton::Secondary, window.point(2, 38), window.point(20, 30));
        window.click("Clones");
        window.click_site(50, 35);
        window.drag(PointerButton::Primary, window.point(25, 2), window.point(25, 20));
        window.click("conquest");
        (0..3).for_each(|_| window.press(Key::ArrowRight));
        assert_eq!((window.shown().tick, window.app().link.edits_sent), (4, 6));
        assert_eq!(window.shown().scenario.parameter("victory").unwrap(), "conquest");
        window.digest()
    });
    assert!(digests[0] == digests[1] && digests[0] == digests[2] && digests[0] != unwatched(4).digest().unwrap());
}

#[test]
fn a_drag_paints_the_same_however_few_frames_it_falls_in() {
    let digests = [1, 2, 3, 4].map(|events_in_a_frame| {
        let mut window = Window::new();
        window.click("Erase");
        let (from, to) = (window.point(5, 5), window.point(50, 35));
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        let events = [(from, true), (to, false)].map(|(pos, pressed)| {
            [egui::Event::PointerMoved(pos), egui::Event::PointerButton { pos, button, pressed, modifiers }]
        });
        for frame in events.as_flattened().chunks(events_in_a_frame) {
            window.harness.input_mut().events.extend_from_slice(frame);
            window.harness.step();
        }
        window.settle();
        window.digest()
    });
    assert!(digests == [digests[0]; 4] && digests[0] != unwatched(0).digest().unwrap());
}

#[test]
fn the_inspector_shows_the_clicked_cell_and_each_of_its_rules() {
    let (mut window, mut world) = (Window::on(small_world().with("density", 1).unwrap(), Backend::Cpu), None);
    window.click_site(7, 3);
    let cells = world
        .insert(Simulation::new(&window.shown().scenario, &Backend::Reference.into()).unwrap())
        .read_chunk(Site::new(7, 3).into());
    let rules = *crate::competition::Cell::get(&cells.unwrap(), Site::new(7, 3)).unwrap().unwrap().rules();
    assert!(window.has("Site (7, 3)") && window.has("188") && window.has("Neighbourhood 255"));
    assert!(
        window.has(&format!("Threshold {}", rules[255].threshold()))
            && window.has(&format!("First child {}", rules[255].first()))
    );

    let map = window.harness.get_by_label("Rule map").rect();
    window.harness.hover_at(map.min + map.size() * Vec2::new(2.5, 1.5) / 16.0);
    window.settle();
    assert!(window.has("Neighbourhood 18") && window.has(&format!("Second child {}", rules[18].second())));
}

#[test]
fn the_minimap_appears_when_zoomed_in_and_moves_the_camera() {
    let mut window = Window::new();
    assert!(!window.has("Minimap"));
    window.press(Key::Plus);
    window.harness.run_steps(20);
    let map = window.harness.get_by_label("Minimap").rect();
    let quarter = map.min + map.size() / 4.0;
    window.drag(PointerButton::Primary, quarter, quarter);
    assert_eq!(window.app().scene.navigation.camera.centre.map(f64::round), [15.0, 10.0]);
    window.press(Key::F);
    assert!(!window.has("Minimap"));
}

#[test]
fn each_colour_mode_has_its_legend() {
    let mut window = Window::new();
    for (mode, words) in [("Founder", "a colour for each founder"), ("Energy", "14 or more"), ("Lineage", "near kin")] {
        window.click(mode);
        assert!(window.has(words), "{mode}");
    }
}

#[test]
fn restart_keeps_the_seed_unless_asked_for_a_new_one() {
    let mut window = Window::new();
    window.click("Step");
    window.click("Restart");
    assert_eq!(window.digest(), unwatched(0).digest().unwrap());
    window.click("New seed");
    assert_ne!(window.shown().scenario.seed(), Some(1));
    window.press(Key::Enter);
    assert_eq!(window.population(), 0);
}

#[test]
fn a_new_world_that_does_not_fit_gives_a_message_and_keeps_the_old_one() {
    let mut window = Window::new();
    window.click("New world");
    window.fill("Size", "2");
    assert!(window.has("each side from 3"));
    window.fill("Size", "200000");
    assert!(window.has("TiB of memory on CPU"));
    window.click("Create");
    assert!(window.has("a 200000x200000 competition world needs"));
    assert_eq!(window.digest(), unwatched(0).digest().unwrap());

    window.click("New world");
    window.harness.get_by_role_and_label(Role::ComboBox, "Preset").click();
    window.settle();
    window.click("empires");
    window.fill("Size", "30 x 20");
    window.fill("Seed", "77");
    window.click("Create");
    let scenario = &window.shown().scenario;
    assert_eq!(
        (scenario.size(), scenario.seed(), scenario.parameter("victory")),
        (Size::fixed(30, 20), Some(77), Some("conquest".into()))
    );
}

#[test]
fn unsaved_edits_are_not_discarded_without_a_question() {
    let mut window = Window::new();
    window.erase_a_little();
    let edited = window.population();
    for key in [Key::R, Key::Enter] {
        window.press(key);
        assert!(window.has("Discard your edits?"));
        window.press(Key::Escape);
        assert_eq!(window.population(), edited);
    }
    window.harness.key_press_modifiers(Modifiers::COMMAND, Key::Q);
    window.settle();
    window.click("Save first");
    window.fill("File name", window.path("missing/w.cells").to_str().unwrap());
    window.click("Save file");
    assert!(window.has("cannot write") && !window.app().quitting);
    window.fill("File name", window.path("w.cells").to_str().unwrap());
    window.click("Save file");
    window.wait_until(|app| app.quitting);
    assert_eq!(
        Simulation::open(window.path("w.cells"), &Backend::Cpu.into()).unwrap().statistics().unwrap().population(),
        edited
    );
}

#[test]
fn a_bookmark_brings_back_its_moment_with_its_edits() {
    let mut window = Window::new();
    window.erase_a_little();
    let marked = window.population();
    window.click("Bookmark");
    (0..3).for_each(|_| window.click("Step"));
    window.click("Return");
    assert_eq!((window.shown().tick, window.population()), (0, marked));
    assert!(window.app().has_unsaved_edits(), "a bookmark does not outlive the window");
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

#[test]
fn a_file_opens_by_dialog_or_by_dropping_and_a_bad_one_changes_nothing() {
    let mut window = Window::new();
    unwatched(9).save(window.path("nine.cells")).and_then(|()| unwatched(4).save(window.path("four.cells"))).unwrap();
    std::fs::write(window.path("cut.cells"), &std::fs::read(window.path("nine.cells")).unwrap()[..900]).unwrap();
    for (name, tick) in [("nine.cells", 9), ("cut.cells", 9)] {
        let file = std::sync::Arc::new(Dropped(window.path(name)));
        window.harness.input_mut().dropped_files.push(file);
        window.settle();
        assert_eq!(window.shown().tick, tick);
    }
    assert!(window.has("cut.cells: the snapshot is truncated"));
    window.click("Open");
    window.fill("File name", window.path("four.cells").to_str().unwrap());
    window.click("Open file");
    assert_eq!(window.shown().tick, 4);
}

#[test]
fn the_help_and_the_manual_list_every_key() {
    let mut window = Window::new();
    window.press(Key::H);
    let manual = include_str!("../../docs/window.md");
    for (label, help) in super::keys::help(&Catalogue::for_tests()) {
        assert!(window.has(help), "{help}");
        assert!(manual.contains(&format!("| {label} | {help} |")), "{label}");
    }
}

#[test]
fn in_life_clicks_draw_and_kill_and_keys_and_pastes_stamp() {
    let empty = Scenario::new("life").unwrap().with_size(Size::fixed(70, 40)).with("density", 0).unwrap();
    let digests = [Backend::Gpu, Backend::Cpu].map(|backend| {
        let mut window = Window::on(empty.clone(), backend);
        window.click_site(3, 3);
        window.click_site(40, 30);
        window.drag(PointerButton::Secondary, window.point(3, 3), window.point(3, 3));
        assert_eq!(window.population(), 1);
        // Across the corner of the torus.
        window.harness.hover_at(window.point(68, 1));
        window.press(Key::Num6);
        assert_eq!(window.population(), 1 + 36);
        window.harness.hover_at(window.point(30, 20));
        for pasted in ["  x = 3, y = 1\r\n  3o!", "80o!", "hello there"] {
            window.harness.event(egui::Event::Paste(pasted.to_owned()));
            window.settle();
        }
        assert!(window.has("larger than its 70x40 world") && window.has("is not a pattern"));
        assert_eq!(window.population(), 1 + 36 + 3);
        window.digest()
    });
    assert_eq!(digests[0], digests[1]);
}

#[test]
fn a_pattern_opens_close_up_and_slowly() {
    let window = Window::on(Scenario::new("life").unwrap().with("pattern", "glider").unwrap(), Backend::Cpu);
    assert!(
        window.app().scene.navigation.camera.zoom > 20.0
            && window.app().controls.speed == 10.0
            && window.shown().scenario.size().width() > 2000
    );
}

#[test]
fn the_menu_leads_to_each_model_and_to_the_game_where_an_illegal_move_says_why() {
    let mut window = Window::new();
    for model in Catalogue::for_tests().registry.all {
        window.press(Key::Escape);
        window.click(&super::widgets::spoken(model.about().name));
        assert_eq!(window.shown().scenario.model(), model.about().name);
    }
    window.press(Key::Escape);
    window.click("Two-player game");
    window.click("The computer plays Orange");
    window.click("Survivor vs Entropy");
    window.click("Rules");
    assert!(window.has("Entropy wins when the board is empty"));
    window.click("Back");
    window.click("Play");

    let corner = window.harness.get_by_label("Board").rect().min;
    let click = |window: &mut Window, column: f32, button| {
        window.drag(
            button,
            corner + Vec2::new(column * 100.0 + 9.0, 9.0),
            corner + Vec2::new(column * 100.0 + 9.0, 9.0),
        )
    };
    click(&mut window, 0.0, PointerButton::Secondary);
    assert!(window.has("There is no cell there"));
    window.press(Key::Space);
    click(&mut window, 0.0, PointerButton::Primary);
    assert!(window.has("Entropy only kills") && window.has("Round 1 of 20, Entropy to play"));
    window.press(Key::Space);
    (0..3).for_each(|column| click(&mut window, column as f32, PointerButton::Primary));
    assert!(window.has("Hold Ctrl to spend saved actions") && window.has("Actions left: 2"));
}

#[test]
fn every_brush_of_every_model_edits_alike_on_every_backend_and_the_inspector_opens() {
    for model in Catalogue::for_tests().registry.all {
        let scenario = Scenario::of(model).unwrap().with_size(Size::fixed(60, 40)).with_seed(1);
        let histories = [Backend::Reference, Backend::Cpu, Backend::Gpu].map(|backend| {
            let mut window = Window::on(scenario.clone(), backend);
            window.harness.state_mut().controls.brush_width = 7;
            let mut digests = Vec::new();
            for (brush, x) in scenario.brushes().iter().zip((4..).step_by(7)) {
                window.click(brush.name);
                if brush.role == crate::model::Role::Copy {
                    let living = window.living_site();
                    window.click_site(living.x, living.y);
                }
                let before = window.digest();
                window.drag(PointerButton::Primary, window.point(x, 2), window.point(34, 36));
                digests.push(window.digest());
                assert_ne!(digests.last(), Some(&before), "{model:?}'s {} did nothing on {backend}", brush.name);
                window.click("Step");
            }
            window.click("Inspect");
            window.click_site(30, 20);
            assert!(window.has("Site (30, 20)"));
            window.press(Key::Enter);
            assert_eq!(window.population(), 0);
            digests
        });
        assert!(histories.iter().all(|digests| *digests == histories[0]), "{model:?}");
    }
}

#[test]
fn the_legend_of_factions_gives_each_ones_figures() {
    let window = Window::on(
        Scenario::new("factions")
            .unwrap()
            .with_size(Size::fixed(90, 60))
            .with("factions", "red 7,7 5,5 45,30")
            .unwrap(),
        Backend::Cpu,
    );
    assert!(window.has("1: 50 cells, strength 7, 0% sick") && window.has("Faction 1") && !window.has("Faction 2"));
}

#[test]
fn a_genome_saved_from_the_inspector_comes_back_as_a_brush_and_shows_in_the_atlas() {
    let mut window = Window::on(small_world().with("density", 1).unwrap(), Backend::Gpu);
    window.click_site(7, 30);
    window.click("Save its genome");
    window.press(Key::Enter);
    let file = std::sync::Arc::new(Dropped(window.path("cellarium-competition-0.json")));
    window.harness.input_mut().dropped_files.push(file);
    window.settle();
    window.click_site(20, 20);
    assert_eq!(window.population(), 1);

    let mut founders = Simulation::new(&window.shown().scenario, &Backend::Reference.into()).unwrap();
    let saved = crate::competition::Cell::get(&founders.read_chunk(Site::new(7, 30).into()).unwrap(), Site::new(7, 30))
        .unwrap();
    window.click("Strategy atlas");
    assert!(window.has(&format!("Mean threshold {}.00.", saved.unwrap().rules()[0].threshold())));
}
