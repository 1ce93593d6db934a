//! The creature editor, and who is winning.

use std::collections::HashSet;

use egui::{Key, PointerButton};
use egui_kittest::kittest::{NodeT, Queryable};

use super::PANELS;
use super::creature::{BREEDS, Habits};
use super::design::Design;
use crate::competition::{Genome, Rule};
use crate::exec::{Backend, Options};
use crate::model::{Scenario, Stroke};
use crate::models::competition::{genome, tools};
use crate::sim::{Command, Simulation};
use crate::viewer::Launch;
use crate::viewer::contenders;
use crate::viewer::tests::{Window, small_world};
use crate::world::{Direction, Shading, Site, Size, View};

fn release(world: &mut Simulation, breed: usize, site: Site) {
    let sample = Some(tools::creature(BREEDS[breed].name, 0, &BREEDS[breed].habits.rules()));
    world.apply(Command::Stroke(Stroke { brush: 2, from: site, to: site, width: 13, sample })).unwrap();
}

#[test]
fn from_the_welcome_three_clicks_make_name_and_release_a_creature() {
    let mut window =
        Window::launched(small_world(), Backend::Gpu, [1280.0, 800.0], |it| Launch { welcomes: true, ..it });
    window.click("Design a creature");
    window.harness.get_by_role_and_label(egui::Role::TextInput, "Name").click();
    window.settle();
    window.harness.event(egui::Event::Text("=Blob <b>".to_owned()));
    window.click("Release");
    let first = &window.shown().contenders[0];
    assert_eq!((first.name.as_str(), first.cells), ("=Blob <b>", Some(21)));

    let row = window.harness.get_by_label("=Blob <b>").rect().center();
    window.drag(PointerButton::Primary, row, row);
    assert_eq!(window.shown().highlighted.as_deref(), Some("=Blob <b>"));
}

#[test]
fn the_editor_opens_a_cell_changes_one_rule_and_saves_the_genome() {
    let scenario = small_world().with("density", 1).unwrap().with("genomes", "threshold:9").unwrap();
    let mut expected = genome::embedded(&scenario.parameter("genomes").unwrap())[0];
    let mut window = Window::on(scenario, Backend::Cpu);
    window.click_site(7, 3);
    window.click("Edit a copy");
    let picture = window.harness.get_by_label("Rule picture").rect();
    let [north, west] = [[0.5, 0.15], [0.15, 0.5]].map(|at| picture.lerp_inside(at));
    window.drag(PointerButton::Primary, north, north);
    window.click("sends the second child");
    window.drag(PointerButton::Primary, west, west);
    window.harness.get_all_by_label("Save its genome").next_back().unwrap().click();
    window.settle();
    window.fill("File name", "mine.json");
    window.press(Key::Enter);
    let edited = &mut expected[0b0001_1101];
    assert_ne!(edited.second(), Direction::West);
    *edited = Rule::new(9, edited.first(), Direction::West).unwrap();
    assert_eq!(Genome::load(window.path("mine.json")).unwrap().rules, expected);
    assert!(window.has("A creature of your own"), "the editor is still there");
}

#[test]
fn each_breed_lives_in_a_way_of_its_own_and_the_table_says_which() {
    let empty = small_world().with_size(Size::fixed(96, 96)).with("density", 0).unwrap().with("mutation", 0).unwrap();
    let strategies = Vec::from_iter((0..BREEDS.len()).map(|breed| {
        let mut world = Simulation::new(&empty, &Backend::Cpu.into()).unwrap();
        release(&mut world, breed, Site::new(48, 48));
        world.advance(400).unwrap();
        contenders::of(&mut world, &PANELS).unwrap().remove(0).strategy
    }));
    let expected = [
        "22 with room and 62 in a crowd",
        "Hasty: splits at 3, seeks empty",
        "attacks",
        "heads east",
        "Very patient",
        "with room and 1",
    ];
    assert!(strategies.iter().zip(expected).all(|(found, words)| found.contains(words)), "{strategies:#?}");
    assert_eq!(HashSet::<&String>::from_iter(&strategies).len(), BREEDS.len());
}

