//! What a program does with a lattice of its own: adding it to a registry, and reading and writing its cells.

use super::Lattice;
use crate::error::refuse;
use crate::model::cells::Cells;
use crate::model::parameters::Parameters;
use crate::model::registry::{Registration, Registry};
use crate::world::Site;
use crate::{Result, text};

impl Registry {
    /// A model of your own, and no other.
    ///
    /// # Errors
    /// If its description does not hold together, as with a field outside its record or a default out of range.
    pub fn of<M: Lattice>() -> Result<Self> {
        Self { registrations: Vec::new(), library: &[] }.with::<M>()
    }

    /// These models, and then one of your own. It takes the place of any in the library that has its name.
    ///
    /// # Errors
    /// As [`Self::of`], and if its name is taken.
    pub fn with<M: Lattice>(mut self) -> Result<Self> {
        let model = super::model::<M>();
        let about = model.about();
        if self.registered_names().iter().any(|taken| text::same_name(about.name, taken)) {
            refuse!("there is already a model or a preset called {}", text::quoted(about.name));
        }
        let sound = super::check::<M>().and_then(|()| Parameters::defaults(about.parameters));
        sound.map_err(|cause| cause.context(format_args!("the model {}", about.name)))?;
        self.registrations.push(Registration { model, parts: &[] });
        Ok(self)
    }
}

impl Cells {
    /// What is on `site`, for a model of your own.
    ///
    /// # Errors
    /// If these are another model's cells, or `site` is not among them.
    pub fn record<M: Lattice>(&self, site: Site) -> Result<M::Record> {
        self.get(M::ABOUT.name, site)
    }

    /// Puts a record on `site`, for a model of your own.
    ///
    /// # Errors
    /// As [`Self::record`].
    pub fn set_record<M: Lattice>(&mut self, site: Site, record: M::Record) -> Result<()> {
        self.put(M::ABOUT.name, site, &record)
    }
}
