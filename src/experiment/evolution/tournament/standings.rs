//! How a tournament came out, as tables and as a heat map.

use super::Tournament;
use crate::experiment::mean::Mean;
use crate::files::svg::{self, Anchor, INK, Svg};
use crate::io::table::{Datum, Table};
use crate::world::Rgb;

/// The final share of each genome against each. Games in which all died are left out.
#[derive(Clone, Debug)]
pub struct Standings {
    pub(crate) names: Vec<String>,
    pub(crate) shares: Vec<Vec<Mean>>,
}

/// A share and the two ends of its interval, each missing where there were too few games.
pub fn figures(share: &Mean) -> [Option<f64>; 3] {
    let end = |sign: f64| share.margin().map(|margin| (share.value + sign * margin).clamp(0.0, 1.0));
    [Some(share.value).filter(|_| share.count > 0), end(-1.0), end(1.0)]
}

impl Standings {
    pub(crate) fn pairs(&self) -> impl Iterator<Item = (&String, &String, &Mean)> {
        self.names
            .iter()
            .zip(&self.shares)
            .flat_map(|(name, row)| self.names.iter().zip(row).map(move |(opponent, share)| (name, opponent, share)))
    }

    /// A row for each `genome` and `opponent`: the mean `share`, the `low` and `high` ends of its 95% interval, and
    /// the number of `games`.
    pub fn table(&self) -> Table {
        let row = |(name, opponent, share): (&String, &String, &Mean)| {
            let figures = figures(share).map(Datum::from);
            [name, opponent].map(Datum::text).into_iter().chain(figures).chain([Datum::Count(share.count)]).collect()
        };
        Table::new(["genome", "opponent", "share", "low", "high", "games"], self.pairs().map(row))
    }

    /// A table of each genome's mean share, by row, against each opponent, by column.
    pub fn matrix(&self) -> Table {
        let row = |(name, shares): (&String, &Vec<Mean>)| {
            [Datum::text(name)].into_iter().chain(shares.iter().map(|share| figures(share)[0].into())).collect()
        };
        Table::new(["genome".to_owned()].iter().chain(&self.names), self.names.iter().zip(&self.shares).map(row))
    }

    pub(crate) fn heat_map(&self, tournament: &Tournament<String>) -> String {
        const CELL: [f64; 2] = [112.0, 68.0];
        const CORNER: [f64; 2] = [150.0, 110.0];
        let (count, scenario) = (self.names.len() as f64, &tournament.scenario);
        let mut svg = Svg::new((CORNER[0] + count * CELL[0] + 20.0).max(580.0), CORNER[1] + count * CELL[1] + 20.0);
        svg.text([20.0, 28.0], 17, Anchor::Start, INK, "The final share of each row against each column");
        let seed = scenario.seed().unwrap_or_default();
        let rules = scenario.about().heredity.map(|it| it.rules_in_words(&scenario.parameters)).unwrap_or_default();
        let (Tournament { ticks, seeds, .. }, most) = (tournament, tournament.most_ticks());
        let ticks = if most > *ticks { format!("{ticks} to {most}") } else { ticks.to_string() };
        svg.text(
            [20.0, 50.0],
            13,
            Anchor::Start,
            INK,
            &format!("{rules}, {}, {ticks} ticks, seed {seed}", scenario.size()),
        );
        let has_dropped = self.pairs().any(|(.., share)| share.count < *seeds);
        let over = if has_dropped {
            format!("those of {seeds} games in which any cell lived")
        } else {
            format!("{seeds} games")
        };
        svg.text([20.0, 68.0], 13, Anchor::Start, INK, &format!("Mean and 95% interval over {over}"));
        for ((name, shares), row) in self.names.iter().zip(&self.shares).zip(0u32..) {
            let middle = |axis: usize, at: u32| CORNER[axis] + (f64::from(at) + 0.5) * CELL[axis];
            svg.text([CORNER[0] - 10.0, middle(1, row) + 4.0], 13, Anchor::End, INK, &svg::shortened(name, 17));
            svg.text([middle(0, row), CORNER[1] - 10.0], 13, Anchor::Middle, INK, &svg::shortened(name, 14));
            for (share, column) in shares.iter().zip(0..) {
                let ([value, low, high], [x, y]) = (figures(share), [middle(0, column), middle(1, row)]);
                // Blue for winning and orange for losing, paler towards a half.
                let lead = 2.0 * value.unwrap_or(0.5) as f32 - 1.0;
                let fill =
                    Rgb::from_oklch(0.96 - 0.24 * lead.abs(), 0.13 * lead.abs(), if lead > 0.0 { 0.69 } else { 0.14 });
                svg.rect([x - CELL[0] / 2.0 + 1.0, y - CELL[1] / 2.0 + 1.0], CELL.map(|side| side - 2.0), fill);
                svg.text(
                    [x, y - 2.0],
                    16,
                    Anchor::Middle,
                    INK,
                    &value.map_or_else(|| "all died".to_owned(), |value| format!("{value:.2}")),
                );
                if let Some((low, high)) = low.zip(high) {
                    svg.text([x, y + 16.0], 11, Anchor::Middle, INK, &format!("{low:.2} to {high:.2}"));
                }
                if (1..*seeds).contains(&share.count) {
                    svg.text([x, y + 28.0], 11, Anchor::Middle, INK, &format!("{} of {seeds} games", share.count));
                }
            }
        }
        svg.finish()
    }
}
