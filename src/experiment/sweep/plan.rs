//! A sweep file, checked, and the runs that it stands for.

use std::collections::BTreeSet;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use toml::de::DeValue;

use super::task::keepsakes;
use super::{Folder, Task};
use crate::error::refuse;
use crate::experiment::many::derived_seed;
use crate::experiment::{Keeper, Keepsake, Source};
use crate::io::scenario_file::{Document, plain, whole_number};
use crate::io::table::Datum;
use crate::io::{input, table};
use crate::model::{Assignment, Attachment, Registry, Scenario, Whence, Zone};
use crate::sim::Simulation;
use crate::world::{Edges, Fingerprint, Size};
use crate::{Error, Result, text};

const KEYS: [&str; 7] = ["source", "ticks", "every", "replicates", "paired_seeds", "outputs", "vary"];
const MOST_COMBINATIONS: u64 = 100_000;
const MOST_RUNS: u64 = 10_000_000;
/// Under MPI, a run's rows travel as one message.
const MOST_ROWS: u64 = 1_000_000;

/// A setting with the values that it takes.
pub struct Varied {
    pub name: String,
    /// As the results spell them.
    pub values: Vec<String>,
    changes: Vec<Change>,
}

impl Varied {
    /// Of what each value holds, so that a change in a file that it names makes a different sweep.
    pub fn fingerprints(&self) -> impl Iterator<Item = Fingerprint> {
        self.assignments().map(|assignment| assignment.value.fingerprint())
    }

    fn assignments(&self) -> impl Iterator<Item = &Assignment> {
        self.changes.iter().filter_map(|change| if let Change::Parameter(it) = change { Some(it) } else { None })
    }
}

/// One of those values, with any file already read.
enum Change {
    Size(Size),
    Edges(Edges),
    Parameter(Assignment),
}

impl Change {
    fn made_to(&self, mut scenario: Scenario) -> Scenario {
        match self {
            Self::Size(size) => scenario.with_size(*size),
            Self::Edges(edges) => scenario.with_edges(*edges),
            Self::Parameter(assignment) => {
                scenario.assign(assignment);
                scenario
            }
        }
    }
}

pub struct Plan {
    pub base: Scenario,
    /// What the runs start from, where that is more than a scenario.
    pub source: Option<Source>,
    pub ticks: u64,
    pub every: NonZeroU64,
    pub replicates: u64,
    /// Whether every combination has the same seeds.
    pub pairs_seeds: bool,
    pub varied: Vec<Varied>,
    pub outputs: Vec<Keepsake>,
    keeper: Option<&'static dyn Keeper>,
    /// The names of the statistics, starting with `tick`.
    pub columns: Vec<&'static str>,
    pub largest: Scenario,
    /// The sweep file.
    path: PathBuf,
}

