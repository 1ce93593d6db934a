//! One parameter: what it allows, and reading a value for it.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::zone::Zone;
use super::{Attachment, Raster};
use crate::error::Subject;
use crate::world::{Fingerprint, Grid};
use crate::{Error, Result, text};

/// A parameter's value, already checked against its [`Kind`].
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Integer(i64),
    Number(f64),
    /// Shared, as it may hold a whole pattern.
    Text(Arc<str>),
    File(Attachment),
}

impl Value {
    pub fn raster(&self) -> Option<&Raster> {
        if let Self::File(file) = self { file.raster.as_deref() } else { None }
    }

    /// A fingerprint of the content, which does not depend on a file's name.
    pub fn fingerprint(&self) -> Fingerprint {
        self.raster().map_or_else(|| Fingerprint::of(&[self.to_string().as_bytes()]), |raster| raster.fingerprint)
    }
}

/// Where the files that values name are to be found.
#[derive(Default)]
pub struct LoadContext {
    /// Paths count from here.
    pub folder: PathBuf,
    /// Files that the scenario carries with it, by name.
    pub attached: HashMap<String, Arc<Raster>>,
    /// Set for text from a snapshot, a link or the like. That may come from anyone, so it may open no file.
    pub is_record: bool,
}

impl LoadContext {
    /// Where paths count from, if files may be opened.
    pub fn folder(&self) -> Option<&Path> {
        (!self.is_record).then_some(&self.folder)
    }
}

/// What came to light while a value was read.
#[derive(Clone, Debug, Default)]
pub struct ParseNotes {
    /// The files that were read.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// A name for each kind of cell that the value holds.
    pub species: Vec<String>,
    /// Values that it implies for other parameters. Each applies unless that parameter has been set by name.
    pub implied: Vec<(&'static str, Value)>,
    /// The world that it implies, which applies unless a size has been chosen.
    pub implied_grid: Option<Grid>,
}

/// A value for a parameter, read and checked once however many scenarios take it.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub slot: Slot,
    pub value: Value,
    /// The world that goes with it, if any does.
    pub grid: Option<Grid>,
    pub notes: ParseNotes,
}

impl Assignment {
    pub fn read(slot: Slot, given: &str, context: &LoadContext) -> Result<Self> {
        let parameter = slot.parameter;
        let mut notes = ParseNotes::default();
        let value = parameter.parse(&slot, given, context, &mut notes);
        let value = value.map_err(|error| error.about(parameter.subject()))?;
        Ok(Self { slot, value, grid: parameter.implied_grid.and_then(|implied| implied(given)), notes })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Text(value) | Self::File(Attachment { name: value, .. }) => value.fmt(f),
        }
    }
}

impl From<&Value> for serde_json::Value {
    fn from(value: &Value) -> Self {
        match value {
            Value::Integer(value) => (*value).into(),
            Value::Number(value) => (*value).into(),
            Value::Text(value) | Value::File(Attachment { name: value, .. }) => (**value).into(),
        }
    }
}

/// The values that a parameter allows.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Choice(&'static [&'static str]),
    /// `on` or `off`.
    Switch,
    /// A number from 0 to 1.
    Share,
    Real {
        min: f64,
        max: f64,
    },
    Integer {
        min: i64,
        max: i64,
    },
    /// As `Integer`, or `auto` for a value that the model works out.
    IntegerOrAuto {
        min: i64,
        max: i64,
    },
    /// As `Text`, with paths in it. `read` is also given [`LoadContext::folder`].
    Files {
        form: &'static str,
        read: fn(&str, Option<&Path>, &mut ParseNotes) -> Result<String>,
    },
    /// The path of one file, whose content the scenario then holds.
    Raster {
        form: &'static str,
        /// Checks the name of a raster that the model makes itself, and gives its usual spelling. `None` for a path.
        named: fn(&str) -> Option<Result<String>>,
        read: fn(&Path, &mut ParseNotes) -> Result<Raster>,
    },
    /// Text with a form of its own. `read` checks it, and gives the one spelling that is kept.
    Text {
        form: &'static str,
        read: fn(&str, &mut ParseNotes) -> Result<String>,
    },
}

impl Kind {
    /// `None` unless it allows this number.
    pub fn number(self, number: f64) -> Option<Value> {
        match self {
            Self::Share => Self::Real { min: 0.0, max: 1.0 }.number(number),
            // Adding zero takes the sign off a zero.
            Self::Real { min, max } => (min..=max).contains(&number).then_some(Value::Number(number + 0.0)),
            Self::Integer { min, max } | Self::IntegerOrAuto { min, max } => (number.fract() == 0.0
                && (min as f64..=max as f64).contains(&number))
            .then_some(Value::Integer(number as i64)),
            _ => None,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Choice(names) => f.write_str(&text::alternatives(names)),
            Self::Share => f.write_str("a number from 0 to 1"),
            Self::Real { min, max } if (min, max) == (f32::MIN.into(), f32::MAX.into()) => {
                f.write_str("a finite number")
            }
            Self::Real { min, max } => write!(f, "a number from {min} to {max}"),
            Self::IntegerOrAuto { min, max } => write!(f, "auto, or {}", Self::Integer { min, max }),
            Self::Switch => f.write_str("on or off"),
            Self::Text { form, .. } | Self::Files { form, .. } | Self::Raster { form, .. } => f.write_str(form),
            Self::Integer { min, max } => {
                write!(f, "a whole number from {} to {}", text::signed(min), text::signed(max))
            }
        }
    }
}

