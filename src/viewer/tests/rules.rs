//! The editor of the rules, and the library.

use egui_kittest::kittest::NodeT;

use super::*;
use crate::io::{Provenance, link};
use crate::viewer::action::Tool;

const FIELD: &str = "The text of the rules";
const COUNTER: &str = "//! @size(60x40)\noverride step: u32 = 1;\nstruct Cell { count: u32 }
/// Nine\nconst NINE = Cell(9);\nfn tick(me: Cell) -> Cell { return Cell(me.count + step); }";

fn scenario(text: &str) -> Scenario {
    Scenario::from_wgsl("mine.wgsl", text).unwrap().with_seed(1)
}

fn tenfold() -> String {
    COUNTER.replace("+ step", "+ 10 * step")
}

impl Window {
    /// At tick 2, with the editor open.
    fn editing() -> Self {
        let mut window = Self::on(scenario(COUNTER), Backend::Cpu);
        window.run_to(2);
        window.click("Rules");
        window
    }

    fn rules(&self) -> String {
        self.harness.get_by_label(FIELD).accesskit_node().value().unwrap()
    }

    fn type_rules(&mut self, text: &str) {
        self.harness.get_by_label(FIELD).focus();
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.paste(text);
        self.press(Key::Escape);
        self.pause_for_thought();
    }

    fn apply(&mut self, text: &str) {
        self.type_rules(text);
        self.click("Apply");
    }

    /// What each site of each pane has counted to.
    fn counts(&self) -> Vec<f64> {
        let count = |shown: &PaneStatus| shown.statistics.as_ref().unwrap().value("count").unwrap() / 2400.0;
        self.app().status.worlds.iter().map(count).collect()
    }
}

#[test]
fn a_change_keeps_the_cells_and_is_undone_rewound_shared_and_kept() {
    let mut window = Window::editing();
    assert_eq!(window.rules(), COUNTER);
    window.apply(&tenfold().replace('\n', "\r\n"));
    window.run_to(5);
    assert_eq!(window.counts(), [32.0]);
    let (link, digest) = (window.share(), window.digest());

    for (tick, count, text) in [(1, 1.0, COUNTER.to_owned()), (4, 22.0, tenfold()), (5, 32.0, tenfold())] {
        window.harness.state_mut().worker.send(Request::Seek(tick));
        window.settle();
        assert_eq!((window.counts(), window.rules()), (vec![count], text));
    }
    let mut other = Window::on(small_world(), Backend::Gpu);
    other.paste(&link);
    other.settle();
    other.press(Key::M);
    assert_eq!((other.digest(), other.rules()), (digest, tenfold()));
    assert_eq!(window.reopened("Open Mine").digest(), digest);

    window.click("Undo");
    assert_eq!((window.counts(), window.rules()), (vec![2.0], COUNTER.to_owned()));
    window.click("Bring mine back");
    window.press_with_ctrl(Key::Enter);
    window.click("Restart");
    window.run_to(1);
    assert_eq!(window.counts(), [10.0], "a restart keeps the new rules");
}

#[test]
fn a_mistake_or_a_fault_is_shown_at_its_place_and_the_old_rule_runs_on() {
    let mut window = Window::editing();
    window.type_rules(&COUNTER.replace("+ step", "+ stpe"));
    window.pause_for_thought();
    window.settle();
    assert!(window.has("line 6, column 52") && window.has("did you mean `step`?"), "it is found with no click");
    window.click("Apply");
    window.apply(&COUNTER.replace("+ step", "+ array(1u, 2)[me.count]"));
    assert!(window.has("at tick 2, site (0, 0)") && !window.has("did you mean"));
    window.run_to(4);
    assert_eq!(window.counts(), [4.0]);
    assert!(window.shown().marks.is_empty());
    window.click("Revert");
    assert_eq!(window.rules(), COUNTER);
}

#[test]
fn cells_that_do_not_fit_lead_to_the_offer_of_a_restart() {
    let mut window = Window::editing();
    let text = tenfold().replace("count", "total");
    window.apply(&text);
    assert!(window.has("the first field is no longer `count`"));
    window.click("Not now");
    assert_eq!((window.counts(), window.rules()), (vec![2.0], text.clone()));
    window.pause_for_thought();
    window.click("Apply");
    window.press(Key::Enter);
    assert_eq!((window.shown().tick, window.shown().scenario.about().text()), (0, Some(&*text)));
    window.click("Undo");
    assert_eq!(window.counts(), [2.0]);
}

#[test]
fn two_texts_run_side_by_side_each_with_its_own_brushes_and_colours() {
    let mut window = Window::editing();
    let more = "/// Five\nconst FIVE = Cell(5);\nfn color(me: Cell) -> vec3f { return vec3(1); }\n/// Nine";
    let text = tenfold().replace("/// Nine", more);
    window.type_rules(&text);
    window.click("Compare");
    window.click("Fork");
    window.run_to(3);
    assert_eq!((window.counts(), window.app().controls.focus), (vec![3.0, 12.0], 1));
    assert!(window.has("the first rules") && window.has("line 4 changed"));

    window.click("Count");
    window.apply(&text.replace("10 *", "100 *"));
    window.run_to(4);
    assert_eq!((window.counts(), window.app().controls.color_mode), (vec![4.0, 112.0], 1));
    for (brush, changed) in [("Five", [false, true]), ("Nine", [true, true])] {
        let before = window.counts();
        window.click(brush);
        window.click_site(20, 20);
        assert_eq!([0, 1].map(|pane| window.counts()[pane] != before[pane]), changed);
    }
    window.click("Keep 1");
    assert_eq!((window.rules(), window.app().controls.tool), (COUNTER.to_owned(), Tool::Brush(0)));
}

