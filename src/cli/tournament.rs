//! `cellarium tournament`.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueHint;
use serde_json::json;

use super::console::{Console, columns, print, say};
use super::flags::{EngineFlags, SettingFlags, count, positive};
use crate::Result;
use crate::engine::{Backend, Scenario};
use crate::run::tournament::{self, Tournament, figures};
use crate::world::Size;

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

pub fn main(args: &Args) -> Result<ExitCode> {
    let mut scenario =
        args.settings.laid_over(Scenario::new("competition")?.with("mutation", 0)?.into(), Some(args.size))?.scenario;
    let (seed, options) =
        (*scenario.seed.get_or_insert_with(Scenario::random_seed), args.engine.options(Backend::Auto));
    let mut console = Console::new(options.backend);
    let tournament = Tournament { scenario, genomes: args.genomes.clone(), ticks: args.ticks, seeds: args.seeds.get() };
    let standings = tournament.play(&options, &args.out, &mut console)?;
    let status = console.finish();
    let Some(standings) = standings else {
        say!("Stopped, so nothing was written.");
        return Ok(status);
    };
    say!("Seed {seed}. Wrote {} in {}.", tournament::FILES.join(", "), args.out.display());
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
