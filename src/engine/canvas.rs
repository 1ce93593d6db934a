//! A world's colours, averaged into texels by whichever backend holds the world.

use rayon::prelude::*;

use crate::Result;
use crate::gpu::{Gpu, Loan};
use crate::world::{Arrows, Shading, Site, Size, View};

/// One word for each block of a view, in row order: red, green, blue, then [`Arrows`].
#[derive(Clone, Debug)]
pub enum Texels {
    Host(Vec<u32>),
    Device(Gpu, Loan),
}

impl Texels {
    /// Paints on the host, to the bit as `shaders/common/paint.wgsl` does on a device.
    pub fn paint(
        size: Size,
        view: View,
        shading: &Shading,
        shade_at: impl Fn(Site) -> u32 + Sync,
        arrows_at: impl Fn(Site) -> Arrows + Sync,
    ) -> Self {
        let lights: Vec<[u32; 3]> =
            shading.palette.iter().map(|color| color.0.map(|channel| u32::from(channel).pow(2))).collect();
        let samples = |block: u32, side: u32| {
            (block * view.block..side.min((block + 1) * view.block)).step_by(view.stride as usize)
        };
        let texel = |block: Site| {
            let arrows = if view.arrows { arrows_at(block) } else { Arrows::default() };
            if view.block == 1 {
                return shading.palette[shade_at(block) as usize].packed() | u32::from(arrows.0) << 24;
            }
            let (mut sum, mut count) = ([0; 3], 0);
            for y in samples(block.y, size.height()) {
                for x in samples(block.x, size.width()) {
                    let light = lights[shade_at(Site::new(x, y)) as usize];
                    sum = [sum[0] + light[0], sum[1] + light[1], sum[2] + light[2]];
                    count += 1;
                }
            }
            let [red, green, blue] = sum.map(|light: u32| ((light / count) as f32 + 0.5).sqrt() as u8);
            u32::from_le_bytes([red, green, blue, 0])
        };
        let mut texels = vec![0; view.blocks.area() as usize];
        texels.par_chunks_mut(view.blocks.width.max(1) as usize).zip(view.blocks.rows()).for_each(|(row, y)| {
            for (slot, x) in row.iter_mut().zip(view.blocks.columns()) {
                *slot = texel(Site::new(x, y));
            }
        });
        Self::Host(texels)
    }
}

/// Texels with the part of the world that they show.
#[derive(Clone, Debug)]
pub struct Canvas {
    pub world: Size,
    pub view: View,
    pub texels: Texels,
}

impl Canvas {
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
