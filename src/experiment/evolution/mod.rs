//! The tools of evolution, for any model with individuals: champions, species, family trees and tournaments.

pub mod cells;
pub mod champion;
pub mod outputs;
pub mod phylogeny;
pub mod species;
pub mod tournament;
