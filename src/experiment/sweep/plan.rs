//! A sweep file, checked, and the runs that it stands for.

use std::collections::BTreeSet;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use super::Task;
use super::vary::{self, Varied};
use crate::error::refuse;
use crate::experiment::Source;
use crate::experiment::many::derived_seed;
use crate::experiment::output_table;
use crate::experiment::outputs::{OutputSpec, OutputTable, PNG};
use crate::files::input;
use crate::io::legacy::{self, FormatVersion};
use crate::io::table::{self, Datum};
use crate::io::{Provenance, link};
use crate::model::scenario_file::{Document, whole_number};
use crate::model::{Assignment, Counting, LAST_TICK, Registry, Scenario};
use crate::{Error, Result, text};

const KEYS: [&str; 7] = ["source", "ticks", "every", "replicates", "paired_seeds", "outputs", "vary"];
const MOST_COMBINATIONS: u64 = 100_000;
const MOST_RUNS: u64 = 10_000_000;
/// Under MPI, a run's rows travel as one message.
const MOST_ROWS: u64 = 1_000_000;

/// Where a sweep puts its results.
#[derive(Clone, Copy)]
pub enum Destination {
    Folder,
    Memory,
}

pub struct Plan {
    pub base: Scenario,
    /// What the runs start from, where that is more than a scenario.
    pub source: Option<Source>,
    /// The link, if the source is one.
    #[cfg_attr(not(feature = "mpi"), allow(dead_code, reason = "it is sent to other ranks"))]
    pub link: Option<String>,
    pub ticks: u64,
    pub every: NonZeroU64,
    pub replicates: u64,
    /// Whether every combination has the same seeds.
    pub pairs_seeds: bool,
    /// If `seed` is varied, that of each replicate.
    pub seeds: Option<Vec<u64>>,
    pub varied: Vec<Varied>,
    /// The version of the folder that it fills.
    pub version: FormatVersion,
    pub outputs: Vec<&'static OutputSpec>,
    pub table: &'static OutputTable,
    /// The names of the statistics, starting with `tick`.
    pub columns: Vec<&'static str>,
    pub largest: Scenario,
    /// The sweep file.
    path: PathBuf,
}

impl Plan {
    pub fn read(registry: &Registry, destination: Destination, path: &Path) -> Result<Self> {
        Self::parse(registry, destination, &input::read_text(input::open(path)?, path, "a sweep file")?, path)
            .map_err(|error| error.of_file(path))
    }

    /// Paths in it count from beside `path`.
    pub fn parse(registry: &Registry, destination: Destination, text: &str, path: &Path) -> Result<Self> {
        Self::of(registry, destination, &Document::parse(text, path)?, path)
    }

