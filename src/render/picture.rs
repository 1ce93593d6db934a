//! Images of a world for files. They are finished on the host, so they need no adapter and are the same
//! on every backend.

use rayon::prelude::*;

use crate::exec::Canvas;
use crate::machine::memory;
use crate::sim::Simulation;
use crate::world::{Rect, Rgb, Shading, Size, View};
use crate::{Error, Result, text};

/// The size of an image, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameSize {
    pub width: u32,
    pub height: u32,
}

impl FrameSize {
    const LONGEST_SIDE: u32 = 8192;
    /// What one binding holds on any device.
    const MOST_PIXELS: u64 = 1 << 25;
    /// Tiny worlds are enlarged until they are this long.
    const SMALLEST_DEFAULT: u32 = 512;

    /// A whole number of pixels to a site, or of sites to a pixel, with neither side above `longest`.
    pub fn for_sites(sites: Rect, longest: u32) -> Self {
        let side = sites.width.max(sites.height);
        let (up, down) = (Self::SMALLEST_DEFAULT.div_ceil(side), side.div_ceil(longest));
        Self { width: (sites.width * up).div_ceil(down), height: (sites.height * up).div_ceil(down) }
    }

    pub fn for_still(sites: Rect) -> Self {
        Self::for_sites(sites, 4096)
    }

    /// As [`Self::for_still`], but with at most a pixel to a site.
    pub fn unenlarged(sites: Rect) -> Self {
        let still = Self::for_still(sites);
        Self { width: still.width.min(sites.width), height: still.height.min(sites.height) }
    }

    /// On the plane, nobody knows yet what shape the cells will take.
    pub fn for_video(world: Size) -> Self {
        if world == Size::PLANE { Self { width: 800, height: 600 } } else { Self::for_sites(world.rect(), 1024) }
    }

    /// A part of the plane, made wider or higher around its middle until it has this shape.
    pub fn filled_by(self, sites: Rect) -> Rect {
        let side = |own: u32, other: u32, [along, across]: [u32; 2]| {
            let wanted = u64::from(other) * u64::from(along) / u64::from(across);
            wanted.clamp(own.into(), Size::PLANE.width().into()) as u32
        };
        let width = side(sites.width, sites.height, [self.width, self.height]);
        let height = side(sites.height, sites.width, [self.height, self.width]);
        let start = |from: u32, old: u32, new: u32| from.saturating_sub((new - old) / 2).min(Size::PLANE.width() - new);
        Rect::new(start(sites.x, sites.width, width), start(sites.y, sites.height, height), width, height)
    }

    /// The texels for a picture of `sites`, if there is memory to make it.
    pub fn view_of(self, sites: Rect) -> Result<View> {
        let sites_per_pixel =
            (f64::from(sites.width) / f64::from(self.width)).max(f64::from(sites.height) / f64::from(self.height));
        let mut view = View::covering(sites, sites_per_pixel.round() as u32, View::MOST_SAMPLES);
        while view.blocks.area() > Self::MOST_PIXELS {
            view = View::covering(sites, view.block + 1, View::MOST_SAMPLES);
        }
        let pixels = u64::from(self.width) * u64::from(self.height);
        memory::check_room("the picture", 4 * view.blocks.area() + 3 * pixels).map(|()| view)
    }
}

impl std::str::FromStr for FrameSize {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let fits =
            |size: &Size| size.width().max(size.height()) <= Self::LONGEST_SIDE && size.area() <= Self::MOST_PIXELS;
        let size = given.parse::<Size>().ok().filter(fits).ok_or_else(|| {
            Error::input(format!(
                "a frame size must be WIDTHxHEIGHT, with each side from 3 to {} and at most {} pixels, not {}",
                text::grouped(Self::LONGEST_SIDE),
                text::grouped(Self::MOST_PIXELS),
                text::quoted(given)
            ))
        })?;
        Ok(Self { width: size.width(), height: size.height() })
    }
}

/// An image of a world.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub(crate) size: FrameSize,
    pub(crate) sites: Rect,
    /// Red, green and blue for each pixel, in row order.
    pub rgb: Vec<u8>,
}

impl Simulation {
    /// The pixels that [`Self::save_png`] writes: the whole world in the named colour mode, or in the model's first. On
    /// the endless plane, that is its cells with a margin.
    ///
    /// # Errors
    /// For an unknown mode, or if the device fails.
    pub fn picture(&mut self, color: Option<&str>) -> Result<Picture> {
        let sites = self.pictured_sites();
        Picture::of(self, sites, self.scenario().about().color_mode(color)?, FrameSize::for_still(sites))
    }
}

