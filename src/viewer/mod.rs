//! The window.
//!
//! The world lives on a thread of its own (`worker`), so input stays responsive however slow a tick is. The window's
//! thread (`app`) sends it commands and draws the canvases that it paints. Panels take what they show, and return
//! actions for `app` to carry out.

mod action;
mod addon;
mod app;
mod input;
mod keys;
mod link;
mod messages;
mod miniature;
mod navigation;
mod panels;
mod recording;
mod scene;
mod screen;
mod series;
#[cfg(test)]
pub mod tests;
pub mod widgets;
mod window;
mod worker;

pub(crate) use addon::thumbnails;
pub use addon::{
    Addon, Catalogue, Contender, Figure, Game, Outline, Overlay, Patterns, Playing, Trade, Wish, Workshop,
};
pub use app::Launch;
pub use miniature::Miniature;
pub use window::open;
