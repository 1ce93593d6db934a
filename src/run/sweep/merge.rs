//! Joining the runs' files, in order and a line at a time.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;

use serde_json::json;

use super::plot::Plot;
use super::{Folder, Plan, Receipt, folder};
use crate::io::output::{self, Replacement};
use crate::io::{input, table};
use crate::{Error, Result};

impl Folder {
    /// Writes the table, the manifest and the plot from the runs that there are. Returns their paths.
    pub fn merge(&self, plan: &Plan) -> Result<[PathBuf; 3]> {
        let paths = folder::MERGED.map(|name| self.0.join(name));
        let (mut results, mut manifest, mut plot) =
            (Replacement::create(&paths[0])?, Replacement::create(&paths[1])?, Plot::new(plan));
        // A setting may share its name with a statistic, as Life's density does.
        let heading = |name: &str| {
            if plan.columns.split(',').any(|column| column == name) {
                format!("set_{name},")
            } else {
                format!("{name},")
            }
        };
        let varied: String = plan.varied.iter().map(|varied| heading(&varied.name)).collect();
        writeln!(results, "run,seed,{varied}{}", plan.columns).map_err(Error::writing(&paths[0]))?;
        let (version, sweep) = (json!(env!("CARGO_PKG_VERSION")), folder::identity(plan));
        write!(manifest, "{{\n\"version\": {version},\n\"sweep\": {sweep},\n\"runs\": [")
            .map_err(Error::writing(&paths[1]))?;

        for run in 0..plan.runs() {
            let (combination, seed) = (run / plan.replicates, plan.seed_of(run));
            let settings: String =
                plan.values(combination).into_iter().map(|value| table::field(value) + ",").collect();
            let finished = self.has(run);
            let mut entry =
                json!({ "run": run, "seed": seed, "scenario": plan.scenario_of(run)?.to_toml(), "finished": finished });
            if finished {
                let receipt = self.read_run(run, plan, |position, row| {
                    plot.add(combination, position, row);
                    writeln!(results, "{run},{seed},{settings}{row}").map_err(Error::writing(&paths[0]))
                })?;
                let Receipt { version, backend, device, digest } = receipt;
                (entry["version"], entry["backend"], entry["device"], entry["digest"]) =
                    (version.into(), backend.into(), device.into(), digest.into());
            }
            write!(manifest, "{}\n{entry}", if run == 0 { "" } else { "," }).map_err(Error::writing(&paths[1]))?;
        }
        writeln!(manifest, "\n]\n}}").map_err(Error::writing(&paths[1]))?;
        results.commit().and_then(|()| manifest.commit())?;
        output::write_text(&paths[2], &plot.svg()).map(|()| paths)
    }

    fn read_run(&self, run: u64, plan: &Plan, mut visit: impl FnMut(u64, &str) -> Result<()>) -> Result<Receipt> {
        let (path, commas) = (self.path_of(run), plan.columns.matches(',').count());
        for (line, position) in BufReader::new(input::open(&path)?).lines().map_while(std::io::Result::ok).zip(0..) {
            match serde_json::from_str(&line) {
                Ok(receipt) => return Ok(receipt),
                Err(_) if line.matches(',').count() == commas => visit(position, &line)?,
                Err(_) => break,
            }
        }
        Err(Error::in_file(&path, "this run's file is damaged. Delete it, and the sweep will do the run again"))
    }
}
