//! Every number in the game.

use std::ops::RangeInclusive;

use super::Player;
use crate::error::refuse;
use crate::{Error, Result, text};

/// Which game is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// Two colours race for the board.
    OneVsOne,
    /// One side keeps cells alive, and the other only kills.
    SurvivorVsEntropy,
}

impl Mode {
    pub(crate) const ALL: [Self; 2] = [Self::OneVsOne, Self::SurvivorVsEntropy];

    pub(crate) fn title(self) -> &'static str {
        ["1 vs 1", "Survivor vs Entropy"][self as usize]
    }

    /// What a side is called in this mode.
    pub fn name_of(self, player: Player) -> &'static str {
        [["Blue", "Orange"], ["Survivor", "Entropy"]][self as usize][player as usize]
    }
}

impl std::str::FromStr for Mode {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        Ok(Self::ALL[text::choose("mode", given, &["1v1", "survivor"])?])
    }
}

/// The rules of one game. Start from [`Settings::new`], and change what you like.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub struct Settings {
    /// Which game is played.
    pub mode: Mode,
    /// The board is a torus of 4 to 64 sites a side.
    pub width: u32,
    /// See `width`.
    pub height: u32,
    /// Cells at the start, of both sides together.
    pub start_cells: u32,
    /// The number of cells that wins at once.
    pub target: u32,
    /// A round is one go for each player.
    pub rounds: u32,
    /// The actions that a go grants the first player, and the second.
    pub actions: [u32; 2],
    /// Actions that the second player has saved before the game begins.
    pub reserve: u32,
    /// What replacing a cell costs beyond killing it.
    pub replace_surcharge: u32,
    /// Whether old cells outlast the Life rule and cost more to kill.
    pub immunity: bool,
    /// The ages at which a cell becomes immune, and doubly so.
    pub immune_ages: [u32; 2],
    /// What it costs an opponent to kill a cell from each of those ages.
    pub immune_costs: [u32; 2],
}

impl Settings {
    /// The defaults of a mode.
    pub fn new(mode: Mode) -> Self {
        let (start_cells, target, actions, reserve) = match mode {
            Mode::OneVsOne => (88, 96, [1, 1], 0),
            // Two actions against one can always build faster than they are torn down, so Entropy needs a reserve.
            Mode::SurvivorVsEntropy => (6, 48, [2, 1], 4),
        };
        let (width, height, rounds) = (24, 16, 20);
        Self {
            mode,
            width,
            height,
            start_cells,
            target,
            rounds,
            actions,
            reserve,
            replace_surcharge: 1,
            immunity: false,
            immune_ages: [4, 8],
            immune_costs: [2, 4],
        }
    }

    /// A longer Survivor vs Entropy, which either side can win late.
    pub fn siege() -> Self {
        Self { start_cells: 80, target: 160, actions: [2, 3], reserve: 0, ..Self::new(Mode::SurvivorVsEntropy) }
    }

    /// Each number with its name and its range, for checking and for editing.
    pub(crate) fn numbers(&mut self) -> [(&'static str, &mut u32, RangeInclusive<u32>); 13] {
        let sites = self.width.saturating_mul(self.height);
        let Self { actions: [first, second], immune_ages: [age, great_age], immune_costs: [cost, great_cost], .. } =
            self;
        [
            ("width", &mut self.width, 4..=64),
            ("height", &mut self.height, 4..=64),
            ("start_cells", &mut self.start_cells, 1..=sites),
            ("target", &mut self.target, 1..=sites),
            ("rounds", &mut self.rounds, 1..=999),
            ("first_actions", first, 1..=9),
            ("second_actions", second, 1..=9),
            ("reserve", &mut self.reserve, 0..=99),
            ("replace_surcharge", &mut self.replace_surcharge, 0..=9),
            ("immune_age", age, 1..=99),
            ("immune_cost", cost, 1..=99),
            ("great_age", great_age, 1..=99),
            ("great_cost", great_cost, 1..=99),
        ]
    }

    pub(crate) fn check(&self) -> Result<()> {
        for (name, value, range) in self.clone().numbers() {
            if !range.contains(value) {
                refuse!("{name} must be from {} to {}, not {value}", range.start(), range.end());
            }
        }
        let each = if self.mode == Mode::OneVsOne { self.start_cells / 2 } else { self.start_cells };
        if each >= self.target {
            refuse!("target must be above the {each} cells that a side starts with, not {}", self.target);
        }
        Ok(())
    }

    /// The same on another board, with the start and the target in proportion.
    pub(crate) fn resized(&self, width: u32, height: u32) -> Self {
        let scale = |cells: u32| {
            (u64::from(cells) * u64::from(width) * u64::from(height) / u64::from(self.width * self.height)) as u32
        };
        let start_cells = if self.mode == Mode::OneVsOne { scale(self.start_cells) } else { self.start_cells };
        Self { width, height, start_cells, target: scale(self.target).max(start_cells + 1), ..self.clone() }
    }
}
