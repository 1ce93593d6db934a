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

#[cfg(test)]
mod tests {
    use super::ALL;
    use crate::engine::{Backend, Rung, Simulation, Trial};

    #[test]
    fn every_known_digest_is_the_cpus_and_the_smallest_the_references() {
        for (model, trial) in ALL.iter().flat_map(|model| model.about().trials.iter().map(move |it| (model, it))) {
            let on_cpu = Rung::ALL.map(|rung| (rung, Backend::Cpu));
            for (rung, backend) in on_cpu.into_iter().chain([(Rung::SMALLEST, Backend::Reference)]) {
                let mut world = Simulation::new(&trial.scenario(*model, rung).unwrap(), &backend.into()).unwrap();
                world.advance(Trial::TICKS).unwrap();
                assert_eq!(world.digest().unwrap(), trial.digest(rung), "{world:?}");
            }
        }
    }
}
