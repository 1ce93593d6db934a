//! The window, on a desktop (`window`) or in a web page (`page`).
//!
//! The world lives in a task of its own (`worker`), so input stays responsive however slow a tick is. The window
//! (`app`) sends it commands and draws the canvases that it paints. Panels take what they show, and return actions for
//! `app` to carry out.

mod action;
mod addon;
mod app;
mod automation;
mod input;
mod keys;
mod link;
mod messages;
mod miniature;
pub mod models;
mod navigation;
#[cfg(page)]
pub mod page;
mod panels;
mod rate;
mod recording;
mod scene;
#[cfg(desktop)]
mod screen;
mod series;
#[cfg(test)]
pub mod tests;
pub mod widgets;
#[cfg(desktop)]
mod window;
mod worker;

pub(crate) use addon::thumbnails;
pub use addon::{Addon, Contender, Figure, Game, Outline, Overlay, Patterns, Playing, Trade, Wish, Workshop};
pub use app::Launch;
pub use miniature::Miniature;
#[cfg(desktop)]
pub use window::open;
