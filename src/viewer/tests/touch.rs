//! Fingers, and a window like a phone's.

use egui::{Event, TouchDeviceId, TouchId, TouchPhase, Vec2};
use egui_kittest::kittest::NodeT;

use super::*;

const PHONE: [f32; 2] = [360.0, 700.0];

impl Window {
    /// The first finger is the pointer too.
    fn touch(&mut self, finger: u64, phase: TouchPhase, pos: Pos2) {
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        let events = &mut self.harness.input_mut().events;
        events.extend((finger == 0).then_some(match phase {
            TouchPhase::Move => Event::PointerMoved(pos),
            _ => Event::PointerButton { pos, button, pressed: phase == TouchPhase::Start, modifiers },
        }));
        events.push(Event::Touch { device_id: TouchDeviceId(0), id: TouchId(finger), phase, pos, force: None });
        events.extend((finger == 0 && phase == TouchPhase::End).then_some(Event::PointerGone));
        self.harness.step();
    }

    fn swipe(&mut self, from: Pos2, way: Vec2) {
        self.touch(0, TouchPhase::Start, from);
        (1..=4).for_each(|quarter| self.touch(0, TouchPhase::Move, from + way * quarter as f32 / 4.0));
        self.harness.run_steps(4);
        self.touch(0, TouchPhase::End, from + way);
        self.settle();
    }

    fn tap(&mut self, pos: Pos2) {
        [TouchPhase::Start, TouchPhase::End].into_iter().for_each(|phase| self.touch(0, phase, pos));
        self.settle();
    }

    fn rect_of(&self, label: &str) -> egui::Rect {
        self.harness.get_all_by_label(label).next().unwrap().rect()
    }

    fn check_fits(&mut self, screen: &str) {
        self.harness.run_steps(4);
        for node in self.harness.root().children_recursive() {
            let (data, role) = (node.accesskit_node(), node.accesskit_node().role());
            let words = data.label().or(data.value()).unwrap_or_default();
            if [Role::Button, Role::Label, Role::CheckBox, Role::SpinButton, Role::TextInput, Role::Slider]
                .contains(&role)
            {
                assert!(
                    node.rect().left() >= 0.0 && node.rect().right() <= PHONE[0],
                    "{screen}: {words} at {}",
                    node.rect()
                );
                assert!(
                    !["Ctrl", "(Esc", "(Space", "(G)", "(F)"].iter().any(|key| words.contains(key)),
                    "{screen}: {words}"
                );
            }
        }
    }
}

#[test]
fn a_second_finger_that_comes_a_moment_late_pinches_and_pans_and_nothing_is_painted() {
    let mut window = Window::launched(small_world(), Backend::Cpu, PHONE, |launch| launch);
    window.click("Erase");
    let (before, camera) = (window.digest(), window.app().scene.navigation.camera);
    let [left, right, far] = [20, 30, 40].map(|x| window.point(x, 20));
    window.touch(0, TouchPhase::Start, left);
    for (finger, phase, pos) in
        [(1, TouchPhase::Start, right), (1, TouchPhase::Move, right), (1, TouchPhase::Move, far)]
    {
        window.touch(finger, phase, pos);
    }
    window.touch(1, TouchPhase::End, far);
    window.touch(0, TouchPhase::Move, left);
    window.touch(0, TouchPhase::End, left);
    window.settle();
    assert!((window.app().scene.navigation.camera.zoom / camera.zoom - 2.0).abs() < 0.01);
    assert!(window.point(20, 20).distance(left) < 1.0 && window.point(30, 20).distance(far) < 1.0);
    assert_eq!(window.digest(), before);

    for (phase, pos) in [(TouchPhase::Start, left), (TouchPhase::Move, far), (TouchPhase::End, far)] {
        window.touch(0, phase, pos);
    }
    assert_ne!(window.digest(), before);
}

