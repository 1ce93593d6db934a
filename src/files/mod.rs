//! Reading and writing files in general: text, pictures, arrays and SVG. Nothing here knows what a world is.

pub mod arrays;
pub mod image_file;
pub mod input;
mod lock;
pub mod npy;
#[cfg(native)]
pub mod npz;
pub mod output;
pub mod paths;
pub mod previous;
pub mod svg;
