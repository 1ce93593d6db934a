//! What the game adds to the command line: outputs of `run` and of sweeps, and the command `tournament`.

use std::io::Write;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgGroup, ArgMatches, Args, Command, ValueHint};

use super::phylogeny::{Tracing, View};
use super::{Atlas, Competition, NAME, atlas, consensus, medoid, sample, species, tournament};
use crate::command_line::flags::positive;
use crate::command_line::{Extension, Front, parsed};
use crate::experiment::{Keeper, Keepsake, Made, Product, Wanted};
use crate::files::paths::{self, Content};
use crate::sim::Simulation;
use crate::{Error, Result};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum ChampionKind {
    /// The living cell that is most like the rest of the largest family
    #[default]
    Medoid,
    /// The commonest rule for each neighbourhood in the largest family. No cell need have them all
    Consensus,
    /// A living cell picked at random
    Sample,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Outputs of competition")]
#[command(group = ArgGroup::new("tree").multiple(true).args(["phylogeny", "descent", "muller"]))]
struct CompetitionOutputs {
    /// Write a ruleset that stands for the population, as a genome file
    #[arg(long, value_name = "FILE.json", value_hint = ValueHint::FilePath)]
    champion: Option<PathBuf>,
    /// Which ruleset that is
    #[arg(long, value_name = "KIND", value_enum, default_value_t, requires = "champion", ignore_case = true)]
    champion_kind: ChampionKind,
    /// Write the cells of each species, on the ticks of the statistics
    #[arg(long, value_name = "FILE.csv", value_hint = ValueHint::FilePath)]
    species: Option<PathBuf>,
    /// Write how the 256 neighbourhoods are used, as .csv or as a picture in .svg; repeatable
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    atlas: Vec<PathBuf>,
    /// Write the family tree of a sample of the final cells, as .csv or as Newick in .nwk; repeatable
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    phylogeny: Vec<PathBuf>,
    /// Write the line of descent of one final cell
    #[arg(long, value_name = "FILE.csv", value_hint = ValueHint::FilePath)]
    descent: Option<PathBuf>,
    /// Write a Muller plot of the largest clades
    #[arg(long, value_name = "FILE.svg", value_hint = ValueHint::FilePath)]
    muller: Option<PathBuf>,
    /// Ticks between records of ancestry [default: as --every]
    #[arg(long, value_name = "K", requires = "tree", value_parser = positive)]
    phylogeny_every: Option<NonZeroU64>,
    /// How many final cells the tree has [default: 1000]
    #[arg(long, value_name = "N", requires = "phylogeny", value_parser = positive)]
    phylogeny_sample: Option<NonZeroU64>,
    /// Give each row of the tree and of the line of descent its genome
    #[arg(long, requires = "tree")]
    phylogeny_genomes: bool,
}

fn wanted(flag: &'static str, path: PathBuf, content: Content) -> Wanted {
    Wanted { flag, path, content: Some(content) }
}

fn champion_product(path: PathBuf, kind: ChampionKind) -> Product {
    let find = [medoid, consensus, sample][kind as usize];
    let write = move |world: &mut Simulation, file: &mut dyn Write, path: &Path| {
        file.write_all(find(world)?.to_json().as_bytes()).map_err(Error::writing(path))
    };
    Product::single(NAME, wanted("--champion", path, Content::JSON), write)
}

fn atlas_product(path: PathBuf) -> Result<Product> {
    let write_atlas = atlas::writer(&path)?;
    let write = move |world: &mut Simulation, file: &mut dyn Write, path: &Path| {
        write_atlas(&Atlas::of(world)?, file).map_err(Error::writing(path))
    };
    Ok(Product::single(NAME, Wanted { flag: "--atlas", path, content: None }, write))
}

impl CompetitionOutputs {
    fn products(self, every: NonZeroU64) -> Result<Vec<Product>> {
        let tree = |path: PathBuf| match paths::extension(&path).as_deref() {
            Some("nwk" | "newick" | "tre" | "tree" | "nw" | "nh" | "treefile") => {
                (View::Newick, Wanted { flag: "--phylogeny", path, content: None })
            }
            _ => (View::Table, wanted("--phylogeny", path, Content::CSV)),
        };
        let descent = self.descent.map(|path| (View::Descent, wanted("--descent", path, Content::CSV)));
        let muller = self.muller.map(|path| (View::Muller, wanted("--muller", path, Content::SVG)));
        let (views, files): (Vec<_>, Vec<_>) =
            self.phylogeny.into_iter().map(tree).chain(descent).chain(muller).unzip();
        let sample = self.phylogeny_sample.unwrap_or(Tracing::DEFAULT_SAMPLE);
        let tracing = Tracing::new(views, self.phylogeny_every, every, sample, self.phylogeny_genomes);

        let mut products = Vec::from_iter(self.champion.map(|path| champion_product(path, self.champion_kind)));
        // Even with no file to write, it carries on a tree that a snapshot holds.
        products.push(Product { model: NAME, files, made: Made::By(Box::new(tracing)) });
        products.extend(self.species.map(|path| Product {
            model: NAME,
            files: vec![wanted("--species", path, Content::CSV)],
            made: Made::InRows(species::series()),
        }));
        products.into_iter().map(Ok).chain(self.atlas.into_iter().map(atlas_product)).collect()
    }
}

const CHAMPION: Keepsake = Keepsake::new("champion", "champion.json");
const CONSENSUS: Keepsake = Keepsake::new("consensus", "consensus.json");
const MEDOID: Keepsake = Keepsake::new("medoid", "medoid.json");
const SAMPLE: Keepsake = Keepsake::new("sample", "sample.json");
const SPECIES: Keepsake = Keepsake { is_series: true, ..Keepsake::new("species", "species.csv") };
const ATLAS: Keepsake = Keepsake::new("atlas", "atlas.csv");
const PHYLOGENY: Keepsake = Keepsake::new("phylogeny", "phylogeny.csv");
const NEWICK: Keepsake = Keepsake::new("newick", "nwk");
const DESCENT: Keepsake = Keepsake::new("descent", "descent.csv");
const MULLER: Keepsake = Keepsake::new("muller", "muller.svg");

impl Keeper for Competition {
    fn model(&self) -> &'static str {
        NAME
    }

    fn keepsakes(&self) -> &'static [Keepsake] {
        &[CHAMPION, CONSENSUS, MEDOID, SAMPLE, SPECIES, ATLAS, PHYLOGENY, NEWICK, DESCENT, MULLER]
    }

    fn keep(&self, files: &[(Keepsake, PathBuf)], every: NonZeroU64) -> Result<Vec<Product>> {
        let mut flags = CompetitionOutputs::default();
        let mut champions = Vec::new();
        for (keepsake, path) in files.iter().cloned() {
            match keepsake {
                CONSENSUS => champions.push(champion_product(path, ChampionKind::Consensus)),
                CHAMPION | MEDOID => champions.push(champion_product(path, ChampionKind::Medoid)),
                SAMPLE => champions.push(champion_product(path, ChampionKind::Sample)),
                SPECIES => flags.species = Some(path),
                ATLAS => flags.atlas.push(path),
                PHYLOGENY | NEWICK => flags.phylogeny.push(path),
                DESCENT => flags.descent = Some(path),
                MULLER => flags.muller = Some(path),
                _ => {}
            }
        }
        Ok(flags.products(every)?.into_iter().filter(|it| !it.files.is_empty()).chain(champions).collect())
    }
}

impl Extension for Competition {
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
        parsed::<CompetitionOutputs>(given)?.products(every)
    }
}
