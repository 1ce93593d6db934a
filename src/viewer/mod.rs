//! The window.
//!
//! The world lives on a thread of its own (`worker`), so input stays responsive however slow a tick is. The window's
//! thread (`app`) sends it commands and draws the canvases that it paints. Only `duel`, the two-player game, names a model.

mod app;
mod duel;
mod keys;
mod link;
mod navigation;
mod panels;
mod recording;
mod scene;
mod screen;
mod series;
#[cfg(test)]
mod tests;
mod window;
mod worker;

pub use duel::DuelSetup;
pub use window::open;

use crate::engine::Options;
use crate::run::Source;

/// What the window starts with.
pub struct Launch {
    pub source: Source,
    pub options: Options,
    pub color_mode: usize,
    /// Ticks a second; infinite for flat out. By default the model's own.
    pub speed: Option<f64>,
    pub paused: bool,
    /// Start with the two-player game in front of the world.
    pub duel: Option<DuelSetup>,
}
