//! File formats.

pub mod arrays;
mod files;
pub mod image_file;
pub mod input;
pub mod output;
pub mod paths;
pub mod png;
pub mod previous;
mod provenance;
pub mod scenario_file;
pub mod snapshot;
pub mod stats_file;
pub mod svg;
pub mod table;
pub mod video;

pub use provenance::{Provenance, newer_than_this};
