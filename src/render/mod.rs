//! From a world's colours to a screen, a texture or an image.

mod camera;
mod picture;
mod present;

pub use camera::Camera;
pub use picture::{FrameSize, Picture};
#[cfg(page)]
pub use present::Drawing;
pub use present::Presenter;

#[cfg(test)]
mod tests;
