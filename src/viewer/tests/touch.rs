//! Fingers, and a window like a phone's.

use egui::{Event, TouchDeviceId, TouchId, TouchPhase};

use super::*;

const PHONE: [f32; 2] = [360.0, 700.0];

impl Window {
    /// As in a browser, a finger comes down as a press, a frame before it is known for a touch. The first is the
    /// pointer.
    fn touch(&mut self, finger: u64, phase: TouchPhase, pos: Pos2) {
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        if phase == TouchPhase::Start {
            self.harness.input_mut().events.push(Event::PointerButton { pos, button, pressed: true, modifiers });
            self.harness.step();
        }
        let events = &mut self.harness.input_mut().events;
        events.extend((finger == 0).then_some(match phase {
            TouchPhase::Move => Event::PointerMoved(pos),
            _ => Event::PointerButton { pos, button, pressed: phase == TouchPhase::Start, modifiers },
        }));
        events.push(Event::Touch { device_id: TouchDeviceId(0), id: TouchId(finger), phase, pos, force: None });
        self.harness.step();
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
fn on_a_phone_every_button_of_the_world_and_its_dialogs_is_within_the_width() {
    let mut window = Window::launched(small_world(), Backend::Cpu, PHONE, |launch| launch);
    for opener in ["Figures", "More", "Menu", "What if", "Share", "Tools", "Design a creature"] {
        window.click(opener);
        window.harness.run_steps(4);
        let buttons = window.harness.query_all_by_role(Role::Button).map(|button| button.rect());
        assert_eq!(buttons.filter(|it| it.left() < 0.0 || it.right() > PHONE[0]).collect::<Vec<_>>(), [], "{opener}");
        if !["Figures", "Tools"].contains(&opener) {
            window.press(Key::Escape);
        }
    }
}
