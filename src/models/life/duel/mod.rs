//! The two-player game of Life, as a state machine with no input or output of its own.
//!
//! ```
//! use cellarium::life::duel::{Game, Mode, Move, Settings};
//!
//! let mut game = Game::new(&Settings::new(Mode::OneVsOne), 7)?;
//! while game.outcome().is_none() {
//!     for step in game.computer_go() {
//!         game.play(step)?;
//!     }
//! }
//! assert!(game.play(Move::EndGo).is_err());
//! # Ok::<(), cellarium::Error>(())
//! ```

mod board;
mod computer;
mod game;
mod settings;

pub use board::Board;
pub use computer::Level;
pub use game::{Ending, Game, Move, Outcome};
pub use settings::{Mode, Settings};

/// One of the two sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Player {
    /// Goes first. The Survivor, in that mode.
    First,
    /// Entropy, in that mode.
    Second,
}

impl Player {
    /// The opponent.
    #[must_use]
    pub fn other(self) -> Self {
        if self == Self::First { Self::Second } else { Self::First }
    }
}
