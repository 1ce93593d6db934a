//! The table of a model's own outputs. The flags of `run` and the `outputs` of a sweep are both made from it.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use super::run::{OutputFile, OutputWriter, Series, WriterKind};
use crate::files::paths::Content;
use crate::model::{Named, Scenario};
use crate::{Result, text};

/// A model's part in the [`Registry`](crate::Registry).
pub struct OutputTable {
    pub files: &'static [OutputSpec],
    pub options: &'static [OutputOption],
    /// Makes whatever writes the files of a request.
    pub writers: fn(&OutputRequest) -> Result<Vec<OutputWriter>>,
}

/// One kind of file.
#[derive(Debug, PartialEq)]
pub struct OutputSpec {
    /// As a sweep's `outputs` lists it.
    pub name: &'static str,
    /// In a sweep's folder, what follows the run's number and a point.
    pub ending: &'static str,
    /// Whether it has rows by tick, so that a sweep joins those of all runs into one table.
    pub is_series: bool,
    /// `None` for one that `run` gets through another's flag.
    pub flag: Option<Flag>,
}

#[derive(Debug, PartialEq)]
pub struct Flag {
    /// With its dashes.
    pub name: &'static str,
    pub value_name: &'static str,
    pub help: &'static str,
    pub is_repeatable: bool,
}

/// A flag of `run` that changes how files are written. A sweep leaves each at its default.
pub struct OutputOption {
    /// With its dashes.
    pub flag: &'static str,
    pub help: &'static str,
    pub value: OptionValue,
    /// It needs one of these flags.
    pub goes_with: &'static [&'static str],
}

pub enum OptionValue {
    Switch,
    /// A whole number from 1, under this name in the help.
    Positive(&'static str),
    /// The first is the default.
    Choice(&'static [Named]),
}

/// The files that a run is to write.
pub struct OutputRequest {
    pub files: Vec<(&'static OutputSpec, PathBuf)>,
    /// The options that were given, by flag. Their values have been checked.
    pub options: BTreeMap<&'static str, String>,
    /// The run's ticks between rows.
    pub every: NonZeroU64,
}

/// Every model's sweeps can keep these two. `run` has flags of its own for them, which do more.
pub const SNAPSHOT: OutputSpec = OutputSpec::new("snapshot", "cells");
pub const PNG: OutputSpec = OutputSpec::new("png", "png");

impl OutputSpec {
    pub const fn new(name: &'static str, ending: &'static str) -> Self {
        Self { name, ending, is_series: false, flag: None }
    }

    pub const fn with_flag(mut self, name: &'static str, value_name: &'static str, help: &'static str) -> Self {
        self.flag = Some(Flag { name, value_name, help, is_repeatable: false });
        self
    }

    pub const fn repeatable(mut self) -> Self {
        if let Some(flag) = &mut self.flag {
            flag.is_repeatable = true;
        }
        self
    }

    pub const fn series(mut self) -> Self {
        self.is_series = true;
        self
    }

    /// What messages call it.
    pub fn label(&self) -> &'static str {
        self.flag.as_ref().map_or(self.name, |flag| flag.name)
    }

    /// `content` is `None` where the file's name has chosen the format.
    pub fn at(&self, path: PathBuf, content: Option<Content>) -> OutputFile {
        OutputFile { flag: self.label(), path, content }
    }

    pub fn rows_at(&self, path: &Path, series: Series) -> OutputWriter {
        OutputWriter { files: vec![self.at(path.to_owned(), Some(Content::CSV))], kind: WriterKind::Rows(series) }
    }
}

impl OutputRequest {
    pub fn option(&self, option: &OutputOption) -> Option<&str> {
        self.options.get(option.flag).map(String::as_str)
    }

    pub fn positive(&self, option: &OutputOption) -> Option<NonZeroU64> {
        NonZeroU64::new(text::whole_number(self.option(option)?)?)
    }
}

impl OutputTable {
    /// All that a sweep can keep of each run.
    pub fn of_sweeps(&self) -> impl Iterator<Item = &'static OutputSpec> + use<> {
        [&SNAPSHOT, &PNG].into_iter().chain(self.files)
    }

    /// The table by tick that is called `name`: the statistics, or one that a flag of that name writes.
    pub fn series(&self, name: &str, scenario: &Scenario) -> Result<Series> {
        let specs = Vec::from_iter(self.files.iter().filter(|spec| spec.is_series));
        let names = Vec::from_iter(["statistics"].into_iter().chain(specs.iter().map(|spec| spec.name)));
        let chosen = text::choose("table", name, &names).or_else(|unknown| scenario.heredity().and(Err(unknown)))?;
        let chosen = chosen.checked_sub(1);
        let files = Vec::from_iter(chosen.map(|position| (specs[position], PathBuf::new())));
        let writers = (self.writers)(&OutputRequest { files, options: BTreeMap::new(), every: NonZeroU64::MIN })?;
        let found = writers.into_iter().find_map(|writer| match writer.kind {
            WriterKind::Rows(series) => Some(series),
            WriterKind::Files(_) => None,
        });
        Ok(found.unwrap_or_else(|| Series::of_statistics(scenario)))
    }

    pub fn find(&self, name: &str) -> Option<&'static OutputSpec> {
        self.of_sweeps().find(|spec| spec.name == name)
    }
}
