//! The one interface through which a world is run, whichever backend holds it.

use std::any::Any;
use std::ops::Range;

use super::{Parameters, Seams, Tally, Totals, add_to};
use crate::Result;
use crate::world::{DigestSum, Grid, Painted, Partition, Rect, Shading, Size, Timings, View};

/// What a new world starts from.
#[non_exhaustive]
pub struct Setup<'a> {
    /// Its size and edges.
    pub grid: Grid,
    /// The seed of every random draw.
    pub seed: u64,
    /// The model's parameters.
    pub parameters: &'a Parameters,
    /// What a random start fills on the plane, around its middle.
    pub(crate) start_size: Size,
    /// The rows to hold, and if those are not all, the way to the rest.
    pub(crate) partition: Partition,
    pub(crate) seams: Option<Seams>,
    pub(crate) band_rows: Option<u32>,
    pub(crate) portable: bool,
    /// False for a world that starts empty, to be filled from a snapshot.
    pub(crate) populate: bool,
    /// Takes anything about the start that the user should hear.
    pub(crate) warn: &'a (dyn Fn(String) + Sync),
}

impl<'a> Setup<'a> {
    pub(crate) fn whole(scenario: &'a super::Scenario, seed: u64, band_rows: Option<u32>) -> Self {
        let (grid, parameters) = (scenario.grid(), &scenario.parameters);
        let (partition, seams) = (Partition::whole(grid.size), None);
        Self {
            grid,
            start_size: scenario.bounds.size,
            seed,
            parameters,
            partition,
            seams,
            band_rows,
            portable: false,
            populate: true,
            warn: &drop,
        }
    }
}

/// Which of a model's two host engines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HostBackend {
    Reference,
    Cpu,
}

/// The ticks of a call whose events are counted. Counting takes time, so only a table asks for all.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Counting {
    LastTick,
    AllTicks,
}

impl Counting {
    /// Runs `ticks` one at a time, and adds up the events of the counted ones. `step` is told whether its tick is
    /// counted.
    pub fn run<Events: AsRef<[u64]>>(
        self,
        ticks: Range<u64>,
        mut step: impl FnMut(u64, bool) -> Result<Events>,
    ) -> Result<Totals> {
        let mut totals = Totals::new();
        for tick in ticks.clone() {
            let is_counted = self == Self::AllTicks || tick + 1 == ticks.end;
            let events = step(tick, is_counted)?;
            if is_counted {
                add_to(&mut totals, events.as_ref());
            }
        }
        Ok(totals)
    }
}

/// A model's own question about its world, or a change to it. On a GPU, the program's probe of this name does it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probe {
    pub name: &'static str,
    pub answer: Answer,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Answer {
    /// This many 64-bit sums, which shaders add to `entries`.
    Sums(usize),
    /// This many 64-bit sums, which shaders tally as a tick's counts. Only such a probe may change a site.
    Counts(usize),
    /// This many maxima of words, in 64 bits each, which shaders tally in the same way.
    Greatest(usize),
    /// This many words for each site of the rectangle, which shaders write to `records`.
    Words(usize),
}

/// A probe with its arguments.
pub struct Call {
    pub probe: Probe,
    /// Shaders see it as `transfer`.
    pub rect: Rect,
    /// Shaders bind it by that name.
    pub question: Vec<u8>,
    /// Any record that it may put on sites.
    pub record: Vec<u8>,
}

impl Probe {
    pub fn on(self, rect: Rect) -> Call {
        self.asking(rect, &[])
    }

    pub fn asking(self, rect: Rect, question: &[u8]) -> Call {
        Call { probe: self, rect, question: question.to_vec(), record: Vec::new() }
    }
}

impl Answer {
    /// How the figures of bands and partitions are joined.
    pub fn tally(self) -> Tally {
        if let Self::Greatest(_) = self { Tally::Greatest } else { Tally::Sum }
    }

    pub fn bytes(self, rect: Rect) -> usize {
        match self {
            Self::Sums(count) | Self::Counts(count) | Self::Greatest(count) => 8 * count,
            Self::Words(count) => 4 * count * rect.area() as usize,
        }
    }
}

/// One of the places at which a model's own code can go wrong, in 12 bits. 0 is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct FaultCode(pub u32);

