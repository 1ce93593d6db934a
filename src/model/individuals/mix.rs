//! Which of the starting genomes a founder has.

use std::sync::Arc;

use crate::error::refuse;
use crate::model::shader::shared_struct;
use crate::model::{Parameters, Setting};
use crate::world::Chance;
use crate::{Error, Result, text};

pub const MOST_GENOMES: usize = 64;

pub const SHARES: Setting<Arc<str>> = Setting::text(
    "shares",
    "a number for each genome, with semicolons between",
    |given, _| Ok(weights(given)?.iter().map(f64::to_string).collect::<Vec<_>>().join(";")),
    "",
    "The genomes' shares of the founders, such as 99;1. Without any, they are even",
);

pub fn weights(given: &str) -> Result<Vec<f64>> {
    let parts = given.split([';', ',']).map(str::trim).filter(|part| !part.is_empty());
    let weight = |part: &str| part.parse::<f64>().ok().filter(|weight| (0.0..1e18).contains(weight)).map(f64::abs);
    match parts.map(weight).collect::<Option<Vec<f64>>>() {
        Some(weights) if weights.is_empty() || weights.iter().any(|weight| *weight > 0.0) => Ok(weights),
        _ => refuse!("shares must be numbers from 0, not all 0, such as 99;1, not {}", text::quoted(given.trim())),
    }
}

/// Refuses shares that are not one for each of so many genomes.
pub fn check_shares(parameters: &Parameters, genomes: usize) -> Result<()> {
    let shares = parameters.get(&SHARES).split_terminator(';').count();
    if shares != 0 && shares != genomes {
        let refusal = Error::input(format!("shares has {shares} numbers, and needs one for each of {genomes} genomes"));
        return Err(SHARES.as_cause_of(refusal));
    }
    Ok(())
}

shared_struct! {
    pub struct Mix {
        /// If there are shares, the first random word that is past each genome's part.
        ends: [[u32; 4]; MOST_GENOMES / 4],
        pub count: u32,
        /// If there are shares, the number of genomes up to the last with a share above 0. Otherwise 0.
        sharing: u32,
        unused: [u32; 2],
    }
}

impl Mix {
    pub fn new(count: usize, parameters: &Parameters) -> Self {
        let weights = weights(&parameters.get(&SHARES)).unwrap_or_default();
        let total: f64 = weights.iter().sum();
        let mut ends = [0; MOST_GENOMES];
        let mut so_far = 0.0;
        for (end, weight) in ends.iter_mut().zip(&weights) {
            so_far += weight;
            *end = Chance::new(so_far / total).share().min(u32::MAX.into()) as u32;
        }
        let sharing = weights.iter().take(count).rposition(|weight| *weight > 0.0).map_or(0, |last| last + 1);
        Self { ends: bytemuck::cast(ends), count: count as u32, sharing: sharing as u32, unused: [0; 2] }
    }

    /// The genome that a random word picks, or `None` if there are none. `shaders/individuals/mix.wgsl` does the same.
    pub fn genome_of(&self, word: u32) -> Option<usize> {
        match self.sharing.checked_sub(1) {
            Some(last) => Some(self.ends.as_flattened()[..last as usize].partition_point(|end| word >= *end)),
            None => word.checked_rem(self.count).map(|index| index as usize),
        }
    }
}
