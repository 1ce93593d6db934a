//! Names for cells, by the numbers that they inherit. They are saved with a world, and are no part of its digest.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::world::Fingerprint;

/// Two that differ in either part are two species.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SpeciesKey {
    pub name: String,
    /// A fingerprint of the species' first cells, if they were all alike.
    pub content: Option<Fingerprint>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Species {
    /// Set where the first cells were not the scenario's, so that its names do not apply to them.
    pub ignores_start: bool,
    /// The species that came after the start.
    kinds: Vec<SpeciesKey>,
    /// Runs of consecutive numbers. Each maps its first number to its last, and to a position in `kinds`.
    runs: BTreeMap<u32, (u32, usize)>,
}

impl Species {
    /// The numbers must all be new, or else the first already has a species and they all keep theirs.
    pub fn enrol(&mut self, numbers: RangeInclusive<u32>, kin: &SpeciesKey) {
        let kind = self.kinds.iter().position(|known| known == kin).unwrap_or(self.kinds.len());
        let (first, end) = numbers.into_inner();
        match self.runs.range_mut(..=first).next_back() {
            Some((_, (last, _))) if *last >= first => return,
            Some((_, (last, known))) if *last + 1 == first && *known == kind => *last = end,
            _ => _ = self.runs.insert(first, (end, kind)),
        }
        if kind == self.kinds.len() {
            self.kinds.push(kin.clone());
        }
    }

    /// Drops the runs that have no `cells`, or releases that take turns would add runs without end.
    pub fn forget_extinct(&mut self, cells: &[u64]) {
        let living = self.runs().zip(cells).filter(|(_, cells)| **cells != 0);
        self.runs = living.map(|(([first, last], kind), _)| (first, (last, kind))).collect();
    }

    /// The species that came after the start, in the order in which they came.
    pub fn kinds(&self) -> &[SpeciesKey] {
        &self.kinds
    }

    /// The runs in rising order, each as its first and last numbers and its position in [`Self::kinds`].
    pub fn runs(&self) -> impl Iterator<Item = ([u32; 2], usize)> {
        let runs = self.runs.iter().map(|(first, (last, kind))| ([*first, *last], *kind));
        runs.filter(|(_, kind)| *kind < self.kinds.len())
    }
}
