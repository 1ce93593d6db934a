//! A sweep file, checked, and the runs that it stands for.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use toml::de::DeValue;

use crate::error::refuse;
use crate::experiment::many::derived_seed;
use crate::io::scenario_file::{Document, plain, whole_number};
use crate::io::table::Datum;
use crate::io::{input, table};
use crate::model::{Registry, Scenario};
use crate::sim::Simulation;
use crate::{Error, Result, text};

const MOST_COMBINATIONS: u64 = 100_000;
const MOST_RUNS: u64 = 10_000_000;
/// Under MPI, a run's rows travel as one message.
const MOST_ROWS: u64 = 1_000_000;

/// A setting with the values that it takes.
pub struct Varied {
    pub name: String,
    pub values: Vec<String>,
}

pub struct Plan {
    pub base: Scenario,
    pub ticks: u64,
    pub every: NonZeroU64,
    pub replicates: u64,
    pub varied: Vec<Varied>,
    /// The names of the statistics, starting with `tick`.
    pub columns: Vec<&'static str>,
    pub largest: Scenario,
    /// Of every combination as it was read, so that a change in a file that it names makes a different sweep.
    pub checksum: u32,
    folder: PathBuf,
}

fn vary(scenario: Scenario, name: &str, value: &str, folder: &Path) -> Result<Scenario> {
    Ok(match name {
        "size" => scenario.with_size(value.parse()?),
        "edges" => scenario.with_edges(value.parse()?),
        _ => {
            let mut scenario = scenario;
            scenario.set_from(folder, name, value)?;
            scenario
        }
    })
}

impl Plan {
    pub fn read(registry: &Registry, path: &Path) -> Result<Self> {
        Self::parse(registry, &input::read_text(input::open(path)?, path)?, path).map_err(|error| error.of_file(path))
    }

    /// Paths in it count from beside `path`.
    pub fn parse(registry: &Registry, text: &str, path: &Path) -> Result<Self> {
        let document = &Document::parse(text, path)?;
        let base = document.scenario(registry, &["ticks", "every", "replicates", "vary"])?;
        let number = |name: &str, least: u64, most: u64| {
            document.value(name, |given| match whole_number(name, given) {
                Ok(number) if (least..=most).contains(&number) => Ok(number),
                _ => refuse!(
                    "{name} must be a whole number from {least} to {}, not {}",
                    text::grouped(most),
                    text::quoted(given)
                ),
            })
        };
        let Some(ticks) = number("ticks", 0, Simulation::LAST_TICK / 2)? else {
            refuse!("a sweep file needs a line such as `ticks = 1000`")
        };
        let every = number("every", 1, Simulation::LAST_TICK)?.unwrap_or(ticks / 100);
        let mut plan = Self {
            ticks,
            every: NonZeroU64::new(every).unwrap_or(NonZeroU64::MIN),
            replicates: number("replicates", 1, MOST_RUNS)?.unwrap_or(1),
            varied: Vec::new(),
            columns: Vec::new(),
            largest: base.sized_for(ticks)?,
            checksum: 0,
            folder: document.folder.to_owned(),
            base,
        };
        let mut entries = document.section("vary")?;
        entries.sort_by_key(|(key, _)| key.span().start);
        plan.varied = entries
            .into_iter()
            .map(|entry| document.at(entry, |name, values| plan.read_varied(name, values)))
            .collect::<Result<_>>()?;
        plan.check_combinations().map(|()| plan)
    }

    fn read_varied(&self, name: &str, values: &DeValue<'_>) -> Result<Varied> {
        let names: Vec<&str> =
            self.base.parameters.iter().map(|(parameter, _)| parameter.name).chain(["size", "edges"]).collect();
        let name = names[text::choose("setting to vary", name, &names)?];
        let Some(values) = values.as_array().filter(|values| !values.is_empty()) else {
            refuse!("{name} takes a list of one value or more, in square brackets")
        };
        let mut spelt = Vec::new();
        for value in values.iter() {
            let given = plain(name, value.get_ref())?;
            let scenario = vary(self.base.clone(), name, &given, &self.folder)?;
            // A short value goes into the results in its usual spelling, so that `1e-3` and `0.001` are one group.
            let is_plain = |usual: &String| text::same_name(&given, usual) || given.parse::<f64>().is_ok();
            let value = scenario.parameter(name).filter(is_plain).unwrap_or(given);
            if spelt.contains(&value) {
                refuse!("{name} has the value {} twice. Use `replicates` to repeat runs", text::quoted(&value));
            }
            spelt.push(value);
            if spelt.len() as u64 > MOST_COMBINATIONS / 10 {
                refuse!("{name} has more than {} values", text::grouped(MOST_COMBINATIONS / 10));
            }
        }
        Ok(Varied { name: name.to_owned(), values: spelt })
    }

