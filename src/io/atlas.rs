//! The strategy atlas as a table or a picture.

use std::path::Path;

use super::svg::{Anchor, INK, Svg};
use crate::engine::Atlas;
use crate::engine::Statistic::Ratio;
use crate::world::{Direction, Rgb};
use crate::{Error, Result};

fn writer(path: &Path) -> Result<fn(&Atlas) -> String> {
    match path.extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
        Some("csv") => Ok(table),
        Some("svg") => Ok(picture),
        _ => Err(Error::in_file(path, "an atlas's name must end in .csv or .svg")),
    }
}

pub fn check_name(path: &Path) -> Result<()> {
    writer(path).map(drop)
}

/// In the form that the file's name asks for.
pub fn contents(atlas: &Atlas, path: &Path) -> Result<String> {
    Ok(writer(path)?(atlas))
}

fn table(atlas: &Atlas) -> String {
    let directions: String =
        Direction::ALL.map(|direction| format!(",to_{}", direction.to_string().to_lowercase())).concat();
    let rows = atlas.0.iter().enumerate().map(|(neighbourhood, entry)| {
        let (cells, children) = (entry.cells, 2 * entry.cells);
        let figures = [
            Ratio(cells, atlas.population()),
            Ratio(entry.thresholds, cells),
            Ratio(entry.attacks(neighbourhood), children),
        ];
        let figures: String = figures
            .into_iter()
            .chain(entry.children.map(|sent| Ratio(sent, children)))
            .map(|figure| format!(",{figure}"))
            .collect();
        format!("{neighbourhood},{},{cells}{figures}\n", neighbourhood.count_ones())
    });
    format!(
        "neighbourhood,neighbours,cells,share,mean_threshold,attack_share{directions}\n{}",
        rows.collect::<String>()
    )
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
