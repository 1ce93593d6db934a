//! The creature editor, and who is winning.

use std::collections::HashSet;

use egui::{Key, PointerButton};
use egui_kittest::kittest::Queryable;

use super::contenders;
use super::creature::BREEDS;
use crate::competition::{Genome, Rule};
use crate::exec::{Backend, Options};
use crate::model::{Scenario, Stroke};
use crate::models::competition::{genome, tools};
use crate::sim::{Command, Simulation};
use crate::viewer::Launch;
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
        contenders::of(&mut world).unwrap().remove(0).strategy
    }));
    let expected = [
        "holds on in a crowd",
        "Hasty: splits at 3, seeks empty",
        "attacks",
        "heads east",
        "Very patient",
        "hurries in a crowd",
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
            let (all, mut pictures) = (contenders::of(&mut world).unwrap(), Vec::new());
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
fn the_threshold_legend_ends_where_thresholds_do() {
    let mut world = Simulation::new(&small_world().with("threshold_max", 1023).unwrap(), &Backend::Cpu.into()).unwrap();
    assert_eq!(world.shading(4).unwrap().legend.ends[1], "1,023");
}
