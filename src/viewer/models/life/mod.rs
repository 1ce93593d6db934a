//! What Life adds to the window: stamps, named rules, and the two-player game, whose rules are in
//! [`crate::models::life::duel`].

mod board;
mod named_rules;
mod play;
mod saved_match;
mod screens;
mod stamps;

use egui::Ui;

use self::play::Match;
use self::saved_match::SavedMatch;
use crate::Result;
use crate::model::Scenario;
use crate::models::life::duel::{Level, Mode, Settings};
use crate::sim::Id;
use crate::viewer::{Draft, ModelPanels, Playing, Resumable, input, thumbnails};

pub static PANELS: ModelPanels = ModelPanels {
    story: &[
        "Each square is alive or dead. In Conway's Life, a living cell with two or three living neighbours survives, a \
         dead one with exactly three is born, and all others are dead in the next tick.",
        "Nothing else is programmed, yet some patterns travel, and others build them. Draw some cells, stamp a glider, \
         or choose another rule.",
    ],
    thumbnails: thumbnails!("life", "glider-gun", "day-and-night", "maze"),
    extensions: &["rle", "lif", "life", "mc", "txt", "gz"],
    patterns: Some(stamps::PATTERNS),
    editors: &[(crate::models::life::settings::RULE.name(), named_rules::edit)],
    game: Some(crate::viewer::Game {
        label: "Two-player game",
        help: "Life as a duel, against a person or the computer",
        thumbnail: include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/presets/thumbnails/duel.webp")),
        start: || Box::new(Duel::new(DuelSetup::default())),
    }),
    help: &[("1 to 8", "In Life, stamp a pattern at the pointer")],
    ..ModelPanels::NONE
};

/// What the settings screen chooses.
#[derive(Clone)]
pub struct DuelSetup {
    pub settings: Settings,
    /// Whether the computer plays the first side, and the second.
    pub computer: [bool; 2],
    pub level: Level,
    pub seed: Option<u64>,
    pub starts_at_once: bool,
}

impl Default for DuelSetup {
    fn default() -> Self {
        Self {
            settings: Settings::new(Mode::OneVsOne),
            computer: [false, true],
            level: Level::Normal,
            seed: None,
            starts_at_once: false,
        }
    }
}

/// Where a screen asks to go.
#[derive(Clone, Copy, PartialEq)]
enum Destination {
    Play,
    Resume,
    Settings,
    Rules,
    Menu,
}

pub struct Duel {
    setup: DuelSetup,
    /// It waits while the settings show.
    playing: Option<Match>,
    shows_settings: bool,
    shows_rules: bool,
}

impl Duel {
    pub fn new(setup: DuelSetup) -> Self {
        let mut duel = Self { setup, playing: None, shows_settings: true, shows_rules: false };
        if duel.setup.starts_at_once {
            duel.start();
        }
        duel
    }

    /// A given seed is for the first board only, so that a rematch has a new one.
    fn start(&mut self) {
        let seed = self.setup.seed.take().unwrap_or_else(Scenario::random_seed);
        let DuelSetup { settings, computer, level, .. } = self.setup.clone();
        self.playing = Match::new(Id::fresh(), SavedMatch { settings, seed, computer, level, moves: Vec::new() }).ok();
        self.shows_settings = false;
    }
}

impl Resumable for Duel {
    fn id(&self) -> Option<Id> {
        self.playing.as_ref().map(|playing| playing.id)
    }

    fn take_changes(&mut self) -> Option<Draft> {
        self.playing.as_mut()?.take_changes()
    }

    fn resume(&mut self, id: Id, text: &str) -> Result<()> {
        let saved = SavedMatch::from_json(text)?;
        let SavedMatch { settings, computer, level, .. } = saved.clone();
        self.playing = Some(Match::new(id, saved)?);
        self.setup = DuelSetup { settings, computer, level, ..DuelSetup::default() };
        (self.shows_settings, self.shows_rules) = (false, false);
        Ok(())
    }
}

impl Playing for Duel {
    fn title(&self) -> String {
        self.playing.as_ref().map_or_else(|| "the two-player game".to_owned(), Match::headline)
    }

    fn show(&mut self, ui: &mut Ui) -> bool {
        if self.shows_rules {
            self.shows_rules = screens::rules(
                ui,
                self.playing.as_ref().filter(|_| !self.shows_settings).map_or(&self.setup.settings, Match::settings),
            );
            if !self.shows_rules {
                input::ignore_second_click(ui.ctx());
            }
            return true;
        }
        let request = match &mut self.playing {
            Some(playing) if !self.shows_settings => playing.show(ui),
            waiting => screens::settings(ui, &mut self.setup, waiting.as_ref()),
        };
        match request {
            Some(Destination::Play) => self.start(),
            Some(Destination::Resume) => self.shows_settings = false,
            Some(Destination::Settings) => self.shows_settings = true,
            Some(Destination::Rules) => self.shows_rules = true,
            Some(Destination::Menu) | None => {}
        }
        if request.is_some() {
            input::ignore_second_click(ui.ctx());
            ui.ctx().request_repaint();
        }
        request != Some(Destination::Menu)
    }
}
