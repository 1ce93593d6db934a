//! How a model shows itself.

use super::{Parameters, Scenario, Statistics};
use crate::world::{Rect, Rgb, Shading};

/// A model's colours and live plots.
pub trait Looks: Sync {
    /// The colours of its `mode`th way of colouring. `statistics` are there if [`Self::needs_statistics`].
    fn shading(&self, mode: u32, parameters: &Parameters, statistics: Option<&Statistics>) -> Shading;

    /// Whether a mode's colours follow the world, which then has to be counted for each picture.
    fn needs_statistics(&self, _mode: u32) -> bool {
        false
    }

    /// The plots in the window.
    fn charts(&self, _parameters: &Parameters) -> Vec<Chart> {
        vec![Chart::of("Population", &["population"])]
    }

    #[doc(hidden)]
    fn opening(&self, scenario: &Scenario) -> Opening {
        Opening { sites: scenario.size().rect(), ticks_per_second: 60.0 }
    }
}

/// How the window starts on a world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opening {
    pub sites: Rect,
    pub ticks_per_second: f64,
}

/// A live plot of some columns of the statistics.
#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    pub(crate) title: &'static str,
    pub(crate) lines: Vec<(&'static str, Rgb)>,
}

impl Chart {
    /// Each column in its own colour.
    pub fn new(title: &'static str, lines: impl IntoIterator<Item = (&'static str, Rgb)>) -> Self {
        Self { title, lines: lines.into_iter().collect() }
    }

    /// With colours that mean nothing but are easy to tell apart.
    pub fn of(title: &'static str, columns: &[&'static str]) -> Self {
        Self::new(title, columns.iter().copied().zip([0.64, 0.18, 0.92].map(Rgb::on_wheel).into_iter().cycle()))
    }
}