#[test]
fn every_backend_ranks_and_paints_the_same_contenders_solid_and_highlighted() {
    let sparse = Scenario::new("competition")
        .unwrap()
        .with_size(Size::fixed(150, 120))
        .with_seed(2)
        .with("density", 0.002)
        .unwrap();
    let mixed = sparse
        .clone()
        .with("genomes", "threshold:3; threshold:4; threshold:5")
        .unwrap()
        .with("shares", "2;1;1")
        .unwrap();
    for scenario in [sparse, mixed.with("terrain", "islands").unwrap().with_edges(crate::Edges::Walls)] {
        let engines =
            [(Backend::Reference, None), (Backend::Cpu, None), (Backend::Gpu, None), (Backend::Gpu, Some("0,0"))];
        let seen = engines.map(|(backend, device)| {
            let options =
                Options { backend, device: device.map(str::to_owned), band_rows: Some(25), ..Options::default() };
            let mut world = Simulation::new(&scenario, &options).unwrap();
            release(&mut world, 0, Site::new(20, 16));
            world.advance(40).unwrap();
            let (all, mut pictures) = (contenders::of(&mut world, &PANELS).unwrap(), Vec::new());
            for (contender, mode) in all.iter().zip(0..5) {
                let shading =
                    Shading { is_solid: true, highlight: contender.highlight.clone(), ..world.shading(mode).unwrap() };
                for (block, arrows) in [(1, true), (1, false), (7, false)] {
                    let view = View { arrows, ..View::covering(scenario.size().rect(), block, 16) };
                    pictures.push(world.paint(view, &shading).unwrap().into_host().unwrap());
                }
                let is_lit =
                    |texel: &&u32| shading.palette[1..=256].iter().any(|it| it.packed() == **texel & 0xFF_FFFF);
                let lit = pictures[3 * mode].iter().filter(is_lit).count() as u64;
                assert!(lit > 0 && contender.cells.is_none_or(|cells| cells == lit), "{lit} of {contender:?}");
            }
            assert!(all.len() >= 4);
            (format!("{all:?}"), pictures)
        });
        assert!(seen.iter().all(|it| *it == seen[0]));
    }
}

#[test]
fn a_solid_picture_closes_the_gaps_in_a_colony() {
    let mut world = crate::viewer::tests::unwatched(100);
    let [plain, solid] = [false, true].map(|is_solid| {
        let (view, shading) =
            (View::covering(world.scenario().size().rect(), 1, 1), Shading { is_solid, ..world.shading(0).unwrap() });
        let texels = world.paint(view, &shading).unwrap().into_host().unwrap();
        texels.iter().filter(|texel| **texel == crate::world::Rgb::EMPTY.packed()).count()
    });
    assert!(plain > 600 && solid < plain / 8, "{plain} and {solid}");
}

#[test]
fn thresholds_that_differ_by_a_half_have_colours_that_differ_plainly() {
    let color = |threshold: u32| {
        let scenario = small_world().with("density", 1).unwrap().with("genomes", format!("threshold:{threshold}"));
        let mut world = Simulation::new(&scenario.unwrap(), &Backend::Cpu.into()).unwrap();
        assert_eq!(world.shading(4).unwrap().legend.ends[1], "1,023 (log)");
        <[u8; 3]>::try_from(&world.picture(Some("threshold")).unwrap().rgb[..3]).unwrap()
    };
    let colors = [2, 3, 5, 8, 13, 20, 30, 45, 68, 100, 150, 230, 350, 600, 1023].map(color);
    for (position, one) in colors.iter().enumerate() {
        let distance = |other: &[u8; 3]| one.iter().zip(other).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>();
        assert!(colors[..position].iter().all(|other| distance(other) >= 25), "{position} of {colors:?}");
    }
}

#[test]
fn no_breed_drifts_unless_it_has_drive() {
    for breed in BREEDS.iter().filter(|breed| breed.habits.drive == 0) {
        let rules = breed.habits.rules();
        let sent = |neighbours: u32| {
            let alike = rules.iter().zip(0u32..).filter(|(_, around)| around.count_ones() == neighbours);
            alike
                .map(|(rule, _)| super::step(rule.first()) + super::step(rule.second()))
                .fold(egui::Vec2::ZERO, |a, b| a + b)
        };
        assert_eq!(Vec::from_iter((0..=8).map(sent)), [egui::Vec2::ZERO; 9], "{}", breed.name);
    }
}

impl Window {
    fn slider(&self, name: &str) -> f64 {
        self.harness.get_by_role_and_label(egui::Role::Slider, name).accesskit_node().numeric_value().unwrap()
    }

    /// The editor's name and sliders.
    fn design(&self) -> (String, [f64; 5]) {
        let name = self.harness.get_by_role_and_label(egui::Role::TextInput, "Name").value().unwrap();
        (name, ["Colour", "Patience", "Temper", "In a crowd", "Drive"].map(|slider| self.slider(slider)))
    }

    fn design_moss(&mut self) -> (String, [f64; 5]) {
        self.press(Key::E);
        self.fill("Name", "Moss");
        for (name, share) in [("Colour", 0.6), ("Patience", 0.55), ("Temper", 0.9), ("In a crowd", 0.3), ("Drive", 0.4)]
        {
            let spot = self.harness.get_by_role_and_label(egui::Role::Slider, name).rect().lerp_inside([share, 0.5]);
            self.drag(PointerButton::Primary, spot, spot);
        }
        self.design()
    }

    fn cells_of(&self, species: &str) -> Option<u64> {
        self.shown().contenders.iter().find(|it| it.name == species)?.cells
    }
}

