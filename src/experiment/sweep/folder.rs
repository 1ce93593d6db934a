//! A sweep's folder, which several processes may be filling at once.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::Plan;
use crate::error::refuse;
use crate::io::output::{self, Replacement};
use crate::{Error, Result};

const IDENTITY: &str = "sweep.json";
pub const MERGED: [&str; 3] = ["results.csv", "manifest.json", "results.svg"];
/// Cluster file systems slow down on larger folders.
const RUNS_IN_A_FOLDER: u64 = 1000;

pub struct Folder(pub PathBuf);

pub fn identity(plan: &Plan) -> Value {
    let vary: Map<_, _> = plan.varied.iter().map(|varied| (varied.name.clone(), json!(varied.values))).collect();
    json!({
        "format": 1,
        "scenario": plan.base.to_toml(),
        "ticks": plan.ticks,
        "every": plan.every,
        "replicates": plan.replicates,
        "vary": vary,
        "columns": plan.columns.join(","),
        "checksum": plan.checksum,
    })
}

impl Folder {
    /// Takes a folder that is new, holds no results, or already belongs to this very sweep.
    pub fn claim(path: &Path, plan: &Plan) -> Result<Self> {
        let (file, ours) = (path.join(IDENTITY), identity(plan));
        std::fs::create_dir_all(path)
            .map_err(|cause| Error::Input(format!("cannot make the folder {}: {cause}", path.display())))?;
        // Shards that start together all try this, and those that find another at it wait for its file.
        for tries_left in (0..20).rev() {
            let taken = MERGED.into_iter().chain(["runs"]).find(|name| path.join(name).exists());
            if file.exists() {
                break;
            }
            if let Some(name) = taken {
                refuse!("{} already has {name}, which is not this sweep's. Choose another folder", path.display());
            }
            match output::write_text(&file, &format!("{ours:#}\n")) {
                Err(error) if tries_left == 0 => refuse!("{error}"),
                Err(_) => std::thread::sleep(Duration::from_millis(50)),
                Ok(()) => {}
            }
        }
        let theirs: Value = serde_json::from_slice(&crate::io::input::read_bytes(&file, 1 << 28)?)
            .map_err(|cause| Error::in_file(&file, cause))?;
        match ours.as_object().into_iter().flatten().find(|(key, value)| theirs[key] != **value) {
            Some((key, _)) => refuse!(
                "{} belongs to a different sweep: `{key}` differs in {IDENTITY}. Choose another folder",
                path.display()
            ),
            None => Ok(Self(path.to_owned())),
        }
    }

    pub fn path_of(&self, run: u64) -> PathBuf {
        self.0.join(format!("runs/{}/{run}.txt", run / RUNS_IN_A_FOLDER))
    }

    pub fn has(&self, run: u64) -> bool {
        self.path_of(run).exists()
    }

    /// Keeps what `write` writes only if it returns true, so a run's file is either whole or missing.
    pub fn store(&self, run: u64, write: impl FnOnce(&mut dyn Write, &Path) -> Result<bool>) -> Result<bool> {
        let path = self.path_of(run);
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(Error::writing(&path))?;
        let mut file = Replacement::create(&path)?;
        if write(&mut file, &path)? { file.commit().map(|()| true) } else { Ok(false) }
    }
}
