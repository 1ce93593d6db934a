//! Input that must not do something else: keys with a focus, double clicks, half-typed numbers, strokes that leave.

use egui::{Event, Vec2};

use super::*;
use crate::viewer::models::life::{Duel, DuelSetup};

pub fn empty_life() -> Scenario {
    Scenario::new("life").unwrap().with_size(Size::fixed(70, 40)).with("density", 0).unwrap()
}

/// Two people, on a board where nothing ends the game early.
pub fn with_duel(launch: Launch) -> Launch {
    let setup = DuelSetup { seed: Some(1), computer: [false; 2], starts_at_once: true, ..DuelSetup::default() };
    Launch { game: Some(Box::new(Duel::new(setup))), ..launch }
}

impl Window {
    fn double_click(&mut self, label: &str) {
        let middle = self.harness.get_by_label(label).rect().center();
        for _ in 0..2 {
            self.harness.hover_at(middle);
            for pressed in [true, false] {
                let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
                self.harness.event(Event::PointerButton { pos: middle, button, pressed, modifiers });
            }
            self.harness.step();
            self.wait_until(App::is_world_done);
        }
        self.settle();
        self.pause_for_thought();
    }

    /// A letter in each frame, and no Enter.
    fn type_number(&mut self, field: &str, digits: &str) {
        self.harness.get_by_role_and_label(Role::SpinButton, field).focus();
        self.harness.run_steps(2);
        for digit in digits.chars() {
            self.harness.event(Event::Text(digit.into()));
            self.harness.run_steps(2);
        }
    }
}

#[test]
fn enter_never_clears_and_a_focused_button_alone_gets_its_key() {
    let mut window = Window::new();
    let before = window.digest();
    window.press(Key::Enter);
    window.press(Key::H);
    window.clear();
    window.press(Key::H);
    assert!(!window.has("What you are looking at") && window.digest() == before);

    window.harness.get_by_label("Step").focus();
    window.settle();
    window.press(Key::Space);
    window.press(Key::Enter);
    assert_eq!((window.shown().tick, window.app().controls.paused), (2, true));
    window.press(Key::Escape);
    assert!(!window.has("New worlds") && !window.has("Open a file"), "Esc only takes the focus away");
    window.press(Key::ArrowRight);
    assert_eq!(window.digest(), unwatched(3).digest().unwrap());

    window.click("Save");
    window.harness.get_by_label("Cancel").focus();
    window.settle();
    window.press(Key::Enter);
    assert!(!window.has("Save the world") && !window.path("competition-3.cells").exists());
}

#[test]
fn in_the_game_space_on_a_focused_button_ends_one_go() {
    let mut window = Window::launched(small_world(), Backend::Cpu, [1200.0, 900.0], with_duel);
    window.harness.get_by_label("End go (Space)").focus();
    window.settle();
    window.press(Key::Space);
    assert!(window.has("Round 1 of 20, Orange to play"));
}

#[test]
fn a_double_click_does_once_what_a_click_does() {
    let mut window = Window::new();
    window.run_to(3);
    for button in ["Clear", "Restart", "New seed"] {
        window.double_click(button);
        window.press_with_ctrl(Key::Z);
        assert_eq!(window.digest(), unwatched(3).digest().unwrap(), "{button}");
    }
    (0..2).for_each(|_| window.clear());
    window.press_with_ctrl(Key::Z);
    window.double_click("Step");
    assert_eq!(window.digest(), unwatched(5).digest().unwrap());

    window.double_click("Design a creature");
    window.double_click("Release");
    assert_eq!(window.shown().history.timeline.as_ref().unwrap().entries().len(), 1);
}

#[test]
fn in_the_game_a_double_click_neither_passes_a_go_nor_skips_the_result_which_leaves_the_board_in_sight() {
    let one_round = |launch| {
        let mut setup = DuelSetup { seed: Some(1), computer: [false; 2], starts_at_once: true, ..DuelSetup::default() };
        setup.settings.rounds = 1;
        Launch { game: Some(Box::new(Duel::new(setup))), ..launch }
    };
    let mut window = Window::launched(small_world(), Backend::Cpu, [1200.0, 900.0], one_round);
    window.double_click("End go (Space)");
    assert!(window.has("Orange to play"));
    window.double_click("End go (Space)");
    assert!(window.has("after the last round"));
    let [board, result] = ["Board", "In round 1, "].map(|words| window.harness.get_by_label_contains(words).rect());
    assert!(result.top() > board.bottom());
    window.double_click("Rematch");
    assert!(window.has("Blue to play") && window.has("You may also generate"));
}

#[test]
fn a_double_click_on_a_generate_that_ends_the_game_starts_no_rematch() {
    use crate::models::life::duel::{Game, Move};
    let nearly_won = |launch| {
        let mut setup = DuelSetup { computer: [false; 2], starts_at_once: true, ..DuelSetup::default() };
        setup.settings.target = 45;
        let ends = |seed: &u64| {
            let mut game = Game::new(&setup.settings, *seed).unwrap();
            game.play(Move::Generate).is_ok() && game.outcome().is_some()
        };
        setup.seed = Some((0..99).find(ends).unwrap());
        Launch { game: Some(Box::new(Duel::new(setup))), ..launch }
    };
    let mut window = Window::launched(small_world(), Backend::Cpu, [1200.0, 900.0], nearly_won);
    window.double_click("Generate (G)");
    assert!(window.has("the target of 45 cells was reached"));
}

