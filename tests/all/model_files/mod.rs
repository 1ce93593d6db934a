//! Models that are one WGSL file.

mod breeding;
mod classics;
mod everything;
mod evolution;
mod evolving_worlds;
mod faults;
mod floats;
mod language;
mod limits;
mod mistakes;
mod post;
mod random;
mod rewriting;

use cellarium::{Backend, Options, Scenario, Simulation, Size, Values};

#[cfg(feature = "mpi")]
pub use self::{
    everything::EVERYTHING,
    evolution::{EVOLUTION, folder_with_breeders},
    faults::faulting,
};
use crate::support::{Folder, banded, every_engine};

pub const BUSY: &str = include_str!("../../data/model-files/busy.wgsl");
pub const BREEDING: &str = include_str!("../../data/model-files/breeding.wgsl");
const COMPETITION: &str = include_str!("../../../models/open-competition.wgsl");
const SHIPPED: [(&str, &str); 7] = [
    ("brain.wgsl", include_str!("../../../models/brain.wgsl")),
    ("dilemma.wgsl", include_str!("../../../models/dilemma.wgsl")),
    ("forest-fire.wgsl", include_str!("../../../models/forest-fire.wgsl")),
    ("gray-scott.wgsl", include_str!("../../../models/gray-scott.wgsl")),
    ("walkers.wgsl", include_str!("../../../models/walkers.wgsl")),
    ("traffic.wgsl", include_str!("../../../models/traffic.wgsl")),
    ("open-competition.wgsl", COMPETITION),
];

pub fn folder_with_files() -> Folder {
    let folder = Folder::new();
    SHIPPED
        .into_iter()
        .chain([("busy.wgsl", BUSY), ("breeding.wgsl", BREEDING)])
        .for_each(|(name, text)| folder.write(name, text));
    folder
}

/// With a world that three devices share.
fn engines() -> Vec<Options> {
    let mut shared = banded(Backend::Gpu, 3);
    shared.device = Some("0,0,0".to_owned());
    every_engine().into_iter().chain([shared]).collect()
}

#[track_caller]
fn scenario(text: &str, width: u32, height: u32) -> Scenario {
    let loaded = Scenario::from_wgsl("m.wgsl", text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    loaded.with_size(Size::new(width, height).unwrap()).with_seed(1)
}

#[track_caller]
fn world(text: &str, side: u32, backend: Backend) -> Simulation {
    Simulation::new(&scenario(text, side, side), &backend.into()).unwrap()
}

/// `settings` is `NAME=VALUE` pairs with spaces between.
fn of_library(name: &str, width: u32, height: u32, settings: &str) -> Simulation {
    Simulation::new(&crate::support::scenario(name, width, height, settings), &Backend::Cpu.into()).unwrap()
}

fn figure(world: &mut Simulation, column: &str) -> f64 {
    world.statistics().unwrap().value(column).unwrap()
}

/// A field's numbers, each as its bits.
fn words(world: &mut Simulation, field: &str) -> Vec<u32> {
    match world.array(field, world.scenario().size().rect()).unwrap().values {
        Values::U16(values) => values.into_iter().map(u32::from).collect(),
        Values::U32(values) => values,
        Values::I32(values) => bytemuck::cast_vec(values),
        Values::F32(values) => bytemuck::cast_vec(values),
        Values::Bool(values) => values.into_iter().map(u32::from).collect(),
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn refusal(text: &str) -> String {
    match Scenario::from_wgsl("m.wgsl", text) {
        Ok(_) => panic!("this loads: {text:.2000}"),
        Err(error) => error.to_string(),
    }
}
