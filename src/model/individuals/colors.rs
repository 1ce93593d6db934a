//! The colours of individuals' labels, and of those that are not highlighted.

use super::labels::{FOUNDER_SCRAMBLE, Labels};
use crate::model::Named;
use crate::world::{Rgb, Shading};

/// A colour mode that shows a label.
#[derive(Clone, Copy, PartialEq)]
pub enum LabelColor {
    Lineage,
    Founder,
}

impl LabelColor {
    pub const fn named(self) -> Named {
        match self {
            Self::Lineage => Named::new("lineage", "A hue that drifts with mutations, so that relatives look alike"),
            Self::Founder => Named::new("founder", "One colour for all the descendants of a founder"),
        }
    }

    /// `mode` is its position among the model's.
    pub fn shading(self, mode: u32) -> Shading {
        let words = |said: &str| [said.to_owned(), String::new()];
        match self {
            Self::Lineage => Shading::strip(mode, [0, 0], words("near hues are near kin"), Rgb::on_wheel),
            Self::Founder => Shading::strip(mode, [0, 0], words("a colour for each founder"), |share| {
                // Neighbouring hues differ in lightness, so that more founders can be told apart.
                let lightness = [0.58, 0.84, 0.66, 0.76][(share * 255.0).round() as usize % 4];
                Rgb::from_oklch(lightness, 0.16, share)
            }),
        }
    }

    /// How far along its strip an individual is.
    #[inline]
    pub fn step(self, labels: &Labels) -> u32 {
        match self {
            Self::Lineage => labels.hue >> 8,
            Self::Founder => labels.founder.wrapping_mul(FOUNDER_SCRAMBLE) >> 24,
        }
    }
}

pub fn dimmed(color: Rgb) -> Rgb {
    Rgb(color.0.map(|channel| 12 + channel / 6))
}
