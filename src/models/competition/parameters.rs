//! All of the game's parameters, and the integers that the engines make of them.

use super::cell::Ruleset;
use super::ecology::Ecology;
use super::genome::{self, GENOMES, NEUTRAL};
use super::settings::{
    CROWDING, DEATH, DENSITY, DIVISION_COST, ENERGY, FERTILITY, MUTATION, THRESHOLD_MAX, THRESHOLD_MIN, VICTORY,
};
use super::terrain::TERRAIN;
use crate::model::individuals::mix::{Mix, SHARES};
use crate::model::{Parameter, Parameters};
use crate::world::Chance;

pub const PARAMETERS: &[Parameter] = &[
    VICTORY.parameter(),
    MUTATION.parameter(),
    DENSITY.parameter(),
    ENERGY.parameter(),
    THRESHOLD_MIN.parameter(),
    THRESHOLD_MAX.parameter(),
    GENOMES.parameter(),
    SHARES.parameter(),
    DEATH.parameter(),
    FERTILITY.parameter(),
    CROWDING.parameter(),
    DIVISION_COST.parameter(),
    TERRAIN.parameter(),
    NEUTRAL.parameter(),
];

#[derive(Clone, Debug)]
pub struct Settings {
    pub ecology: Ecology,
    pub density: Chance,
    pub energy: u16,
    pub threshold_min: u16,
    pub threshold_max: u16,
    pub genomes: Vec<Ruleset>,
    pub mix: Mix,
}

impl Settings {
    pub fn new(parameters: &Parameters) -> Self {
        let genomes = genome::embedded(&parameters.get(&GENOMES));
        Self {
            ecology: Ecology::new(parameters),
            density: Chance::new(parameters.get(&DENSITY)),
            energy: parameters.get(&ENERGY) as u16,
            threshold_min: parameters.get(&THRESHOLD_MIN) as u16,
            threshold_max: parameters.get(&THRESHOLD_MAX) as u16,
            mix: Mix::new(genomes.len(), parameters),
            genomes,
        }
    }
}
