//! What is particular to each model.

use egui::{Key, PointerButton, Vec2};
use egui_kittest::kittest::Queryable;

use super::*;
use crate::model::{Registry, Role as BrushRole};
use crate::viewer::models::life::{Duel, DuelSetup};
use crate::viewer::widgets;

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
        for pasted in ["  x = 3, y = 1\r\n  3o!", "80o!"] {
            window.paste(pasted);
            window.click_site(30, 20);
        }
        window.paste("hello there");
        assert!(window.has("larger than its 70x40 world") && window.has("is not a pattern"));
        assert_eq!(window.population(), 1 + 36 + 3);
        window.digest()
    });
    assert_eq!(digests[0], digests[1]);
}

#[test]
fn a_pattern_opens_close_up_and_slowly() {
    let window = Window::on(Scenario::new("life").unwrap().with("pattern", "glider").unwrap(), Backend::Cpu);
    assert!(window.app().scene.navigation.camera.zoom > 20.0 && window.app().controls.speed == 10.0);
}

#[test]
fn the_menu_leads_to_each_model_and_to_the_game() {
    let mut window = Window::new();
    for model in Registry::for_tests().all() {
        window.press(Key::Escape);
        window.click(&widgets::spoken(model.about().name));
        assert_eq!(window.shown().scenario.model(), model.about().name);
    }
    window.press(Key::Escape);
    window.click("Two-player game");
    assert!(window.has("The computer plays Orange"));
}

#[test]
fn in_the_game_an_illegal_move_says_why() {
    // On some boards the first generation would end the game.
    let seeded = |launch| {
        let duel = Duel::new(DuelSetup { seed: Some(1), ..DuelSetup::default() });
        Launch { game: Some(Box::new(duel)), ..launch }
    };
    let mut window = Window::launched(small_world(), Backend::Cpu, [1200.0, 900.0], seeded);
    window.click("The computer plays Orange");
    window.click("Survivor vs Entropy");
    window.click("Sudden death: Entropy wins early or never");
    window.click("Rules");
    assert!(window.has("Entropy wins when the board is empty"));
    window.click("Back");
    window.click("Play");

    let board = window.harness.get_by_label("Board").rect();
    let side = board.width() / DuelSetup::default().settings.width as f32;
    let click = |window: &mut Window, column: u32, button| {
        let middle = board.min + Vec2::new(column as f32 + 0.5, 0.5) * side;
        window.drag(button, middle, middle)
    };
    click(&mut window, 0, PointerButton::Secondary);
    assert!(window.has("There is no cell there"));
    window.press(Key::Space);
    click(&mut window, 0, PointerButton::Primary);
    assert!(window.has("There is no cell there") && window.has("Round 1 of 20, Entropy to play"));
    window.click("Generate (G)");
    assert!(window.has("A click kills.") && window.has("Survivor passed"));
    // Neither Esc, the world nor the settings end the match.
    (0..3).for_each(|_| window.press(Key::Escape));
    window.click("To the world");
    window.press(Key::Escape);
    window.click("Resume");
    window.click("Settings");
    window.click("Resume");
    assert!(window.has("Round 1 of 20, Entropy to play") && window.has("has been generated"));
    window.press(Key::Space);
    (0..3).for_each(|column| click(&mut window, column, PointerButton::Primary));
    assert!(window.has("Hold Ctrl to spend saved actions") && window.has("Actions left: 2"));
}

