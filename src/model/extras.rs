//! Abilities that only some models have.

use super::events::Event;
use super::executor::{Call, Fault, Probe};
use super::parameter::Parameter;
use super::{Cells, Parameters, Sample, Scenario, Species};
use crate::world::{Grid, Rect, Shading, Site, Size};
use crate::{Error, Result};

/// A change to a rectangle, which is shown the rectangle's cells a piece at a time.
pub struct Edit {
    pub rect: Rect,
    pub change: Box<dyn Fn(&mut Cells)>,
}

/// Patterns that can be put on a world.
pub trait Stamps: Sync {
    /// The patterns on the keys 1 to 8.
    fn names(&self) -> &'static [&'static str];

    /// Puts a named or pasted pattern on a world, with its middle at `site`.
    fn edits(&self, pattern: &str, site: Site, grid: Grid) -> Result<Vec<Edit>>;
}

/// Single cells as JSON files, for a model whose cells are worth keeping.
pub trait CellFiles: Sync {
    /// What such a file is called.
    fn noun(&self) -> &'static str;

    /// `None` for an empty site.
    fn write(&self, cell: &Sample, scenario: &Scenario, tick: u64) -> Option<String>;

    /// The cell for a brush to paint. It is named after `stem` unless the text names it. `None` if the text is not such
    /// a file.
    fn read(&self, text: &str, stem: &str) -> Option<Result<Sample>>;
}

/// Cells that come from arrays, with what a model needs to complete them.
#[derive(Clone)]
pub struct ImportContext<'a> {
    /// With its seed.
    pub scenario: &'a Scenario,
    /// The fields that had no array.
    pub missing: &'a [&'static str],
    /// Whether these are the world's first cells.
    pub is_start: bool,
    /// How many numbers count as given to cells since the start.
    pub added: u64,
    pub species: Species,
    pub warnings: Vec<String>,
}

/// For a model with more to do than to take zeros for the arrays that are missing.
pub trait Importer: Sync {
    /// Refuses a start that lacks too much.
    fn check(&self, parameters: &Parameters, missing: &[&str]) -> Result<()>;

    /// `cells` are `before` with the arrays laid over them. Errors are a field, and what is wrong with it at a site.
    fn complete(
        &self,
        import: &mut ImportContext<'_>,
        before: &Cells,
        cells: &mut Cells,
    ) -> Result<(), (&'static str, Site, String)>;
}

/// A model's own kind of file, from which a world can start.
#[derive(Clone, Copy)]
pub struct Format {
    /// With its article, for help.
    pub kind: &'static str,
    /// `None` if the text is not of that kind.
    pub read: fn(&str) -> Option<Result<Scenario>>,
}

/// For a model that can run on the endless plane. Its host engines then have a [`Plane`](super::Plane).
pub trait EndlessPlane: Sync {
    /// Whether this start runs on the plane unless it is given a size.
    fn is_assumed(&self, parameters: &Parameters) -> bool;

    /// A start may have been written down at a later tick.
    fn first_tick(&self, parameters: &Parameters) -> u64;

    /// About how much memory the start takes. A random one fills `start_size`.
    fn first_bytes(&self, start_size: Size, parameters: &Parameters) -> Result<u64>;
}

/// For a model whose rules are a user's text. Its sites keep their other fields when the first becomes 0.
pub trait UserCode: Sync {
    fn text(&self) -> &'static str;

    /// Whether its executors must be [asked for faults](super::Executor::take_fault).
    fn can_fault(&self) -> bool;

    /// Whether a change of its parameters may take the host up to a second.
    fn has_tables(&self) -> bool;

    /// Fails if its tables cannot be worked out with these values.
    fn check_tables(&self, size: Size, parameters: &Parameters) -> Result<()>;

    /// The most instructions that any of its passes can take on a GPU, for each site.
    fn cost(&self) -> u64;

    /// Whether a driver may take more than a few seconds over its shaders.
    fn is_slow_to_compile(&self) -> bool;

    fn explain(&self, fault: Fault) -> Error;

    /// For a colour mode that shows a field, the probe that finds the field's range.
    fn range(&self, mode: usize) -> Option<Probe>;

    /// That mode's colours, from the probe's answer.
    fn ramp(&self, mode: usize, answer: &[u64]) -> Shading;

    /// The most sites along a block's side that a mode has time to look at.
    fn most_samples(&self, mode: usize) -> u32;
}

/// An event as it happens.
pub struct EventContext<'a> {
    pub event: &'a Event,
    /// Its position among the scenario's events.
    pub position: usize,
    pub scenario: &'a Scenario,
    pub tick: u64,
    /// How many numbers have been given to cells since the start.
    pub added: &'a mut u64,
    pub species: &'a mut Species,
}

/// What a model does to its cells between ticks. Each [`Call`] answers with counts, which are added to the tick's own.
pub trait EventActions: Sync {
    /// What an event may have besides its ticks and `set`.
    fn keys(&self) -> &'static [Parameter];

    /// Refuses keys that do not go together.
    fn check(&self, event: &Event, scenario: &Scenario) -> Result<()>;

    /// A warning for each thing in the scenario that will have no effect.
    fn find_warnings(&self, scenario: &Scenario) -> Vec<String>;

    fn calls(&self, context: EventContext<'_>) -> Vec<Call>;

    /// What a world needs once its parameters have changed, or once it has started with them.
    fn adapt(
        &self,
        _size: Size,
        _before: Option<&Parameters>,
        _after: &Parameters,
    ) -> Box<dyn Iterator<Item = Call> + Send> {
        Box::new(std::iter::empty())
    }

    /// What to ask after a tick whose events gave out the numbers `added`, if the model counts those cells.
    fn recount(&self, _size: Size, _added: std::ops::Range<u64>) -> Option<Call> {
        None
    }

    /// Corrects a tick's counts by the answer to [`Self::recount`].
    fn amend(&self, _counts: &mut [u64], _recount: &[u64]) {}
}
