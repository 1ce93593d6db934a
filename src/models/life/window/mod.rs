//! What Life adds to the window: the two-player game, whose rules are in [`super::duel`].

mod board;
mod play;
mod screens;

use egui::Ui;

use self::play::Match;
use super::duel::{Game, Mode, Settings};
use crate::model::Scenario;
use crate::viewer::{Addon, Playing};

pub static ADDON: Addon = Addon {
    game: Some(crate::viewer::Game {
        label: "Two-player game",
        help: "Life as a duel, against a person or the computer",
        start: || Box::new(Duel::new(DuelSetup::default())),
    }),
    help: &[("1 to 8", "In Life, stamp a pattern at the pointer"), ("Ctrl+V", "In Life, stamp the copied RLE")],
    ..Addon::for_model(super::NAME)
};

/// What the settings screen chooses.
#[derive(Clone)]
pub struct DuelSetup {
    pub settings: Settings,
    /// Whether the computer plays the first side, and the second.
    pub computer: [bool; 2],
    pub seed: Option<u64>,
    pub starts_at_once: bool,
}

impl Default for DuelSetup {
    fn default() -> Self {
        Self { settings: Settings::new(Mode::OneVsOne), computer: [false, true], seed: None, starts_at_once: false }
    }
}

/// Where a screen asks to go.
#[derive(Clone, Copy, PartialEq)]
enum Request {
    Play,
    Settings,
    Rules,
    Menu,
}

pub struct Duel {
    setup: DuelSetup,
    /// Without one, the settings screen shows.
    playing: Option<Match>,
    shows_rules: bool,
}

impl Duel {
    pub fn new(setup: DuelSetup) -> Self {
        let mut duel = Self { setup, playing: None, shows_rules: false };
        if duel.setup.starts_at_once {
            duel.start();
        }
        duel
    }

    /// A given seed is for the first board only, so that a rematch has a new one.
    fn start(&mut self) {
        let seed = self.setup.seed.take().unwrap_or_else(Scenario::random_seed);
        self.playing =
            Game::new(&self.setup.settings, seed).ok().map(|game| Match::new(game, seed, self.setup.computer));
    }
}

impl Playing for Duel {
    fn title(&self) -> String {
        self.playing.as_ref().map_or_else(|| "the two-player game".to_owned(), Match::headline)
    }

    fn show(&mut self, ui: &mut Ui) -> bool {
        if self.shows_rules {
            self.shows_rules = screens::rules(ui, &self.setup.settings);
            return true;
        }
        let request = match &mut self.playing {
            Some(playing) => playing.show(ui),
            None => screens::settings(ui, &mut self.setup),
        };
        match request {
            Some(Request::Play) => self.start(),
            Some(Request::Settings) => self.playing = None,
            Some(Request::Rules) => self.shows_rules = true,
            Some(Request::Menu) | None => {}
        }
        if request.is_some() {
            ui.ctx().request_repaint();
        }
        request != Some(Request::Menu)
    }
}
