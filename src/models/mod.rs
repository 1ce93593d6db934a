//! The built-in models. Each folder has everything about one model, and models never import one another.

pub mod competition;
pub mod factions;
pub mod foragers;
pub mod life;
