//! Which sites a picture shows, and how many of them share a texel.

use super::{Rect, Size};

/// A rectangle of square blocks of sites, each of which becomes one texel.
///
/// Blocks are aligned with the world and not with the screen, so panning never regroups sites,
/// which would shimmer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct View {
    /// Sites along a block's side.
    pub block: u32,
    /// The blocks shown, counted from the world's corner.
    pub blocks: Rect,
    /// Every `stride`th column and row of a block is looked at.
    pub stride: u32,
    /// Whether texels carry arrows. Only with blocks of one site.
    pub arrows: bool,
}

impl View {
    /// More would overflow a block's sums, and lavapipe's limit on loop iterations.
    pub const MOST_SAMPLES: u32 = 128;

    /// The blocks that cover `sites`, looking at no more than `samples` sites along each side.
    pub fn covering(sites: Rect, block: u32, samples: u32) -> Self {
        let block = block.max(1);
        let (x, y) = (sites.x / block, sites.y / block);
        let (east, south) = (sites.columns().end.div_ceil(block), sites.rows().end.div_ceil(block));
        let stride = block.div_ceil(samples.clamp(1, Self::MOST_SAMPLES));
        Self { block, blocks: Rect::new(x, y, east - x, south - y), stride, arrows: false }
    }

    /// The sites that the blocks cover.
    pub fn sites(self, world: Size) -> Rect {
        let (x, y) = (self.blocks.x * self.block, self.blocks.y * self.block);
        let width = (self.blocks.width * self.block).min(world.width() - x);
        Rect::new(x, y, width, (self.blocks.height * self.block).min(world.height() - y))
    }
}
