//! What a folder records of the tournament that it belongs to.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Tournament;
use crate::Result;
use crate::error::{Error, refuse};
use crate::files::input;
use crate::files::output::Output;
use crate::io::record;
use crate::model::{Difference, Registry, Scenario};
use crate::text::newer_than_this;

pub const FILE: &str = "tournament.json";
const FORMAT: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Identity {
    format: u32,
    version: String,
    seed: u64,
    ticks: u64,
    /// Format 1 has none.
    #[serde(default)]
    stagger: u64,
    seeds: u64,
    scenario: String,
    /// Each one's name and spelling.
    genomes: Vec<(String, String)>,
}

impl Identity {
    fn of(tournament @ Tournament { scenario, genomes, ticks, seeds, .. }: &Tournament<String>) -> Self {
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            seed: scenario.seed().unwrap_or_default(),
            ticks: *ticks,
            stagger: tournament.stagger(),
            seeds: *seeds,
            scenario: scenario.to_toml(),
            genomes: genomes.clone(),
        }
    }

    /// The first thing in which `tournament` is another. One with no seed or no stagger matches any.
    fn difference(&self, tournament: &Tournament<String>) -> Result<Option<String>> {
        if self.format > FORMAT {
            return Err(Error::input(newer_than_this(self.format, FORMAT)));
        }
        let recorded = record::parse_record(&Registry::only(tournament.scenario.model), &self.scenario)?;
        let ours = Self::of(tournament);
        let differs = |what: &str, found: String, wanted: String| {
            (found != wanted).then(|| format!("its {what} is {found}, and this one's is {wanted}"))
        };
        let of_world = |Difference { what, ours, theirs }| differs(&what, ours, theirs);
        Ok((recorded.difference(&tournament.scenario).and_then(of_world))
            .or_else(|| differs("--ticks", self.ticks.to_string(), ours.ticks.to_string()))
            .or_else(|| differs("--stagger", self.stagger.to_string(), tournament.stagger?.to_string()))
            .or_else(|| differs("--seeds", self.seeds.to_string(), ours.seeds.to_string()))
            .or_else(|| (self.genomes != ours.genomes).then(|| "it has other genomes".to_owned())))
    }
}

/// Claims a folder that has none of `files`, or that belongs to this very tournament. A tournament with no seed takes
/// the folder's, or else draws one. `output` is the folder's [`FILE`].
pub fn claim(folder: &Path, files: &[&str], output: &Output, tournament: &mut Tournament<String>) -> Result<()> {
    let Some(path) = output.existing() else {
        if let Some(name) = files.iter().find(|name| folder.join(name).exists()) {
            refuse!("{} already has {name}, which is not this tournament's. Choose another folder", folder.display());
        }
        tournament.scenario.seed.get_or_insert_with(Scenario::random_seed);
        return output.write_text(&format!("{:#}\n", serde_json::json!(Identity::of(tournament))));
    };
    let text = input::read_text(input::open(path)?, output.path(), "a tournament's description")?;
    let recorded: Identity = serde_json::from_str(&text).map_err(|cause| Error::in_file(output.path(), cause))?;
    if let Some(difference) = recorded.difference(tournament).map_err(|error| error.of_file(output.path()))? {
        refuse!(
            "{} belongs to a different tournament, by its {FILE}: {difference}. Choose another folder",
            folder.display()
        );
    }
    (tournament.scenario.seed, tournament.stagger) = (Some(recorded.seed), Some(recorded.stagger));
    Ok(())
}
