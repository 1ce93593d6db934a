//! Averaging a world's colours into texels, on the host.

use rayon::prelude::*;

use super::{Arrows, Partition, Rect, Rgb, Shading, Site, Size, View};

/// The squares of red, green and blue, added up over some sites, and then the number of those.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Light([u32; 4]);

impl Light {
    #[inline]
    fn of(color: Rgb) -> Self {
        let [red, green, blue] = color.0.map(|channel| u32::from(channel).pow(2));
        Self([red, green, blue, 1])
    }

    #[inline]
    fn plus(self, more: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] + more.0[at]))
    }

    fn texel(self) -> u32 {
        let [red, green, blue] = [0, 1, 2].map(|at| ((self.0[at] / self.0[3]) as f32 + 0.5).sqrt() as u8);
        u32::from_le_bytes([red, green, blue, 0])
    }
}

/// One partition's share of a picture.
#[derive(Default)]
pub struct Painted {
    /// A word for each block, in row order: red, green, blue, then [`Arrows`].
    pub texels: Vec<u32>,
    /// In place of texels, the light in each of the rows of blocks that [`View::cut_by`] names.
    pub unfinished: Vec<Light>,
}

impl View {
    /// The view's blocks that have a row in `partition`.
    pub fn within(self, partition: Partition) -> Self {
        let first_row = partition.first_row / self.block;
        let of_blocks = Partition { first_row, rows: partition.end().div_ceil(self.block) - first_row };
        Self { blocks: of_blocks.clip(self.blocks), ..self }
    }

    /// The row of blocks that begins above `partition` and ends within it, and the row that goes on below it.
    pub fn cut_by(self, partition: Partition, world: Size) -> [Option<u32>; 2] {
        let cut_at =
            |seam: u32| (seam != world.height() && !seam.is_multiple_of(self.block)).then(|| seam / self.block);
        let [north, south] = [partition.first_row, partition.end()].map(cut_at);
        [north.filter(|_| north != south), south].map(|row| row.filter(|row| self.blocks.rows().contains(row)))
    }

    /// Paints exactly as `shaders/common/paint.wgsl` does on a device. Each block must have a row in `partition`.
    pub fn paint(
        self,
        (size, partition): (Size, Partition),
        shading: &Shading,
        shade_at: impl Fn(Site) -> u32 + Sync,
        arrows_at: impl Fn(Site) -> Arrows + Sync,
    ) -> Painted {
        let lights: Vec<Light> = shading.palette.iter().copied().map(Light::of).collect();
        let light_of = |shade: u32| match lights.get(shade as usize) {
            Some(light) => *light,
            None => Light::of(Rgb::of_direct_shade(shade)),
        };
        let samples = |block: u32, end: u32| {
            (block * self.block..end.min((block + 1) * self.block)).step_by(self.stride as usize)
        };
        let light = |block: Site| {
            let mut sum = Light::default();
            for y in samples(block.y, partition.end()).filter(|y| *y >= partition.first_row) {
                for x in samples(block.x, size.width()) {
                    sum = sum.plus(light_of(shade_at(Site::new(x, y))));
                }
            }
            sum
        };
        let texel = |block: Site| {
            if self.block != 1 {
                return light(block).texel();
            }
            let arrows = if self.arrows { arrows_at(block) } else { Arrows::default() };
            let shade = shade_at(block);
            let color =
                if shade < Shading::DIRECT { shading.palette[shade as usize] } else { Rgb::of_direct_shade(shade) };
            color.packed() | u32::from(arrows.0) << 24
        };
        let cut = self.cut_by(partition, size);
        let mut texels = vec![0; self.blocks.area() as usize];
        let rows = texels.par_chunks_mut(self.blocks.width.max(1) as usize).zip(self.blocks.rows());
        rows.filter(|(_, y)| !cut.contains(&Some(*y))).for_each(|(row, y)| {
            for (slot, x) in row.iter_mut().zip(self.blocks.columns()) {
                *slot = texel(Site::new(x, y));
            }
        });
        let cut = cut.into_iter().flatten().flat_map(|y| Rect { y, height: 1, ..self.blocks }.sites());
        Painted { texels, unfinished: cut.map(light).collect() }
    }

    /// The texels of the whole, from what each partition has painted [of it](Self::within).
    pub fn join(self, world: Size, shares: impl IntoIterator<Item = (Partition, Painted)>) -> Vec<u32> {
        let width = self.blocks.width as usize;
        let start = |row: u32| (row - self.blocks.y) as usize * width;
        let mut texels = vec![0; self.blocks.area() as usize];
        let mut cut = std::collections::BTreeMap::<usize, Light>::new();
        for (partition, painted) in shares {
            texels[start(self.within(partition).blocks.y)..][..painted.texels.len()].copy_from_slice(&painted.texels);
            let positions =
                self.cut_by(partition, world).into_iter().flatten().flat_map(|row| start(row)..start(row + 1));
            for (position, light) in positions.zip(painted.unfinished) {
                cut.entry(position).and_modify(|sum| *sum = sum.plus(light)).or_insert(light);
            }
        }
        cut.into_iter().for_each(|(position, light)| texels[position] = light.texel());
        texels
    }
}
