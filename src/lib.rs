//! A GPU simulator of evolving cellular worlds. One seed gives one history, bit for bit, on any GPU or CPU.
//!
//! A [`Scenario`] says what to simulate and [`Options`] say where. A [`Simulation`] runs it.
//!
//! ```
//! use cellarium::{Backend, Scenario, Simulation, Size};
//!
//! let scenario = Scenario::new("competition")?.with_size(Size::new(64, 64)?).with_seed(1).with("victory", "costly")?;
//! let mut world = Simulation::new(&scenario, &Backend::Auto.into())?;
//! world.advance(100)?;
//! assert_eq!(world.statistics()?.population(), 2032);
//! # Ok::<(), cellarium::Error>(())
//! ```
//!
//! [`Simulation::read`] and [`Simulation::edit`] reach single cells, through a model's own type, such as
//! [`competition::Cell`].

#![cfg_attr(
    not(feature = "viewer"),
    allow(dead_code, unused_imports, reason = "brushes and the like serve only the window")
)]

#[cfg(target_endian = "big")]
compile_error!("records are shared with GPUs and files as they lie in memory, which must be little-endian");

#[doc(hidden)]
pub mod cli;
mod engine;
mod error;
mod gpu;
mod io;
mod models;
mod render;
mod run;
mod text;
#[cfg(feature = "viewer")]
mod viewer;
mod world;

pub use engine::{Backend, Cells, Options, Scenario, Simulation, Statistics};
pub use error::{Error, Result};
pub use models::{competition, factions, foragers, life};
pub use world::{Digest, Direction, Edges, Rect, Site, Size};
