//! The window, on a desktop (`window`) or in a web page (`page`).
//!
//! The world lives in a task of its own (`worker`), so input stays responsive however slow a tick is. The window
//! (`app`) sends it commands and draws the canvases that it paints. Panels take what they show, and return actions for
//! `app` to carry out.

mod action;
mod app;
mod automation;
pub mod contenders;
pub mod input;
mod keeper;
mod keys;
mod messages;
mod miniature;
mod model_panels;
pub mod models;
mod navigation;
#[cfg(page)]
pub mod page;
mod panels;
mod rate;
mod recording;
mod rules;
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
mod worker_handle;

pub use app::Launch;
pub use miniature::Miniature;
pub(crate) use model_panels::thumbnails;
pub use model_panels::{
    CellEditor, Draft, EditorAction, EditorEntry, Figure, Game, ModelPanels, Outline, Overlay, Patterns, Playing,
    Resumable, Stamp,
};
#[cfg(desktop)]
pub use window::open;
