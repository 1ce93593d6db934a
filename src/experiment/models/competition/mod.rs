//! The competition's tools of evolution: champions, species, the atlas, family trees and tournaments.

mod atlas;
pub mod cells;
pub mod champion;
mod outputs;
pub mod phylogeny;
pub mod species;
pub mod tournament;

pub use self::outputs::OUTPUTS;
