//! What the window says has happened, has happened.

use super::slips::empty_life;
use super::*;
use crate::viewer::app::ClipboardRequest;

impl Window {
    /// Stands in for the shell, and returns what it was asked to copy.
    fn answer_copy(&mut self, has_worked: bool) -> String {
        let app = self.harness.state_mut();
        let Some(ClipboardRequest::Copy(text)) = app.clipboard_request.take() else {
            panic!("nothing is to be copied")
        };
        app.copied(has_worked);
        self.settle();
        text
    }
}

#[test]
fn a_link_is_called_copied_only_once_the_clipboard_has_it() {
    let mut window = Window::new();
    window.click("Share");
    assert!(!window.has("is copied") && !window.has("names no site"));
    window.answer_copy(false);
    assert!(window.has("The link is not copied"));
    window.click("Copy");
    assert!(window.answer_copy(true).starts_with("https://site.invalid/#world=") && window.has("The link is copied"));
}

#[test]
fn with_no_site_a_link_is_one_to_paste() {
    let (folder, no_site) = (Arc::new(tempfile::tempdir().unwrap()), |it: &mut ViewerConfig| it.site.clear());
    let mut window = Window::launched_in(folder, small_world(), Backend::Cpu, [1200.0, 900.0], |it| it, no_site);
    window.run_to(4);
    window.click("Share");
    let link = window.answer_copy(true);
    assert!(link.starts_with("#world=") && window.has("paste it into their own cellarium"));
    let mut other = Window::on(empty_life(), Backend::Cpu);
    other.paste(&link);
    other.settle();
    assert_eq!(other.digest(), unwatched(4).digest().unwrap());
}

#[test]
fn the_titles_of_forks_name_the_rules_that_they_run_now() {
    let titles = |window: &Window, words: &str| window.harness.query_all_by_label_contains(words).count();
    let mut window = Window::new();
    window.run_to(4);
    window.click("What if");
    window.click("Fork");
    window.run_to(6);
    assert_eq!((titles(&window, "victory = "), titles(&window, "victory = conquest: ")), (2, 1));
    window.click("costly");
    assert_eq!((titles(&window, "victory = "), titles(&window, "the same rules: ")), (0, 2));
    window.click("Undo");
    (0..3).for_each(|_| window.press(Key::ArrowLeft));
    window.erase_a_little();
    window.run_to(8);
    assert_eq!((titles(&window, "victory = "), titles(&window, "the same rules: ")), (0, 2));
}

#[test]
fn a_pasted_pattern_waits_in_hand_with_its_rule_on_offer_and_a_word_if_it_is_cut_short() {
    let mut window = Window::on(empty_life(), Backend::Cpu);
    window.paste("x = 3, y = 1, rule = 23/36\n3o");
    window.settle();
    assert!(window.population() == 0 && window.has("it may be cut short"));
    window.press(Key::Period);
    assert!(window.has("is for the rule B36/S23, and the world has B3/S23"));
    window.click("Use its rule");
    assert!(window.shown().scenario.parameter("rule").unwrap() == "B36/S23" && !window.has("Use its rule"));
    window.click_site(30, 20);
    let mut world = window.copy_of_world();
    assert_eq!([19, 20, 21].map(|y| world.sample(Site::new(30, y)).unwrap()[0]), [1; 3]);

    window.paste("x = 3, y = 3\n3o$");
    assert!(window.has("it is cut short"));
}
