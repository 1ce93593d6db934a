//! The registry of models. Models never import one another.

pub mod competition;
pub mod factions;
pub mod foragers;
pub mod life;

use crate::engine::Model;
use crate::{Result, text};

/// Every model. The first is the default.
pub static ALL: &[&dyn Model] = &[&competition::Competition, &life::Life, &factions::Factions, &foragers::Foragers];

pub fn find(name: &str) -> Result<&'static dyn Model> {
    let names: Vec<&str> = ALL.iter().map(|model| model.about().name).collect();
    Ok(ALL[text::choose("model", name, &names)?])
}
