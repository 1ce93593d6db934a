//! What the leader of a shared world asks of its workers, and what they answer. All of it can cross a network.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::model::{Answer, Counting, Executor, Fault, HaloTraffic, Model, Neighbours, Scenario, Usage};
use crate::world::{Partition, Rect, Shading, Timings, View};

/// The calls of [`Executor`](crate::model::Executor), and those that start and end one, as data that can be sent to a
/// worker.
#[derive(Clone, Serialize, Deserialize)]
pub enum Request {
    MeasureBandwidth,
    MeasureMemory {
        partition: Partition,
        band_rows: Option<u32>,
    },
    Start {
        partition: Partition,
        neighbours: Neighbours,
        band_rows: Option<u32>,
        portable: bool,
        populate: bool,
    },
    End,
    SyncHalos,
    Advance {
        ticks: std::ops::Range<u64>,
        counting: Counting,
        seed: u64,
        is_timed: bool,
    },
    SetParameters,
    TakeFault,
    Census(SeedAndTick),
    Digest,
    Read {
        rect: Rect,
        bytes: usize,
    },
    Write(Rect),
    Clear,
    Paint {
        view: View,
        shading: Shading,
        at: SeedAndTick,
    },
    Probe {
        name: String,
        answer: Answer,
        rect: Rect,
        /// The record follows it.
        question_bytes: usize,
    },
    Job,
}

/// What a census or a picture may depend on, besides the cells and the parameters.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct SeedAndTick {
    pub seed: u64,
    pub tick: u64,
}

impl Request {
    /// Whether the other workers would wait for ever for one that failed at it.
    pub fn is_joint(&self) -> bool {
        matches!(self, Self::SyncHalos | Self::Advance { .. })
    }
}

/// A function that a higher layer has a worker run on its partition. It takes instructions and returns an answer, both
/// as bytes.
pub type Job = fn(&mut dyn Executor, &'static dyn Model, &[u8]) -> Result<Vec<u8>>;

#[derive(Clone)]
pub struct Envelope {
    pub request: Request,
    /// The model, the grid, the parameters and the seed, for a task that needs them.
    pub scenario: Option<Scenario>,
    pub job: Option<Job>,
    pub bytes: Vec<u8>,
}

impl From<Request> for Envelope {
    fn from(request: Request) -> Self {
        Self { request, scenario: None, job: None, bytes: Vec::new() }
    }
}

impl Request {
    pub fn with(self, bytes: &[u8]) -> Envelope {
        Envelope { bytes: bytes.to_vec(), ..self.into() }
    }

    pub fn about(self, scenario: &Scenario) -> Envelope {
        Envelope { scenario: Some(scenario.clone()), ..self.into() }
    }
}

/// How a worker was doing when it last started or advanced.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct WorkerStatus {
    pub usage: Usage,
    pub traffic: HaloTraffic,
    /// The peak of the worker's whole process.
    pub peak_host_bytes: Option<u64>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Reply {
    pub figures: Vec<u64>,
    pub status: WorkerStatus,
    pub warnings: Vec<String>,
    pub fault: Option<Fault>,
    /// Only the first worker's timings are wanted, and that worker is in the leader's process.
    #[serde(skip)]
    pub timings: Timings,
    /// These are sent as they are, after the JSON.
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

impl Reply {
    pub fn of_figures(figures: impl Into<Vec<u64>>) -> Self {
        Self { figures: figures.into(), ..Self::default() }
    }

    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        Self { bytes, ..Self::default() }
    }
}
