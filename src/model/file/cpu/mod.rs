//! The backend `cpu` for a model file: bands of rows on threads, and within a band, runs of sites on vectors.

mod answers;
mod breeding;
mod engine;
mod genetics;
mod inboxes;
mod individuals;
mod lanes;
mod machine;
mod mail;
mod planes;
mod post;
mod program;
mod sites;
mod tick;
mod world;

pub use self::world::Cpu;