    pub fn of(registry: &Registry, destination: Destination, document: &Document<'_>, path: &Path) -> Result<Self> {
        let open = |given: &str| match Source::named(registry, given) {
            Err(_) if link::is_one(given) => Source::from_link(registry, given),
            Err(_) => Source::from_file(registry, &document.context.folder.join(given)),
            named => named,
        };
        let source = document.value("source", open)?;
        let link = document.value("source", |given| Ok(given.to_owned()))?.filter(|given| link::is_one(given));
        let base = match &source {
            Some(source) => document.laid_over(source.scenario.clone(), &KEYS)?,
            None => document.scenario(registry, &KEYS)?,
        };
        let table = output_table(registry, base.about());
        let read_outputs = |given: &str| match destination {
            Destination::Folder => outputs(given, table),
            Destination::Memory => refuse!("outputs need a folder, which only the command `sweep` has"),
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
        let Some(ticks) = number("ticks", 0, LAST_TICK / 2)? else {
            refuse!("a sweep file needs a line such as `ticks = 1000`")
        };
        let every = number("every", 1, LAST_TICK)?.unwrap_or(ticks / 100);
        let mut plan = Self {
            ticks,
            every: NonZeroU64::new(every).unwrap_or(NonZeroU64::MIN),
            replicates: number("replicates", 1, MOST_RUNS)?.unwrap_or(1),
            pairs_seeds: document.value("paired_seeds", switch)?.unwrap_or(false),
            seeds: None,
            varied: Vec::new(),
            version: FormatVersion::Current,
            link,
            outputs: document.value("outputs", read_outputs)?.unwrap_or_default(),
            table,
            source,
            columns: Vec::new(),
            largest: base.clone(),
            path: path.to_owned(),
            base,
        };
        let mut entries = document.flat_section("vary")?;
        entries.sort_by_key(|(_, (key, _))| key.span().start);
        for (name, entry) in entries {
            document.at(entry, |_, values| {
                if !text::same_name(&name, "seed") {
                    plan.varied.push(Varied::read(&name, values, &plan.base, &document.context)?);
                } else if plan.replicates > 1 {
                    refuse!("each of these seeds is a replicate, so leave out `replicates`");
                } else {
                    plan.replicates = plan.seeds.insert(vary::read_seeds(values)?).len() as u64;
                }
                Ok(())
            })?;
        }
        plan.check_combinations().map(|()| plan)
    }

    fn check_combinations(&mut self) -> Result<()> {
        if self.combinations() > MOST_COMBINATIONS || self.runs() > MOST_RUNS || self.ticks / self.every > MOST_ROWS {
            let [combinations, runs, rows] = [MOST_COMBINATIONS, MOST_RUNS, MOST_ROWS].map(text::grouped);
            refuse!("a sweep may have up to {combinations} combinations, {runs} runs, and {rows} rows in a run");
        }
        for combination in 0..self.combinations() {
            let within = |error: Error| error.context(format_args!("with {}", self.label(combination)));
            let scenario = self.checked(combination);
            let scenario = if self.varied.is_empty() { scenario? } else { scenario.map_err(within)? };
            let columns = table::columns_by_tick(scenario.columns());
            if combination > 0 && columns != self.columns {
                return Err(within(Error::input("the statistics have other columns, so they cannot share a table")));
            }
            self.columns = columns;
            if combination == 0 || scenario.fixed_sites() > self.largest.fixed_sites() {
                self.largest = scenario;
            }
        }
        Ok(())
    }

    fn checked(&self, combination: u64) -> Result<Scenario> {
        let source = self.source_of(combination * self.replicates)?;
        source.check()?;
        let first = source.tick_of_scenario();
        source.scenario.check_events(first..source.tick() + self.ticks)?;
        let mut choices = self.choices(combination).into_iter();
        choices.try_for_each(|(varied, position)| varied.check_holds(position, &source.scenario, first))?;
        Ok(source.scenario)
    }

    /// Takes on the rules of the version that began a folder, so that the remaining runs are done in the same way.
    /// `recorded` is the folder's scenario.
    pub fn go_back_to(&mut self, version: FormatVersion, recorded: &Scenario) -> Result<()> {
        self.version = version;
        legacy::keep_former_rules(&mut self.base, recorded)?;
        legacy::keep_pattern_in_middle(&mut self.base, recorded, true);
        self.varied.iter_mut().try_for_each(|varied| varied.go_back_to(version))?;
        legacy::aim_all_as_before(&mut self.base);
        legacy::read_maps_again(&mut self.base, version)
    }

    /// The scenario of each combination's first run.
    pub fn first_replicates(&self) -> impl Iterator<Item = Scenario> {
        (0..self.combinations()).map(|combination| self.scenario_of(combination * self.replicates))
    }

    fn assignments(&self) -> impl Iterator<Item = &Assignment> {
        self.varied.iter().flat_map(Varied::assignments)
    }

    /// Every file that was read.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        let varied = self.assignments().flat_map(|assignment| &assignment.notes.files);
        let source = self.source.iter().flat_map(|source| &source.path);
        self.base.inputs.iter().chain(varied).chain(source).chain([&self.path]).map(PathBuf::as_path)
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let varied = self.assignments().flat_map(|assignment| &assignment.notes.warnings);
        let lacks_timeline = self.source.as_ref().is_some_and(|source| source.history().timeline.is_none());
        let of_pictures = (lacks_timeline && self.outputs.contains(&&PNG)).then(|| {
            format!("the pictures will show their worlds, but cannot rebuild them: {}", Provenance::NO_TIMELINE)
        });
        BTreeSet::from_iter(self.largest.find_warnings().into_iter().chain(varied.cloned()).chain(of_pictures))
            .into_iter()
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
        if let Some(seeds) = &self.seeds {
            return seeds[(run % self.replicates) as usize];
        }
        derived_seed(self.base.seed().unwrap_or(0), if self.pairs_seeds { run % self.replicates } else { run })
    }

    /// A combination's replicates have consecutive numbers.
    pub fn scenario_of(&self, run: u64) -> Scenario {
        let choices = self.choices(run / self.replicates).into_iter();
        let scenario =
            choices.fold(self.base.clone(), |scenario, (varied, position)| varied.applied(position, scenario));
        let is_begun = self.source.as_ref().is_some_and(Source::has_begun);
        let is_sized = self.version < FormatVersion::Current && !is_begun;
        let scenario = if is_sized { legacy::sized_for(scenario, self.ticks) } else { scenario };
        scenario.with_seed(self.seed_of(run))
    }

    pub fn source_of(&self, run: u64) -> Result<Source> {
        let scenario = self.scenario_of(run);
        let Some(mut source) = self.source.clone() else { return Ok(scenario.into()) };
        source.scenario = scenario;
        Ok(source.reseeded(self.seed_of(run)))
    }

    /// The run's outputs go beside `its_file`.
    pub fn task(&self, run: u64, its_file: Option<&Path>) -> Result<Task> {
        let is_present = self.version == FormatVersion::Current;
        let file = |spec: &&OutputSpec| {
            let content = self.table.find(legacy::sweep_output(spec.name, self.version))?;
            Some((content, its_file?.with_extension(spec.ending)))
        };
        Ok(Task {
            source: self.source_of(run)?,
            ticks: self.ticks,
            every: self.every,
            counting: if is_present { Counting::AllTicks } else { Counting::LastTick },
            files: self.outputs.iter().filter_map(file).collect(),
            table: self.table,
        })
    }
}

/// The outputs that `given` lists, in the order of the model's table.
fn outputs(given: &str, table: &OutputTable) -> Result<Vec<&'static OutputSpec>> {
    let known = Vec::from_iter(table.of_sweeps());
    let names: Vec<&str> = known.iter().map(|spec| spec.name).collect();
    let wanted = given.split([';', ',']).filter(|name| !name.trim().is_empty());
    let chosen: BTreeSet<usize> =
        wanted.map(|name| text::choose("output", name.trim(), &names)).collect::<Result<_>>()?;
    Ok(chosen.into_iter().map(|index| known[index]).collect())
}
