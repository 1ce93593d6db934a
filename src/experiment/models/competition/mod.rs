//! The competition's atlas, and the tools of evolution with rulesets for their genomes.

mod atlas;
pub mod genomes;
mod outputs;

pub use self::outputs::OUTPUTS;
