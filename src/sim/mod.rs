//! A running world, which is what every front end talks to.

mod arrays;
mod course;
pub mod first_use;
mod history;
mod log;
pub mod packing;
mod simulation;
mod state;

pub use arrays::{Array, Values};
pub use course::{Counts, next_due};
pub use history::{Branch, History};
pub use log::{Change, Log};
pub use simulation::{Progress, Simulation};
