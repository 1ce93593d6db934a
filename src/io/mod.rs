//! File formats.

pub mod arrays;
pub mod atlas;
pub mod input;
pub mod output;
pub mod png;
mod provenance;
pub mod snapshot;
pub mod svg;
pub mod table;
pub mod video;

pub use provenance::{Provenance, newer_than_this};
