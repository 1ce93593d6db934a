//! The descendants of some founders, as the words by which a picture highlights them.
//!
//! They are the number of runs, a bit for each starting genome, the key that placed those, their [`Mix`], and the runs.

use super::mix::Mix;
use crate::world::{Key, Site, Size};

pub const MIX: usize = 5;
pub const RUNS: usize = MIX + size_of::<Mix>() / 4;
/// A picture tests each cell against every run, so there must be few.
const MOST_RUNS: usize = 256;

/// The founders in `runs`, each a first and a last, and the first founders that had one of `genomes`.
pub fn words(runs: &[[u32; 2]], genomes: u64, key: Key, mix: &Mix) -> Vec<u32> {
    let runs = &runs[runs.len().saturating_sub(MOST_RUNS)..];
    let head = [runs.len() as u32, genomes as u32, (genomes >> 32) as u32, key.0[0], key.0[1]];
    [&head, bytemuck::cast_slice(std::slice::from_ref(mix)), runs.as_flattened()].concat()
}

/// Whether a founder is in the family. `shaders/individuals/family.wgsl` does the same.
pub fn holds(words: &[u32], founder: u32, size: Size) -> bool {
    let genomes = u64::from(words[1]) | u64::from(words[2]) << 32;
    let has_genome = || {
        let origin = Site::new((founder - 1) % size.width(), (founder - 1) / size.width());
        let mix: &Mix = bytemuck::from_bytes(bytemuck::cast_slice(&words[MIX..RUNS]));
        let genome = mix.genome_of(Key([words[3], words[4]]).draw(origin, 0)[1]);
        origin.y < size.height() && genome.is_some_and(|genome| genomes >> genome & 1 != 0)
    };
    words[RUNS..].chunks_exact(2).any(|run| (run[0]..=run[1]).contains(&founder)) || (genomes != 0 && has_genome())
}
