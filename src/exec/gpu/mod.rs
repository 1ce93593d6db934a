//! A model's program on a GPU: the device, banded buffers, and commands cut into submissions.

mod adapters;
mod bands;
mod bandwidth;
mod batch;
mod border;
mod commands;
mod crossings;
mod device;
pub mod drivers;
mod form;
mod kernel;
mod schedule;
mod spares;
mod staging;
mod stepper;
mod stopwatch;
mod storage;
#[cfg(test)]
pub mod tests;
mod visible;
mod world;

pub use adapters::{Adapters, INSTALL_ADVICE, is_software};
pub use batch::{Batch, Member};
pub use device::Gpu;
pub use form::Form;
pub use spares::{Loan, Spares};
pub use world::GpuWorld;