    fn check_combinations(&mut self) -> Result<()> {
        if self.combinations() > MOST_COMBINATIONS || self.runs() > MOST_RUNS || self.ticks / self.every > MOST_ROWS {
            let [combinations, runs, rows] = [MOST_COMBINATIONS, MOST_RUNS, MOST_ROWS].map(text::grouped);
            refuse!("a sweep may have up to {combinations} combinations, {runs} runs, and {rows} rows in a run");
        }
        let mut checksum = crc32fast::Hasher::new();
        for combination in 0..self.combinations() {
            let within = |error| Error::Input(format!("with {}: {error}", self.label(combination)));
            let scenario = self.scenario_of(combination * self.replicates).and_then(|it| it.check().map(|()| it));
            let scenario = if self.varied.is_empty() { scenario? } else { scenario.map_err(within)? };
            let columns = table::columns_by_tick(scenario.columns());
            if combination > 0 && columns != self.columns {
                return Err(within(Error::Input(
                    "the statistics have other columns, so they cannot share a table".to_owned(),
                )));
            }
            checksum.update(scenario.to_toml().as_bytes());
            self.columns = columns;
            if combination == 0 || scenario.size().area() > self.largest.size().area() {
                self.largest = scenario;
            }
        }
        self.checksum = checksum.finalize();
        Ok(())
    }

    pub fn combinations(&self) -> u64 {
        self.varied.iter().fold(1, |count, varied| count.saturating_mul(varied.values.len() as u64))
    }

    pub fn runs(&self) -> u64 {
        self.combinations().saturating_mul(self.replicates)
    }

    /// The last setting changes fastest.
    pub fn values(&self, mut combination: u64) -> Vec<&str> {
        let mut values = Vec::new();
        for varied in self.varied.iter().rev() {
            values.insert(0, varied.values[(combination % varied.values.len() as u64) as usize].as_str());
            combination /= varied.values.len() as u64;
        }
        values
    }

    pub fn label(&self, combination: u64) -> String {
        let settings = self
            .varied
            .iter()
            .zip(self.values(combination))
            .map(|(varied, value)| format!("{} = {value}", varied.name));
        settings.collect::<Vec<_>>().join(", ")
    }

    /// The names in the table of results. A setting may share its name with a statistic, and then gains `set_`.
    pub fn result_columns(&self) -> Vec<String> {
        let heading = |Varied { name, .. }: &Varied| {
            if self.columns.contains(&&**name) { format!("set_{name}") } else { name.clone() }
        };
        let statistics = self.columns.iter().map(|name| (*name).to_owned());
        ["run", "seed"]
            .map(str::to_owned)
            .into_iter()
            .chain(self.varied.iter().map(heading))
            .chain(statistics)
            .collect()
    }

    /// What each of a run's rows starts with there.
    pub fn labels_of(&self, run: u64) -> Vec<Datum> {
        let settings = self.values(run / self.replicates).into_iter().map(Datum::text);
        [run, self.seed_of(run)].map(Datum::Count).into_iter().chain(settings).collect()
    }

    /// A file with no seed has seed 0, since shards and restarts must agree on it.
    pub fn seed_of(&self, run: u64) -> u64 {
        derived_seed(self.base.seed().unwrap_or(0), run)
    }

    /// A combination's replicates have consecutive numbers.
    pub fn scenario_of(&self, run: u64) -> Result<Scenario> {
        let mut settings = self.varied.iter().zip(self.values(run / self.replicates));
        let scenario = settings.try_fold(self.base.clone(), |scenario, (varied, value)| {
            vary(scenario, &varied.name, value, &self.folder)
        })?;
        scenario.with_seed(self.seed_of(run)).sized_for(self.ticks)
    }
}