impl Picture {
    /// In pixels.
    pub fn width(&self) -> u32 {
        self.size.width
    }

    /// In pixels.
    pub fn height(&self) -> u32 {
        self.size.height
    }

    /// The sites that it shows.
    pub fn sites(&self) -> Rect {
        self.sites
    }

    /// Shows `sites` in a colour mode, as large as fits the frame and in its middle.
    pub(crate) fn of(world: &mut Simulation, sites: Rect, color_mode: usize, size: FrameSize) -> Result<Self> {
        let shading = world.shading(color_mode)?;
        Self::shaded(world, sites, &shading, size)
    }

    pub(crate) fn shaded(world: &mut Simulation, sites: Rect, shading: &Shading, size: FrameSize) -> Result<Self> {
        Self::resampled(world.paint(size.view_of(sites)?, shading)?, size)
    }

    pub(super) fn resampled(canvas: Canvas, size: FrameSize) -> Result<Self> {
        let (blocks, sites) = (canvas.view.blocks, canvas.view.sites(canvas.world));
        let texels = canvas.into_host()?;
        let scale =
            (f64::from(size.width) / f64::from(blocks.width)).min(f64::from(size.height) / f64::from(blocks.height));
        let [columns, rows] =
            [(blocks.width, size.width), (blocks.height, size.height)].map(|(from, to)| coverage(from, to, scale));
        let mut rgb = vec![0; size.width as usize * size.height as usize * 3];
        rgb.par_chunks_mut(size.width as usize * 3).zip(&rows).for_each(|(line, rows)| {
            for (pixel, columns) in line.chunks_exact_mut(3).zip(&columns) {
                let mut light = [0.0f32; 3];
                for (row, height) in rows {
                    for (column, width) in columns {
                        let texel = texels[row * blocks.width as usize + column].to_le_bytes();
                        light = [0, 1, 2]
                            .map(|channel| light[channel] + width * height * f32::from(texel[channel]).powi(2));
                    }
                }
                let outside = rows.is_empty() || columns.is_empty();
                pixel.copy_from_slice(&if outside {
                    Rgb::OUTSIDE.0
                } else {
                    light.map(|light| (light.sqrt() + 0.5) as u8)
                });
            }
        });
        Ok(Self { size, sites, rgb })
    }
}

/// For each of `pixels` along one axis, the texels that it covers and its share of each.
fn coverage(texels: u32, pixels: u32, scale: f64) -> Vec<Vec<(usize, f32)>> {
    let shown = ((f64::from(texels) * scale).round() as u64).clamp(1, pixels.into());
    let (texels, margin) = (u64::from(texels), (u64::from(pixels) - shown) / 2);
    // In these units a pixel is `texels` long and a texel `shown`.
    let of_pixel = |pixel: u64| {
        let (start, end) = (pixel * texels, (pixel + 1) * texels);
        let share = |texel: u64| (end.min((texel + 1) * shown) - start.max(texel * shown)) as f32 / texels as f32;
        (start / shown..end.div_ceil(shown)).map(|texel| (texel as usize, share(texel))).collect()
    };
    let inside = |pixel: u64| pixel.checked_sub(margin).filter(|pixel| *pixel < shown);
    (0..pixels.into()).map(|pixel| inside(pixel).map_or_else(Vec::new, of_pixel)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exec::Texels;

    #[test]
    fn default_frames_keep_whole_sites() {
        let frame = |width, height| FrameSize::for_still(Rect::new(0, 0, width, height));
        assert_eq!(frame(1024, 777), FrameSize { width: 1024, height: 777 });
        assert_eq!(frame(25, 10), FrameSize { width: 525, height: 210 });
        assert_eq!(frame(11_520, 3), FrameSize { width: 3840, height: 1 });
    }

    #[test]
    fn resampling_centres_the_world_and_averages_light() {
        let (view, texels) = (View::covering(Rect::new(0, 0, 2, 2), 1, 1), Texels::Host(vec![0, 200, 0, 200]));
        let canvas = Canvas { world: Size::fixed(3, 3), view, texels };
        let picture = Picture::resampled(canvas, FrameSize { width: 3, height: 1 }).unwrap();
        assert_eq!(picture.rgb, [Rgb::OUTSIDE.0, [141, 0, 0], Rgb::OUTSIDE.0].concat());
    }
}
