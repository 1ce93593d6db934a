//! Sharing a moment, and following a link.

use egui_kittest::kittest::NodeT;

use super::*;
use crate::experiment::Source;
use crate::io::Provenance;
use crate::io::link;

impl Window {
    pub(super) fn share(&mut self) -> String {
        self.click("Share");
        let is_link = |value: &String| value.starts_with("https://site.invalid/#");
        let link = self
            .harness
            .query_all_by_role(Role::TextInput)
            .find_map(|it| it.accesskit_node().value().filter(is_link))
            .unwrap();
        self.click("Close");
        link
    }
}

#[test]
fn a_shared_link_opens_at_its_moment_with_a_past_that_can_be_rewound() {
    let mut window = Window::new();
    window.run_to(5);
    window.erase_a_little();
    window.click("conquest");
    window.run_to(9);
    let (link, digest) = (window.share(), window.digest());

    let mut other = Window::on(Scenario::new("life").unwrap().with_size(Size::fixed(9, 9)), Backend::Gpu);
    other.paste(&link);
    other.settle();
    assert_eq!((other.shown().tick, other.digest(), other.app().has_unsaved_edits()), (9, digest, false));
    assert_eq!(other.share(), link);
    (4..9).for_each(|_| other.press(Key::ArrowLeft));
    assert_eq!(other.digest(), unwatched(4).digest().unwrap());
}

#[test]
fn a_link_that_does_not_lead_to_its_digest_says_so() {
    let (mut window, mut provenance) = (Window::new(), Provenance::of(&mut unwatched(3)).unwrap());
    provenance.tick = 4;
    window.paste(&format!("#{}", link::fragment_for(&provenance, &crate::Registry::built_in()).unwrap()));
    window.settle();
    assert!(window.has("did not give the world"));
}

#[test]
fn a_costly_link_asks_first_and_can_be_stopped_with_an_edit_waiting() {
    const LINK: &str = "#size=60x40&seed=1&density=0.5&until=1000000000000";
    let costly = |launch: Launch| Launch { source: Source::from_link(&launch.registry, LINK).unwrap(), ..launch };
    let mut window = Window::launched(small_world(), Backend::Cpu, [1200.0, 900.0], costly);
    assert!(window.has("up to tick 1,000,000,000,000") && window.app().shown().is_none());
    window.harness.get_by_label("Open it").click();
    window.wait_until(|app| app.status.catching_up.as_ref().is_some_and(|(_, tick)| *tick > 0));
    window.harness.key_press_modifiers(Modifiers::SHIFT, Key::Delete);
    window.harness.run_steps(3);
    assert!(window.population() > 0);
    window.click("Stop here");
    assert_eq!((window.population(), &window.app().status.catching_up), (0, &None));
}

#[test]
fn a_history_too_long_for_a_link_is_offered_as_a_picture_that_holds_it() {
    let mut window = Window::on(Scenario::new("life").unwrap().with_size(Size::fixed(700, 700)), Backend::Cpu);
    let key = crate::world::Key::new(1, 0, crate::world::Stream(0));
    let row = |y| String::from_iter((0..600).map(|x| ['.', 'O'][key.draw(Site::new(x, y), 0)[0] as usize % 2]));
    window.paste(&Vec::from_iter((0..600).map(row)).join("\n"));
    window.click_site(350, 350);
    window.click("Share");
    window.click("Save a picture");
    let mut replayed = Simulation::open(window.path("cellarium-life-0.png"), &Backend::Cpu.into()).unwrap();
    assert_eq!(replayed.digest().unwrap(), window.digest());
}
