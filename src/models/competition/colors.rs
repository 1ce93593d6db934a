//! What colour can show.

use super::Competition;
use super::cell::{CellRef, Rule};
use super::terrain::{Ground, TERRAIN, Terrain};
use crate::model::individuals::colors::{LabelColor, dimmed};
use crate::model::{Chart, Looks, Named, Parameters, Statistics, Zone};
use crate::text;
use crate::world::{Rgb, Shading};

pub const BY_LINEAGE: u32 = 0;
pub const BY_FOUNDER: u32 = 1;
pub const BY_ENERGY: u32 = 2;
pub const BY_GENERATION: u32 = 3;

pub const MODES: &[Named] = &[
    LabelColor::Lineage.named(),
    LabelColor::Founder.named(),
    Named { name: "energy", help: "The energy that a cell holds" },
    Named { name: "generation", help: "Divisions since the founder" },
    Named { name: "threshold", help: "The energy at which a cell's current rule divides it" },
];

/// Empty sites have the shades after the cells': plain ground, each zone, and rock.
pub const FIRST_GROUND_SHADE: u32 = 1 + Shading::STEPS;
/// Then come the cells' shades again, dimmed, for those that are not highlighted.
pub const DIMMING: u32 = FIRST_GROUND_SHADE + Ground::KINDS as u32;
/// In a solid picture, a zone shows through its cells along one diagonal in so many.
pub const HATCHING: u32 = 7;
pub const FINE_ENERGIES: u32 = 128;
pub const ENERGIES_IN_A_STEP: u32 = 7;
pub const ROCK: Rgb = Rgb([72, 74, 82]);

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
        let cells = match mode {
            BY_LINEAGE => LabelColor::Lineage.shading(mode),
            BY_FOUNDER => LabelColor::Founder.shading(mode),
            BY_ENERGY => energy_scale(mode, " or more"),
            BY_GENERATION => {
                let range = ["min_generation", "max_generation"]
                    .map(|name| statistics.and_then(|it| it.count(name)).unwrap_or(0) as u32);
                Shading::strip(mode, range, range.map(text::grouped), Rgb::on_ramp)
            }
            _ => energy_scale(mode, ""),
        };
        let dimmed = Vec::from_iter(cells.palette[1..].iter().copied().map(dimmed));
        let mut shading = with_ground(cells, parameters);
        shading.palette.extend(dimmed);
        shading
    }
}

/// Energies and thresholds share one logarithmic scale, so that a colour means the same in every frame and every world.
/// `beyond` ends the legend's words for its top.
fn energy_scale(mode: u32, beyond: &str) -> Shading {
    let top = u32::from(Rule::MAX_THRESHOLD);
    // One trip from purple to yellow has too few colours for three powers of ten, so this goes on to pink.
    let color =
        |share: f32| Rgb::from_oklch(0.36 + 0.56 * share.sqrt(), 0.17 - 0.08 * share * share, 0.88 - 0.98 * share);
    let ends = ["1".to_owned(), format!("{}{beyond} (log)", text::grouped(top))];
    let mut shading = Shading::strip(mode, [1, top], ends, color);
    for energy in 1..=top {
        shading.palette[1 + energy_step(energy) as usize] = color((energy as f32).ln() / (top as f32).ln());
    }
    shading
}

/// Each energy below [`FINE_ENERGIES`] has a shade of its own. Higher ones share the rest of the ramp.
#[inline]
fn energy_step(energy: u32) -> u32 {
    let coarse = energy.saturating_sub(FINE_ENERGIES) / ENERGIES_IN_A_STEP;
    (energy.min(FINE_ENERGIES) + coarse).min(Shading::STEPS - 1)
}

/// Zones are dark, so that cells stand out on them. The legend has those with settings of their own.
fn with_ground(mut shading: Shading, parameters: &Parameters) -> Shading {
    let darkened = |zone| Rgb(std::array::from_fn(|at| Rgb::EMPTY.0[at] + Ground::color_of(zone).0[at] / 7));
    shading.palette.extend([Rgb::EMPTY].into_iter().chain(Zone::all().map(darkened)).chain([ROCK]));
    let swatch = |zone: Zone| {
        let own = parameters.slots().filter(|(slot, _)| slot.zone == Some(zone));
        let own: Vec<String> = own.map(|(slot, value)| format!("{} {value}", slot.parameter.name)).collect();
        (!own.is_empty()).then(|| (Ground::color_of(zone), format!("zone {}: {}", zone.number(), own.join(", "))))
    };
    if parameters.get(&TERRAIN).is_some() {
        let rock = Terrain::has_rock(parameters).then(|| (ROCK, "rock".to_owned()));
        shading.legend.swatches.extend(rock.into_iter().chain(Zone::all().filter_map(swatch)));
    }
    shading
}

#[inline]
pub fn shade_of_ground(ground: Ground) -> u32 {
    FIRST_GROUND_SHADE + u32::from(ground.0).min(Ground::KINDS as u32)
}

/// As `shaders/competition/shade.wgsl` has it.
#[inline]
pub fn shade(shading: &Shading, cell: &CellRef<'_>, current_rule: impl FnOnce() -> Rule) -> u32 {
    1 + match shading.mode {
        BY_LINEAGE => LabelColor::Lineage.step(cell.labels),
        BY_FOUNDER => LabelColor::Founder.step(cell.labels),
        BY_ENERGY => energy_step(cell.energy.into()),
        BY_GENERATION => shading.ramp_step(cell.labels.generation),
        _ => energy_step(current_rule().threshold().into()),
    }
}
