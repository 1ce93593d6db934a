//! What the leader of a shared world asks of its parts, and what they answer. All of it can cross a network.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::model::{Answer, Counting, Executor, Model, Neighbours, Scenario, Toll, Usage};
use crate::world::{Rect, Shading, Slab, Timings, View};

/// Each is described where it is done, in [`Part`](super::Part).
#[derive(Clone, Serialize, Deserialize)]
pub enum Task {
    Gauge,
    Weigh {
        slab: Slab,
        band_rows: Option<u32>,
    },
    Start {
        slab: Slab,
        neighbours: Neighbours,
        band_rows: Option<u32>,
        portable: bool,
        populate: bool,
    },
    End,
    Mend,
    Advance {
        ticks: std::ops::Range<u64>,
        counting: Counting,
        seed: u64,
        is_timed: bool,
    },
    SetParameters,
    Census,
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
    },
    Probe {
        name: String,
        answer: Answer,
        rect: Rect,
        /// The record follows it.
        question_bytes: usize,
    },
    Errand,
}

impl Task {
    /// Whether the other parts would wait for ever for one that failed at it.
    pub fn is_joint(&self) -> bool {
        matches!(self, Self::Mend | Self::Advance { .. })
    }
}

/// Work that a higher layer has for a part, with its instructions. It gives its answer.
pub type Errand = fn(&mut dyn Executor, &'static dyn Model, &[u8]) -> Result<Vec<u8>>;

#[derive(Clone)]
pub struct Order {
    pub task: Task,
    /// The model, the grid, the parameters and the seed, for a task that needs them.
    pub scenario: Option<Scenario>,
    pub errand: Option<Errand>,
    pub bytes: Vec<u8>,
}

impl From<Task> for Order {
    fn from(task: Task) -> Self {
        Self { task, scenario: None, errand: None, bytes: Vec::new() }
    }
}

impl Task {
    pub fn with(self, bytes: &[u8]) -> Order {
        Order { bytes: bytes.to_vec(), ..self.into() }
    }

    pub fn about(self, scenario: &Scenario) -> Order {
        Order { scenario: Some(scenario.clone()), ..self.into() }
    }
}

/// How a part was doing when it last started or advanced.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Standing {
    pub usage: Usage,
    pub toll: Toll,
    /// Of its whole process.
    pub peak_host_bytes: Option<u64>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Reply {
    pub figures: Vec<u64>,
    pub standing: Standing,
    pub warnings: Vec<String>,
    /// Only the first part's are wanted, and that is in the leader's process.
    #[serde(skip)]
    pub timings: Timings,
    /// They travel as they are.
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
