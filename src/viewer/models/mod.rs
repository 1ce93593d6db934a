//! What each model adds to the window.

pub mod competition;
pub mod factions;
pub mod foragers;
pub mod life;
