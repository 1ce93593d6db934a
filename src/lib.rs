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
//! | For | See |
//! |---|---|
//! | The models and their parameters | [`Registry::models`] |
//! | Single cells | [`Simulation::read`] and [`Simulation::edit`], with a type such as [`competition::Cell`] |
//! | Arrays, pixels and snapshots in memory | [`Simulation::array`], [`Simulation::picture`], [`Simulation::write_snapshot`] |
//! | What evolved | [`evolution`], [`competition::medoid`], [`competition::Atlas`] |
//! | Experiments, which give a [`Table`] | [`Sweep`], [`evolution::Tournament`], [`verify`] |
//! | Stopping a long call | [`Simulation::advance_watched`], and each experiment's `carry_on` |
//! | A model of your own | [`model`] |

#![cfg_attr(
    not(all(window, feature = "python")),
    allow(dead_code, unused_imports, reason = "much serves only the window, the command line or Python")
)]

#[cfg(target_endian = "big")]
compile_error!("records are shared with GPUs and files as they lie in memory, which must be little-endian");

// For the example's model, which tests put beside the built-in ones.
#[cfg(test)]
extern crate self as cellarium;

mod built_in;
#[cfg(native)]
mod command_line;
mod error;
mod exec;
mod experiment;
mod files;
mod io;
mod machine;
pub mod model;
mod models;
#[cfg(feature = "python")]
mod python;
mod render;
mod sim;
mod text;
#[cfg(window)]
mod viewer;
#[cfg(page)]
mod web;
mod world;
mod zipped;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(native)]
pub use built_in::cli;
pub use built_in::{competition, evolution, factions, foragers, life};
pub use error::{Diagnostic, Error, Result};
pub use exec::{Backend, Options};
pub use experiment::sweep::Sweep;
pub use experiment::verify::{Difference, Verification, verify};
pub use io::table::{Datum, Table};
pub use model::cells::Cells;
pub use model::registry::Registry;
pub use model::scenario::Scenario;
pub use model::statistics::Statistics;

pub use render::Picture;
pub use sim::{Array, Progress, Simulation, Values};
pub use world::{Digest, Direction, Edges, Rect, Site, Size};
