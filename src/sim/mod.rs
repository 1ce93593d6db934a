//! A running world, which is what every front end talks to.

mod arrays;
pub mod first_use;
mod packing;
mod simulation;
mod state;

pub use arrays::{Array, Values};
pub use simulation::{Progress, Simulation};
pub use state::History;
