//! `cellarium tournament`.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueHint;
use serde_json::json;

use super::standings::figures;
use super::{Standings, Tournament};
use crate::command_line::console::{Console, columns, print, say};
use crate::command_line::flags::{EngineFlags, SettingFlags, count, positive};
use crate::exec::Backend;
use crate::io::output::{self, Replacement};
use crate::model::Scenario;
use crate::models::competition::{Genome, genome};
use crate::world::Size;
use crate::{Error, Result};

const FILES: [&str; 3] = ["tournament.csv", "matrix.csv", "tournament.svg"];

#[derive(clap::Args)]
pub struct Args {
    /// Genome files. Each plays each other, and itself, mixed evenly and with mutation off
    #[arg(required = true, value_name = "GENOME", value_hint = ValueHint::FilePath)]
    genomes: Vec<PathBuf>,
    /// The folder for the tables and the heat map
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: PathBuf,
    /// The length of a game
    #[arg(long, value_name = "N", default_value = "1000", value_parser = count)]
    ticks: u64,
    /// Games for each pair
    #[arg(long, value_name = "N", default_value = "10", value_parser = positive)]
    seeds: NonZeroU64,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: SettingFlags,
    /// The world's size
    #[arg(long, value_name = "WxH", default_value = "128")]
    size: Size,
    #[command(flatten)]
    engine: EngineFlags,
}

impl Args {
    /// The file's stem, or its whole path where two stems are the same.
    fn name_of(&self, path: &Path) -> String {
        let is_unique = self.genomes.iter().filter(|other| other.file_stem() == path.file_stem()).count() == 1;
        path.file_stem().filter(|_| is_unique).unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
    }

    fn tournament(&self) -> Result<Tournament> {
        let usual = Tournament::new([])?;
        let mut scenario = self.settings.laid_over(usual.scenario.into(), Some(self.size))?.scenario;
        scenario.seed.get_or_insert_with(Scenario::random_seed);
        let player = |path: &PathBuf| match genome::embedded(&genome::embed(&path.to_string_lossy(), Path::new(""))?)[..]
        {
            [rules] => Ok((self.name_of(path), Genome::new(rules))),
            _ => Err(Error::in_file(path, "this is not one genome file")),
        };
        let genomes = self.genomes.iter().map(player).collect::<Result<_>>()?;
        Ok(Tournament { scenario, genomes, ticks: self.ticks, seeds: self.seeds.get() })
    }
}

fn write_files(standings: &Standings, tournament: &Tournament, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(Error::writing(folder))?;
    let [long, matrix, heat_map] = FILES.map(|name| folder.join(name));
    for (table, path) in [(standings.table(), long), (standings.matrix(), matrix)] {
        let mut file = Replacement::create(&path)?;
        table.write_csv(&mut file).map_err(Error::writing(&path))?;
        file.commit()?;
    }
    output::write_text(&heat_map, &standings.heat_map(tournament))
}

pub fn main(args: &Args) -> Result<ExitCode> {
    let tournament = args.tournament()?;
    tournament.check()?;
    output::check_folder(&args.out, FILES.map(str::to_owned))?;
    let options = args.engine.options(Backend::Auto);
    let mut console = Console::new(options.backend);
    let standings = tournament.play_watched(&options, &mut console);
    let status = console.finish();
    if let Err(Error::Cancelled) = standings {
        say!("Stopped, so nothing was written.");
        return Ok(status);
    }
    let standings = standings?;
    write_files(&standings, &tournament, &args.out)?;
    let seed = tournament.scenario.seed().unwrap_or_default();
    say!("Seed {seed}. Wrote {} in {}.", FILES.join(", "), args.out.display());
    if args.json {
        let pair = |(genome, opponent, mean)| {
            let [share, low, high] = figures(mean);
            json!({ "genome": genome, "opponent": opponent, "share": share, "low": low, "high": high, "games": mean.count })
        };
        print(json!({ "seed": seed, "ticks": args.ticks, "pairs": standings.pairs().map(pair).collect::<Vec<_>>() }))?;
    } else {
        let mut rows = vec![[&["share of".to_owned()], &standings.names[..]].concat()];
        for (name, shares) in standings.names.iter().zip(&standings.shares) {
            let cells = shares.iter().map(|mean| match figures(mean) {
                [Some(share), Some(low), Some(high)] => format!("{share:.2} ({low:.2} to {high:.2})"),
                [share, ..] => share.map_or_else(|| "all died".to_owned(), |share| format!("{share:.2}")),
            });
            rows.push(std::iter::once(name.clone()).chain(cells).collect());
        }
        print(columns(&rows))?;
    }
    Ok(status)
}
