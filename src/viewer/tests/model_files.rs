//! Model files, which no registry knows.

use super::*;
use crate::evolution::Individual;
use crate::io::{Provenance, link};
use crate::viewer::messages::Edit;
use crate::viewer::{contenders, model_panels::ModelPanels};
use crate::world::{Shading, View};

const FOREST: &str = include_str!("../../../models/forest-fire.wgsl");
const GAME: &str = include_str!("../../../models/open-competition.wgsl");

fn scenario(text: &str) -> Scenario {
    Scenario::from_wgsl("mine.wgsl", text).unwrap().with_size(Size::fixed(60, 40)).with_seed(1)
}

#[test]
fn a_painted_world_of_a_dropped_file_comes_back_from_a_link_and_from_my_worlds() {
    let mut window = Window::new();
    std::fs::write(window.path("forest.wgsl"), FOREST.replace("@size(256)", "@size(60x40)")).unwrap();
    window.drop_file("forest.wgsl");
    std::fs::remove_file(window.path("forest.wgsl")).unwrap();
    window.run_to(2);
    window.click("Fire");
    window.click_site(30, 20);
    assert!(window.shown().statistics.as_ref().unwrap().value("burning") > Some(0.0));
    window.run_to(6);
    let (link, digest) = (window.share(), window.digest());

    let mut other = Window::on(small_world(), Backend::Gpu);
    other.paste(&link);
    other.settle();
    assert_eq!((other.shown().tick, other.digest()), (6, digest));
    assert_eq!(window.reopened("Open forest").digest(), digest);
}

#[test]
fn a_file_with_a_mistake_shows_its_line_and_leaves_the_world() {
    let mut window = Window::new();
    let digest = window.digest();
    std::fs::write(window.path("forest.wgsl"), FOREST.replace("if me.burning", "if me.burnig")).unwrap();
    window.drop_file("forest.wgsl");
    assert!(window.has("did you mean `burning`?") && window.has("33 |     if me.burnig"));
    assert_eq!(window.digest(), digest);
}

#[test]
fn a_fault_keeps_the_last_good_world_from_which_another_setting_goes_on() {
    let text = "struct Cell { age: u32 }\noverride wraps = false;
        fn tick(me: Cell) -> Cell { return Cell(me.age + array(1u, 1, 1)[select(now(), now() % 3, wraps)]); }";
    for backend in [Backend::Gpu, Backend::Cpu] {
        let mut window = Window::on(scenario(text), backend);
        window.press(Key::Space);
        window.wait_until(|app| app.status.worlds[0].tick == 3 && app.controls.paused);
        window.settle();
        assert!(window.has("at tick 3, site (0, 0)"));
        window.click("Wraps");
        window.run_to(5);
        assert_eq!(window.shown().statistics.as_ref().unwrap().value("age"), Some(5.0 * 2400.0));
    }
}

#[test]
fn forks_run_under_their_own_parameters() {
    let mut window = Window::on(scenario(FOREST), Backend::Gpu);
    window.run_to(2);
    let growing = Edit::Set { name: "growth".to_owned(), given: "0.1".to_owned() };
    window.harness.state_mut().worker.send(Request::Fork(vec![vec![growing]]));
    window.settle();
    window.run_to(6);
    window.click("Keep 2");
    let mut expected = Simulation::new(&scenario(FOREST), &Backend::Reference.into()).unwrap();
    expected.advance(2).and_then(|()| expected.set("growth", 0.1)).and_then(|()| expected.advance(4)).unwrap();
    assert_eq!(window.digest(), expected.digest().unwrap());
}

#[test]
fn a_link_to_a_costly_rule_asks_first_even_at_tick_0() {
    for (body, words) in [
        ("var x = 1.5; while x > 1 { x = sin(x) + 1; } return Cell(u32(x));", "operations for each site and tick"),
        ("var all: array<u32, 2000>; all[me.a] = 1; return Cell(all[now()]);", "a minute to prepare"),
    ] {
        let text = format!("struct Cell {{ a: u32 }} fn tick(me: Cell) -> Cell {{ {body} }}");
        let mut world = Simulation::new(&scenario(&text), &Backend::Cpu.into()).unwrap();
        let fragment = link::fragment_for(&Provenance::of(&mut world).unwrap(), &Registry::built_in()).unwrap();
        let mut window = Window::new();
        window.paste(&format!("#{fragment}"));
        window.settle();
        assert!(window.has(words) && window.shown().scenario.model() == "competition");
    }
}

#[test]
fn an_individual_is_saved_dropped_painted_and_picked_from_who_is_winning() {
    let mut window = Window::on(scenario(GAME).with("density", 1).unwrap(), Backend::Gpu);
    window.click_site(7, 30);
    window.click("Save its genome");
    let saved = std::fs::read_to_string(window.path("cellarium-mine.wgsl-0.json")).unwrap();
    let genes = Individual::from_json(&saved).unwrap().genes;
    std::fs::write(window.path("other.json"), saved.replace("Zumoma", "rival")).unwrap();
    window.clear();
    window.drop_file("other.json");
    window.click_site(20, 20);
    let painted = window.copy_of_world().array("genes", Site::new(20, 20).into()).unwrap();
    assert_eq!(painted.values, crate::Values::U16(genes));

    window.run_to(30);
    window.click("Figures");
    let first = &window.shown().contenders[0];
    assert_eq!((first.name.as_str(), first.cells), ("rival", Some(window.population())));
    let row = window.harness.get_by_label("rival").rect().center();
    window.drag(PointerButton::Primary, row, row);
    assert_eq!(window.shown().highlighted.as_deref(), Some("rival"));

    window.click("Founders");
    window.click_site(50, 5);
    window.run_to(32);
    assert!(window.shown().contenders.iter().any(|contender| contender.name == "painted"));
    let (link, digest) = (window.share(), window.digest());
    let mut other = Window::new();
    other.paste(&link);
    other.settle();
    assert_eq!(other.digest(), digest);
}

#[test]
fn a_link_to_the_open_competition_asks_no_sooner_than_one_to_the_built_in_game() {
    assert!(scenario(GAME).about().code.unwrap().cost() < 1600);
}

#[test]
fn every_backend_ranks_and_highlights_the_same_individuals() {
    let seen = [Backend::Reference, Backend::Cpu, Backend::Gpu].map(|backend| {
        let options = Options { backend, band_rows: Some(9), ..Options::default() };
        let mut world = Simulation::new(&scenario(GAME).with("density", 0.004).unwrap(), &options).unwrap();
        world.advance(80).unwrap();
        let all = contenders::of(&mut world, &ModelPanels::NONE).unwrap();
        let [first, second] = [0, 1].map(|row| {
            let shading = Shading { highlight: all[row].highlight.clone(), ..world.shading(row).unwrap() };
            let view = View::covering(world.scenario().size().rect(), 1, 16);
            let [plain, lit] =
                [world.shading(row).unwrap(), shading].map(|it| world.paint(view, &it).unwrap().into_host().unwrap());
            assert_ne!(plain, lit);
            lit
        });
        assert!(all[0].strategy.starts_with("About generation"));
        (format!("{all:?}"), first, second)
    });
    assert!(seen.iter().all(|it| *it == seen[0]));
}
