//! Averaging a world's colours into texels, on the host.

use rayon::prelude::*;

use super::{Arrows, Shading, Site, Size, View};

impl View {
    /// A word for each block, in row order: red, green, blue, then [`Arrows`]. It is to the bit as `shaders/common/paint.wgsl` does on a device.
    pub fn paint(
        self,
        size: Size,
        shading: &Shading,
        shade_at: impl Fn(Site) -> u32 + Sync,
        arrows_at: impl Fn(Site) -> Arrows + Sync,
    ) -> Vec<u32> {
        let lights: Vec<[u32; 3]> =
            shading.palette.iter().map(|color| color.0.map(|channel| u32::from(channel).pow(2))).collect();
        let samples = |block: u32, side: u32| {
            (block * self.block..side.min((block + 1) * self.block)).step_by(self.stride as usize)
        };
        let texel = |block: Site| {
            let arrows = if self.arrows { arrows_at(block) } else { Arrows::default() };
            if self.block == 1 {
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
        let mut texels = vec![0; self.blocks.area() as usize];
        texels.par_chunks_mut(self.blocks.width.max(1) as usize).zip(self.blocks.rows()).for_each(|(row, y)| {
            for (slot, x) in row.iter_mut().zip(self.blocks.columns()) {
                *slot = texel(Site::new(x, y));
            }
        });
        texels
    }
}
