//! The games that a tournament has finished, kept in its folder.

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::Game;
use crate::{Error, Result};

/// Each line is a game's number and its cells, as JSON. A line that a kill cut short does not parse, and so is skipped.
type Line = (u64, Game);

pub struct Journal {
    path: PathBuf,
    /// The finished games, by number.
    pub finished: BTreeMap<u64, Game>,
}

impl Journal {
    pub const FILE: &str = "games.txt";

    /// The folder must be known to be this tournament's.
    pub fn open(folder: &Path) -> Self {
        let path = folder.join(Self::FILE);
        let bytes = std::fs::read(&path).unwrap_or_default();
        let lines = bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Line>(line).ok());
        Self { finished: lines.collect(), path }
    }

    pub fn add(&self, number: u64, game: Game) -> Result<()> {
        // The line end comes first, to close a line that was cut short.
        let line = format!("\n{}", serde_json::json!((number, game)));
        let file = OpenOptions::new().create(true).append(true).open(&self.path);
        file.and_then(|mut file: File| file.write_all(line.as_bytes())).map_err(Error::writing(&self.path))
    }
}