#[test]
fn what_if_offers_the_rules_before_the_last_change() {
    let mut window = Window::editing();
    window.apply(&tenfold());
    window.press(Key::W);
    assert!(window.has("The rules before the last change"));
    window.click("Fork");
    window.run_to(3);
    assert_eq!(window.counts(), [12.0, 3.0]);
}

#[test]
fn typed_text_outlasts_undo_another_world_and_the_window() {
    let mut window = Window::editing();
    window.apply(&tenfold());
    let broken = format!("{COUNTER}\nfn half(");
    window.type_rules(&broken);
    window.click("Undo");
    assert_eq!(window.rules(), broken);
    window.paste("#source=ising&size=16");
    window.settle();
    assert!(window.rules().starts_with("//! Ising"));

    let other = window.reopened("Open Rules of mine");
    assert_eq!((other.rules(), other.shown().scenario.about().text()), (broken, Some(&*tenfold())));
    assert!(other.has("this `(` is not closed"));
}

#[test]
fn tab_and_enter_indent_and_letters_are_no_shortcuts() {
    let mut window = Window::editing();
    window.type_rules("fn f() {");
    window.harness.get_by_label(FIELD).focus();
    [Key::End, Key::Enter, Key::Tab, Key::R, Key::Enter].into_iter().for_each(|key| window.press(key));
    assert_eq!((window.rules(), window.shown().tick), ("fn f() {\n        \n        ".to_owned(), 2));
}

#[test]
fn a_file_is_followed_however_it_is_saved_and_so_is_one_that_the_editor_saves() {
    let mut window = Window::new();
    let path = window.path("mine.wgsl");
    let runs = |text: String| move |app: &App| app.shown().unwrap().scenario.about().text() == Some(&text);
    std::fs::write(&path, COUNTER).unwrap();
    window.drop_file("mine.wgsl");
    window.run_to(2);
    std::fs::write(window.path("swap"), format!("\u{FEFF}{}", tenfold().replace('\n', "\r\n"))).unwrap();
    std::fs::remove_file(&path).and_then(|()| std::fs::rename(window.path("swap"), &path)).unwrap();
    window.wait_until(runs(tenfold()));
    window.run_to(3);
    assert_eq!(window.counts(), [12.0]);

    std::fs::write(&path, COUNTER.replace("+ step", "+ stpe")).unwrap();
    window.wait_until(|app| app.rules.mistake.is_some());
    window.settle();
    assert!(window.has("mine.wgsl: line 6, column 52"));
    std::fs::write(&path, COUNTER).unwrap();
    window.wait_until(runs(COUNTER.to_owned()));
    window.settle();
    assert!(!window.has("line 6"));

    window.click("Rules");
    window.click("Save as…");
    window.fill("File name", "copy");
    window.click("Save file");
    assert_eq!(std::fs::read_to_string(window.path("copy.wgsl")).unwrap(), COUNTER);
    std::fs::write(window.path("copy.wgsl"), tenfold()).unwrap();
    window.wait_until(runs(tenfold()));
}

#[test]
fn a_link_asks_first_if_any_text_on_its_way_is_costly() {
    let mut world = Simulation::new(&scenario(COUNTER), &Backend::Cpu.into()).unwrap();
    let costly = COUNTER.replace("return", "var x = 0.5; while x > 1 || now() == 9 { x = sin(x) + 1; } return");
    world.rewrite(&costly.replace("+ step", "+ u32(x)")).and_then(|()| world.rewrite(COUNTER)).unwrap();
    let fragment = link::fragment_for(&Provenance::of(&mut world).unwrap(), &Registry::built_in()).unwrap();
    let mut window = Window::new();
    window.paste(&format!("#{fragment}"));
    window.settle();
    assert!(window.has("operations for each site and tick"));
}

#[test]
fn the_competition_opens_as_a_file_and_the_gallery_starts_the_library() {
    let mut window = Window::new();
    window.click("Change this game");
    assert!(window.rules().starts_with("//! Open competition"));
    window.click("Reference");
    assert!(window.has("random_below(n: u32) -> u32"));
    window.press(Key::Escape);
    assert!(window.has("Worlds that evolve"));
    window.harness.get_by_label("Ising magnet").click_accesskit();
    window.settle();
    assert_eq!(window.shown().scenario.model(), "ising.wgsl");
}

#[test]
fn a_world_with_a_change_of_rules_and_typed_rules_of_version_1_open() {
    let mut window = Window::new();
    let released = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/released");
    std::fs::create_dir(window.path(MY_WORLDS)).unwrap();
    for entry in released.join("v1-my-worlds-rules").read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(entry.path(), window.path(MY_WORLDS).join(entry.file_name())).unwrap();
    }
    let digest = Simulation::open(released.join("v3-rewritten.png"), &Backend::Cpu.into()).unwrap().digest().unwrap();
    window.open_card("Open game");
    window.open_card("Open Rules of game");
    assert!(window.rules().ends_with("fn half("));
    assert_eq!((window.shown().tick, window.digest()), (20, digest));
}
