//! What a model is, and what it takes to write one.
//!
//! The quickest model of your own is a WGSL file, which [`Scenario::from_wgsl`] loads and `docs/own-model.md`
//! describes. One in Rust implements [`Lattice`], and joins a [`Registry`]. `examples/own_model` is a whole one, and
//! `docs/lattice.md` walks through it.

mod about;
pub(crate) mod cells;
pub(crate) mod event_keys;
mod events;
mod executor;
mod extras;
pub(crate) mod file;
pub(crate) mod individuals;
pub(crate) mod lattice;
mod layout;
pub(crate) mod library;
mod looks;
mod parameter;
mod parameters;
mod program;
mod raster;
pub(crate) mod registry;
pub(crate) mod rewriting;
pub(crate) mod scenario;
pub(crate) mod scenario_file;
mod seams;
mod setting;
pub(crate) mod shader;
mod species;
pub(crate) mod statistics;
mod tools;
mod totals;
mod trial;
mod zone;

pub use about::{About, Preset};
pub(crate) use about::{Packing, preset};
pub use cells::Field;
pub(crate) use cells::{Cells, NumberKind};
pub(crate) use events::{Event, LAST_TICK};
pub use executor::Setup;
pub(crate) use executor::{
    Answer, Call, Census, Counting, Executor, Fault, FaultCode, GpuWork, Halt, HostBackend, Plane, Probe, Usage,
};
pub(crate) use extras::{
    CellFiles, Edit, EndlessPlane, EventActions, EventContext, Format, ImportContext, Importer, Stamps, UserCode,
};
pub use lattice::{BandTick, Lattice, Moment, Pass, Patch, REACH, Start, Survey, Wgsl};
pub use layout::BandBuffer;
pub(crate) use layout::{Extent, Layout};
pub(crate) use looks::Opening;
pub use looks::{Chart, Looks};
pub use parameter::Parameter;
pub(crate) use parameter::{Assignment, Kind, LoadContext, ParseNotes, Slot, Value};
pub use parameters::Parameters;
pub(crate) use program::{Clearing, Groups, Program, Step};
pub(crate) use raster::{Attachment, Raster};
pub(crate) use registry::{Registration, Registry};
pub(crate) use scenario::{Difference, Scenario};
pub(crate) use seams::{HaloMessages, HaloTraffic, Neighbours, Reduction, Seams, Transport};
pub use setting::{Choice, Setting};
pub(crate) use shader::Shader;
pub(crate) use species::{Species, SpeciesKey};
pub use statistics::Statistic;
pub(crate) use statistics::Statistics;
pub(crate) use tools::{Brush, BrushContext, BrushIcon, Fact, Role, Sample, Stroke, Surroundings, Tools};
pub(crate) use totals::{Tally, Totals, add_to};
pub(crate) use trial::{Goal, SizeTier, Target, Trial};
pub(crate) use zone::Zone;

use crate::Result;
pub use crate::world::{Arrows, Chance, Grid, Key, Rgb, Shading, Stream};
use crate::world::{Rect, Size};

/// Rectangles of a new world, each with its words as the engines store them.
pub(crate) type Pieces = Box<dyn Iterator<Item = (Rect, Vec<u32>)> + Send>;

/// A kind of world, apart from what executes it. What else it can do is in its [`About`].
pub(crate) trait Model: Sync {
    fn about(&self) -> &'static About;

    /// Refuses parameters that are each in range but do not go together.
    fn check(&self, size: Size, parameters: &Parameters) -> Result<()>;

    /// Says what is wrong with a record that is not all zeros, if no engine could hold it.
    fn check_record(&self, record: &[u8]) -> Result<(), &'static str>;

    /// Takes the cell out of a record, and leaves the ground.
    fn vacate(&self, record: &mut [u8]) {
        record.fill(0);
    }

    /// Any part of the start that is worked out on the host, and laid over what the engines make themselves.
    /// It keeps to the setup's partition.
    fn start(&self, _setup: &Setup<'_>) -> Result<Pieces> {
        Ok(Box::new(std::iter::empty()))
    }

    /// All that a GPU needs to run it.
    fn program(&self, size: Size, parameters: &Parameters) -> Result<Program>;

    /// Refuses shader code that disagrees with the model's Rust, before a device can be blamed for that.
    fn check_shaders(&self) -> Result<()> {
        Ok(())
    }

    /// Its reference engine, or its fast one for the CPU.
    fn host_engine(&self, setup: &Setup<'_>, backend: HostBackend) -> Result<Box<dyn Executor>>;

    /// The most memory that such an engine takes.
    fn host_bytes(&self, size: Size, backend: HostBackend) -> u64;

    /// Turns an engine's totals into named columns, of which the first is `population`.
    fn statistics(&self, scenario: &Scenario, census: &[u64], events: &[u64]) -> Statistics;

    /// The fewest bytes that a tick like the last must move to and from memory, for the benchmark's limit.
    /// By default, each record is read and written once.
    fn traffic(&self, scenario: &Scenario, _population: u64, _events: &[u64]) -> f64 {
        2.0 * scenario.size().area() as f64 * self.about().record_bytes as f64
    }
}

impl std::fmt::Debug for dyn Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.about().name)
    }
}

/// A name with a line of help.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Named {
    /// As a user types it.
    pub name: &'static str,
    /// With no full stop.
    pub help: &'static str,
}

impl Named {
    /// A name and its help.
    pub const fn new(name: &'static str, help: &'static str) -> Self {
        Self { name, help }
    }
}
