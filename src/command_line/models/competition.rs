//! `cellarium tournament`.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueHint;
use serde_json::json;

use crate::command_line::console::{Console, columns, print, say};
use crate::command_line::flags::{BatchFlags, SettingFlags, count, positive};
use crate::command_line::model_flags::{ModelCommand, parsed};
use crate::exec::Backend;
use crate::experiment::Watcher;
use crate::experiment::many::Partial;
use crate::experiment::models::competition::tournament::standings::figures;
use crate::experiment::models::competition::tournament::{Journal, Standings, Tournament, identity};
use crate::files::output::Output;
use crate::files::paths;
use crate::model::ParseNotes;
use crate::models::competition::Genome;
use crate::models::competition::genome::{self, GENOMES};
use crate::world::Size;
use crate::{Error, Result, text};

const FILES: [&str; 5] = ["tournament.csv", "matrix.csv", "tournament.svg", identity::FILE, Journal::FILE];

#[derive(clap::Args)]
pub struct Args {
    /// Genome files. Each plays each other, and itself, mixed evenly and with mutation off
    #[arg(required = true, value_name = "GENOME", value_hint = ValueHint::FilePath)]
    genomes: Vec<PathBuf>,
    /// The folder for the tables and the heat map. A tournament that was interrupted there carries on, and
    /// another is refused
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
    engine: BatchFlags,
}

impl Args {
    fn tournament(&self) -> Result<Tournament> {
        let usual = Tournament::new([])?;
        let scenario = self.settings.laid_over(usual.scenario.into(), Some(self.size))?.scenario;
        let mut genomes: Vec<(String, Genome)> = Vec::new();
        for path in &self.genomes {
            let spelling = genome::embed(paths::as_text(path)?, Some(Path::new("")), &mut ParseNotes::default())?;
            let [rules] = genome::embedded(&spelling)[..] else {
                return Err(Error::in_file(path, "this is not one genome file"));
            };
            let name = text::unlike(paths::stem(path)?, |name| genomes.iter().any(|(taken, _)| taken == name));
            genomes.push((name, Genome::new(rules)));
        }
        Ok(Tournament { scenario, genomes, ticks: self.ticks, seeds: self.seeds.get() })
    }
}

/// `outputs` are in the order of [`FILES`].
fn write_files(standings: &Standings, tournament: &Tournament, outputs: &[Output]) -> Result<()> {
    for (table, output) in [standings.table(), standings.matrix()].iter().zip(outputs) {
        output.write(|file, path| table.write_csv(file).map_err(Error::writing(path)))?;
    }
    outputs[2].write_text(&standings.heat_map(tournament))
}

pub fn main(args: &Args) -> Result<ExitCode> {
    let mut tournament = args.tournament()?;
    tournament.check()?;
    let options = args.engine.options(Backend::Auto);
    let mut console = Console::new(options.backend);
    if !tournament.scenario.parameters.get(&GENOMES).is_empty() {
        console.warn("`--set genomes` is ignored: the players are the files that come after `tournament`");
    }
    let files = FILES.map(|name| args.out.join(name));
    let inputs = args.genomes.iter().chain(&tournament.scenario.inputs).map(|path| ("a genome", path.as_path()));
    paths::check_apart(inputs, files.iter().map(|path| ("--out", path.as_path())))?;
    console.listen();
    let outputs = Output::hold_in_folder(&args.out, FILES)?;
    identity::claim(&args.out, &FILES, &outputs[3], &mut tournament)?;
    let (journal, seed) = (Journal::open(&args.out), tournament.scenario.seed().unwrap_or_default());
    if !journal.finished.is_empty() {
        say!("Resuming with {} games done.", text::grouped(journal.finished.len() as u64));
    }
    let standings = tournament.play_watched(&options, Some(&journal), &mut console).and_then(Partial::whole);
    let status = console.finish();
    if let Err(Error::Cancelled) = standings {
        say!("Stopped. The finished games are kept, and the same command carries on.");
        return Ok(status);
    }
    let standings = standings?;
    write_files(&standings, &tournament, &outputs)?;
    say!("Seed {seed}. Wrote {} in {}.", FILES[..4].join(", "), args.out.display());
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

pub static COMMAND: ModelCommand = ModelCommand {
    interface: || {
        <Args as clap::Args>::augment_args(clap::Command::new("tournament"))
            .about("Play genomes against each other, pair by pair")
    },
    run: |given, _| main(&parsed(given)?),
};
