//! Parameters with their types, so that a model cannot ask for the wrong name or kind.

use std::path::Path;
use std::sync::Arc;

use super::{Attachment, Kind, Parameter, Parameters, ParseNotes, Raster, Value, Zone};
use crate::error::Subject;
use crate::world::Grid;
use crate::{Error, Result};

/// A parameter whose values are `T`s. A model keeps each in a constant, and reads it with [`Parameters::get`].
/// Defaults are written as a user would write them.
pub struct Setting<T> {
    parameter: Parameter,
    /// This is given a value that the parameter's kind allows, or `None` if even the default is not valid.
    decode: fn(Option<&Value>) -> T,
}

/// A type with a few values, each of which has a name.
pub trait Choice: Copy + 'static {
    /// Every value. There must be at least one.
    const ALL: &'static [Self];
    /// The names of the values, in the same order.
    const NAMES: &'static [&'static str];
}

fn text_of(value: Option<&Value>) -> Arc<str> {
    if let Some(Value::Text(text)) = value { Arc::clone(text) } else { Arc::default() }
}

fn integer_of(value: Option<&Value>) -> Option<u32> {
    if let Some(Value::Integer(integer)) = value { (*integer).try_into().ok() } else { None }
}

impl<T> Setting<T> {
    const fn new(
        name: &'static str,
        kind: Kind,
        default: &'static str,
        help: &'static str,
        decode: fn(Option<&Value>) -> T,
    ) -> Self {
        Self { parameter: Parameter::new(name, kind, default, help), decode }
    }

    /// The same, but able to change between ticks. Otherwise it only shapes the start.
    #[must_use]
    pub const fn live(mut self) -> Self {
        self.parameter.live = true;
        self
    }

    /// As [`Self::live`], for one that shapes the start too, so that changing it before the first tick is a fork.
    pub(crate) const fn live_and_shaping_start(mut self) -> Self {
        self.parameter.shapes_start = true;
        self.live()
    }

    /// As [`Self::live`], and a zone may have its own.
    pub(crate) const fn live_and_zoned(mut self) -> Self {
        self.parameter.is_zoned = true;
        self.live()
    }

    pub(crate) const fn under(mut self, heading: &'static str) -> Self {
        self.parameter.group = heading;
        self
    }

    pub(crate) fn decoded(&self, value: &Value) -> T {
        (self.decode)(Some(value))
    }

    /// For a parameter whose value may also name a world.
    pub(crate) const fn implying(mut self, grid: fn(&str) -> Option<Grid>) -> Self {
        self.parameter.implied_grid = Some(grid);
        self
    }

    /// The parameter, to put in the model's list.
    pub const fn parameter(&self) -> Parameter {
        self.parameter
    }

    /// Marks a refusal as this parameter's fault, so that it can name the line of a file that set it.
    pub fn as_cause_of(&self, error: Error) -> Error {
        error.about(self.subject(None))
    }

    pub(crate) const fn subject(&self, item: Option<usize>) -> Subject {
        Subject::Parameter(self.parameter.name, item)
    }

    pub(crate) const fn name(&self) -> &'static str {
        self.parameter.name
    }
}

impl Setting<f64> {
    /// A number from 0 to 1.
    pub const fn share(name: &'static str, default: &'static str, help: &'static str) -> Self {
        fn decode(value: Option<&Value>) -> f64 {
            if let Some(Value::Number(share)) = value { *share } else { 0.0 }
        }
        Self::new(name, Kind::Share, default, help, decode)
    }
}

impl Setting<u32> {
    /// A whole number from `min` to `max`.
    pub const fn integer(name: &'static str, [min, max]: [u32; 2], default: &'static str, help: &'static str) -> Self {
        Self::new(name, Kind::Integer { min: min as i64, max: max as i64 }, default, help, |value| {
            integer_of(value).unwrap_or(0)
        })
    }
}

impl Setting<Option<u32>> {
    /// A whole number from `min` to `max`, or by default `auto`, which is `None`, for the model to work out.
    pub const fn integer_or_auto(name: &'static str, [min, max]: [u32; 2], help: &'static str) -> Self {
        Self::new(name, Kind::IntegerOrAuto { min: min as i64, max: max as i64 }, "auto", help, integer_of)
    }
}

impl Setting<bool> {
    /// `on` or `off`.
    pub const fn switch(name: &'static str, default: &'static str, help: &'static str) -> Self {
        Self::new(name, Kind::Switch, default, help, |value| &*text_of(value) == "on")
    }
}

impl<T: Choice> Setting<T> {
    /// One of `T`'s names.
    pub const fn choice(name: &'static str, default: &'static str, help: &'static str) -> Self {
        Self::new(name, Kind::Choice(T::NAMES), default, help, |value| {
            let given = text_of(value);
            T::ALL[T::NAMES.iter().position(|name| **name == *given).unwrap_or(0)]
        })
    }
}

impl Setting<Arc<str>> {
    /// Text with a form of its own. `read` checks it, and gives the one spelling that is kept.
    pub(crate) const fn text(
        name: &'static str,
        form: &'static str,
        read: fn(&str, &mut ParseNotes) -> Result<String>,
        default: &'static str,
        help: &'static str,
    ) -> Self {
        Self::new(name, Kind::Text { form, read }, default, help, text_of)
    }

    /// As [`Self::text`], with paths in it, and empty by default. `read` is also given the folder that they count from.
    pub(crate) const fn files(
        name: &'static str,
        form: &'static str,
        read: fn(&str, Option<&Path>, &mut ParseNotes) -> Result<String>,
        help: &'static str,
    ) -> Self {
        Self::new(name, Kind::Files { form, read }, "", help, text_of)
    }
}

impl Setting<Option<Attachment>> {
    /// A file that `read` turns into a raster, or by default none.
    pub(crate) const fn raster(
        name: &'static str,
        form: &'static str,
        read: fn(&Path, &mut ParseNotes) -> Result<Raster>,
        help: &'static str,
    ) -> Self {
        fn decode(value: Option<&Value>) -> Option<Attachment> {
            if let Some(Value::File(file)) = value { Some(file.clone()) } else { None }
        }
        Self::new(name, Kind::Raster { form, named: |_| None, read }, "", help, decode)
    }
}

impl Setting<Option<Value>> {
    /// As [`Setting::raster`], or a text that `named` takes.
    pub(crate) const fn raster_or_name(
        name: &'static str,
        form: &'static str,
        named: fn(&str) -> Option<Result<String>>,
        read: fn(&Path, &mut ParseNotes) -> Result<Raster>,
        help: &'static str,
    ) -> Self {
        fn decode(value: Option<&Value>) -> Option<Value> {
            value.filter(|value| !matches!(value, Value::Text(text) if text.is_empty())).cloned()
        }
        Self::new(name, Kind::Raster { form, named, read }, "", help, decode)
    }
}

impl Parameters {
    /// The present value. One that the model has left out of its list keeps its default.
    pub fn get<T>(&self, setting: &Setting<T>) -> T {
        match self.value(setting.name()) {
            Some(value) => (setting.decode)(Some(value)),
            None => (setting.decode)(setting.parameter.default_value().ok().as_ref()),
        }
    }

    /// The zone's own, or else the world's.
    pub(crate) fn get_in<T>(&self, zone: Option<Zone>, setting: &Setting<T>) -> T {
        self.value_in(setting.name(), zone).map_or_else(|| self.get(setting), |value| setting.decoded(value))
    }
}
