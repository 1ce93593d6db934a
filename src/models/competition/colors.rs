//! What colour can show.

use super::Competition;
use super::cell::Rule;
use super::host::Seen;
use super::settings::THRESHOLD_MAX;
use crate::model::{Chart, Looks, Named, Parameters, Statistics};
use crate::world::{Rgb, Shading};

pub const BY_LINEAGE: u32 = 0;
pub const BY_FOUNDER: u32 = 1;
pub const BY_ENERGY: u32 = 2;
pub const BY_GENERATION: u32 = 3;

pub const MODES: &[Named] = &[
    Named { name: "lineage", help: "A hue that drifts as rules mutate, so that relatives look alike" },
    Named { name: "founder", help: "One colour for all the descendants of a founder" },
    Named { name: "energy", help: "The energy that a cell holds" },
    Named { name: "generation", help: "Divisions since the founder" },
    Named { name: "threshold", help: "The energy at which a cell's current rule divides it" },
];

/// 2³² over the golden ratio, which sends neighbouring numbers far apart.
pub const FOUNDER_SCRAMBLE: u32 = 0x9E37_79B9;

impl Looks for Competition {
    fn needs_statistics(&self, mode: u32) -> bool {
        mode == BY_GENERATION
    }

    fn charts(&self, _: &Parameters) -> Vec<Chart> {
        vec![
            Chart::of("Population", &["population"]),
            Chart::of("Energy and threshold", &["mean_energy", "mean_threshold"]),
            Chart::of("Founders left", &["founders"]),
            Chart::of("Events in a tick", &["births", "deaths", "fights"]),
            Chart::of("Children aimed at cells", &["attack_share"]),
            Chart::of("Generation", &["mean_generation"]),
        ]
    }

    fn shading(&self, mode: u32, parameters: &Parameters, statistics: Option<&Statistics>) -> Shading {
        let words = |ends: [&str; 2]| ends.map(str::to_owned);
        let threshold_max = parameters.get(&THRESHOLD_MAX);
        // Fixed by the scenario, so that a colour means the same in every frame.
        let up_to = |high: u32| Shading::strip(mode, [1, high], ["1".into(), format!("{high} or more")], Rgb::on_ramp);
        match mode {
            BY_LINEAGE => Shading::strip(mode, [0, 0], words(["near hues are near kin", ""]), Rgb::on_wheel),
            BY_FOUNDER => Shading::strip(mode, [0, 0], words(["a colour for each founder", ""]), |share| {
                // Neighbouring hues differ in lightness, so that more founders can be told apart.
                let lightness = [0.58, 0.84, 0.66, 0.76][(share * 255.0).round() as usize % 4];
                Rgb::from_oklch(lightness, 0.16, share)
            }),
            BY_ENERGY => up_to(threshold_max.max(4)),
            BY_GENERATION => {
                let range = ["min_generation", "max_generation"]
                    .map(|name| statistics.and_then(|it| it.count(name)).unwrap_or(0) as u32);
                Shading::strip(mode, range, range.map(crate::text::grouped), Rgb::on_ramp)
            }
            _ => up_to((threshold_max + threshold_max / 4).max(4)),
        }
    }
}

/// As `shaders/competition/shade.wgsl` has it.
#[inline]
pub fn shade(shading: &Shading, cell: &Seen<'_>, current_rule: impl FnOnce() -> Rule) -> u32 {
    1 + match shading.mode {
        BY_LINEAGE => cell.labels.hue >> 8,
        BY_FOUNDER => cell.labels.founder.wrapping_mul(FOUNDER_SCRAMBLE) >> 24,
        BY_ENERGY => shading.ramp_step(cell.energy.into()),
        BY_GENERATION => shading.ramp_step(cell.labels.generation),
        _ => shading.ramp_step(current_rule().threshold().into()),
    }
}
