//! Averaging a world's colours into a screen-sized buffer, on the device.

use super::shader::Painting;
use super::{DeviceWorld, Loan, Shader};
use crate::Result;
use crate::world::{Band, Shading, View};

/// Texels along the side of one workgroup of `common/paint`.
const GROUP_SIDE: u32 = 16;

impl DeviceWorld {
    /// Runs a shader built on `common/paint`, and returns its texels.
    pub fn paint(&self, shader: &Shader, view: View, shading: &Shading) -> Result<Loan> {
        let blocks = view.blocks;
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
        let palette = self.spares.holding("palette", bytemuck::cast_slice(&palette))?;
        let painting = self.spares.holding("painting", bytemuck::bytes_of(&painting))?;
        let carried = self.spares.lend("carried", 2 * u64::from(blocks.width) * 16)?;
        let texels = self.spares.lend("the picture", blocks.area() * 4)?;
        let extras = [("painting", &*painting), ("palette", &palette), ("carried", &carried), ("texels", &texels)];
        let groups = |band: Band| {
            let first = (band.first_row / view.block).max(blocks.y);
            let end = band.row_range().end.div_ceil(view.block).min(blocks.rows().end);
            [blocks.width, end.saturating_sub(first)].map(|texels| texels.div_ceil(GROUP_SIDE))
        };
        self.run_once(self.dispatches(shader, None, &extras, groups)?)?;
        Ok(texels)
    }
}