#[test]
fn every_brush_of_every_model_edits_alike_on_every_backend_and_the_inspector_opens() {
    for model in Registry::models_for_tests() {
        let scenario = Scenario::of(model).unwrap().with_size(Size::fixed(60, 40)).with_seed(1);
        let histories = [Backend::Reference, Backend::Cpu, Backend::Gpu].map(|backend| {
            let mut window = Window::on(scenario.clone(), backend);
            window.harness.state_mut().controls.brush_width = 7;
            let mut digests = Vec::new();
            for (brush, x) in scenario.brushes().iter().take(7).zip((4..).step_by(7)) {
                window.click(&brush.name);
                if brush.role == BrushRole::Copy {
                    let living = window.living_site();
                    window.click_site(living.x, living.y);
                }
                let before = window.digest();
                window.drag(PointerButton::Primary, window.point(x, 2), window.point(34, 36));
                digests.push(window.digest());
                let is_ground = matches!(brush.role, BrushRole::Ground(Some(_)) | BrushRole::ClearGround);
                assert!(
                    is_ground || digests.last() != Some(&before),
                    "{model:?}'s {} did nothing on {backend}",
                    brush.name
                );
                window.click("Step");
            }
            window.click("Inspect");
            window.click_site(30, 20);
            assert!(window.has("Site (30, 20)"));
            window.clear();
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
    window.clear();
    window.drop_file("cellarium-competition-0.json");
    assert!(window.has("Paint to release "));
    window.click_site(20, 20);
    assert_eq!(window.population(), 1);

    let mut founders = Simulation::new(&window.shown().scenario, &Backend::Reference.into()).unwrap();
    let saved = crate::competition::Cell::get(&founders.read_chunk(Site::new(7, 30).into()).unwrap(), Site::new(7, 30))
        .unwrap();
    window.click("Figures");
    window.click("Strategy atlas");
    assert!(window.has(&format!("Mean threshold {}.00.", saved.unwrap().rules()[0].threshold())));
}

#[test]
fn in_life_a_selection_is_copied_turned_stamped_and_saved_and_the_camera_fits_the_pattern() {
    let empty = Scenario::new("life").unwrap().with_size(Size::fixed(70, 40)).with("density", 0).unwrap();
    let mut window = Window::on(empty, Backend::Gpu);
    window.drag(PointerButton::Primary, window.point(10, 10), window.point(14, 10));
    window.click("Select");
    window.drag(PointerButton::Primary, window.point(20, 15), window.point(5, 5));
    window.click("Save as RLE");
    window.fill("File name", "line.rle");
    window.click("Save file");
    assert!(std::fs::read_to_string(window.path("line.rle")).unwrap().ends_with("x = 5, y = 1, rule = B3/S23\n5o!\n"));
    window.harness.event(egui::Event::Copy);
    window.settle();
    window.click("Rotate");
    window.click_site(16, 12);
    window.click("Save");
    window.fill("File name", "mine.rle");
    window.click("Save file");
    assert!(std::fs::read_to_string(window.path("mine.rle")).unwrap().ends_with("5obo$6bo$6bo$6bo$6bo!\n"));

    window.click("Fit to the pattern");
    assert_eq!(window.app().scene.navigation.camera.centre, [13.5, 12.5]);
    window.click("Named rules");
    window.click("HighLife");
    assert_eq!(window.shown().scenario.parameter("rule").unwrap(), "B36/S23");
    window.fill("Rule", "B3/S23:T100,100");
    window.press(Key::Enter);
    assert!(window.has("size is fixed once a world has started"));
}

#[test]
fn a_dropped_picture_becomes_the_map_of_a_new_world_whose_factions_are_rows() {
    let mut window = Window::on(Scenario::new("factions").unwrap().with_size(Size::fixed(90, 60)), Backend::Cpu);
    let coast = image::RgbImage::from_fn(9, 6, |x, _| image::Rgb(if x == 0 { [0, 0, 255] } else { [0, 160, 0] }));
    coast.save(window.path("coast.png")).unwrap();
    window.drop_file("coast.png");
    window.click("The map of a new factions world");
    assert!(window.has("Map: coast"));
    window.click("Add");
    window.click("Add");
    window.click("Remove faction 1");
    window.click("Create");
    let scenario = &window.shown().scenario;
    assert!(
        scenario.parameter("factions").unwrap().starts_with("yellow")
            && scenario.parameter("map").unwrap().ends_with("coast.png")
    );
    assert!(window.has("5: 50 cells") && !window.has("Faction 6"));
}
