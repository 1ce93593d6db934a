//! Where one partition of a shared world meets those to its north and its south.

use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use web_time::Instant;

use crate::Result;

/// One message for the north and one for the south, or one from each.
pub type HaloMessages = [Vec<u8>; 2];
/// The numbers of the parts to the north and the south. There is none beyond a wall.
pub type Neighbours = [Option<usize>; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reduction {
    Sum,
    Greatest,
}

/// How the parts of a world reach one another. They all make the same calls in the same order.
pub trait Transport: Send + Sync {
    /// Sends a message to each neighbour, does `meanwhile`, and then waits for theirs.
    fn swap(&self, neighbours: Neighbours, messages: HaloMessages, meanwhile: &mut dyn FnMut())
    -> Result<HaloMessages>;

    /// Combines each value with those of all other parts.
    fn reduce(&self, how: Reduction, values: &mut [u64]) -> Result<()>;
}

/// What a part's seams have cost so far.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct HaloTraffic {
    /// Northwards and southwards.
    pub bytes_sent: [u64; 2],
    pub seconds_waited: f64,
}

/// Clones share their traffic.
#[derive(Clone)]
pub struct Seams {
    pub neighbours: Neighbours,
    transport: Arc<dyn Transport>,
    traffic: Arc<Mutex<HaloTraffic>>,
}

impl Seams {
    pub fn new(transport: Arc<dyn Transport>, neighbours: Neighbours) -> Self {
        Self { neighbours, transport, traffic: Arc::default() }
    }

    pub fn traffic(&self) -> HaloTraffic {
        *self.traffic.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn count(&self, bytes: [u64; 2], since: Instant) {
        let mut traffic = self.traffic.lock().unwrap_or_else(PoisonError::into_inner);
        traffic.bytes_sent = [0, 1].map(|side| traffic.bytes_sent[side] + bytes[side]);
        traffic.seconds_waited += since.elapsed().as_secs_f64();
    }

    /// As [`Transport::swap`]. What comes from beyond a wall is empty.
    pub fn swap(&self, messages: HaloMessages, mut meanwhile: impl FnMut()) -> Result<HaloMessages> {
        let bytes = [0, 1].map(|side| self.neighbours[side].map_or(0, |_| messages[side].len() as u64));
        let mut idle_since = Instant::now();
        let received = self.transport.swap(self.neighbours, messages, &mut || {
            meanwhile();
            idle_since = Instant::now();
        });
        self.count(bytes, idle_since);
        received
    }

    pub fn reduce<Values: AsMut<[u64]>>(&self, how: Reduction, mut values: Values) -> Result<Values> {
        let started = Instant::now();
        self.transport.reduce(how, values.as_mut())?;
        self.count([0, 0], started);
        Ok(values)
    }
}
