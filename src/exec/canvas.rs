//! A world's colours, averaged into texels by whichever backend holds the world.

use super::gpu::{Gpu, PooledBuffer};
use crate::Result;
use crate::world::{Rgb, Size, View};

/// One word for each block of a view, in row order: red, green, blue, then any arrows.
#[derive(Clone, Debug)]
pub enum Texels {
    Host(Vec<u32>),
    Device(Gpu, PooledBuffer),
}

/// Texels with the part of the world that they show.
#[derive(Clone, Debug)]
pub struct Canvas {
    pub world: Size,
    pub view: View,
    pub texels: Texels,
}

impl Canvas {
    /// One texel for the whole of the endless plane.
    pub fn empty_plane() -> Self {
        let (world, texels) = (Size::PLANE, Texels::Host(vec![Rgb::EMPTY.packed()]));
        Self { world, view: View::covering(world.rect(), world.width(), 1), texels }
    }

    pub fn into_host(self) -> Result<Vec<u32>> {
        match self.texels {
            Texels::Host(texels) => Ok(texels),
            Texels::Device(gpu, buffer) => {
                let mut texels = vec![0u32; self.view.blocks.area() as usize];
                gpu.download(gpu.encoder(), &buffer, bytemuck::cast_slice_mut(&mut texels))?;
                Ok(texels)
            }
        }
    }
}
