//! The passes that serve any world whose buffer `sites` has a record of `RECORD_WORDS` for each site.

use crate::model::shader::wgsl;
use crate::model::{Groups, Shader, Step};

/// The files of the shaders `digest`, `gather` and `scatter`.
pub const DIGEST: &[&str] = &[wgsl!("common/tally"), wgsl!("common/digest"), wgsl!("lattice/digest")];
pub const GATHER: &[&str] = &[wgsl!("common/transfer"), wgsl!("lattice/gather")];
pub const SCATTER: &[&str] = &[wgsl!("common/transfer"), wgsl!("lattice/scatter")];

/// The steps that write a rectangle.
pub fn writing(scatter: Shader) -> Vec<Step> {
    vec![Step::Pass(scatter, Groups::Records), Step::Exchange("sites")]
}
