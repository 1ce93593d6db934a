//! Reading scenario files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::{LoadContext, Model, Raster, Registry, Scenario, file};
use crate::error::{Position, refuse};
use crate::files::input;
use crate::{Error, Result, text};

const KEYS: [&str; 9] = ["model", "code", "size", "edges", "seed", "species", "parameters", "events", "attached"];
/// Earlier releases wrote this key beside a size that only stood for the endless plane, up to that tick.
pub const HORIZON: &str = "horizon";

pub type Entry<'a> = (&'a Spanned<DeString<'a>>, &'a Spanned<DeValue<'a>>);

/// A TOML file whose errors name their lines.
pub struct Document<'a> {
    /// Where each line starts. Empty for a text that is no file.
    lines: Vec<usize>,
    pub context: LoadContext,
    table: DeTable<'a>,
}

impl<'a> Document<'a> {
    /// Paths in it count from beside `path`.
    pub fn parse(text: &'a str, path: &Path) -> Result<Self> {
        let this = Self::parse_within(text, path, u64::MAX)?;
        // A model file's comments may have been in any encoding.
        let mut kept = this.table.iter().filter(|(key, _)| !text::same_name(key.get_ref(), "code"));
        kept.try_for_each(|(_, value)| this.check_was_utf8(value)).map(|()| this)
    }

    fn check_was_utf8(&self, value: &Spanned<DeValue<'_>>) -> Result<()> {
        match value.get_ref() {
            DeValue::String(text) => input::check_was_utf8(text).map_err(|it| it.of_position(&self.position(value))),
            DeValue::Array(items) => items.iter().try_for_each(|item| self.check_was_utf8(item)),
            DeValue::Table(table) => table.values().try_for_each(|item| self.check_was_utf8(item)),
            _ => Ok(()),
        }
    }

    /// For text that a saved world holds. It may come from anyone, so it opens no file, and the maps that it carries
    /// may have up to `most_points` together.
    pub fn parse_saved(text: &'a str, most_points: u64) -> Result<Self> {
        let mut this = Self::parse_within(text, Path::new(""), most_points)?;
        this.context.is_record = true;
        Ok(this)
    }

    /// The spellings of the maps that `text` carries, with none unpacked.
    pub fn attached_spellings(text: &str) -> Vec<String> {
        let table = DeTable::parse(text).map(Spanned::into_inner).unwrap_or_default();
        let sections = table.iter().filter(|(key, _)| text::same_name(key.get_ref(), "attached"));
        let maps = sections.filter_map(|(_, section)| section.get_ref().as_table()).flat_map(DeTable::values);
        maps.filter_map(|map| map.get_ref().as_str().map(str::to_owned)).collect()
    }

