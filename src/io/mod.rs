//! File formats.

pub mod address;
pub mod arrays;
pub mod event_file;
pub mod export;
mod files;
pub mod image_file;
pub mod input;
mod lock;
mod log;
pub mod npy;
#[cfg(native)]
mod npz;
pub mod output;
pub mod overlay;
pub mod paths;
pub mod png;
pub mod previous;
mod provenance;
pub mod scenario_file;
mod scratch;
pub mod snapshot;
pub mod stats_file;
pub mod svg;
pub mod table;
pub mod video;

pub use provenance::{Provenance, Recorded, newer_than_this};
pub use scratch::Scratch;
