//! A match as My worlds keeps it.

use serde::{Deserialize, Serialize};

use super::board;
use crate::model::Model;
use crate::models::life::Life;
use crate::models::life::duel::{Game, Level, Move, Settings};
use crate::viewer::Draft;
use crate::world::{Rgb, Site};
use crate::{Error, Result};

#[derive(Clone, Serialize, Deserialize)]
pub struct SavedMatch {
    pub settings: Settings,
    pub seed: u64,
    /// Whether the computer plays the first side, and the second.
    pub computer: [bool; 2],
    pub level: Level,
    pub moves: Vec<Move>,
}

impl SavedMatch {
    pub fn from_json(json: &str) -> Result<Self> {
        serde_json::from_str(json).map_err(|cause| Error::input(format!("the match is damaged: {cause}")))
    }

    /// `game` is where its moves have led.
    pub fn draft(&self, game: &Game, headline: String) -> Option<Draft> {
        let shade = |x, y| match game.board().owner(Site::new(x, y)).map(board::color) {
            Some(ink) => [ink.r(), ink.g(), ink.b()],
            None => Rgb::EMPTY.0,
        };
        Some(Draft {
            model: Life.about().name,
            title: self.settings.mode.title().to_owned(),
            summary: headline,
            text: serde_json::to_string(self).ok()?,
            picture: image::RgbImage::from_fn(self.settings.width, self.settings.height, |x, y| shade(x, y).into()),
            is_finished: game.outcome().is_some(),
        })
    }
}