    /// The files that it carries may have up to `most_points` together.
    fn parse_within(text: &'a str, path: &Path, most_points: u64) -> Result<Self> {
        let lines: Vec<usize> = std::iter::once(0).chain(text.match_indices('\n').map(|(end, _)| end + 1)).collect();
        let table = DeTable::parse(text).map_err(|error| {
            let number = line_number(&lines, error.span().map_or(0, |span| span.start));
            let line = text::quoted(text.lines().nth(number - 1).unwrap_or_default().trim());
            Error::on_line(number, format!("{line} is not valid TOML: {}", error.message().trim()))
        })?;
        let mut this = Self { lines, context: LoadContext::default(), table: table.into_inner() };
        let spellings = this.table_of("attached")?.into_iter().flatten().filter_map(|(_, it)| it.get_ref().as_str());
        Raster::check_points(spellings, most_points)?;
        let unpack = |name: &str, value: &DeValue<'_>| {
            Ok((name.to_owned(), Arc::new(Raster::from_spelling(value.as_str().unwrap_or_default())?)))
        };
        let attached = this.table_of("attached")?.into_iter().flatten().map(|entry| this.at(entry, unpack));
        let attached = attached.collect::<Result<_>>()?;
        this.context = LoadContext { folder: path.parent().unwrap_or(path).to_owned(), attached, is_record: false };
        Ok(this)
    }

    pub fn forget_lines(&mut self) {
        self.lines.clear();
    }

    pub fn position<T>(&self, of: &Spanned<T>) -> Position {
        Position { file: None, line: Some(line_number(&self.lines, of.span().start)).filter(|line| *line > 0) }
    }

    /// Adds the line of `entry` to any error from `read`.
    pub fn at<T>(&self, (key, value): Entry<'_>, read: impl FnOnce(&str, &DeValue<'_>) -> Result<T>) -> Result<T> {
        read(key.get_ref(), value.get_ref()).map_err(|error| error.of_position(&self.position(key)))
    }

    pub fn entry(&self, name: &str) -> Option<Entry<'_>> {
        self.table.iter().find(|(key, _)| text::same_name(key.get_ref(), name))
    }

    /// A top-level value, read from its text by `parse`.
    pub fn value<T>(&self, name: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        self.entry(name).map(|entry| self.at(entry, |key, value| parse(&plain(key, value)?))).transpose()
    }

    fn table_of(&self, name: &str) -> Result<Option<&DeTable<'_>>> {
        let Some(entry) = self.entry(name) else { return Ok(None) };
        match entry.1.get_ref() {
            DeValue::Table(table) => Ok(Some(table)),
            _ => self.at(entry, |_, _| refuse!("{name} must be a table: put `[{name}]` on a line of its own")),
        }
    }

    /// As [`Self::named`], for a top-level table that may be missing.
    pub fn section(&self, name: &str) -> Result<Vec<(String, Entry<'_>)>> {
        self.table_of(name)?.map_or(Ok(Vec::new()), |table| self.named(table))
    }

    /// A table's entries with their names, which for those in a zone's table are as `zone2.NAME`.
    pub fn named<'t>(&self, table: &'t DeTable<'t>) -> Result<Vec<(String, Entry<'t>)>> {
        self.each_once(dotted(table, &|name| name.to_lowercase().starts_with("zone")))
    }

    /// As [`Self::section`], with the entries of every table within it.
    pub fn flat_section(&self, name: &str) -> Result<Vec<(String, Entry<'_>)>> {
        self.each_once(self.table_of(name)?.map(|table| dotted(table, &|_| true)).unwrap_or_default())
    }

    fn each_once<'t>(&self, named: Vec<(String, Entry<'t>)>) -> Result<Vec<(String, Entry<'t>)>> {
        // TOML itself lets two keys differ only in letter case.
        let mut seen = std::collections::HashSet::new();
        match named.iter().find(|(name, _)| !seen.insert(name.trim().to_lowercase().replace('-', "_"))) {
            Some((name, entry)) => self.at(*entry, |_, _| refuse!("{} is given twice", text::quoted(name))),
            None => Ok(named),
        }
    }

    pub fn check_is_not_empty(&self) -> Result<()> {
        if self.table.is_empty() {
            refuse!("there is no scenario in it: it has no settings at all");
        }
        Ok(())
    }

    /// The model file that it carries or names, with the path of one that it only names.
    fn model_file(&self) -> Result<Option<(&'static dyn Model, Option<PathBuf>)>> {
        let name = self.value("model", |name| Ok(name.to_owned()))?;
        if let Some(model) = self.value("code", |code| file::load(name.as_deref().unwrap_or_default(), code))? {
            return Ok(Some((model, None)));
        }
        let open = |name: &str| match self.context.folder().map(|folder| folder.join(name.trim())) {
            _ if !file::is_named_so(name) => Ok(None),
            Some(path) => Ok(Some((file::open(&path)?, Some(path)))),
            None => refuse!("it names the model file {}, and does not hold its code", text::quoted(name)),
        };
        Ok(self.value("model", open)?.flatten())
    }

    /// The model that it names or carries, or else the default one.
    pub fn model(&self, registry: &Registry) -> Result<&'static dyn Model> {
        // A saved world of the library carries its text, so one that has only a name is of some program's own model.
        let find = if self.context.is_record { Registry::find_registered } else { Registry::find };
        match self.model_file()? {
            Some((model, _)) => Ok(model),
            None => Ok(self.value("model", |name| find(registry, name))?.unwrap_or(registry.default_model())),
        }
    }

    /// The scenario in a file that may also have `other_keys`.
    pub fn scenario(&self, registry: &Registry, other_keys: &[&str]) -> Result<Scenario> {
        self.laid_over(Scenario::of(self.model(registry)?)?, other_keys)
    }

    /// `scenario` with whatever this file says, and with its seed or none.
    pub fn laid_over(&self, mut scenario: Scenario, other_keys: &[&str]) -> Result<Scenario> {
        let keys = [&KEYS, other_keys].concat();
        for (key, entry) in self.named(&self.table)?.into_iter().filter(|(key, _)| !text::same_name(key, HORIZON)) {
            self.at(entry, |_, _| match text::choose("key", &key, &keys) {
                Err(_) if ["vary", "replicates", "ticks"].contains(&&*key) => {
                    refuse!("`{key}` belongs in a sweep file, which `cellarium sweep` runs. For one run, use flags")
                }
                Err(_) if scenario.parameters.slot(&key).is_ok() => {
                    refuse!("{} is a parameter, so it belongs below a line `[parameters]`", text::quoted(&key))
                }
                found => found,
            })?;
        }
        match self.model_file()? {
            Some((model, path)) if model.about().is_same_as(scenario.about()) => scenario.inputs.extend(path),
            Some((model, _)) => refuse!("its source has another model than {}", text::quoted(model.about().name)),
            None => {
                _ =
                    self.value("model", |name| text::choose("model for this source", name, &[scenario.about().stem()]))?
            }
        }
        for (key, entry) in self.section("parameters")? {
            let read = |_: &str, value: &DeValue<'_>| match scenario.parameters.slot(&key) {
                Err(_) if keys.contains(&&*key) => {
                    refuse!("`{key}` is no parameter, so it belongs above `[parameters]`")
                }
                _ => scenario.parameters.read(&key, &plain(&key, value)?, &self.context),
            };
            let assignment = self.at(entry, read)?;
            scenario.assign(&assignment);
            scenario.origins.push((assignment.slot.parameter.subject(), self.position(entry.0)));
        }
        if let Some(entry) = self.entry("species") {
            self.at(entry, |_, names| name_species(&mut scenario, names))?;
        }
        if let Some(size) = self.value("size", str::parse)? {
            scenario = scenario.with_size(size);
        }
        scenario.bounds.edges = self.value("edges", str::parse)?.unwrap_or(scenario.bounds.edges);
        scenario.seed = self.value("seed", parse_seed)?;
        scenario.size_is_chosen &= self.entry(HORIZON).is_none();
        self.add_events(&mut scenario).map(|()| scenario)
    }
}

