//! The models that a program knows.

use std::any::Any;

use super::library::{Group, LibraryModel};
use super::{About, Model};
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
    /// Model files that are known by name too.
    pub(crate) library: &'static [Group],
}

impl Registry {
    /// Each model's name, parameters, fields, colour modes and presets.
    pub fn models(&self) -> impl Iterator<Item = &'static About> + '_ {
        self.registrations.iter().map(|registration| registration.model.about())
    }

    /// A registry of this model alone, with no parts. That is enough to open its files.
    pub(crate) fn only(model: &'static dyn Model) -> Self {
        Self { registrations: vec![Registration { model, parts: &[] }], library: &[] }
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

    /// The library's models, but for any whose name a program has given to one of its own.
    pub(crate) fn library_models(&self) -> impl Iterator<Item = &'static LibraryModel> {
        let taken = self.registered_names();
        Group::models_of(self.library).filter(move |model| !taken.iter().any(|it| text::same_name(it, model.name)))
    }

    pub(crate) fn find_registered(&self, name: &str) -> Result<&'static dyn Model> {
        let names: Vec<&str> = self.models().map(|about| about.name).collect();
        Ok(self.registrations[text::choose("model", name, &names)?].model)
    }

    /// The names of every preset and model.
    pub(crate) fn names(&self) -> Vec<&'static str> {
        self.registered_names().into_iter().chain(self.library_models().map(|model| model.name)).collect()
    }

    /// As [`Self::names`], without the library.
    pub(crate) fn registered_names(&self) -> Vec<&'static str> {
        self.models().flat_map(|about| about.presets.iter().map(|preset| preset.name).chain([about.name])).collect()
    }
}

impl std::fmt::Debug for Registration {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.model.fmt(f)
    }
}
