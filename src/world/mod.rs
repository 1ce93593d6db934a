//! Plain data that every model shares. Nothing here knows about a GPU.

mod bands;
mod digest;
mod direction;
mod fingerprint;
mod grid;
pub mod hash;
mod paint;
mod partition;
mod plane;
mod rect;
mod shading;
mod timings;
mod view;

pub use bands::{Band, Bands};
pub use digest::{Digest, DigestSum};
pub use direction::Direction;
pub use fingerprint::Fingerprint;
pub use grid::{Edges, Grid, Site, Size};
pub use hash::{Chance, Key, Stream, threefry};
pub use paint::{Light, Painted};
pub use partition::{Haloed, Partition};
pub use rect::Rect;
pub use shading::{Arrows, Legend, Rgb, Shading};
pub use timings::Timings;
pub use view::View;
