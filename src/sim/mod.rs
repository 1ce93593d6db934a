//! A running world and its timeline, which is what every front end talks to.

mod apply;
mod arrays;
mod command;
mod counts;
mod edit;
mod events;
pub mod first_use;
mod history;
pub mod packing;
mod plane;
mod playback;
mod retelling;
mod rewriting;
mod simulation;
mod start;
mod ticks;
mod timeline;

pub use arrays::{Array, Values};
pub use command::{Command, Numbering};
pub use counts::Counts;
pub use history::{Branch, History};
pub use playback::Player;
pub use simulation::Simulation;
pub use ticks::{Progress, next_due};
pub use timeline::{Entry, Id, Timeline};