impl FaultCode {
    /// The driver has ended a loop before its time.
    pub const CUT_SHORT: Self = Self(0xFFF);
}

/// Where a model's own code went wrong. Of several, the least is the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Fault {
    /// The ticks completed.
    pub tick: u64,
    /// Which of a tick's passes over the world.
    pub pass: u32,
    pub row: u32,
    pub column: u32,
    pub code: FaultCode,
}

/// What one partition adds to the statistics.
#[derive(Default)]
pub struct Census {
    pub totals: Totals,
    /// If [distinct](super::Tally::Distinct) values are counted, a bit for each.
    pub seen: Vec<u64>,
}

impl From<Totals> for Census {
    fn from(totals: Totals) -> Self {
        Self { totals, seen: Vec::new() }
    }
}

/// How many dispatches and copies a GPU has been asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct GpuWork {
    pub dispatches: u64,
    pub copies: u64,
}

impl std::ops::AddAssign for GpuWork {
    fn add_assign(&mut self, more: Self) {
        self.dispatches += more.dispatches;
        self.copies += more.copies;
    }
}

/// What a world takes of the backend that holds it.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Usage {
    pub bytes: u64,
    pub bands: usize,
    /// For all ticks so far. `None` on the host.
    pub gpu_work: Option<GpuWork>,
}

/// Holds a world's cells, or one partition of them, and runs its ticks. Each model implements this for the host, and
/// `exec` does for a GPU and for a group of devices.
///
/// Every call blocks until its work is done. Arguments have already been checked, and records are packed as the model
/// packs them.
pub trait Executor: Any + Send {
    /// Runs at least one tick, and returns the events of those that are counted.
    fn advance(&mut self, ticks: Range<u64>, counting: Counting, timings: Option<&mut Timings>) -> Result<Totals>;

    /// Fetches the neighbouring partitions' edges again, after any partition has been changed between ticks.
    fn sync_halos(&mut self, _seams: &Seams) -> Result<()> {
        Ok(())
    }

    /// Takes new values for the live parameters.
    fn set_parameters(&mut self, parameters: &Parameters) -> Result<()>;

    /// Sets the seed of the ticks to come. A model whose ticks draw nothing can ignore it.
    fn set_seed(&mut self, _seed: u64) {}

    /// Says how many ticks are complete, for a census or a picture that depends on that.
    fn set_tick(&mut self, _tick: u64) {}

    /// The first fault of the start, or of the last ticks, census or picture. Those still succeed, so that all
    /// partitions stay in step. Ticks end at a fault, with the world as that tick began.
    fn take_fault(&mut self) -> Result<Option<Fault>> {
        Ok(None)
    }

    fn census(&mut self) -> Result<Census>;

    fn digest(&mut self) -> Result<DigestSum>;

    /// Copies a rectangle's records into `records`, which start as zeros.
    fn read(&mut self, rect: Rect, records: &mut [u8]) -> Result<()>;

    fn write(&mut self, rect: Rect, records: &[u8]) -> Result<()>;

    /// Removes every cell.
    fn clear(&mut self) -> Result<()>;

    fn paint(&mut self, view: View, shading: &Shading) -> Result<Painted>;

    /// Runs one of the model's own probes, skipping other partitions' rows. `answer` starts as zeros.
    fn probe(&mut self, _call: &Call, _answer: &mut [u8]) -> Result<()> {
        Ok(())
    }

    fn usage(&self) -> Usage;

    /// `None` unless its world is the endless plane.
    fn plane(&mut self) -> Option<&mut dyn Plane> {
        None
    }
}

/// What an executor of the endless plane can also say. Nothing could go through all of its sites, and it may run out
/// of room as it grows.
pub trait Plane {
    /// The parts of `within` that hold all its cells, each from one tile. They come in row order of their corners.
    fn tiles(&self, within: Rect) -> Vec<Rect>;

    /// The smallest rectangle around all cells, if there are any.
    fn extent(&self) -> Option<Rect>;

    /// After [`Executor::advance`] has failed, how far it got. `None` if it has never run a tick.
    fn take_halt(&mut self) -> Option<Halt>;
}

/// The tick at which a world stands, whole, after running out of room.
pub struct Halt {
    pub tick: u64,
    /// The events of the counted ticks before it.
    pub counted: Totals,
    pub of_last_tick: Totals,
}
