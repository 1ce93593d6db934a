//! Reading scenario files.

use std::path::Path;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use crate::error::{Position, refuse};
use crate::model::{Raster, Registry, Scenario, Whence};
use crate::{Error, Result, text};

const KEYS: [&str; 7] = ["model", "size", "edges", "seed", "horizon", "parameters", "attached"];

pub type Entry<'a> = (&'a Spanned<DeString<'a>>, &'a Spanned<DeValue<'a>>);

/// A TOML file whose errors name their lines.
pub struct Document<'a> {
    text: &'a str,
    pub whence: Whence,
    table: DeTable<'a>,
}

impl<'a> Document<'a> {
    /// Paths in it count from beside `path`.
    pub fn parse(text: &'a str, path: &Path) -> Result<Self> {
        let table = DeTable::parse(text).map_err(|error| {
            let number = line_number(text, error.span().map_or(0, |span| span.start));
            let line = text::quoted(text.lines().nth(number - 1).unwrap_or_default().trim());
            Error::on_line(number, format!("{line} is not valid TOML: {}", error.message().trim()))
        })?;
        let mut this = Self { text, whence: Whence::default(), table: table.into_inner() };
        let unpack = |name: &str, value: &DeValue<'_>| {
            Ok((name.to_owned(), Arc::new(Raster::from_spelling(&plain(name, value)?)?)))
        };
        let attached =
            this.section("attached")?.into_iter().map(|entry| this.at(entry, unpack)).collect::<Result<_>>()?;
        this.whence = Whence { folder: path.parent().unwrap_or(path).to_owned(), attached, is_record: false };
        Ok(this)
    }

    /// Adds the line of `entry` to any error from `read`.
    pub fn at<T>(&self, (key, value): Entry<'_>, read: impl FnOnce(&str, &DeValue<'_>) -> Result<T>) -> Result<T> {
        read(key.get_ref(), value.get_ref()).map_err(|error| error.of_line(line_number(self.text, key.span().start)))
    }

    pub fn entry(&self, name: &str) -> Option<Entry<'_>> {
        self.table.iter().find(|(key, _)| text::same_name(key.get_ref(), name))
    }

    /// A top-level value, read from its text by `parse`.
    pub fn value<T>(&self, name: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        self.entry(name).map(|entry| self.at(entry, |key, value| parse(&plain(key, value)?))).transpose()
    }

    /// The entries of a top-level table, which may be missing.
    pub fn section(&self, name: &str) -> Result<Vec<Entry<'_>>> {
        let Some(entry) = self.entry(name) else { return Ok(Vec::new()) };
        match entry.1.get_ref() {
            DeValue::Table(table) => self.distinct(table),
            _ => self.at(entry, |_, _| refuse!("{name} must be a table: put `[{name}]` on a line of its own")),
        }
    }

    /// TOML itself lets two keys differ only in letter case.
    fn distinct<'t>(&self, table: &'t DeTable<'t>) -> Result<Vec<Entry<'t>>> {
        let mut seen = std::collections::HashSet::new();
        match table.iter().find(|(key, _)| !seen.insert(key.get_ref().trim().to_lowercase().replace('-', "_"))) {
            Some(entry) => self.at(entry, |key, _| refuse!("{} is given twice", text::quoted(key))),
            None => Ok(table.iter().collect()),
        }
    }

    /// The scenario in a file that may also have `other_keys`.
    pub fn scenario(&self, registry: &Registry, other_keys: &[&str]) -> Result<Scenario> {
        let mut scenario =
            Scenario::of(self.value("model", |name| registry.find(name))?.unwrap_or(registry.default_model()))?;
        let keys = [&KEYS, other_keys].concat();
        for entry in self.distinct(&self.table)? {
            self.at(entry, |key, _| match text::choose("key", key, &keys) {
                Err(_) if ["vary", "replicates", "ticks"].contains(&key) => {
                    refuse!("`{key}` belongs in a sweep file, which `cellarium sweep` runs. For one run, use flags")
                }
                Err(_) if scenario.parameter(&key.to_lowercase()).is_some() => {
                    refuse!("{} is a parameter, so it belongs below a line `[parameters]`", text::quoted(key))
                }
                found => found,
            })?;
        }
        for entry in self.section("parameters")? {
            let read =
                |key: &str, value: &DeValue<'_>| match scenario.parameters.read(key, &plain(key, value)?, &self.whence)
                {
                    Err(_) if keys.contains(&key) => {
                        refuse!("`{key}` is no parameter, so it belongs above `[parameters]`")
                    }
                    outcome => outcome,
                };
            let assignment = self.at(entry, read)?;
            scenario.assign(&assignment);
            let line = Some(line_number(self.text, entry.0.span().start));
            scenario.origins.push((assignment.parameter.subject(), Position { file: None, line }));
        }
        if let Some(size) = self.value("size", str::parse)? {
            scenario = scenario.with_size(size);
        }
        scenario.grid.edges = self.value("edges", str::parse)?.unwrap_or(scenario.edges());
        scenario.seed = self.value("seed", parse_seed)?;
        scenario.horizon = self.value("horizon", |given| whole_number("horizon", given))?;
        Ok(scenario)
    }
}

fn line_number(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

/// A single value as the command line would give it, so that both are read by the same code.
pub fn plain(key: &str, value: &DeValue<'_>) -> Result<String> {
    Ok(match value {
        DeValue::String(text) => text.to_string(),
        DeValue::Float(number) => number.as_str().to_owned(),
        DeValue::Boolean(truth) => truth.to_string(),
        DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
            .map_or_else(|_| number.as_str().to_owned(), |number| number.to_string()),
        DeValue::Array(items) if !items.iter().any(|item| item.get_ref().is_array()) => {
            let separator = if items.iter().any(|item| item.get_ref().is_str()) { "; " } else { "," };
            items.iter().map(|item| plain(key, item.get_ref())).collect::<Result<Vec<_>>>()?.join(separator)
        }
        _ => refuse!("{} takes a number, a text in quotes, or a list of those", text::quoted(key)),
    })
}

pub fn whole_number(name: &str, given: &str) -> Result<u64> {
    let refusal =
        || format!("{name} must be a whole number from 0 to {}, not {}", text::grouped(u64::MAX), text::quoted(given));
    text::whole_number(given).ok_or_else(|| Error::Input(refusal()))
}

pub fn parse_seed(given: &str) -> Result<u64> {
    whole_number("seed", given)
}

pub fn parse(registry: &Registry, text: &str) -> Result<Scenario> {
    whole(registry, &Document::parse(text, Path::new(""))?)
}

/// For what a snapshot, a picture or a sweep's folder says of itself. It opens no map.
pub fn parse_record(registry: &Registry, text: &str) -> Result<Scenario> {
    let mut document = Document::parse(text, Path::new(""))?;
    document.whence.is_record = true;
    whole(registry, &document)
}

fn whole(registry: &Registry, document: &Document<'_>) -> Result<Scenario> {
    if document.table.is_empty() {
        refuse!("there is no scenario in it: it has no settings at all");
    }
    document.scenario(registry, &[])
}
