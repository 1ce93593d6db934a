//! What every model needs from a GPU: a device, shaders, banded buffers and a way to run ticks.

mod adapters;
mod bandwidth;
mod cuda;
mod device;
pub mod drivers;
mod kernel;
mod paint;
mod planes;
mod schedule;
pub mod shader;
mod spares;
mod staging;
mod stepper;
mod stopwatch;
#[cfg(test)]
pub mod tests;
mod world;

pub use adapters::{Adapters, INSTALL_ADVICE, is_software};
pub use device::Gpu;
pub use planes::{Layout, Plane};
pub use shader::Shader;
pub use spares::{Loan, Spares};
pub use stepper::{Step, Stepper};
pub use world::{DeviceWorld, Extras, TALLIES, TRANSFER_BYTES, Tallies};
