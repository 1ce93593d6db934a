//! A sweep for callers of the library, with no folder.

use std::path::Path;

use serde_json::{Map, json};

use super::{Destination, Plan};
use crate::Result;
use crate::exec::Options;
use crate::experiment::many::{Lane, Partial, Runs, by_number};
use crate::experiment::{CallbackWatcher, Series, Watcher};
use crate::files::input;
use crate::io::table::{Datum, Table};
use crate::model::Registry;
use crate::sim::Progress;

/// Every combination of some settings, many times over.
///
/// ```
/// use cellarium::{Options, Sweep};
///
/// let sweep = Sweep::from_toml("size = 32\nticks = 50\nevery = 25\nreplicates = 3\n[vary]\nedges = ['torus', 'walls']")?;
/// let results = sweep.run(&Options::default(), |_progress| true)?;
/// assert_eq!(results.rows().len(), 2 * 3 * 3);
/// # Ok::<(), cellarium::Error>(())
/// ```
pub struct Sweep(Plan);

impl Registry {
    /// Reads the text of a sweep file.
    ///
    /// # Errors
    /// With the line, or the combination, of whatever is wrong in it.
    pub fn sweep_from_toml(&self, text: &str) -> Result<Sweep> {
        let decoded = input::decode(text.as_bytes());
        Plan::parse(self, Destination::Memory, decoded.as_deref().unwrap_or(text), Path::new("")).map(Sweep)
    }
}

impl Sweep {
    /// The number of runs, which is its combinations times its replicates.
    pub fn runs(&self) -> u64 {
        self.0.runs()
    }

    /// Does all the runs, several at a time, and returns what the command line writes as `results.csv`.
    ///
    /// # Errors
    /// The first that any run had, or [`Error::Cancelled`](crate::Error) if `carry_on`, which is asked about ten
    /// times a second, says no.
    pub fn run(&self, options: &Options, carry_on: impl FnMut(Progress) -> bool) -> Result<Table> {
        let statistics = Series::of_statistics(&self.0.largest);
        self.0.table(&statistics, options, &mut CallbackWatcher::new(carry_on)).and_then(Partial::whole)
    }
}

impl Plan {
    /// What it takes to do the sweep again: its scenario's text, and its own keys.
    pub fn methods(&self) -> Result<serde_json::Value> {
        let seed = self.base.seed().unwrap_or(0);
        let mut source = self.source.clone().unwrap_or_else(|| self.base.clone().into());
        source.scenario = self.base.clone().with_seed(seed);
        let seeds = self.seeds.iter().map(|seeds| ("seed".to_owned(), json!(seeds)));
        let vary = Map::from_iter(self.varied.iter().map(|it| (it.name.clone(), json!(it.values))).chain(seeds));
        Ok(json!({
            "scenario": source.scenario_file()?,
            "first_tick": source.tick(),
            "ticks": self.ticks,
            "every": self.every,
            "seed": seed,
            "replicates": self.replicates,
            "paired_seeds": self.pairs_seeds,
            "vary": vary,
        }))
    }

    /// Each run's rows of `series`, after its labels. A run that was stopped has those that it had reached.
    pub fn table(&self, series: &Series, options: &Options, watcher: &mut dyn Watcher) -> Result<Partial<Table>> {
        let rows_of = |run: u64, lane: &Lane<'_>| {
            let labels = self.labels_of(run);
            let mut rows: Vec<Vec<Datum>> = Vec::new();
            let keep = |row| {
                rows.push([labels.clone(), row].concat());
                Ok(())
            };
            let is_whole = self.task(run, None)?.run(lane, series, keep)?.is_some();
            Ok(Some(Partial { results: rows, is_whole }))
        };
        let runs = by_number(Runs::new(self.runs(), &self.largest), options, watcher, rows_of)?;
        let is_whole = runs.is_whole && runs.results.values().all(|run| run.is_whole);
        let rows = runs.results.into_values().flat_map(|run| run.results);
        Ok(Partial { results: Table::new(self.labelled(&series.columns), rows), is_whole })
    }
}

impl std::fmt::Debug for Sweep {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a sweep of {} in {} runs", self.0.base.model(), self.runs())
    }
}