impl Plan {
    pub fn read(registry: &Registry, keepers: Option<&[&'static dyn Keeper]>, path: &Path) -> Result<Self> {
        Self::parse(registry, keepers, &input::read_text(input::open(path)?, path, "a sweep file")?, path)
            .map_err(|error| error.of_file(path))
    }

    /// Paths in it count from beside `path`. `keepers` is `None` for a sweep with no folder.
    pub fn parse(
        registry: &Registry,
        keepers: Option<&[&'static dyn Keeper]>,
        text: &str,
        path: &Path,
    ) -> Result<Self> {
        Self::of(registry, keepers, &Document::parse(text, path)?, path)
    }

    pub fn of(
        registry: &Registry,
        keepers: Option<&[&'static dyn Keeper]>,
        document: &Document<'_>,
        path: &Path,
    ) -> Result<Self> {
        let open = |given: &str| {
            Source::named(registry, given).or_else(|_| Source::from_file(registry, &document.whence.folder.join(given)))
        };
        let source = document.value("source", open)?;
        let base = match &source {
            Some(source) => document.laid_over(source.scenario.clone(), &KEYS)?,
            None => document.scenario(registry, &KEYS)?,
        };
        let keeper = keepers.into_iter().flatten().copied().find(|keeper| keeper.model() == base.model());
        let read_outputs = |given: &str| match keepers {
            Some(_) => outputs(given, keeper),
            None => refuse!("outputs need a folder, which only the command `sweep` has"),
        };
        let switch = |given: &str| Ok(text::choose("value of paired_seeds", given, &["false", "true"])? == 1);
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
            pairs_seeds: document.value("paired_seeds", switch)?.unwrap_or(false),
            varied: Vec::new(),
            outputs: document.value("outputs", read_outputs)?.unwrap_or_default(),
            keeper,
            source,
            columns: Vec::new(),
            largest: base.sized_for(ticks)?,
            path: path.to_owned(),
            base,
        };
        let mut entries = document.section("vary")?;
        entries.sort_by_key(|(_, (key, _))| key.span().start);
        plan.varied = entries
            .into_iter()
            .map(|(name, entry)| document.at(entry, |_, values| plan.read_varied(&name, values, &document.whence)))
            .collect::<Result<_>>()?;
        plan.check_combinations().map(|()| plan)
    }

    fn read_varied(&self, name: &str, values: &DeValue<'_>, whence: &Whence) -> Result<Varied> {
        let names: Vec<&str> =
            self.base.parameters.iter().map(|(parameter, _)| parameter.name).chain(["size", "edges"]).collect();
        let name = &match Zone::split(name)? {
            (Some(_), _) => self.base.parameters.slot(name)?.to_string(),
            _ => names[text::choose("setting to vary", name, &names)?].to_owned(),
        };
        let Some(values) = values.as_array().filter(|values| !values.is_empty()) else {
            refuse!("{name} takes a list of one value or more, in square brackets")
        };
        let mut spelt = Vec::new();
        let mut changes = Vec::new();
        for value in values.iter() {
            let given = plain(name, value.get_ref())?;
            let change = changes.push_mut(match &**name {
                "size" => Change::Size(given.parse()?),
                "edges" => Change::Edges(given.parse()?),
                _ => Change::Parameter(self.base.parameters.read(name, &given, whence)?),
            });
            let scenario = change.made_to(self.base.clone());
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
        Ok(Varied { name: name.to_owned(), values: spelt, changes })
    }

    fn check_combinations(&mut self) -> Result<()> {
        if self.combinations() > MOST_COMBINATIONS || self.runs() > MOST_RUNS || self.ticks / self.every > MOST_ROWS {
            let [combinations, runs, rows] = [MOST_COMBINATIONS, MOST_RUNS, MOST_ROWS].map(text::grouped);
            refuse!("a sweep may have up to {combinations} combinations, {runs} runs, and {rows} rows in a run");
        }
        for combination in 0..self.combinations() {
            let within = |error| Error::Input(format!("with {}: {error}", self.label(combination)));
            let scenario =
                self.source_of(combination * self.replicates).and_then(|it| it.check().map(|()| it.scenario));
            let scenario = if self.varied.is_empty() { scenario? } else { scenario.map_err(within)? };
            let columns = table::columns_by_tick(scenario.columns());
            if combination > 0 && columns != self.columns {
                return Err(within(Error::Input(
                    "the statistics have other columns, so they cannot share a table".to_owned(),
                )));
            }
            self.columns = columns;
            if combination == 0 || scenario.size().area() > self.largest.size().area() {
                self.largest = scenario;
            }
        }
        Ok(())
    }

    /// For a sweep that version 1 began, so that its other runs are done in the same way.
    pub fn read_by_first_edition(&mut self) -> Result<()> {
        let find = |file: &Attachment| Some(PathBuf::from(&*file.name));
        for change in self.varied.iter_mut().flat_map(|varied| &mut varied.changes) {
            if let Change::Parameter(read) = change
                && let Some(again) = read.slot.parameter.read_by_first_edition(&read.value, find)?
            {
                *read = again;
            }
        }
        self.base.read_by_first_edition(find)
    }

    /// A CRC-32 of what `describe` says of each combination.
    pub fn checksum(&self, describe: impl Fn(&Scenario) -> String) -> Result<u32> {
        let mut checksum = crc32fast::Hasher::new();
        for combination in 0..self.combinations() {
            checksum.update(describe(&self.scenario_of(combination * self.replicates)?).as_bytes());
        }
        Ok(checksum.finalize())
    }

    fn assignments(&self) -> impl Iterator<Item = &Assignment> {
        self.varied.iter().flat_map(Varied::assignments)
    }

    /// Every file that was read.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        let varied = self.assignments().flat_map(|assignment| &assignment.remarks.files);
        let source = self.source.iter().flat_map(|source| &source.path);
        self.base.inputs.iter().chain(varied).chain(source).chain([&self.path]).map(PathBuf::as_path)
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let varied = self.assignments().flat_map(|assignment| &assignment.remarks.warnings);
        BTreeSet::from_iter(self.largest.doubts().into_iter().chain(varied.cloned())).into_iter()
    }

    pub fn combinations(&self) -> u64 {
        self.varied.iter().fold(1, |count, varied| count.saturating_mul(varied.values.len() as u64))
    }

    pub fn runs(&self) -> u64 {
        self.combinations().saturating_mul(self.replicates)
    }

    /// Each setting with the position of its value. The last setting changes fastest.
    fn choices(&self, mut combination: u64) -> Vec<(&Varied, usize)> {
        let mut choices = Vec::new();
        for varied in self.varied.iter().rev() {
            choices.insert(0, (varied, (combination % varied.values.len() as u64) as usize));
            combination /= varied.values.len() as u64;
        }
        choices
    }

    pub fn values(&self, combination: u64) -> Vec<&str> {
        self.choices(combination).into_iter().map(|(varied, position)| varied.values[position].as_str()).collect()
    }

    pub fn label(&self, combination: u64) -> String {
        let settings = self
            .varied
            .iter()
            .zip(self.values(combination))
            .map(|(varied, value)| format!("{} = {value}", varied.name));
        settings.collect::<Vec<_>>().join(", ")
    }

    /// The names in a table of all runs' `columns`. A setting may share its name with one, and then gains `set_`.
    pub fn labelled(&self, columns: &[&str]) -> Vec<String> {
        let heading = |Varied { name, .. }: &Varied| {
            if columns.contains(&&**name) { format!("set_{name}") } else { name.clone() }
        };
        let statistics = columns.iter().map(|name| (*name).to_owned());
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
        derived_seed(self.base.seed().unwrap_or(0), if self.pairs_seeds { run % self.replicates } else { run })
    }

    /// A combination's replicates have consecutive numbers.
    pub fn scenario_of(&self, run: u64) -> Result<Scenario> {
        let changes = self.choices(run / self.replicates).into_iter().map(|(varied, at)| &varied.changes[at]);
        let scenario = changes.fold(self.base.clone(), |scenario, change| change.made_to(scenario));
        scenario.with_seed(self.seed_of(run)).sized_for(self.ticks)
    }

    fn source_of(&self, run: u64) -> Result<Source> {
        let scenario = self.scenario_of(run)?;
        let Some(mut source) = self.source.clone() else { return Ok(scenario.into()) };
        source.scenario = scenario;
        Ok(source.reseeded(self.seed_of(run)))
    }

    pub fn task(&self, run: u64, folder: Option<&Folder>) -> Result<Task> {
        let file = |keepsake: &Keepsake| Some((*keepsake, folder?.path_of_kept(run, keepsake)));
        let files = self.outputs.iter().filter_map(file).collect();
        Ok(Task { source: self.source_of(run)?, ticks: self.ticks, every: self.every, files, keeper: self.keeper })
    }
}

/// In the model's order, whatever the file's.
fn outputs(given: &str, keeper: Option<&dyn Keeper>) -> Result<Vec<Keepsake>> {
    let known = keepsakes(keeper);
    let names: Vec<&str> = known.iter().map(|keepsake| keepsake.name).collect();
    let wanted = given.split([';', ',']).filter(|name| !name.trim().is_empty());
    let chosen: BTreeSet<usize> =
        wanted.map(|name| text::choose("output", name.trim(), &names)).collect::<Result<_>>()?;
    Ok(chosen.into_iter().map(|index| known[index]).collect())
}
