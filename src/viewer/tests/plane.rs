//! The window on the endless plane.

use egui::{Key, PointerButton};

use super::Window;
use crate::model::Scenario;
use crate::viewer::messages::Request;
use crate::world::{Edges, Rect, Site, Size};
use crate::{Backend, Simulation};

const MIDDLE: Site = Size::PLANE.middle();

fn glider() -> Scenario {
    Scenario::new("life").unwrap().with("pattern", "glider").unwrap()
}

impl Window {
    fn look_at(&mut self, site: Site) {
        self.harness.state_mut().scene.navigation.centre_on([site.x, site.y].map(f64::from));
        self.settle();
    }

    fn sees(&self, sites: Rect) -> bool {
        let seen = self.app().scene.navigation.camera.visible(Size::PLANE);
        let painted = self.shown().canvas.as_ref().unwrap().view.sites(Size::PLANE);
        [seen, painted].iter().all(|view| view.union(sites) == *view)
    }
}

#[test]
fn one_can_draw_and_stamp_anywhere_and_rewind_and_undo_it() {
    let mut window = Window::on(glider(), Backend::Gpu);
    assert!(window.has("life endless plane"));
    window.run_to(40);
    let before = window.digest();
    let far = Site::new(MIDDLE.x - 900_000_000, MIDDLE.y + 5);
    window.look_at(far);
    assert!(window.app().scene.minimap_camera().is_some(), "it shows where the cells are");
    window.drag(PointerButton::Primary, window.point(far.x, far.y), window.point(far.x + 2, far.y));
    for gap in [500_000_000, 50_000_000] {
        window.paste(&format!("x = 1, y = 1\n2o{gap}b2o$2o{gap}b2o!"));
        window.click_site(far.x, far.y + 9);
        assert_eq!(window.has("reaches outside the plane"), gap == 500_000_000);
    }
    assert_eq!(window.population(), 5 + 3 + 8);
    window.click("Inspect");
    window.click_site(far.x, far.y);
    assert!(window.has("Site (-900000000, 5)"));

    window.run_to(5000);
    let later = window.digest();
    for (tick, is_later) in [(41, false), (5000, true)] {
        window.harness.state_mut().worker.send(Request::Seek(tick));
        window.settle();
        assert_eq!((window.shown().tick, window.population(), window.digest() == later), (tick, 16, is_later));
    }
    window.press_with_ctrl(Key::Z);
    window.press_with_ctrl(Key::Z);
    assert_eq!(window.digest(), before);
}

#[test]
fn the_camera_follows_the_pattern_until_the_user_draws() {
    let mut window = Window::on(glider(), Backend::Cpu);
    let glider_at = |tick: u32| Rect::new(MIDDLE.x - 1 + tick / 4, MIDDLE.y - 1 + tick / 4, 3, 3);
    window.run_to(400);
    assert!(!window.sees(glider_at(400)));
    window.click("Follow the pattern");
    for tick in [400, 440, 40_000] {
        window.run_to(tick.into());
        assert!(window.sees(glider_at(tick)) && window.app().scene.navigation.camera.zoom > 10.0, "{tick}");
    }
    window.click_site(glider_at(40_000).x - 9, glider_at(40_000).y);
    window.run_to(41_000);
    assert!(window.sees(glider_at(40_000)) && !window.app().scene.navigation.is_following);
}

#[test]
fn a_saved_world_opens_where_its_cells_now_are_and_a_restart_finds_them_too() {
    let mut window = Window::new();
    let mut world = Simulation::new(&glider(), &Backend::Cpu.into()).unwrap();
    let first = world.extent();
    world.advance(9000).and_then(|()| world.save(window.path("far.cells"))).unwrap();
    window.drop_file("far.cells");
    assert!(window.sees(world.extent()));
    window.click("Follow the pattern");
    window.press(Key::R);
    assert!(window.shown().tick == 0 && window.sees(first));
}

#[test]
fn a_stroke_across_a_very_wide_view_is_refused() {
    let mut window = Window::on(glider(), Backend::Cpu);
    window.harness.state_mut().scene.navigation.fit(Size::PLANE.rect());
    window.settle();
    window.drag(PointerButton::Primary, window.point(MIDDLE.x, MIDDLE.y), window.point(MIDDLE.x / 2, MIDDLE.y));
    assert!(window.has("Zoom in to draw") && window.population() == 5);
}

#[test]
fn the_dialog_moves_a_pattern_between_the_plane_and_a_torus() {
    let mut window = Window::on(glider(), Backend::Cpu);
    for (choice, edges) in [("torus", Edges::Torus), ("plane", Edges::Plane)] {
        window.click("New world");
        window.click(choice);
        window.click("Create");
        let wanted = glider().with_size(Size::fixed(512, 512)).with_edges(edges);
        assert_eq!(window.digest(), Simulation::new(&wanted, &Backend::Cpu.into()).unwrap().digest().unwrap());
    }
}