#[test]
fn a_number_counts_only_once_it_is_typed_and_its_enter_or_esc_stays_in_the_field() {
    let mut window = Window::on(Scenario::new("factions").unwrap().with_size(Size::fixed(90, 60)), Backend::Cpu);
    window.click("New world");
    window.type_number("Strength of faction 4, most", "120");
    window.press(Key::Enter);
    window.type_number("Strength of faction 4, least", "7");
    window.press(Key::Escape);
    window.type_number("Strength of faction 1, most", "150");
    window.click("Create");
    let factions = window.shown().scenario.parameter("factions").unwrap();
    assert!(factions.contains("magenta 55,120 ") && factions.contains("red 70,150 "), "{factions}");

    window.press(Key::Escape);
    window.click("Two-player game");
    window.type_number("Width", "32");
    window.press(Key::Enter);
    window.click("Play");
    assert!(window.has("Target 96,"));
}

#[test]
fn a_stroke_or_a_selection_that_leaves_the_world_reaches_its_edge() {
    let mut window = Window::on(empty_life(), Backend::Cpu);
    let [above, below] = [(0, -60.0), (39, 60.0)].map(|(y, further)| window.point(10, y) + Vec2::new(0.0, further));
    window.drag(PointerButton::Primary, above, below);
    assert_eq!(window.population(), 40);
    window.drag(PointerButton::Primary, window.point(60, 5), window.point(69, 5) + Vec2::new(200.0, 0.0));
    window.drag(PointerButton::Primary, above, above + Vec2::new(300.0, 0.0));
    assert_eq!(window.population(), 50);

    window.click("Select");
    window.drag(PointerButton::Primary, window.point(30, 20), window.point(69, 39) + Vec2::splat(70.0));
    assert_eq!(window.app().controls.selection, Some(crate::world::Rect::new(30, 20, 40, 20)));
}

#[test]
fn a_picture_with_no_world_changes_nothing_until_the_user_says_what_it_is_for() {
    let mut window = Window::new();
    let coast = image::RgbImage::from_fn(9, 6, |x, _| image::Rgb(if x == 0 { [0, 0, 255] } else { [0; 3] }));
    coast.save(window.path("coast.png")).unwrap();
    window.drop_file("coast.png");
    window.click("Cancel");
    assert_eq!(window.digest(), unwatched(0).digest().unwrap());
    window.drop_file("coast.png");
    window.click("The terrain of this world");
    assert!(window.shown().scenario.parameter("terrain").unwrap().ends_with("coast.png"));

    let mut life = window.another(|launch| Launch { source: empty_life().into(), ..launch });
    life.drop_file("coast.png");
    assert!(!life.has("of this world"));
    life.click("The map of a new factions world");
    life.fill("Size", "90x60");
    life.click("Create");
    assert!(life.shown().scenario.parameter("map").unwrap().ends_with("coast.png"));
}

#[test]
fn a_restart_keeps_painted_land_and_water() {
    let scenario = Scenario::new("factions").unwrap().with_size(Size::fixed(90, 60)).with_seed(1);
    let mut window = Window::on(scenario, Backend::Cpu);
    let water = |window: &mut Window| {
        let mut world = window.copy_of_world();
        let is_water = |site| bytemuck::pod_read_unaligned::<crate::factions::Plot>(&world.sample(site).unwrap()).water;
        Vec::from_iter(Size::fixed(90, 60).rect().sites().map(is_water))
    };
    let natural = water(&mut window);
    window.run_to(3);
    for (brush, [from, to]) in [("Water", [[45, 0], [45, 59]]), ("Land", [[0, 2], [89, 2]])] {
        window.click(brush);
        window.drag(PointerButton::Primary, window.point(from[0], from[1]), window.point(to[0], to[1]));
    }
    let painted = water(&mut window);
    assert_ne!(painted, natural);
    for button in ["Restart", "New seed"] {
        window.click(button);
        assert_eq!((window.shown().tick, water(&mut window)), (0, painted.clone()), "{button}");
    }
}

#[test]
fn a_bare_or_empty_name_gets_its_extension_and_the_file_opens_paused() {
    let mut window = Window::new();
    window.run_to(2);
    for (typed, saved) in
        [("mine", "mine.cells"), ("v1.2", "v1.2.cells"), (" ", "competition-2.cells"), ("a.CELLS", "a.CELLS")]
    {
        window.press_with_ctrl(Key::S);
        window.fill("File name", typed);
        window.press(Key::Enter);
        assert!(window.path(saved).exists(), "{saved}");
    }
    window.press(Key::Space);
    window.drop_file("mine.cells");
    assert_eq!((window.shown().tick, window.app().controls.paused), (2, true));
    window.click("New world");
    window.click("Create");
    assert!(!window.app().controls.paused, "the pause was not the user's");
}
