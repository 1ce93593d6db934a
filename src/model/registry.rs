//! The models that a program knows.

use super::lattice::{self, Lattice};
use super::{About, Model, Parameters};
use crate::error::refuse;
use crate::{Error, Result, text};

/// Some models, of which the first is the default. Names and files are looked up among them.
#[derive(Clone, Debug)]
pub struct Registry {
    pub(crate) all: Vec<&'static dyn Model>,
}

impl Registry {
    /// A model of your own, and no other.
    ///
    /// # Errors
    /// If its description does not hold together, as with a field outside its record or a default out of range.
    pub fn of<M: Lattice>() -> Result<Self> {
        Self { all: Vec::new() }.with::<M>()
    }

    /// These models, and then one of your own.
    ///
    /// # Errors
    /// As [`Self::of`], and if its name is taken.
    pub fn with<M: Lattice>(mut self) -> Result<Self> {
        let model = lattice::model::<M>();
        let about = model.about();
        if self.names().iter().any(|taken| text::same_name(about.name, taken)) {
            refuse!("there is already a model or a preset called {}", text::quoted(about.name));
        }
        let sound = lattice::check::<M>().and_then(|()| Parameters::defaults(about.parameters));
        sound.map_err(|cause| cause.context(format_args!("the model {}", about.name)))?;
        self.all.push(model);
        Ok(self)
    }

    /// Each model's name, parameters, fields, colour modes and presets.
    pub fn models(&self) -> impl Iterator<Item = &'static About> + '_ {
        self.all.iter().map(|model| model.about())
    }

    pub(crate) fn default_model(&self) -> &'static dyn Model {
        self.all[0]
    }

    pub(crate) fn find(&self, name: &str) -> Result<&'static dyn Model> {
        let names: Vec<&str> = self.models().map(|about| about.name).collect();
        Ok(self.all[text::choose("model", name, &names)?])
    }

    /// Of every preset and model.
    pub(crate) fn names(&self) -> Vec<&'static str> {
        self.models().flat_map(|about| about.presets.iter().map(|preset| preset.name).chain([about.name])).collect()
    }
}
