//! A model's parameters: what each allows, and the values that a scenario gives them.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::error::Subject;
use crate::world::Grid;
use crate::{Error, Result, text};

/// A parameter's value, already checked against its [`Kind`].
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Integer(u32),
    Number(f64),
    /// Shared, as it may hold a whole pattern.
    Text(Arc<str>),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
        }
    }
}

impl From<&Value> for serde_json::Value {
    fn from(value: &Value) -> Self {
        match value {
            Value::Integer(value) => (*value).into(),
            Value::Number(value) => (*value).into(),
            Value::Text(value) => (**value).into(),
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
    Integer {
        min: u32,
        max: u32,
    },
    /// As `Integer`, or `auto` for a value that the model works out.
    IntegerOrAuto {
        min: u32,
        max: u32,
    },
    /// As `Text`, with paths in it. `read` is also given the folder from which they count.
    Files {
        form: &'static str,
        read: fn(&str, &Path) -> Result<String>,
    },
    /// Text with a form of its own. `read` checks it, and gives the one spelling that is kept.
    Text {
        form: &'static str,
        read: fn(&str) -> Result<String>,
    },
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Choice(names) => f.write_str(&text::alternatives(names)),
            Self::Share => f.write_str("a number from 0 to 1"),
            Self::IntegerOrAuto { min, max } => write!(f, "auto, or {}", Self::Integer { min, max }),
            Self::Switch => f.write_str("on or off"),

            Self::Text { form, .. } | Self::Files { form, .. } => f.write_str(form),
            Self::Integer { min, max } => {
                write!(f, "a whole number from {} to {}", text::grouped(min), text::grouped(max))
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
    pub(crate) kind: Kind,
    /// The world that goes with a valid value, if any does.
    pub(crate) implied_grid: Option<fn(&str) -> Option<Grid>>,
}

impl Parameter {
    /// The values that it takes, in words.
    pub fn allowed(&self) -> String {
        self.kind.to_string()
    }

    pub(crate) fn default_value(&self) -> Result<Value> {
        self.parse(self.default, Path::new(""))
    }

    fn parse(&self, given: &str, folder: &Path) -> Result<Value> {
        let given = given.trim();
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
            Kind::Text { read, .. } => Some(Value::Text(read(given)?.into())),
            Kind::Share => number.filter(|share| (0.0..=1.0).contains(share)).map(|share| Value::Number(share.abs())),
            Kind::Switch => match given.to_lowercase().as_str() {
                "on" | "1" | "yes" | "true" => Some(Value::Text("on".into())),
                "off" | "0" | "no" | "false" => Some(Value::Text("off".into())),
                _ => None,
            },
            Kind::Files { .. } if given.is_empty() => Some(Value::Text(given.into())),
            Kind::Files { read, .. } => Some(Value::Text(read(given, folder)?.into())),
            Kind::IntegerOrAuto { .. } if text::same_name(given, "auto") => Some(Value::Text("auto".into())),
            Kind::Integer { min, max } | Kind::IntegerOrAuto { min, max } => number
                .filter(|number| number.fract() == 0.0 && (f64::from(min)..=f64::from(max)).contains(number))
                .map(|number| Value::Integer(number as u32)),
        };
        value.ok_or_else(|| {
            let hint = if let Kind::Choice(names) = self.kind { text::suggestion(given, names) } else { String::new() };
            Error::Input(format!("{} must be {}, not {}{hint}", self.name, self.kind, text::quoted(given)))
        })
    }
}

/// A value for each of a model's parameters.
#[derive(Clone, Debug)]
pub struct Parameters {
    table: &'static [Parameter],
    values: Vec<Value>,
}

impl PartialEq for Parameters {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

impl Parameters {
    pub(crate) fn defaults(table: &'static [Parameter]) -> Result<Self> {
        let values = table.iter().map(Parameter::default_value).collect::<Result<_>>()?;
        Ok(Self { table, values })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&'static Parameter, &Value)> {
        self.table.iter().zip(&self.values)
    }

    /// Returns the parameter that `name` stands for.
    pub(crate) fn set(&mut self, name: &str, given: &str, folder: &Path) -> Result<&'static Parameter> {
        let names: Vec<&str> = self.table.iter().map(|parameter| parameter.name).collect();
        let index = text::choose("parameter", name, &names)?;
        let parameter = &self.table[index];
        let blame = |error: Error| error.about(Subject { parameter: parameter.name, item: None });
        self.values[index] = parameter.parse(given, folder).map_err(blame)?;
        Ok(parameter)
    }

    pub(crate) fn value(&self, name: &str) -> Option<&Value> {
        self.iter().find(|(parameter, _)| parameter.name == name).map(|(_, value)| value)
    }
}
