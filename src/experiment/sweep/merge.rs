//! Joining the runs' files, in order and a line at a time.

use std::io::{BufReader, Seek, SeekFrom, Write};
use std::path::PathBuf;

use serde_json::json;

use super::plot::TimeCourses;
use super::{Folder, Plan, Receipt, folder, identity};
use crate::experiment::Watcher;
use crate::experiment::outputs::OutputSpec;
use crate::files::input;
use crate::files::output::Output;
use crate::io::table::{self, Datum};
use crate::{Error, Result};

/// A larger map is only named in each run's scenario. The sweep's own has it whole.
const LONGEST_ATTACHMENT: usize = 16 << 10;

impl Folder {
    /// Writes the table, the manifest and the plot from the runs that there are. Returns their paths, or `None` if
    /// `watcher` stopped it while another process was doing the same.
    pub fn merge(&self, plan: &Plan, watcher: &dyn Watcher) -> Result<Option<Vec<PathBuf>>> {
        let paths: Vec<_> = folder::merged_names(plan).into_iter().map(|name| self.0.join(name)).collect();
        let hold = |path: &PathBuf| folder::wait_for(path, || !watcher.wants_to_stop()).transpose();
        let Some(outputs) = paths.iter().map(hold).collect::<Option<Result<Vec<_>>>>().transpose()? else {
            return Ok(None);
        };
        let mut results = outputs[0].replacement()?;
        let mut manifest = outputs[1].replacement()?;
        let mut plot = TimeCourses::new(plan);
        let mut add_line = |line: std::io::Result<Vec<u8>>| {
            line.and_then(|line| results.write_all(&line)).map_err(Error::writing(&paths[0]))
        };
        add_line(table::heading(&plan.labelled(&plan.columns)))?;
        let (version, sweep) = (json!(env!("CARGO_PKG_VERSION")), identity::of(plan)?);
        write!(manifest, "{{\n\"version\": {version},\n\"sweep\": {sweep},\n\"runs\": [")
            .map_err(Error::writing(&paths[1]))?;

        for run in 0..plan.runs() {
            let (combination, seed) = (run / plan.replicates, plan.seed_of(run));
            let labels = plan.labels_of(run);
            let finished = self.has(run);
            let scenario = plan.scenario_of(run).toml_with(|_| true, LONGEST_ATTACHMENT);
            let mut entry = json!({ "run": run, "seed": seed, "scenario": scenario, "finished": finished });
            if finished {
                let receipt = self.read_run(run, plan, |position, row| {
                    plot.add(combination, position, row);
                    add_line(table::line(labels.iter().chain(row)))
                })?;
                let Receipt { version, backend, device, digest } = receipt;
                (entry["version"], entry["backend"], entry["device"], entry["digest"]) =
                    (version.into(), backend.into(), device.into(), digest.into());
            }
            write!(manifest, "{}\n{entry}", if run == 0 { "" } else { "," }).map_err(Error::writing(&paths[1]))?;
        }
        writeln!(manifest, "\n]\n}}").map_err(Error::writing(&paths[1]))?;
        results.commit().and_then(|()| manifest.commit())?;
        let mut series = plan.outputs.iter().filter(|spec| spec.is_series).zip(&outputs[3..]);
        series.try_for_each(|(spec, output)| self.merge_series(plan, spec, output))?;
        outputs[2].write_text(&plot.svg()).map(|()| Some(paths))
    }

    /// Puts each run's labels before its rows.
    fn merge_series(&self, plan: &Plan, spec: &OutputSpec, output: &Output) -> Result<()> {
        output.write(|file, merged| {
            for (run, position) in (0..plan.runs()).filter(|run| self.has(*run)).zip(0u64..) {
                let (path, labels) = (self.path_of_kept(run, spec), plan.labels_of(run));
                for (record, number) in table::reader(input::open(&path)?).into_records().zip(0u64..) {
                    let record = record.map_err(|cause| Error::in_file(&path, cause))?;
                    let line = match (number, position) {
                        (0, 0) => table::heading(&plan.labelled(&Vec::from_iter(&record))),
                        (0, _) => continue,
                        _ => table::line(labels.iter().chain(&Vec::from_iter(record.iter().map(Datum::text)))),
                    };
                    line.and_then(|line| file.write_all(&line)).map_err(Error::writing(merged))?;
                }
            }
            Ok(())
        })
    }

    /// Shows `visit` each row with its position.
    fn read_run(&self, run: u64, plan: &Plan, mut visit: impl FnMut(u64, &[Datum]) -> Result<()>) -> Result<Receipt> {
        let path = self.path_of(run);
        let mut rows = table::reader(input::open(&path)?);
        let mut record = csv::ByteRecord::new();
        let mut rows_end = 0;
        for position in 0.. {
            let row = rows.read_byte_record(&mut record).is_ok_and(|found| found).then(|| table::figures(&record));
            let Some(row) = row.flatten().filter(|row| row.len() == plan.columns.len()) else { break };
            visit(position, &row)?;
            rows_end = rows.position().byte();
        }
        let mut rest = BufReader::new(rows.into_inner());
        if let Ok(Ok(receipt)) = rest.seek(SeekFrom::Start(rows_end)).map(|_| serde_json::from_reader(rest)) {
            return Ok(receipt);
        }
        Err(Error::in_file(&path, "this run's file is damaged. Delete it, and the sweep will do the run again"))
    }
}
