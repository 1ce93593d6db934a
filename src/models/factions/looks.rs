//! Statistics and colours.

use super::plot::MOST_FACTIONS;
use super::roster::{self, Faction};
use super::settings::FACTIONS;
use super::{Factions, Plot};
use crate::model::Statistic::{Count, Ratio};
use crate::model::{Chart, Looks, Named, Parameters, Statistics};
use crate::text;
use crate::world::{Rgb, Shading};

pub const POPULATION: usize = 0;
pub const AFLOAT: usize = 1;
pub const FIRST_FACTION_SUM: usize = 2;
/// Its cells, their strength, their periods, and how many are sick.
pub const SUMS_PER_FACTION: usize = 4;

/// Each faction's columns, in the order of its sums.
pub const COLUMNS: [[&str; SUMS_PER_FACTION]; MOST_FACTIONS] = {
    macro_rules! columns {
        ($($n:literal)*) => { [$([concat!("population_", $n), concat!("mean_strength_", $n), concat!("mean_period_", $n), concat!("sick_share_", $n)]),*] };
    }
    columns!(1 2 3 4 5 6 7 8)
};

pub const BY_FACTION: u32 = 0;
pub const BY_STRENGTH: u32 = 1;
pub const BY_AGE: u32 = 2;
/// After land and water.
pub const FIRST_CELL_SHADE: u32 = 2;

pub const MODES: &[Named] = &[
    Named { name: "faction", help: "Each faction's own colour" },
    Named { name: "strength", help: "A cell's strength" },
    Named { name: "age", help: "Ticks lived" },
    Named { name: "sickness", help: "Sick or healthy" },
];

/// Muted and of middle lightness, so that every named colour stands out, black and white included.
pub const GROUND: [Rgb; 2] = [Rgb([122, 124, 98]), Rgb([66, 88, 110])];

/// The parameter has been checked, so it parses.
pub fn factions(parameters: &Parameters) -> Vec<Faction> {
    roster::parse(&parameters.get(&FACTIONS)).unwrap_or_default()
}

#[inline]
pub fn count(plot: &Plot, sums: &mut [u64]) {
    if plot.faction != 0 {
        sums[POPULATION] += 1;
        sums[AFLOAT] += u64::from(plot.water);
        let own = &mut sums[FIRST_FACTION_SUM + SUMS_PER_FACTION * usize::from(plot.faction - 1)..];
        own.iter_mut()
            .zip([1, plot.strength, plot.period, plot.sick.into()])
            .for_each(|(sum, value)| *sum += u64::from(value));
    }
}

pub fn statistics(parameters: &Parameters, sums: &[u64], events: &[u64]) -> Statistics {
    let totals = [
        ("population", sums[POPULATION]),
        ("births", events[0]),
        ("deaths", events[1]),
        ("battles", events[2]),
        ("afloat", sums[AFLOAT]),
    ];
    let of_faction = |(names, own): (&[&'static str; 4], &[u64])| {
        [
            (names[0], Count(own[0])),
            (names[1], Ratio(own[1], own[0])),
            (names[2], Ratio(own[2], own[0])),
            (names[3], Ratio(own[3], own[0])),
        ]
    };
    let each = COLUMNS.iter().zip(sums[FIRST_FACTION_SUM..].chunks(SUMS_PER_FACTION)).take(factions(parameters).len());
    Statistics(totals.into_iter().map(|(name, count)| (name, Count(count))).chain(each.flat_map(of_faction)).collect())
}

impl Looks for Factions {
    fn needs_statistics(&self, _: u32) -> bool {
        true
    }

    fn charts(&self, parameters: &Parameters) -> Vec<Chart> {
        // Dark colours would not show on a plot.
        let ink = |faction: &Faction| Rgb(faction.color.0.map(|channel| 105 + (u32::from(channel) * 150 / 255) as u8));
        let each = |title, column: usize| Chart {
            title,
            lines: factions(parameters)
                .iter()
                .zip(COLUMNS)
                .map(|(faction, names)| (names[column], ink(faction)))
                .collect(),
        };
        vec![
            each("Populations", 0),
            each("Strength", 1),
            Chart::of("Events in a tick", &["births", "deaths", "battles"]),
            each("Period", 2),
        ]
    }

    fn shading(&self, mode: u32, parameters: &Parameters, statistics: Option<&Statistics>) -> Shading {
        let factions = factions(parameters);
        let unknown = Statistics::new([]);
        let statistics = statistics.unwrap_or(&unknown);
        // Strength grows without bound, so the ramp follows it, in steps that keep it steady from frame to frame.
        let strongest = COLUMNS.iter().filter_map(|names| statistics.value(names[1])).fold(1.0, f64::max);
        let high = ((1.2 * strongest) as u32).next_power_of_two();
        let mut shading = match mode {
            BY_STRENGTH | BY_AGE => Shading::strip(
                mode,
                [0, high],
                ["0".to_owned(), format!("{} or more", text::grouped(high))],
                Rgb::on_ramp,
            ),
            _ => Shading::plain(mode, vec![Rgb::EMPTY], Vec::new()),
        };
        shading.palette.splice(..1, GROUND);
        match mode {
            BY_FACTION => shading.palette.extend(
                (0..MOST_FACTIONS).map(|index| factions.get(index).map_or(Rgb([200; 3]), |faction| faction.color)),
            ),
            BY_STRENGTH | BY_AGE => {}
            _ => {
                shading.legend.swatches =
                    vec![(Rgb([245, 245, 245]), "healthy".to_owned()), (Rgb([200, 20, 60]), "sick".to_owned())];
                shading.palette.extend(shading.legend.swatches.iter().map(|(color, _)| *color));
            }
        }
        shading.legend.swatches.extend(factions.iter().zip(COLUMNS).zip(1..).map(|((faction, names), number)| {
            let figures = statistics.count(names[0]).zip(statistics.value(names[1])).zip(statistics.value(names[3]));
            let words = figures.map(|((cells, strength), sick)| {
                format!("{} cells, strength {strength:.0}, {:.0}% sick", text::grouped(cells), 100.0 * sick)
            });
            (faction.color, format!("{number}: {}", words.as_deref().unwrap_or("no cells")))
        }));
        shading
    }
}

#[inline]
pub fn shade(plot: &Plot, shading: &Shading) -> u32 {
    match shading.mode {
        _ if plot.faction == 0 => plot.water.into(),
        BY_FACTION => FIRST_CELL_SHADE + u32::from(plot.faction) - 1,
        BY_STRENGTH => FIRST_CELL_SHADE + shading.ramp_step(plot.strength.into()),
        BY_AGE => FIRST_CELL_SHADE + shading.ramp_step(plot.age.into()),
        _ => FIRST_CELL_SHADE + u32::from(plot.sick),
    }
}