#[test]
fn on_a_phone_every_screen_of_every_model_is_within_the_width_and_names_no_key() {
    for model in Registry::built_in().all() {
        let scenario = Scenario::of(model).unwrap().with_size(Size::fixed(60, 40));
        let mut window = Window::launched(scenario, Backend::Cpu, PHONE, |launch| launch);
        window.clear();
        for page in ["Figures", "Cell", "Tools", "More"] {
            window.click(page);
            window.check_fits(page);
        }
        assert!(window.harness.query_by_label("Paste").is_some());
        window.press(Key::Escape);
        for key in [Key::Escape, Key::W, Key::U, Key::N, Key::H, Key::E] {
            window.press(key);
            window.check_fits(key.name());
            window.press(Key::Escape);
        }
    }
    let mut window = Window::launched(small_world(), Backend::Cpu, PHONE, super::slips::with_duel);
    for button in ["Rules", "Back", "Settings"] {
        window.click(button);
        window.check_fits(button);
    }
}

#[test]
fn on_a_phone_the_atlas_has_tiles_that_a_finger_can_pick() {
    let mut window = Window::launched(small_world(), Backend::Cpu, PHONE, |launch| launch);
    window.press(Key::A);
    window.check_fits("the atlas");
    let atlas = window.rect_of("Atlas");
    window.tap(atlas.min + Vec2::new(2.5, 1.5) * atlas.width() / 8.0);
    assert!(atlas.width() / 8.0 >= 36.0 && window.has("Neighbourhood 10: "));
}

#[test]
fn the_tap_that_closes_a_menu_paints_nothing() {
    let mut window = Window::launched(small_world(), Backend::Cpu, PHONE, |launch| launch);
    window.click("Erase");
    window.click("More");
    window.tap(window.point(57, 35));
    assert!(!window.has("New seed") && window.app().worker.edits_sent == 0);
    window.pause_for_thought();
    window.tap(window.point(57, 35));
    assert_eq!(window.app().worker.edits_sent, 1);
}

#[test]
fn a_swipe_up_scrolls_from_a_slider_a_plot_or_a_card_and_one_across_or_a_tap_moves_the_slider() {
    let mut window = Window::launched(small_world(), Backend::Cpu, PHONE, |launch| Launch { welcomes: true, ..launch });
    let scrolls = |window: &mut Window, from: Pos2, witness: &str| {
        let before = window.rect_of(witness).top();
        window.swipe(from, Vec2::new(3.0, -40.0));
        assert!((before - window.rect_of(witness).top() - 40.0).abs() < 2.0, "{witness}");
    };
    let card = window.rect_of("Competition").center();
    scrolls(&mut window, card, "Competition");
    window.click("Just watch");

    window.click("Erase");
    let (width, slider) =
        (window.app().controls.brush_width, window.harness.get_by_role_and_label(Role::Slider, "Brush size").rect());
    scrolls(&mut window, slider.lerp_inside([0.9, 0.5]), "Erase");
    assert_eq!(window.app().controls.brush_width, width);
    let slider = slider.translate(Vec2::new(0.0, -40.0));
    window.swipe(slider.lerp_inside([0.2, 0.5]), Vec2::new(slider.width(), 2.0));
    assert_eq!(window.app().controls.brush_width, 512);
    window.tap(slider.lerp_inside([0.02, 0.5]));
    assert_eq!(window.app().controls.brush_width, 1);

    window.click("Figures");
    let plot = window.rect_of("Who is winning").center() + Vec2::new(0.0, 60.0);
    scrolls(&mut window, plot, "Who is winning");
}

#[test]
fn a_large_screen_has_larger_panels() {
    for (size, zoom) in [([1920.0, 1000.0], 1.0), ([2560.0, 1300.0], 1.5), ([3840.0, 2160.0], 2.25)] {
        let context = egui::Context::default();
        let screen_rect = Some(egui::Rect::from_min_size(Pos2::ZERO, size.into()));
        let mut output = context.run_ui(egui::RawInput { screen_rect, ..Default::default() }, |_| {});
        output.textures_delta.clear();
        assert_eq!(crate::viewer::panels::scale_for(&context), zoom);
    }
}
