//! What the game adds to the command line: three outputs of `run`, and the command `tournament`.

use std::io::Write;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgMatches, Args, Command, ValueHint};

use super::phylogeny::Tracing;
use super::{Atlas, Competition, NAME, atlas, champion, tournament};
use crate::command_line::flags::positive;
use crate::command_line::{Extension, Front, parsed};
use crate::experiment::{Maker, Product};
use crate::io::paths::Content;
use crate::sim::Simulation;
use crate::{Error, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Outputs of competition")]
struct CompetitionOutputs {
    /// Write the prevailing ruleset, as a genome file
    #[arg(long, value_name = "FILE.json", value_hint = ValueHint::FilePath)]
    champion: Option<PathBuf>,
    /// Write how the 256 neighbourhoods are used, as .csv or as a picture in .svg; repeatable
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    atlas: Vec<PathBuf>,
    /// Write the family tree of a sample of the final cells
    #[arg(long, value_name = "FILE.csv", value_hint = ValueHint::FilePath)]
    phylogeny: Option<PathBuf>,
    /// Ticks between records of ancestry [default: as --every]
    #[arg(long, value_name = "K", requires = "phylogeny", value_parser = positive)]
    phylogeny_every: Option<NonZeroU64>,
    /// How many final cells the tree has
    #[arg(long, value_name = "N", default_value = "1000", requires = "phylogeny", value_parser = positive)]
    phylogeny_sample: NonZeroU64,
}

fn product(flag: &'static str, path: PathBuf, content: Option<Content>, maker: impl Maker + 'static) -> Product {
    Product { flag, model: NAME, path, content, maker: Box::new(maker) }
}

fn write_champion(world: &mut Simulation, file: &mut dyn Write, path: &Path) -> Result<()> {
    file.write_all(champion(world)?.to_json().as_bytes()).map_err(Error::writing(path))
}

impl Extension for Competition {
    fn model(&self) -> &'static str {
        NAME
    }

    fn command(&self) -> Command {
        tournament::command::Args::augment_args(Command::new("tournament"))
            .about("Play genomes against each other, pair by pair")
    }

    fn run_command(&self, given: &ArgMatches, _: &Front) -> Result<ExitCode> {
        tournament::command::main(&parsed(given)?)
    }

    fn add_outputs(&self, run: Command) -> Command {
        CompetitionOutputs::augment_args(run)
    }

    fn products(&self, given: &ArgMatches, every: NonZeroU64) -> Result<Vec<Product>> {
        let flags: CompetitionOutputs = parsed(given)?;
        let tracing = Tracing::new(flags.phylogeny_every.unwrap_or(every), flags.phylogeny_sample);
        let mut products =
            Vec::from_iter(flags.champion.map(|path| product("--champion", path, Some(Content::JSON), write_champion)));
        products.extend(flags.phylogeny.map(|path| product("--phylogeny", path, Some(Content::CSV), tracing)));
        for path in flags.atlas {
            let write = atlas::writer(&path)?;
            products.push(product(
                "--atlas",
                path,
                None,
                move |world: &mut Simulation, file: &mut dyn Write, path: &Path| {
                    write(&Atlas::of(world)?, file).map_err(Error::writing(path))
                },
            ));
        }
        Ok(products)
    }

    #[cfg(window)]
    fn addon(&self) -> &'static crate::viewer::Addon {
        &super::window::ADDON
    }
}
