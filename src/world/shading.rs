//! Colours. A model gives each site a shade, and a palette turns shades into colours, alike on every backend.

use std::f32::consts::TAU;

use super::Direction;

/// An sRGB colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Rgb(pub [u8; 3]);

impl Rgb {
    /// An empty site.
    pub const EMPTY: Self = Self([10, 11, 16]);
    /// What lies around the world in a frame of another shape.
    pub(crate) const OUTSIDE: Self = Self([28, 29, 34]);

    /// Red in the low byte, as texels have it.
    pub(crate) const fn packed(self) -> u32 {
        u32::from_le_bytes([self.0[0], self.0[1], self.0[2], 0])
    }

    /// The colour of a shade from [`Shading::DIRECT`] on.
    pub(crate) const fn of_direct_shade(shade: u32) -> Self {
        let [red, green, blue, _] = shade.to_le_bytes();
        Self([red, green, blue])
    }

    /// From Björn Ottosson's Oklab space, in which equal steps look equal. `hue` is in turns.
    pub fn from_oklch(lightness: f32, chroma: f32, hue: f32) -> Self {
        let (a, b) = (chroma * (hue * TAU).cos(), chroma * (hue * TAU).sin());
        let cones = [[0.396_338, 0.215_804], [-0.105_561, -0.063_854], [-0.089_484, -1.291_486]]
            .map(|[of_a, of_b]: [f32; 2]| (lightness + of_a * a + of_b * b).powi(3));
        let to_linear = [
            [4.076_742, -3.307_712, 0.230_97],
            [-1.268_438, 2.609_757, -0.341_319],
            [-0.004_196, -0.703_419, 1.707_615],
        ];
        Self(to_linear.map(|[l, m, s]: [f32; 3]| {
            let linear = (l * cones[0] + m * cones[1] + s * cones[2]).clamp(0.0, 1.0);
            let encoded = if linear < 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
            (encoded * 255.0).round() as u8
        }))
    }

    /// From purple at 0 through teal to yellow at 1, growing lighter all the way.
    pub fn on_ramp(share: f32) -> Self {
        Self::from_oklch(0.40 + 0.53 * share, 0.17 - 0.22 * share * (1.0 - share), 0.86 - 0.57 * share)
    }

    /// Round the colour wheel, in turns. Yellows are lighter than blues, or they would look muddy.
    pub fn on_wheel(hue: f32) -> Self {
        Self::from_oklch(0.74 + 0.11 * ((hue - 0.29) * TAU).cos(), 0.18, hue)
    }
}

/// What a picture's colours mean.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Shading {
    pub(crate) mode: u32,
    /// The values at the two ends of a ramp.
    pub(crate) low: u32,
    pub(crate) high: u32,
    /// The top of a second ramp, which starts from 0, for a model that shows two things at once.
    pub(crate) second_high: u32,
    /// A colour for each shade.
    pub(crate) palette: Vec<Rgb>,
    #[serde(skip)]
    pub(crate) legend: Legend,
    /// Whether a model may close the gaps between its cells from afar, and give them shapes close up.
    pub(crate) is_solid: bool,
    /// Which cells stand out, in the model's own words. Empty for all.
    pub(crate) highlight: Vec<u32>,
}

/// A strip of colours with words for its ends, and single colours with words of their own. Either may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Legend {
    pub colors: Vec<Rgb>,
    pub ends: [String; 2],
    pub swatches: Vec<(Rgb, String)>,
}

impl Shading {
    /// Shades in a ramp or a wheel.
    pub const STEPS: u32 = 256;
    /// A shade from this on is in no palette. Its low three bytes are its colour.
    pub(crate) const DIRECT: u32 = 1 << 24;

    /// The position of its colour mode in the model's list.
    pub const fn mode(&self) -> u32 {
        self.mode
    }

    /// A ramp over the values from `low` to `high`, with words for its `ends`. Shade 0 is an empty site, and `color`
    /// gives the next [`Self::STEPS`] from 0 to 1.
    pub fn strip(mode: u32, [low, high]: [u32; 2], ends: [String; 2], color: impl Fn(f32) -> Rgb) -> Self {
        let colors: Vec<Rgb> = (0..Self::STEPS).map(|step| color(step as f32 / (Self::STEPS - 1) as f32)).collect();
        let palette = std::iter::once(Rgb::EMPTY).chain(colors.iter().copied()).collect();
        Self {
            low,
            high,
            legend: Legend { colors, ends, swatches: Vec::new() },
            ..Self::plain(mode, palette, Vec::new())
        }
    }

    /// A few colours with no order among them, and those of them that the legend explains.
    pub fn plain(mode: u32, palette: Vec<Rgb>, swatches: Vec<(Rgb, String)>) -> Self {
        let legend = Legend { swatches, ..Legend::default() };
        Self { mode, low: 0, high: 0, second_high: 0, palette, legend, is_solid: false, highlight: Vec::new() }
    }

    /// How far up the ramp `value` lies, from 0 to 255.
    #[inline]
    pub fn ramp_step(&self, value: u32) -> u32 {
        let span = (self.high - self.low).max(1);
        // Shaders have no 64-bit product, so very long ramps lose their low bits first.
        let shift = if span >> 24 == 0 { 0 } else { 8 };
        ((value.clamp(self.low, self.high) - self.low) >> shift) * (Self::STEPS - 1) / (span >> shift)
    }
}

/// What a site shows close up, as the top byte of its texel: up to two arrows, a disc, or both.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arrows(pub(crate) u8);

impl Arrows {
    /// Nothing. In WGSL it is 0.
    pub const NONE: Self = Self(0);
    /// No disc, on a site where one may land.
    pub(crate) const CLEARING: Self = Self(1);
    pub(crate) const LARGEST_DISC: u32 = 29;
    /// A disc that stands on the same ground as the sites around it. In WGSL it is 32.
    pub const TOKEN: Self = Self(0b0010_0000);

    pub(crate) const fn disc(size: u32) -> Self {
        Self(2 + size as u8)
    }

    pub(crate) const fn pair_on_disc(first: Direction, second: Direction) -> Self {
        Self(0b1000_0000 | (second as u8) << 3 | first as u8)
    }

    /// An arrow. In WGSL it is 64 + the direction.
    pub const fn one(direction: Direction) -> Self {
        Self(0b0100_0000 | direction as u8)
    }
    pub(crate) const fn pair(first: Direction, second: Direction) -> Self {
        Self(0b1100_0000 | (second as u8) << 3 | first as u8)
    }
}
