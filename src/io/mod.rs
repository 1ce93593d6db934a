//! The files that hold a world or its results: snapshots, pictures, links, arrays, tables and video.

pub mod export;
mod files;
pub mod import;
pub mod legacy;
pub mod link;
pub mod my_worlds;
pub mod overlay;
pub mod png;
mod provenance;
pub mod record;
pub mod snapshot;
pub mod stats_file;
pub mod table;
mod temporary_snapshot;
pub mod timeline;
pub mod video;

pub use provenance::{Provenance, Recorded, SavedDigest};
pub use temporary_snapshot::TemporarySnapshot;
