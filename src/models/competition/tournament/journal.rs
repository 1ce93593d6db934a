//! The games that a tournament has finished, kept in its folder until it is over.

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::{Game, Tournament};
use crate::model::Scenario;
use crate::models::competition::genome;
use crate::world::Fingerprint;
use crate::{Error, Result};

/// Each line is JSON: a seed, a game's number and its cells. One that a kill cut short is then no JSON.
type Line = (u64, u64, Game);

pub struct Journal {
    path: PathBuf,
    pub seed: u64,
    /// By number.
    pub finished: BTreeMap<u64, Game>,
}

impl Journal {
    /// Its name comes from all that decides the games, so no other tournament finds it. With no seed of its own, a
    /// tournament takes the one that it drew before.
    pub fn open(folder: &Path, tournament: &Tournament) -> Result<Self> {
        let Tournament { scenario, genomes, ticks, seeds } = tournament;
        let rules: Vec<_> = genomes.iter().map(|(_, genome)| genome.rules).collect();
        let games = genome::founded_by(Scenario { seed: None, ..scenario.clone() }, &rules)?.to_toml();
        let name = Fingerprint::of(&[games.as_bytes(), &ticks.to_le_bytes(), &seeds.to_le_bytes()]);
        let path = folder.join(format!("unfinished-{name}.txt"));
        let lines = read(&path);
        let seed = scenario.seed().or(lines.last().map(|(seed, ..)| *seed)).unwrap_or_else(Scenario::random_seed);
        let ours = lines.into_iter().filter(|(played_with, ..)| *played_with == seed);
        Ok(Self { path, seed, finished: ours.map(|(_, number, game)| (number, game)).collect() })
    }

    pub fn add(&self, number: u64, game: Game) -> Result<()> {
        // The line end comes first, to close a line that was cut short.
        let line = format!("\n{}", serde_json::json!((self.seed, number, game)));
        let file = OpenOptions::new().create(true).append(true).open(&self.path);
        file.and_then(|mut file: File| file.write_all(line.as_bytes())).map_err(Error::writing(&self.path))
    }

    /// It stays while it has games of another seed.
    pub fn close(self) {
        if read(&self.path).iter().all(|(seed, ..)| *seed == self.seed) {
            let _ = std::fs::remove_file(self.path);
        }
    }
}

fn read(path: &Path) -> Vec<Line> {
    let bytes = std::fs::read(path).unwrap_or_default();
    bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect()
}
