//! The tools of evolution, for any model with individuals: champions, species, diversity, family trees, tournaments
//! and invasions.

mod alleles;
pub mod cells;
pub mod champion;
pub mod diversity;
pub mod invasion;
pub mod outputs;
pub mod phylogeny;
pub mod species;
pub mod tournament;
