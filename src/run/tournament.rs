//! Genomes against each other, pair by pair.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use super::Watcher;
use super::many::{Lane, Mean, derived_seed, side_by_side};
use crate::competition::cells_by_genome;
use crate::engine::{Options, Scenario, Simulation};
use crate::error::refuse;
use crate::io::svg::{self, Anchor, INK, Svg};
use crate::io::{output, table};
use crate::world::Rgb;
use crate::{Error, Result};

pub const FILES: [&str; 3] = ["tournament.csv", "matrix.csv", "tournament.svg"];
const MOST_GENOMES: usize = 64;
const MOST_SEEDS: u64 = 10_000;

pub struct Tournament {
    /// With a seed, from which the games' seeds are derived.
    pub scenario: Scenario,
    pub genomes: Vec<PathBuf>,
    pub ticks: u64,
    pub seeds: u64,
}

pub struct Standings {
    pub names: Vec<String>,
    /// The final share of each genome, by row, against each, by column. Games in which all died are left out.
    pub shares: Vec<Vec<Mean>>,
}

impl Tournament {
    /// `None` if it was stopped.
    pub fn play(&self, options: &Options, folder: &Path, watcher: &mut dyn Watcher) -> Result<Option<Standings>> {
        if self.genomes.len() > MOST_GENOMES || self.seeds > MOST_SEEDS {
            refuse!("a tournament takes up to {MOST_GENOMES} genomes and {MOST_SEEDS} seeds");
        }
        if self.scenario.parameter("mutation").as_deref() != Some("0") {
            refuse!("a tournament is played with mutation off, so that it is the genomes that are compared");
        }
        super::Length::More(self.ticks).end(0)?;
        let embed = |path: &PathBuf| match self.scenario.clone().with("genomes", path.display())?.parameter("genomes") {
            Some(rules) if !rules.is_empty() && !rules.contains(';') => Ok(rules),
            _ => Err(Error::in_file(path, "this is not one genome file")),
        };
        let genomes = self.genomes.iter().map(embed).collect::<Result<Vec<_>>>()?;
        output::check_folder(folder, FILES.map(str::to_owned))?;

        let pairs: Vec<[usize; 2]> = (0..genomes.len()).flat_map(|a| (a..genomes.len()).map(move |b| [a, b])).collect();
        let game = |number: u64, lane: &Lane<'_>| -> Result<Option<Vec<u64>>> {
            let [a, b] = pairs[(number / self.seeds) as usize];
            let seed = derived_seed(self.scenario.seed().unwrap_or(0), number % self.seeds);
            let scenario =
                self.scenario.clone().with_seed(seed).with("genomes", format!("{};{}", genomes[a], genomes[b]))?;
            let mut world = Simulation::build(&scenario, lane.options, lane.place.clone(), None)?;
            world.advance_while(self.ticks, |_| !lane.stopping.load(Relaxed))?;
            (world.tick() == self.ticks).then(|| cells_by_genome(&mut world)).transpose()
        };
        // Kept by number and added up afterwards, so that the sums do not depend on which game ended first.
        let mut games = Vec::new();
        let keep = |number, cells, _: &mut dyn Watcher| games.push((number, cells));
        if !side_by_side(
            pairs.len() as u64 * self.seeds,
            &self.scenario,
            options,
            watcher,
            |number, lane| game(number, lane).transpose(),
            keep,
        )? {
            return Ok(None);
        }
        games.sort_by_key(|(number, _)| *number);

        let mut shares = vec![vec![Mean::default(); genomes.len()]; genomes.len()];
        for (number, cells) in games {
            let ([a, b], cells) = (pairs[(number / self.seeds) as usize], cells?);
            if cells[0] + cells[1] > 0 {
                let share = cells[0] as f64 / (cells[0] + cells[1]) as f64;
                shares[a][b].add(share);
                if a != b {
                    shares[b][a].add(1.0 - share);
                }
            }
        }
        let standings = Standings { names: self.names(), shares };
        std::fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        let contents = [standings.long_table(), standings.matrix(), standings.heat_map(self)];
        FILES.iter().zip(contents).try_for_each(|(name, text)| output::write_text(&folder.join(name), &text))?;
        Ok(Some(standings))
    }

    /// The files' stems, or their whole paths where two stems are the same.
    fn names(&self) -> Vec<String> {
        let is_unique =
            |path: &PathBuf| self.genomes.iter().filter(|other| other.file_stem() == path.file_stem()).count() == 1;
        let name = |path: &PathBuf| {
            path.file_stem().filter(|_| is_unique(path)).unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
        };
        self.genomes.iter().map(name).collect()
    }
}

/// A share and the two ends of its interval, each missing where there were too few games.
pub fn figures(share: &Mean) -> [Option<f64>; 3] {
    let end = |sign: f64| share.margin().map(|margin| (share.value + sign * margin).clamp(0.0, 1.0));
    [Some(share.value).filter(|_| share.count > 0), end(-1.0), end(1.0)]
}

fn decimal(figure: Option<f64>) -> String {
    figure.map(|figure| format!("{figure:.6}")).unwrap_or_default()
}

impl Standings {
    pub fn pairs(&self) -> impl Iterator<Item = (&String, &String, &Mean)> {
        self.names
            .iter()
            .zip(&self.shares)
            .flat_map(|(name, row)| self.names.iter().zip(row).map(move |(opponent, share)| (name, opponent, share)))
    }

    fn long_table(&self) -> String {
        let row = |(name, opponent, share): (&String, &String, &Mean)| {
            format!(
                "{},{},{},{}\n",
                table::field(name),
                table::field(opponent),
                figures(share).map(decimal).join(","),
                share.count
            )
        };
        "genome,opponent,share,low,high,games\n".to_owned() + &self.pairs().map(row).collect::<String>()
    }

    fn matrix(&self) -> String {
        let head = self.names.iter().fold("genome".to_owned(), |line, name| line + "," + &table::field(name));
        let row = |(name, shares): (&String, &Vec<Mean>)| {
            shares.iter().fold(table::field(name), |line, share| line + "," + &decimal(figures(share)[0])) + "\n"
        };
        head + "\n" + &self.names.iter().zip(&self.shares).map(row).collect::<String>()
    }

    fn heat_map(&self, tournament: &Tournament) -> String {
        const CELL: [f64; 2] = [112.0, 56.0];
        const CORNER: [f64; 2] = [150.0, 96.0];
        let (count, scenario) = (self.names.len() as f64, &tournament.scenario);
        let mut svg = Svg::new((CORNER[0] + count * CELL[0] + 20.0).max(580.0), CORNER[1] + count * CELL[1] + 20.0);
        svg.text([20.0, 28.0], 17, Anchor::Start, INK, "The final share of each row against each column");
        let (victory, Tournament { ticks, seeds, .. }) =
            (scenario.parameter("victory").unwrap_or_default(), tournament);
        svg.text(
            [20.0, 50.0],
            13,
            Anchor::Start,
            INK,
            &format!("{victory} victory, {}, {ticks} ticks; mean and 95% interval over {seeds} seeds", scenario.size()),
        );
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
            }
        }
        svg.finish()
    }
}
