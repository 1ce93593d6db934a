//! The models' own commands.

pub mod life;
