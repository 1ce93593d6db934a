//! The probe that counts cells by the species of their founders.

use super::mix::Mix;
use crate::model::shader::shared_struct;
use crate::model::{Answer, Call, Probe, SpeciesKey};
use crate::world::{Fingerprint, Key, Site, Size};

pub const PROBE_NAME: &str = "count_species";

pub fn kin(name: &str, genome: &[u8]) -> SpeciesKey {
    SpeciesKey { name: name.to_owned(), content: Some(Fingerprint::of(&[genome])) }
}

shared_struct! {
    /// How founders' numbers lead to entries. The runs of later founders follow it: first, last, entry and 0.
    pub struct SpeciesQuery {
        pub mix: Mix,
        /// The key by which the first founders were placed.
        pub key: [u32; 2],
        pub run_count: u32,
        /// The entry for any other.
        pub wild: u32,
    }
}

/// Asks for the cells of each run of founders, and last for all others.
pub fn count_runs(size: Size, runs: impl IntoIterator<Item = [u32; 2]>) -> Call {
    let runs = Vec::from_iter(runs.into_iter().zip(0..).map(|([first, last], entry)| [first, last, entry, 0]));
    let count = runs.len() as u32;
    SpeciesQuery { run_count: count, wild: count, ..bytemuck::Zeroable::zeroed() }.call(&runs, size)
}

impl SpeciesQuery {
    /// Asks for the cells of each entry.
    pub fn call(&self, runs: &[[u32; 4]], size: Size) -> Call {
        let probe = Probe { name: PROBE_NAME, answer: Answer::Sums(self.wild as usize + 1) };
        probe.asking(size.rect(), &[bytemuck::bytes_of(self), bytemuck::cast_slice(runs)].concat())
    }

    /// The entry that counts a founder's cells. `shaders/individuals/count_species.wgsl` does the same.
    pub fn entry_of(&self, founder: u32, runs: &[[u32; 4]], size: Size) -> usize {
        let origin = Site::new((founder - 1) % size.width(), (founder - 1) / size.width());
        let of_start = || self.mix.genome_of(Key(self.key).draw(origin, 0)[1]).filter(|_| origin.y < size.height());
        let run = runs.get(runs.partition_point(|[_, last, ..]| *last < founder)).filter(|run| run[0] <= founder);
        run.map(|run| run[2] as usize).or_else(of_start).unwrap_or(self.wild as usize)
    }
}
