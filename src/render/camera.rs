//! What part of the world lies under which pixels.

use crate::world::{Rect, Size, View};

/// In a window, a block's mean comes from at most this many sites along each side.
const SAMPLES: u32 = 16;
/// While a world runs, a frame samples only one in this many of those rows and columns, and at least one.
const THINNING: u32 = 4;
/// What one binding holds on any device.
const MOST_TEXELS: u64 = 1 << 25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point of the world, in sites, that is in the middle of the viewport.
    pub centre: [f64; 2],
    /// Physical pixels to a site.
    pub zoom: f64,
    /// The viewport's corner in the target, in physical pixels.
    pub corner: [f64; 2],
    pub extent: [f64; 2],
    /// Physical pixels to a logical one.
    pub density: f64,
}

impl Camera {
    /// Logical pixels to a site over which grid lines fade in.
    pub const GRID_FADE: [f64; 2] = [6.0, 14.0];
    pub const ARROW_FADE: [f64; 2] = [9.0, 15.0];

    /// Shows all of `sites`, as large as fits.
    pub fn fitting(sites: Rect, corner: [f64; 2], extent: [f64; 2], density: f64) -> Self {
        let [x, y, width, height] = [sites.x, sites.y, sites.width, sites.height].map(f64::from);
        let zoom = (extent[0].max(1.0) / width).min(extent[1].max(1.0) / height);
        Self { centre: [x + width / 2.0, y + height / 2.0], zoom, corner, extent, density }
    }

    /// The point of the world under a point of the target.
    pub fn world_point(&self, pixel: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.centre[axis] + (pixel[axis] - self.corner[axis] - self.extent[axis] / 2.0) / self.zoom)
    }

    /// The same, with its viewport cut down to the part that shows the world.
    #[must_use]
    pub fn cropped(self, world: Size) -> Self {
        let mut cropped = self;
        for (axis, side) in [world.width(), world.height()].into_iter().enumerate() {
            let reach = self.extent[axis] / 2.0 / self.zoom;
            let (start, end) = ((self.centre[axis] - reach).max(0.0), (self.centre[axis] + reach).min(side.into()));
            cropped.centre[axis] = (start + end) / 2.0;
            cropped.extent[axis] = ((end - start) * self.zoom + 1e-6).floor().max(1.0);
        }
        cropped
    }

    /// How far in a detail has faded, from 0 to 1.
    pub fn opacity(&self, [start, end]: [f64; 2]) -> f64 {
        ((self.zoom / self.density - start) / (end - start)).clamp(0.0, 1.0)
    }

    /// The sites under the viewport, and one more all round for the filter.
    pub fn visible(&self, world: Size) -> Rect {
        self.sites(world, 1.0)
    }

    /// The sites under the viewport or within `margin` of it; at least one, even if the world is out of sight.
    pub fn sites(&self, world: Size, margin: f64) -> Rect {
        let [(x, width), (y, height)] = [(0, world.width()), (1, world.height())].map(|(axis, side)| {
            let reach = self.extent[axis] / 2.0 / self.zoom + margin;
            let start = ((self.centre[axis] - reach) as u32).min(side - 1);
            (start, ((self.centre[axis] + reach + 1.0) as u32).clamp(start + 1, side) - start)
        });
        Rect::new(x, y, width, height)
    }

    /// The texels to paint for this camera: about one to a pixel, or one to a site when zoomed in.
    pub fn view(&self, world: Size) -> View {
        let mut view = View::covering(self.visible(world), (1.0 / self.zoom).round() as u32, SAMPLES);
        while view.blocks.area() > MOST_TEXELS {
            view = View::covering(self.visible(world), view.block + 1, SAMPLES);
        }
        View { arrows: view.block == 1 && self.opacity(Self::ARROW_FADE) > 0.0, ..view }
    }

    /// The same view from fewer sites, for a world that is running. Full frames would take a third of the memory's time
    /// from the ticks, for a smoothness that the motion hides.
    pub fn running_view(&self, world: Size) -> View {
        let view = self.view(world);
        View { stride: view.block.div_ceil((view.block.div_ceil(view.stride) / THINNING).max(1)), ..view }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_running_frame_shows_the_same_blocks_from_a_quarter_of_the_rows_or_from_one() {
        for side in (500..70_000).step_by(499) {
            let world = Size::fixed(side, side);
            let camera = Camera::fitting(world.rect(), [0.0; 2], [1920.0, 1080.0], 1.0);
            let (still, running) = (camera.view(world), camera.running_view(world));
            let [all, few] = [still, running].map(|view| view.block.div_ceil(view.stride));
            assert_eq!(View { stride: still.stride, ..running }, still);
            assert!(4 * few <= all || few == 1, "{few} of {all} rows at {side}");
        }
    }
}