/// A table's entries. An inner table that `is_opened` is replaced by its own entries, named as `TABLE.KEY`.
fn dotted<'t>(table: &'t DeTable<'t>, is_opened: &dyn Fn(&str) -> bool) -> Vec<(String, Entry<'t>)> {
    let entries = |entry @ (key, value): Entry<'t>| match value.get_ref() {
        DeValue::Table(inner) if is_opened(key.get_ref()) => {
            let within = |(name, entry)| (format!("{}.{name}", key.get_ref()), entry);
            dotted(inner, is_opened).into_iter().map(within).collect()
        }
        _ => vec![(key.get_ref().to_string(), entry)],
    };
    table.iter().flat_map(entries).collect()
}

fn name_species(scenario: &mut Scenario, given: &DeValue<'_>) -> Result<()> {
    let name = |item: &Spanned<DeValue<'_>>| Some(item.get_ref().as_str()?.to_owned());
    let given: Option<Vec<String>> = given.as_array().and_then(|items| items.iter().map(name).collect());
    match (&mut scenario.species, given) {
        (Some((_, names)), Some(given)) if given.len() == names.len() => *names = given,
        (Some((holder, names)), _) => {
            refuse!("species takes a list of {} names in quotes, one for each of {holder}", names.len())
        }
        (None, _) => refuse!("there are no species to name, as no parameter gives the first cells"),
    }
    Ok(())
}

fn line_number(lines: &[usize], offset: usize) -> usize {
    lines.partition_point(|start| *start <= offset)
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
    text::whole_number(given).ok_or_else(|| Error::input(refusal()))
}

pub fn parse_seed(given: &str) -> Result<u64> {
    whole_number("seed", given)
}

pub fn parse(registry: &Registry, text: &str) -> Result<Scenario> {
    let document = Document::parse(text, Path::new(""))?;
    document.check_is_not_empty()?;
    document.scenario(registry, &[])
}
