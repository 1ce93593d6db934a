//! A sweep's folder, which several processes may be filling at once.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::{Plan, RunOutcome, identity};
use crate::error::refuse;
use crate::experiment::outputs::OutputSpec;
use crate::files::output::Output;
use crate::files::{input, paths};
use crate::model::Registry;
use crate::{Error, Result};

const IDENTITY: &str = "sweep.json";
/// Cluster file systems slow down on larger folders.
const RUNS_IN_A_FOLDER: u64 = 1000;
/// Between looks at a file that another process holds.
pub const PATIENCE: Duration = Duration::from_millis(50);

/// The results, the manifest and the plot, and then a table for each series that is kept.
pub fn merged_names(plan: &Plan) -> Vec<&'static str> {
    let series = plan.outputs.iter().filter(|spec| spec.is_series).map(|spec| spec.ending);
    ["results.csv", "manifest.json", "results.svg"].into_iter().chain(series).collect()
}

pub struct Folder(pub PathBuf);

/// Holds `path` once no other process does. `None` if `carry_on` says no first.
pub fn wait_for(path: &Path, mut carry_on: impl FnMut() -> bool) -> Result<Option<Output>> {
    loop {
        match Output::try_hold(path)? {
            None if carry_on() => std::thread::sleep(PATIENCE),
            outcome => return Ok(outcome),
        }
    }
}

impl Folder {
    /// Takes a folder that is new, holds no results, or already belongs to this very sweep.
    pub fn claim(path: &Path, plan: &mut Plan, registry: &Registry) -> Result<Self> {
        let file = path.join(IDENTITY);
        let merged: Vec<_> = merged_names(plan).into_iter().map(|name| path.join(name)).collect();
        let outputs = merged.iter().chain([&file]).map(|path| ("--out", path.as_path()));
        paths::check_apart(plan.inputs().map(|path| ("an input", path)), outputs)?;
        paths::make_folder(path)?;
        // Shards that start together all try this, and those that find another at it wait for its file.
        let held = if file.exists() { Ok(None) } else { wait_for(&file, || !file.exists()) };
        if let Some(output) = held.map_err(Error::input)? {
            let taken = merged_names(plan).into_iter().chain(["runs"]).find(|name| path.join(name).exists());
            match taken {
                _ if file.exists() => {}
                Some(name) => {
                    refuse!("{} already has {name}, which is not this sweep's. Choose another folder", path.display())
                }
                None => output.write_text(&format!("{:#}\n", identity::of(plan)?))?,
            }
        }
        let recorded: Value = serde_json::from_slice(&input::read_bytes(&file, 1 << 28)?)
            .map_err(|cause| Error::in_file(&file, cause))?;
        if let Some(difference) = identity::difference(registry, plan, &recorded).map_err(|it| it.of_file(&file))? {
            refuse!(
                "{} belongs to a different sweep, by its {IDENTITY}: {difference}. Choose another folder",
                path.display()
            );
        }
        Ok(Self(path.to_owned()))
    }

    pub fn path_of(&self, run: u64) -> PathBuf {
        self.0.join(format!("runs/{}/{run}.txt", run / RUNS_IN_A_FOLDER))
    }

    pub fn path_of_kept(&self, run: u64, spec: &OutputSpec) -> PathBuf {
        self.path_of(run).with_extension(spec.ending)
    }

    pub fn has(&self, run: u64) -> bool {
        self.path_of(run).exists()
    }

    /// The file of a run that is ours to do, or else why it is not.
    pub(super) fn take(&self, run: u64) -> Result<Result<Output, RunOutcome>> {
        if self.has(run) {
            return Ok(Err(RunOutcome::DoneBefore));
        }
        let path = self.path_of(run);
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(Error::writing(&path))?;
        let output = Output::try_hold(&path)?;
        Ok(if self.has(run) { Err(RunOutcome::DoneBefore) } else { output.ok_or(RunOutcome::Taken) })
    }
}
