//! Averaging a world's colours into a screen-sized buffer, on the device.

use wgpu::Buffer;

use super::shader::Painting;
use super::{DeviceWorld, Shader};
use crate::Result;
use crate::world::{Band, Shading, View};

/// Texels along the side of one workgroup of `common/paint`.
const GROUP_SIDE: u32 = 16;

impl DeviceWorld {
    /// Runs a shader built on `common/paint`, and returns its texels. Does not wait for them.
    pub fn paint(&self, shader: &Shader, view: View, shading: &Shading) -> Result<Buffer> {
        let (gpu, blocks) = (&self.gpu, view.blocks);
        let painting = Painting {
            first_block: [blocks.x, blocks.y],
            blocks: [blocks.width, blocks.height],
            block: view.block,
            stride: view.stride,
            arrows: view.arrows.into(),
            mode: shading.mode,
            low: shading.low,
            high: shading.high,
            second_high: shading.second_high,
            unused: 0,
        };
        let palette: Vec<u32> = shading.palette.iter().map(|color| color.packed()).collect();
        let texels = gpu.storage("the picture", blocks.area() * 4)?;
        let extras = [
            ("painting", &gpu.uniform("painting", &painting)?),
            ("palette", &gpu.upload("palette", bytemuck::cast_slice(&palette))?),
            ("carried", &gpu.storage("carried", 2 * u64::from(blocks.width) * 16)?),
            ("texels", &texels),
        ];
        let groups = |band: Band| {
            let first = (band.first_row / view.block).max(blocks.y);
            let end = band.row_range().end.div_ceil(view.block).min(blocks.rows().end);
            (first < end).then(|| [blocks.width.div_ceil(GROUP_SIDE), (end - first).div_ceil(GROUP_SIDE)])
        };
        gpu.submit(self.encode(&self.dispatches(shader, None, &extras, groups)?))?;
        Ok(texels)
    }
}
