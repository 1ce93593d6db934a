//! Life on the endless plane, which is kept as the tiles that have cells in or beside them.

mod executor;
mod kernel;
mod paint;
mod reference;
mod sparse;
pub mod start;
mod tile;
mod tile_set;

use self::executor::PlaneExecutor;
use self::kernel::Kernel;
use self::reference::Reference;
use self::sparse::Sparse;
use self::tile::{Position, Tile};
use super::rule::Rule;
use super::settings;
use crate::machine::Vectors;
use crate::model::{Executor, HostBackend, Setup};
use crate::world::{Rect, Size};
use crate::{Error, Result};

/// The cells that are alive, and the births and deaths of the last tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Figures {
    population: u64,
    births: u64,
    deaths: u64,
}

/// A way of storing and stepping the plane's cells.
trait Store: Send + 'static {
    fn set_rule(&mut self, rule: Rule);
    /// Runs one tick. If there is no room for that, no cell changes.
    fn step(&mut self) -> Result<()>;
    /// Its births and deaths hold until a cell is edited.
    fn figures(&mut self) -> Figures;
    /// Shows `visit` each tile that has cells and reaches into the sites `within`, in any order.
    fn for_each_tile(&self, within: Rect, visit: impl FnMut(Position, &Tile));
    fn tile(&self, position: Position) -> Tile;
    fn put(&mut self, position: Position, tile: Tile) -> Result<()>;
    fn clear(&mut self);
    fn bytes(&self) -> u64;
}

pub fn engine(setup: &Setup<'_>, backend: HostBackend) -> Result<Box<dyn Executor>> {
    let rule = settings::rule(setup.parameters)?;
    Ok(match backend {
        HostBackend::Cpu => Box::new(PlaneExecutor::new(Sparse::new(Kernel::new(&rule, Vectors::new(setup.portable))))),
        HostBackend::Reference => Box::new(PlaneExecutor::new(Reference::new(rule))),
    })
}

/// A cell in an outermost row or column has neighbours with no coordinates.
fn at_the_end() -> Error {
    Error::too_large(format!("a cell has reached the end of {}", Size::plane_in_words()))
}