#[test]
fn a_creature_comes_back_as_it_was_from_a_file_from_a_cell_and_from_my_worlds() {
    let mut window = Window::new();
    let moss = window.design_moss();
    window.click("Save its genome");
    window.press(Key::Enter);
    window.click("Release");
    window.click("Inspect");
    window.click_site(30, 20);
    assert!(window.has("Species") && window.has("Moss") && !window.has("1,07"));
    window.press(Key::E);
    window.click("Wolf");
    window.click("Close");
    window.click("Edit a copy");
    assert_eq!(window.design(), moss);

    std::fs::rename(window.path("Moss.json"), window.path("renamed.json")).unwrap();
    let mut other = window.another(|launch| launch);
    other.drop_file("renamed.json");
    assert!(other.has("Paint to release Moss."));
    other.press(Key::E);
    assert_eq!(other.design(), moss);

    window.flush();
    let mut third =
        window.another(|launch| Launch { source: launch.registry.scenario("booms").unwrap().into(), ..launch });
    third.press(Key::Escape);
    third.click("Open Moss");
    assert_eq!((third.design(), third.shown().scenario.model()), (moss, "competition"));
}

#[test]
fn neither_a_breed_nor_another_model_discards_the_design_in_hand() {
    let mut window = Window::new();
    let moss = window.design_moss();
    window.click("Oak");
    assert_ne!(window.design(), moss);
    window.click("Your Moss");
    window.click("Paint with it");
    for model in ["Foragers", "Competition"] {
        window.press(Key::Escape);
        window.click(model);
    }
    window.click("Clones");
    assert!(window.has("Paints Moss."));
    window.press(Key::E);
    assert_eq!(window.design(), moss);
}

#[test]
fn the_habits_that_are_found_for_a_strangers_rules_describe_them() {
    for case in 0..6 {
        let draw = |which: u32, range: i32| (crate::world::threefry([case, which], [2; 2])[0] % range as u32) as i32;
        let (patience, heading) = (8 + draw(0, 100) as u16, draw(1, 8) as u8);
        let made = Habits {
            patience,
            heading,
            temper: draw(2, 81) - 40,
            drive: 20 + draw(3, 81),
            crowding: draw(4, 121) - 60,
        };
        let (rules, found) = (made.rules(), Habits::nearest_to(&made.rules(), std::iter::empty()));
        let misses = found.rules().iter().zip(rules).filter(|(one, other)| **one != *other).count();
        assert!(
            misses < 16 && (found.patience, found.heading) == (patience, heading),
            "{misses}: {made:?} as {found:?}"
        );
    }
    let mut mutant = BREEDS[0].habits.rules();
    (0..256)
        .step_by(23)
        .for_each(|at| mutant[at] = Rule::new(mutant[at].threshold() + 1, Direction::North, Direction::West).unwrap());
    assert_eq!(Habits::nearest_to(&mutant, BREEDS.iter().map(|breed| breed.habits)), BREEDS[0].habits);

    let random = genome::random_rules([20, 20], Site::new(0, 0), crate::world::Key::new(1, 0, crate::world::Stream(0)));
    let found = Design::of_cell(&tools::creature("Wild", 9, &random), None, &[]).unwrap();
    assert_eq!((found.rules(), found.hue, found.habits.patience, found.habits.crowding), (random, 9, 20, 0));
    assert!(found.habits.temper.abs() <= 5 && found.habits.drive <= 10, "{:?}", found.habits);
}

#[test]
fn the_thresholds_in_the_table_lie_in_the_ranges_that_the_editor_gave() {
    let mut window = Window::on(small_world().with("density", 0).unwrap().with("mutation", 0).unwrap(), Backend::Cpu);
    window.press(Key::E);
    assert!(window.has("splits at 10 to 28") && window.has("splits at 37 to 80"));
    window.click("Release");
    window.run_to(1500);
    assert!(window.has("splits at 28 with room and 62 in a crowd"), "{}", window.shown().contenders[0].strategy);
}

#[test]
fn a_release_spares_earlier_creatures_finds_open_ground_and_admits_when_there_is_none() {
    let mut window = Window::new();
    window.click("Rock");
    window.click_site(30, 20);
    for breed in ["Coral", "Wolf", "Oak"] {
        window.press(Key::E);
        window.click(breed);
        window.click("Release");
        window.pause_for_thought();
    }
    assert!(
        ["Coral", "Wolf", "Oak"].iter().all(|name| window.cells_of(name) > Some(10)),
        "{:?}",
        window.shown().contenders
    );

    window.click("Rock");
    window.harness.state_mut().controls.brush_width = 200;
    window.click_site(30, 20);
    window.press(Key::E);
    window.click("Weed");
    window.click("Release");
    assert!(window.has("nothing was released") && !window.has("Released Weed"));
}

#[test]
fn the_plot_of_a_replay_shows_no_share_before_the_release() {
    let mut window = Window::new();
    window.run_to(30);
    window.press(Key::E);
    window.click("Release");
    window.run_to(60);
    window.press(Key::P);
    window.drop_file("cellarium-competition-60.png");
    let jumps = Vec::from_iter(window.shown().marks.iter().map(|mark| mark.tick));
    let line = window.shown().shares.line("Coral", Some(0.0), &jumps);
    assert!(line.contains(&[30.0, 0.0]) && line.iter().all(|[tick, share]| *tick >= 30.0 || *share == 0.0), "{line:?}");
    assert!(line.last().is_some_and(|[tick, _]| *tick == 60.0), "{line:?}");
}
