//! The models' own commands.

pub mod competition;
pub mod life;
