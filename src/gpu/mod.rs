//! What every model needs from a GPU: a device, shaders, banded buffers and a way to run ticks.

mod adapters;
mod bandwidth;
mod device;
pub mod drivers;
mod kernel;
mod paint;
mod planes;
pub mod shader;
mod stepper;
#[cfg(test)]
pub mod tests;
mod world;

pub use adapters::{Adapters, INSTALL_ADVICE, is_software};
pub use device::Gpu;
pub use planes::{Layout, Plane};
pub use shader::Shader;
pub use stepper::{Step, Stepper};
pub use world::{DeviceWorld, Extras, TALLIES, Tallies};
