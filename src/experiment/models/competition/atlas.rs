//! The strategy atlas as a table or a picture.

use std::io::{self, Write};
use std::path::Path;

use crate::files::paths;
use crate::files::svg::{Anchor, INK, Svg};
use crate::io::table::{Datum, Table};
use crate::model::Statistic::{Count, Ratio};
use crate::models::competition::atlas::{Atlas, AtlasEntry, PROBE};
use crate::sim::Simulation;
use crate::world::{Direction, Rgb};
use crate::{Error, Result};

type Writer = fn(&Atlas, &mut dyn Write) -> io::Result<()>;

/// The function that writes the format which a file's name asks for.
pub fn writer(path: &Path) -> Result<Writer> {
    match paths::extension(path).as_deref() {
        Some("csv") => Ok(|atlas, file| atlas.table().write_csv(file)),
        Some("svg") => Ok(|atlas, file| file.write_all(picture(atlas).as_bytes())),
        _ => Err(Error::in_file(path, "an atlas's name must end in .csv or .svg")),
    }
}

impl Atlas {
    /// Of the world as it is now. Only the sums leave a GPU.
    ///
    /// # Errors
    /// For a world of another model, or if the device fails.
    pub fn of(world: &mut Simulation) -> Result<Self> {
        crate::models::competition::check_model(world.scenario())?;
        world.probe(&PROBE.on(world.scenario().size().rect())).map(Self)
    }

    /// A row for each neighbourhood, as `--atlas FILE.csv` writes it.
    pub fn table(&self) -> Table {
        let columns =
            ["neighbourhood", "neighbours", "cells", "share", "mean_threshold", "attack_share"].map(str::to_owned);
        let directions = Direction::ALL.map(|direction| format!("to_{direction}").to_lowercase());
        let population = self.population();
        let row = |(neighbourhood, entry): (usize, &AtlasEntry)| {
            let children = 2 * entry.cells;
            let figures = [
                Count(neighbourhood as u64),
                Count(neighbourhood.count_ones().into()),
                Count(entry.cells),
                Ratio(entry.cells, population),
                Ratio(entry.thresholds, entry.cells),
                Ratio(entry.attacks(neighbourhood), children),
            ];
            figures.into_iter().chain(entry.children.map(|sent| Ratio(sent, children))).map(Datum::from).collect()
        };
        Table::new(columns.into_iter().chain(directions), self.0.iter().enumerate().map(row))
    }

    /// A picture of all the neighbourhoods, as `--atlas FILE.svg` writes it.
    pub fn svg(&self) -> String {
        picture(self)
    }
}

fn picture(atlas: &Atlas) -> String {
    const TILE: f64 = 52.0;
    const SITE: f64 = 14.0;
    let mut svg = Svg::new(16.0 * TILE + 30.0, 16.0 * TILE + 100.0);
    svg.text([20.0, 26.0], 17, Anchor::Start, INK, "Strategy atlas: the 256 neighbourhoods, from 0 at the top left");
    svg.text([20.0, 48.0], 13, Anchor::Start, INK, &atlas.summary());
    svg.text([20.0, 68.0], 13, Anchor::Start, INK, &atlas.key());
    for ((entry, looks), neighbourhood) in atlas.0.iter().zip(atlas.looks()).zip(0..=u8::MAX) {
        let corner = [20.0 + f64::from(neighbourhood % 16) * TILE, 86.0 + f64::from(neighbourhood / 16) * TILE];
        let square =
            |(dx, dy): (i32, i32)| [corner[0] + f64::from(dx + 1) * SITE, corner[1] + f64::from(dy + 1) * SITE];
        for direction in Direction::ALL {
            let at = square(direction.offset());
            svg.rect(at, [SITE; 2], Rgb([if neighbourhood >> direction as u8 & 1 != 0 { 176 } else { 240 }; 3]));
            if let Some(share) = entry.share_sent(direction).filter(|share| *share > 0.002) {
                svg.circle(at.map(|edge| edge + SITE / 2.0), 8.0 * share.sqrt(), Rgb([205, 60, 20]));
            }
        }
        if let Some([threshold, commonness]) = looks {
            svg.rect(square((0, 0)), [SITE; 2], Rgb::on_ramp(threshold));
            svg.rect([corner[0], corner[1] + 3.0 * SITE + 1.0], [3.0 * SITE * f64::from(commonness), 3.0], INK);
        }
    }
    svg.finish()
}