/// Something about a model that can be set.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// As `--set` takes it.
    pub name: &'static str,
    /// A line on what it does.
    pub help: &'static str,
    /// As a user would write it.
    pub default: &'static str,
    /// Whether it can change between ticks. The others only shape the start.
    pub live: bool,
    /// Set for a live parameter that the start depends on too.
    pub(crate) shapes_start: bool,
    /// Whether a zone may have its own.
    pub(crate) is_zoned: bool,
    /// The window's heading for it.
    pub(crate) group: &'static str,
    pub(crate) kind: Kind,
    /// The world that goes with a valid value, if any does.
    pub(crate) implied_grid: Option<fn(&str) -> Option<Grid>>,
}

impl Parameter {
    /// One that only shapes the start.
    pub(crate) const fn new(name: &'static str, kind: Kind, default: &'static str, help: &'static str) -> Self {
        Self {
            name,
            help,
            kind,
            default,
            live: false,
            shapes_start: false,
            is_zoned: false,
            group: "Rules",
            implied_grid: None,
        }
    }

    /// The values that it takes, in words.
    pub fn allowed(&self) -> String {
        self.kind.to_string()
    }

    pub(crate) fn default_value(&self) -> Result<Value> {
        self.parse(&self.name, self.default, &LoadContext::default(), &mut ParseNotes::default())
    }

    pub(crate) fn subject(&self) -> Subject {
        Subject::Parameter(self.name, None)
    }

    fn parse(
        &self,
        name: &dyn fmt::Display,
        untrimmed: &str,
        context: &LoadContext,
        notes: &mut ParseNotes,
    ) -> Result<Value> {
        let given = untrimmed.trim();
        let number = match given.split_once('/') {
            Some((above, below)) => {
                above.trim().parse::<f64>().ok().zip(below.trim().parse::<f64>().ok()).map(|(a, b)| a / b)
            }
            None => given.parse().ok(),
        };
        let value = match self.kind {
            // A choice may have the parameter's name after it, as `red_color` for `red`.
            Kind::Choice(names) => names
                .iter()
                .find(|name| text::same_name(given, name) || text::same_name(given, &format!("{name}_{}", self.name)))
                .map(|name| Value::Text((*name).into())),
            Kind::Text { read, .. } => Some(Value::Text(read(untrimmed, notes)?.into())),
            Kind::Switch => match given.to_lowercase().as_str() {
                "on" | "1" | "yes" | "true" => Some(Value::Text("on".into())),
                "off" | "0" | "no" | "false" => Some(Value::Text("off".into())),
                _ => None,
            },
            Kind::Files { .. } | Kind::Raster { .. } if given.is_empty() => Some(Value::Text(given.into())),
            Kind::Files { read, .. } => Some(Value::Text(read(given, context.folder(), notes)?.into())),
            Kind::Raster { named, .. } if let Some(spelling) = named(given) => Some(Value::Text(spelling?.into())),
            Kind::Raster { named, read, .. } => {
                let (path, raster) = match context.attached.get(given) {
                    Some(raster) => (None, Some(Arc::clone(raster))),
                    None if context.is_record => (Some(PathBuf::from(given)), None),
                    None => {
                        let path = context.folder.join(given);
                        let raster = Arc::new(read(&path, notes)?);
                        (Some(path), Some(raster))
                    }
                };
                // Alone, its name must not be taken for something that the model makes itself.
                let name = text::own_name(given).trim();
                let name = if name.is_empty() || named(name).is_some() { format!("./{name}") } else { name.to_owned() };
                Some(Value::File(Attachment { name: name.into(), path: path.map(Arc::from), raster }))
            }
            Kind::IntegerOrAuto { .. } if text::same_name(given, "auto") => Some(Value::Text("auto".into())),
            Kind::Share | Kind::Real { .. } | Kind::Integer { .. } | Kind::IntegerOrAuto { .. } => {
                number.and_then(|number| self.kind.number(number))
            }
        };
        value.ok_or_else(|| {
            let hint = if let Kind::Choice(names) = self.kind { text::suggestion(given, names) } else { String::new() };
            Error::input(format!("{name} must be {}, not {}{hint}", self.kind, text::quoted(given)))
        })
    }
}

/// A parameter, in the whole world or in one zone.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub parameter: &'static Parameter,
    pub zone: Option<Zone>,
}

impl PartialEq for Slot {
    fn eq(&self, other: &Self) -> bool {
        (self.parameter.name, self.zone) == (other.parameter.name, other.zone)
    }
}

/// As `--set` takes it.
impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.zone.iter().try_for_each(|zone| write!(f, "zone{}.", zone.number()))?;
        f.write_str(self.parameter.name)
    }
}
