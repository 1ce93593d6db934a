//! The models that a program knows.

use std::any::Any;

use super::lattice::{self, Lattice};
use super::{About, Model, Parameters};
use crate::error::refuse;
use crate::{Result, text};

/// A model, with everything that the layers above add to it. Each of those finds its own part by type.
#[derive(Clone, Copy)]
pub struct Registration {
    pub model: &'static dyn Model,
    pub parts: &'static [&'static (dyn Any + Sync)],
}

/// Some models, of which the first is the default. Names and files are looked up among them.
#[derive(Clone, Debug)]
pub struct Registry {
    pub(crate) registrations: Vec<Registration>,
}

impl Registry {
    /// A model of your own, and no other.
    ///
    /// # Errors
    /// If its description does not hold together, as with a field outside its record or a default out of range.
    pub fn of<M: Lattice>() -> Result<Self> {
        Self { registrations: Vec::new() }.with::<M>()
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
        self.registrations.push(Registration { model, parts: &[] });
        Ok(self)
    }

    /// Each model's name, parameters, fields, colour modes and presets.
    pub fn models(&self) -> impl Iterator<Item = &'static About> + '_ {
        self.registrations.iter().map(|registration| registration.model.about())
    }

    /// For opening files of one model.
    pub(crate) fn only(model: &'static dyn Model) -> Self {
        Self { registrations: vec![Registration { model, parts: &[] }] }
    }

    pub(crate) fn all(&self) -> Vec<&'static dyn Model> {
        self.registrations.iter().map(|registration| registration.model).collect()
    }

    /// Each model that has a part of this type, with that part.
    pub(crate) fn parts<Part: Any>(&self) -> impl Iterator<Item = (&'static About, &'static Part)> + Clone {
        self.registrations.iter().filter_map(|Registration { model, parts }| {
            Some((model.about(), parts.iter().find_map(|part| (*part as &dyn Any).downcast_ref())?))
        })
    }

    pub(crate) fn part<Part: Any>(&self, model: &str) -> Option<&'static Part> {
        self.parts().find_map(|(about, part)| (about.name == model).then_some(part))
    }

    pub(crate) fn default_model(&self) -> &'static dyn Model {
        self.registrations[0].model
    }

    pub(crate) fn find(&self, name: &str) -> Result<&'static dyn Model> {
        let names: Vec<&str> = self.models().map(|about| about.name).collect();
        Ok(self.registrations[text::choose("model", name, &names)?].model)
    }

    /// Of every preset and model.
    pub(crate) fn names(&self) -> Vec<&'static str> {
        self.models().flat_map(|about| about.presets.iter().map(|preset| preset.name).chain([about.name])).collect()
    }
}

impl std::fmt::Debug for Registration {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.model.fmt(f)
    }
}
