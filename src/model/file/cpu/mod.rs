//! The backend `cpu` for a model file: bands of rows on threads, and within a band, runs of sites on vectors.

mod engine;
mod lanes;
mod machine;
mod planes;
mod program;

pub use self::engine::Cpu;
