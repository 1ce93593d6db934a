//! The one interface between models and everything that runs, shows or saves them.
//!
//! A [`Model`] describes a kind of world and builds an [`Engine`] for each backend. Front ends talk only to
//! [`Simulation`], which wraps an engine with what all of them share.

mod atlas;
mod backend;
mod brush;
mod canvas;
mod cells;
pub mod dense;
pub mod first_use;
pub mod memory;
mod model;
mod parameters;
mod scenario;
mod simulation;
mod statistics;
mod trial;
mod vectors;

use std::ops::Range;

pub use atlas::{Atlas, AtlasEntry};
pub use backend::{Backend, Options, Place, shared_adapters};
pub use brush::{Brush, Dab, Role, Stroke};
pub use canvas::{Canvas, Texels};
pub use cells::{Cells, Field};
pub(crate) use model::preset;
pub use model::{About, Chart, Inspection, Model, Named, Preset, RuleChart, Setup};
pub use parameters::{Kind, Parameter, Parameters, Value};
pub use scenario::Scenario;
pub use simulation::{History, Simulation};
pub use statistics::{Statistic, Statistics};
pub use trial::{Aim, Rung, Target, Trial};
pub use vectors::{Draws, Vectors};

use crate::Result;
use crate::error::refuse;
use crate::world::{DigestSum, Rect, Shading, Timings, View};

/// Raw sums, in an order that the model fixes.
pub type Counts = Vec<u64>;

/// What a traced cell carries: 1 + the position in row order of its ancestor when last traced, or 0 if it never was.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Mark(pub u32);

impl Mark {
    /// Stands for a site with no cell.
    pub const EMPTY: Self = Self(u32::MAX);
}

/// One model's world on one backend. Arguments have been checked before they get here.
pub trait Engine: Send {
    /// Runs at least one tick, waits until all are done, and returns the events of the last.
    fn advance(&mut self, ticks: Range<u64>, timings: Option<&mut Timings>) -> Result<Counts>;

    /// Takes on parameters that differ from the present ones only where they are live.
    fn set_parameters(&mut self, parameters: &Parameters) -> Result<()>;

    /// Sums over the present state.
    fn census(&mut self) -> Result<Counts>;

    fn digest(&mut self) -> Result<DigestSum>;

    /// Fills zeroed `records` with those of a chunk.
    fn read(&mut self, chunk: Rect, records: &mut [u8]) -> Result<()>;

    fn write(&mut self, chunk: Rect, records: &[u8]) -> Result<()>;

    /// Removes every cell.
    fn clear(&mut self) -> Result<()>;

    fn paint(&mut self, view: View, shading: &Shading) -> Result<Texels>;

    /// For a model whose cells have rulesets, how those are being used.
    fn atlas(&mut self) -> Result<Atlas> {
        refuse!("this model's cells have no rulesets")
    }

    /// For a model with heredity, returns the marks on a chunk's sites, and marks each cell with its own site.
    fn trace(&mut self, _chunk: Rect) -> Result<Vec<Mark>> {
        refuse!("this model's cells cannot be traced")
    }

    /// The memory that the world takes, where it lives.
    fn bytes(&self) -> u64;

    fn band_count(&self) -> usize;
}
