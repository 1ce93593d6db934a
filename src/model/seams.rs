//! Where one part of a shared world meets the parts to its north and its south.

use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use web_time::Instant;

use crate::Result;

/// To or from the north, and the south.
pub type Letters = [Vec<u8>; 2];
/// The numbers of the parts to the north and the south. There is none beyond a wall.
pub type Neighbours = [Option<usize>; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reduction {
    Sum,
    Greatest,
}

/// How the parts of a world reach one another. They all make the same calls in the same order.
pub trait Link: Send + Sync {
    /// Sends a letter to each neighbour, does `meanwhile`, and then waits for theirs.
    fn swap(&self, neighbours: Neighbours, letters: Letters, meanwhile: &mut dyn FnMut()) -> Result<Letters>;

    /// Combines each value with those of all other parts.
    fn reduce(&self, how: Reduction, values: &mut [u64]) -> Result<()>;
}

/// What a part's seams have cost so far.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Toll {
    /// Northwards and southwards.
    pub bytes_sent: [u64; 2],
    pub seconds_waited: f64,
}

/// Clones share their toll.
#[derive(Clone)]
pub struct Seams {
    pub neighbours: Neighbours,
    link: Arc<dyn Link>,
    toll: Arc<Mutex<Toll>>,
}

impl Seams {
    pub fn new(link: Arc<dyn Link>, neighbours: Neighbours) -> Self {
        Self { neighbours, link, toll: Arc::default() }
    }

    pub fn toll(&self) -> Toll {
        *self.toll.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn pay(&self, bytes: [u64; 2], since: Instant) {
        let mut toll = self.toll.lock().unwrap_or_else(PoisonError::into_inner);
        toll.bytes_sent = [0, 1].map(|side| toll.bytes_sent[side] + bytes[side]);
        toll.seconds_waited += since.elapsed().as_secs_f64();
    }

    /// As [`Link::swap`]. What comes from beyond a wall is empty.
    pub fn swap(&self, letters: Letters, mut meanwhile: impl FnMut()) -> Result<Letters> {
        let bytes = [0, 1].map(|side| self.neighbours[side].map_or(0, |_| letters[side].len() as u64));
        let mut idle_since = Instant::now();
        let received = self.link.swap(self.neighbours, letters, &mut || {
            meanwhile();
            idle_since = Instant::now();
        });
        self.pay(bytes, idle_since);
        received
    }

    pub fn reduce<Values: AsMut<[u64]>>(&self, how: Reduction, mut values: Values) -> Result<Values> {
        let started = Instant::now();
        self.link.reduce(how, values.as_mut())?;
        self.pay([0, 0], started);
        Ok(values)
    }
}
