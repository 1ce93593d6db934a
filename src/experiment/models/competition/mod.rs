//! The competition's atlas and zones, and the tools of evolution with rulesets for their genomes.

mod atlas;
pub mod genomes;
mod outputs;
pub mod zones;

pub use self::outputs::OUTPUTS;
